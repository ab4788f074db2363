package client

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"

	"github.com/runner/runner/internal/kube"
)

func TestAListIsReadPageByPageAndAFailedPageAgain(t *testing.T) {
	var failed atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		page, _ := strconv.Atoi(r.FormValue("continue"))
		switch {
		case r.URL.Path == "/api/v1":
			fmt.Fprint(w, `{"kind": "APIResourceList", "resources": [{"name": "nodes", "kind": "Node"}]}`)
		case r.FormValue("limit") == "":
			http.Error(w, "too much", http.StatusBadRequest)
		case page == 1 && !failed.Swap(true):
			http.Error(w, "injected", http.StatusBadGateway)
		default:
			fmt.Fprintf(w, `{"apiVersion": "v1", "kind": "NodeList", "metadata": {"continue": %q}, "items": [{"metadata": {"name": "n%d"}}]}`,
				[]string{"1", "2", ""}[page], page)
		}
	}))
	defer server.Close()
	session := NewSession()
	defer session.Close()
	cluster, err := session.Connect(nil, &Config{rest: &rest.Config{Host: server.URL}}, nil)
	require.NoError(t, err)
	var names []string
	client := &Client{Cluster: cluster, Progress: func(string) {}}
	err = client.Each(t.Context(), kube.Ref{APIVersion: "v1", Kind: "Node"}, "", "",
		func(o *kube.Object) { names = append(names, o.GetName()) })
	require.NoError(t, err)
	require.Equal(t, []string{"n0", "n1", "n2"}, names)
}

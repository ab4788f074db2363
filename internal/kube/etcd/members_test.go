package etcd

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCheckRemoval(t *testing.T) {
	// The first member leaves. + is healthy.
	for health, allowed := range map[string]bool{"+": false, "++": true, "-+": true, "+-": false, "-++": true, "++-": false,
		"-++-+": true, "+++--": false} {
		var members []Member
		for i, state := range health {
			members = append(members, Member{ID: fmt.Sprint(i), Healthy: state == '+'})
		}
		assert.Equal(t, allowed, CheckRemoval(members, members[0]) == nil, health)
	}
}

func TestRemoveTrustsOnlyTheList(t *testing.T) {
	for _, c := range []struct {
		status       int
		listed, want string
	}{
		{200, "255", "etcd still lists b"}, {503, "255", "says: unhealthy cluster"}, {503, "1", ""},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if strings.HasSuffix(r.URL.Path, "/remove") {
				w.WriteHeader(c.status)
			}
			fmt.Fprintf(w, `{"message": "unhealthy cluster", "members": [{"ID": %q}]}`, c.listed)
		}))
		err := (&Client{HTTP: server.Client(), Endpoints: []string{server.URL}}).Remove(t.Context(), Member{Name: "b", ID: "ff"})
		server.Close()
		if c.want == "" {
			assert.NoError(t, err)
		} else {
			assert.ErrorContains(t, err, c.want)
		}
	}
}

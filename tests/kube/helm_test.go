package kube

import (
	"crypto/sha256"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab/labtest"
)

// helmPlaybook takes the task's arguments from the variable "given".
const helmPlaybook = `play "Chart" {
  hosts = "all"
  task "Install" {
    helm {
      name              = "judged"
      release_namespace = "apps"
      chart_ref         = given.ref
      chart_repo_url    = try(given.repo, null)
      chart_version     = try(given.version, null)
      checksum          = try(given.checksum, null)
      chart_ca_cert     = try(given.ca, null)
      repo_username     = try(given.user, null)
      repo_password     = try(given.password, null)
      plain_http        = try(given.plain, false)
      dependency_update = try(given.update, false)
      values_files      = try(given.files, [])
    }
  }
}
`

type helmArgs = map[string]any

func renderChart(p *labtest.Project, given helmArgs, more ...string) (string, error) {
	p.Write("chart.hcl", helmPlaybook)
	p.WriteJSON("given.json", map[string]any{"given": given})
	args := append([]string{"render", "-i", "localhost,", "chart.hcl", "-e", "@given.json"}, more...)
	out, err := p.Command("runner", args...).CombinedOutput()
	return string(out), err
}

// TestChartsAreFetched has helm itself package, index and push the charts.
func TestChartsAreFetched(t *testing.T) {
	t.Parallel()
	p := labtest.NewProject(t)
	registry := startRegistry(p, t, "registry")
	p.Write("app/templates/app.yaml", `{apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {version: "v{{ .Chart.Version }}"}}`)
	for _, version := range []string{"1.2.0", "1.10.0+b1", "2.0.0-rc.1"} {
		p.Write("app/Chart.yaml", "{apiVersion: v2, name: app, version: "+version+"}")
		p.Must("helm", "package", "app", "-d", "repo")
		p.Must("helm", "push", "--plain-http", "repo/app-"+version+".tgz", "oci://"+registry+"/charts")
	}
	p.Must("helm", "repo", "index", "repo")

	var down atomic.Bool
	routes := http.NewServeMux()
	routes.Handle("/v2/", httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: registry}))
	routes.Handle("/repo/", http.FileServer(http.Dir(p.Dir)))
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); down.Load() {
			w.WriteHeader(http.StatusGone)
		} else if user != "me" || password != "hunter2" {
			w.Header().Set("WWW-Authenticate", `Basic realm="charts"`)
			w.WriteHeader(http.StatusUnauthorized)
		} else {
			routes.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	open := httptest.NewServer(routes)
	t.Cleanup(open.Close)
	p.Write("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	repo, oci := server.URL+"/repo", "oci://"+server.Listener.Addr().String()+"/charts/app"
	checksum := fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(p.Read("repo/app-1.2.0.tgz"))))

	expect := func(succeeds bool, text string, pairs ...any) {
		t.Helper()
		given := helmArgs{"ca": "ca.pem", "user": "me", "password": "hunter2"}
		for i := 0; i < len(pairs); i += 2 {
			given[pairs[i].(string)] = pairs[i+1]
		}
		out, err := renderChart(p, given)
		require.Equal(t, succeeds, err == nil, out)
		require.Contains(t, strings.Join(strings.Fields(out), " "), text)
		require.NotContains(t, out, "hunter2")
	}
	for _, from := range [][]any{{"ref", "app", "repo", repo}, {"ref", oci}} {
		expect(true, "v1.10.0+b1", from...)
		expect(true, "v1.2.0", append(from, "version", "~1.2")...)
		expect(true, "v1.10.0+b1", append(from, "version", "1.10.0+b1")...)
		expect(false, "The newest are 2.0.0-rc.1, 1.10.0+b1, 1.2.0", append(from, "version", "3.0.0")...)
		expect(false, "repo_password", append(from, "password", "wrong")...)
		expect(false, "certificate", append(from, "ca", nil)...)
		expect(false, "has the checksum sha256:", append(from, "checksum", checksum)...)
		down.Store(true)
		expect(true, "v1.10.0+b1", append(from, "version", "1.10.0+b1")...)
		expect(false, "410", from...)
		down.Store(false)
	}
	expect(false, `Did you mean "app"?`, "ref", "ap", "repo", repo)
	expect(false, "The registry has no chart", "ref", oci+"x", "version", "1.2.0")
	expect(true, "v1.2.0", "ref", repo+"/app-1.2.0.tgz", "checksum", checksum)
	expect(true, "v1.2.0", "ref", "repo/app-1.2.0.tgz")
	expect(false, "plain_http", "ref", "oci://"+registry+"/charts/app:1.2.0")
	expect(true, "v1.2.0", "ref", "oci://"+registry+"/charts/app:1.2.0", "plain", true)

	// Dependencies follow Chart.lock, and are not written into the folder.
	parent := "{apiVersion: v2, name: parent, version: 1.0.0, dependencies: [{name: app, version: '%s', repository: '%s'}]}"
	p.Write("parent/Chart.yaml", fmt.Sprintf(parent, "1.x", open.URL+"/repo"))
	expect(true, "v1.10.0+b1", "ref", "parent")
	p.Write("parent/Chart.lock", "dependencies: [{name: app, version: 1.2.0, repository: '"+open.URL+"/repo'}]")
	expect(true, "v1.2.0", "ref", "parent")
	expect(true, "v1.10.0+b1", "ref", "parent", "update", true)
	p.Write("parent/Chart.yaml", fmt.Sprintf(parent, "2.0.0-rc.1", "file://../app"))
	expect(true, "v2.0.0-rc.1", "ref", "parent")
	p.Write("parent/Chart.yaml", fmt.Sprintf(parent, "1.x", repo))
	expect(false, "401", "ref", "parent") // the login is not for a host that only a dependency names
	require.NoDirExists(t, p.Path("parent/charts"))

	require.NoError(t, os.Rename(p.Path("repo/app-1.2.0.tgz"), p.Path("repo/app-2.0.0-rc.1.tgz")))
	expect(false, "but the repository's index says", "ref", "app", "repo", repo, "version", "2.0.0-rc.1")
}

package modules

import (
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
	"github.com/runner/runner/tests/lab/labtest"
)

// hardenedHost starts a host whose sshd forwards nothing. It has dash, BusyBox without nc, and the given programs.
func hardenedHost(t *testing.T, programs ...string) *labtest.Project {
	p := labtest.NewProject(t)
	require.NoError(t, lab.BusyBox(p.Path("bin")))
	p.Must("rm", "-f", "bin/sh", "bin/nc", "bin/busybox")
	p.Must("ln", "-s", "dash", "bin/sh")
	for _, name := range append(programs, "dash") {
		program, err := lab.Tool(name)
		require.NoError(t, err)
		if name == "python3" { // What is on PATH may be a version manager's script, which needs more than this host has.
			program = strings.TrimSpace(p.Must(program, "-c", "import sys; print(sys.executable)"))
		}
		require.NoError(t, os.Symlink(program, p.Path("bin/"+name)))
	}
	p.Fleet(t, 1, []string{"DisableForwarding yes"}, "PATH="+p.Path("bin"))
	return p
}

func yamlPlay(tasks string) string { return "- hosts: all\n  gather_facts: false\n  tasks:" + tasks }

// serveBothWays sends a request's body back, or else every byte value with no length, so that only the connection's end ends it.
func serveBothWays(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodPost {
		body, _ := io.ReadAll(r.Body)
		_, _ = w.Write(body)
		return
	}
	w.Header().Set("Transfer-Encoding", "identity")
	_, _ = io.WriteString(w, everyByte())
}

func everyByte() string {
	all := make([]byte, 256)
	for i := range all {
		all[i] = byte(i)
	}
	return strings.Repeat(string(all), 2000)
}

func TestNetworkTasksWithoutForwarding(t *testing.T) {
	for _, relay := range []string{"bash", "busybox", "python3"} {
		t.Run(relay, func(t *testing.T) {
			t.Parallel()
			p := hardenedHost(t, relay)
			web := httptest.NewServer(http.HandlerFunc(serveBothWays))
			defer web.Close()
			closed, err := lab.FreePort()
			require.NoError(t, err)
			// The loop makes more connections than sshd allows sessions at a time.
			p.Write("site.yml", yamlPlay(`
    - {name: open, wait_for: {port: "{{ open }}", timeout: 60}, loop: "{{ range(12) | list }}"}
    - {name: greeting, wait_for: {port: "{{ ansible_port }}", search_regex: OpenSSH, timeout: 60}}
    - {name: closed, wait_for: {port: "{{ closed }}", state: stopped, timeout: 60}}
    - {name: not closed, wait_for: {port: "{{ open }}", state: stopped, timeout: 1}, ignore_errors: true}
    - {name: not open, wait_for: {port: "{{ closed }}", timeout: 1}, ignore_errors: true}
    - {name: download, get_url: {url: "http://127.0.0.1:{{ open }}", dest: "{{ root }}/down"}}
    - name: upload
      uri: {url: "http://127.0.0.1:{{ open }}", method: POST, src: "{{ root }}/down", remote_src: true, dest: "{{ root }}/up"}
`))
			r := p.Run("-i", "hosts", "site.yml", "-e", fmt.Sprintf("open=%d closed=%d", web.Listener.Addr().(*net.TCPAddr).Port, closed))
			require.Subset(t, r.Statuses(), []string{
				"node1 open: ok", "node1 greeting: ok", "node1 closed: ok", "node1 not closed: ignored", "node1 not open: ignored",
			})
			require.True(t, p.Read("roots/node1/down") == everyByte(), "the download is whole")
			require.True(t, p.Read("roots/node1/up") == everyByte(), "the upload is whole")
		})
	}
}

func TestAUnixSocketWithoutForwarding(t *testing.T) {
	t.Parallel()
	p := hardenedHost(t, "bash", "python3")
	listener, err := net.Listen("unix", p.Path("socket"))
	require.NoError(t, err)
	web := &httptest.Server{Listener: listener, Config: &http.Server{Handler: http.HandlerFunc(serveBothWays)}}
	web.Start()
	defer web.Close()
	p.Write("site.yml", yamlPlay(`
    - uri: {url: "http://any/", unix_socket: "{{ playbook_dir }}/socket", method: POST, body: hello, dest: "{{ root }}/f"}
`))
	p.Run("-i", "hosts", "site.yml")
	require.Equal(t, "hello", p.Read("roots/node1/f"))
}

func TestTheKubernetesAPIWithoutForwarding(t *testing.T) {
	t.Parallel()
	p := hardenedHost(t, "bash")
	cluster := p.Cluster(t, "cluster")
	p.Write("site.yml", yamlPlay(`
    - kubernetes.core.k8s:
        kubeconfig: "{{ config }}"
        definition: {apiVersion: v1, kind: ConfigMap, metadata: {name: m, namespace: default}}
`))
	p.Run("-i", "hosts", "site.yml", "-e", "config="+cluster.Kubeconfig)
	require.Len(t, labtest.ConfigMaps(t, cluster), 1)
	require.Contains(t, p.Read("sshd/sshd.log"), "refused local port forward")
}

func TestARelayThatNeverConnectsIsEnded(t *testing.T) {
	t.Parallel()
	p := hardenedHost(t)
	// This stands for a bash whose packets a firewall drops.
	p.Write("bin/bash", "#!/bin/sh\necho $$ >"+p.Path("pid")+"\nexec sleep 300\n")
	p.Must("chmod", "+x", "bin/bash")
	p.Write("site.yml", yamlPlay(`
    - wait_for: {port: "{{ ansible_port }}", state: stopped, connect_timeout: 3}
    - shell: while kill -0 "$(cat {{ playbook_dir }}/pid)"; do sleep 0.1; done
      timeout: 60
`))
	p.Run("-i", "hosts", "site.yml")
	require.NotEmpty(t, p.Read("pid"))
}

func TestForbiddenIsNeverTakenForClosed(t *testing.T) {
	t.Parallel()
	p := hardenedHost(t)
	p.Write("site.yml", yamlPlay(`
    - {wait_for: {port: "{{ ansible_port }}", state: stopped}, ignore_errors: true}
    - {uri: {url: "http://127.0.0.1:{{ ansible_port }}", status_code: -1}, ignore_errors: true}
`))
	r := p.Run("-i", "hosts", "site.yml")
	require.Len(t, r.Tasks, 2)
	for _, task := range r.Tasks {
		require.Equal(t, "ignored", task.Status)
		require.Contains(t, task.Msg, "sshd forbids forwarding, and the host has no program")
	}
}

func TestAServerIsTrustedAsTheHostTrustsIt(t *testing.T) {
	secure := httptest.NewTLSServer(http.HandlerFunc(serveBothWays))
	t.Cleanup(secure.Close)
	redirect := httptest.NewServer(http.RedirectHandler(secure.URL, http.StatusFound))
	t.Cleanup(redirect.Close)
	authority := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw}))
	for name, c := range map[string]struct{ control, host, task, want string }{
		"the host's file":       {host: "SSL_CERT_FILE=DIR/trust/ca.crt", want: "ok"},
		"the host's folder":     {host: "SSL_CERT_DIR=DIR/trust", want: "ok"},
		"the task's file":       {task: "SSL_CERT_FILE: DIR/trust/ca.crt", want: "ok"},
		"the control machine's": {control: "SSL_CERT_FILE=DIR/trust/ca.crt", want: "ignored"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := labtest.NewProject(t)
			inProject := strings.NewReplacer("_DIR", "_DIR", "DIR", p.Dir).Replace
			p.Write("trust/ca.crt", authority)
			p.Fleet(t, 1, nil, strings.Fields(inProject(c.host))...)
			p.Env = append(p.Env, strings.Fields(inProject(c.control))...)
			p.Write("site.yml", yamlPlay(fmt.Sprintf(`
    - {name: direct, uri: {url: %q}, environment: {%s}, ignore_errors: true}
    - {name: redirected, uri: {url: %q}, environment: {%[2]s}, ignore_errors: true}
`, secure.URL, inProject(c.task), redirect.URL)))
			r := p.Run("-i", "hosts", "site.yml")
			require.Equal(t, []string{"node1 direct: " + c.want, "node1 redirected: " + c.want}, r.Statuses(), r.Output)
			require.Equal(t, c.want != "ok", strings.Contains(r.Output, "authority"), r.Output)
		})
	}
}

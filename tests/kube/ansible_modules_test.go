package kube

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab/labtest"
)

// projectOnCluster returns a project whose programs all reach a new API server.
func projectOnCluster(t *testing.T) *labtest.Project {
	p := labtest.NewProject(t)
	p.Env = append(p.Env, "KUBECONFIG="+p.Cluster(t, "cluster").Kubeconfig)
	return p
}

func runLocally(p *labtest.Project, args ...string) labtest.RunResult {
	return p.Run(append([]string{"-i", "localhost,", "-c", "local"}, args...)...)
}

const shopTemplate = `{apiVersion: v1, kind: ConfigMap, metadata: {name: {{ .Release.Name }}}, data: {a: "{{ .Values.a }}", b: "{{ .Values.b }}"}}
{{- if .Values.public }}
---
{apiVersion: v1, kind: Service, metadata: {name: public}, spec: {ports: [{port: 80}]}}
{{- end }}
`

const helmTasks = `- hosts: all
  gather_facts: false
  module_defaults:
    group/kubernetes.core.helm: {binary_path: helm}
  tasks:
    - kubernetes.core.helm_repository: {name: acme, repo_url: "{{ url }}"}
      register: added
    - kubernetes.core.helm_repository: {name: acme, repo_url: "{{ url }}"}
      register: again
    - kubernetes.core.helm_info: {name: shop, release_namespace: default}
      register: nothing
    - kubernetes.core.helm: {name: shop, release_namespace: default, chart_ref: acme/shop, values: {a: 1, public: true}}
      register: installed
    - kubernetes.core.helm:
        {name: shop, release_namespace: default, chart_ref: acme/shop, values: {b: 2, public: false}, reuse_values: true, reset_values: false}
    - kubernetes.core.helm_info: {name: shop, release_namespace: default}
      register: info
    - kubernetes.core.k8s_info: {kind: Service, name: public, namespace: default}
      register: service
    - kubernetes.core.helm: {name: theirs, release_namespace: default, chart_ref: own/shop, values: {a: x}}
      register: theirs
    - kubernetes.core.helm: {name: theirs, release_namespace: default, state: absent, purge: false}
    - kubernetes.core.helm_info: {name: theirs, release_namespace: default, release_state: [uninstalled]}
      register: kept
    - kubernetes.core.helm: {name: theirs, release_namespace: default, chart_ref: own/shop}
      register: back
    - assert:
        that:
          - added is changed and again is not changed and nothing.status is not defined
          - installed.status.chart == 'shop-1.0.0' and installed.status.app_version == '2.5' and installed.status['values'].a == 1
          - info.status.revision == '2' and info.status.status == 'deployed'
          - "info.status['values'] == {'a': 1, 'b': 2, 'public': false}"
          - "info.status.manifest | map(attribute='data') | list == [{'a': '1', 'b': '2'}]"
          - service.resources == [] and theirs is not changed
          - kept.status.status == 'uninstalled' and back.status.revision == '2'
`

func TestTheUsualHelmPlaybookRuns(t *testing.T) {
	t.Parallel()
	p := projectOnCluster(t)
	p.Write("shop/Chart.yaml", `{apiVersion: v2, name: shop, version: 1.0.0, appVersion: "2.5"}`)
	p.Write("shop/templates/all.yaml", shopTemplate)
	p.Must("helm", "package", "shop", "-d", "repo")
	p.Must("helm", "repo", "index", "repo")
	files := http.FileServer(http.Dir(p.Path("repo")))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("sig") != "storage-token" {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		files.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	url := server.URL + "/?sig=storage-token"
	p.Must("helm", "repo", "add", "own", url)
	p.Must("helm", "install", "theirs", "own/shop", "--set", "a=x")
	p.Write("site.yml", helmTasks)

	result := runLocally(p, "site.yml", "-e", "url="+url)

	require.NotContains(t, result.Output, "storage-token")
	require.Contains(t, p.Must("helm", "search", "repo", "shop"), "acme/shop")
}

const nodeWithPods = `---
{apiVersion: v1, kind: Node, metadata: {name: node1}}
---
{apiVersion: v1, kind: Pod, metadata: {name: lone}, spec: {nodeName: node1, containers: [{name: a, image: a}]}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: {tier: front}}
spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: api, labels: {tier: front}}
spec: {selector: {matchLabels: {a: c}}, template: {metadata: {labels: {a: c}}, spec: {containers: [{name: a, image: a}]}}}
`

const k8sTasks = `- hosts: all
  gather_facts: false
  tasks:
    - kubernetes.core.k8s_json_patch: &patch
        {kind: Deployment, api_version: apps/v1, name: web, namespace: default, patch: [{op: add, path: /spec/minReadySeconds, value: 5}]}
      register: patched
    - {kubernetes.core.k8s_json_patch: *patch, register: same}
    - kubernetes.core.k8s_json_patch: {kind: ConfigMap, name: none, namespace: default, patch: []}
      register: missing
      ignore_errors: true
      when: not ansible_check_mode
    - kubernetes.core.k8s_scale: {kind: Deployment, api_version: apps/v1, name: web, namespace: default, replicas: 3, wait: false}
      register: scaled
    - kubernetes.core.k8s_scale: {kind: Deployment, api_version: apps/v1, name: web, namespace: default, replicas: 5, current_replicas: 1, wait: false}
      register: unscaled
    - kubernetes.core.k8s_scale: {kind: Deployment, api_version: apps/v1, label_selectors: [tier=front], replicas: 3, wait: false}
      register: several
    - kubernetes.core.k8s_drain: {name: node1}
      register: refused
      ignore_errors: true
    - kubernetes.core.k8s_drain: {name: node1, delete_options: {force: true}}
      register: drained
    - kubernetes.core.k8s_drain: {name: node1, state: uncordon}
      register: uncordoned
    - {kubernetes.core.k8s_cluster_info: {}, register: cluster}
    - assert:
        that:
          - patched is changed and patched.result.spec.minReadySeconds == 5 and same is not changed
          - ansible_check_mode or missing is failed
          - scaled is changed and scaled.result.spec.replicas == 3 and unscaled is not changed
          - several.results | map(attribute='changed') | sort == [false, true]
          - refused is failed and drained.result == 'node node1 marked unschedulable. 1 Pod(s) deleted from node.'
          - uncordoned.result == 'node node1 marked schedulable.'
          - cluster.apis['apps/v1'].Deployment.name == 'deployments' and cluster.version.server.kubernetes.major == '1'
`

func TestPatchScaleDrainAndClusterInfo(t *testing.T) {
	t.Parallel()
	p := projectOnCluster(t)
	p.Write("objects.yaml", nodeWithPods)
	p.Write("site.yml", k8sTasks)
	p.Must("kubectl", "create", "-f", "objects.yaml")
	state := func() string {
		return p.Must("kubectl", "get", "deploy,pod", "-o", "jsonpath={..spec.replicas} {..deletionGracePeriodSeconds}")
	}

	runLocally(p, "site.yml", "--check")
	require.Equal(t, "1 1 ", state())
	runLocally(p, "site.yml")
	require.Equal(t, "3 3 30", state())
}

const failedPod = `apiVersion: v1
kind: Pod
metadata: {name: web-1, labels: {a: b}}
spec: {nodeName: node1, containers: [{name: a, image: a}]}
---
apiVersion: v1
kind: Event
metadata: {name: web-1.1}
involvedObject: {kind: Pod, name: web-1, namespace: default}
reason: BackOff
message: restarting the failed container
`

const waitingTask = `play "Web" {
  hosts = "all"
  task "Apply" {
    kube {
      src     = "objects.yaml"
      wait    = true
      timeout = "1s"
    }
  }
}
`

// The API server asks a node's kubelet for logs. Here a stand-in answers.
func TestAFailedWaitShowsEventsAndLogs(t *testing.T) {
	t.Parallel()
	p := projectOnCluster(t)
	kubelet := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "no database at %s\n", r.URL.Path)
	}))
	t.Cleanup(kubelet.Close)
	p.Write("objects.yaml", nodeWithPods)
	p.Write("pod.yaml", failedPod)
	p.Write("site.hcl", waitingTask)
	p.Must("kubectl", "create", "-f", "objects.yaml", "-f", "pod.yaml")
	setStatus := func(object, status string) {
		p.Must("kubectl", "patch", object, "--subresource=status", "--type=merge", "-p", "status: "+status)
	}
	setStatus("node/node1", fmt.Sprintf("{addresses: [{type: InternalIP, address: 127.0.0.1}], daemonEndpoints: {kubeletEndpoint: {Port: %d}}}",
		kubelet.Listener.Addr().(*net.TCPAddr).Port))
	setStatus("pod/web-1", "{containerStatuses: [{name: a, image: a, imageID: a, ready: false, restartCount: 1, "+
		"state: {terminated: {exitCode: 3, reason: Error}}}]}")

	result := p.Try("-i", "localhost,", "-c", "local", "site.hcl")

	require.Equal(t, 2, result.Code, result.Output)
	require.Contains(t, result.Output, "pod web-1: a exited with 3: Error")
	require.Contains(t, result.Output, "event of pod web-1: BackOff: restarting the failed container")
	require.Contains(t, result.Output, "no database at /containerLogs/default/web-1/a")
}

//go:build live

package live

import (
	"context"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/runner/runner/tests/lab"
)

// processCluster is a real API server, controller manager and scheduler, with no VM. Its nodes are a processKubelet's.
type processCluster struct {
	*project
	server *lab.Cluster
	client kubernetes.Interface
	nodes  sync.Map // their names; an operator may add nodes of its own
}

func startProcessCluster(t *testing.T, nodes ...string) *processCluster {
	c := &processCluster{project: newProject(t)}
	var err error
	c.server, err = lab.StartCluster(c.path("cluster"))
	require.NoError(t, err)
	t.Cleanup(c.server.Stop)
	c.kubeconfig = c.server.Kubeconfig
	c.client, err = kubernetes.NewForConfig(c.server.Config)
	require.NoError(t, err)
	common := []string{"--kubeconfig", c.kubeconfig, "--leader-elect=false", "--secure-port=0"}
	c.startControlPlanePart("kube-controller-manager", append(common, "--controllers=*,-node-lifecycle-controller"))
	c.startControlPlanePart("kube-scheduler", common)
	for _, name := range nodes {
		c.addNode(name)
	}
	c.write("inventory/hosts", "[kube_control_plane]\nlocalhost ansible_connection=local\n")
	c.write("inventory/group_vars/all/lab.yml", "kube_wait_timeout: 3m\nkubeconfig: "+c.kubeconfig+"\n")
	return c
}

func (c *processCluster) startControlPlanePart(name string, args []string) {
	program, err := lab.Tool(name)
	require.NoError(c.t, err)
	cmd := exec.CommandContext(c.t.Context(), program, args...)
	require.NoError(c.t, cmd.Start())
	c.t.Cleanup(func() { _ = cmd.Wait() })
}

func (c *processCluster) addNode(name string) {
	c.nodes.Store(name, true)
	room := corev1.ResourceList{"cpu": resource.MustParse("64"), "memory": resource.MustParse("256Gi"), "pods": resource.MustParse("110")}
	_, err := c.client.CoreV1().Nodes().Create(c.t.Context(), &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"kubernetes.io/hostname": name}},
		Status: corev1.NodeStatus{
			Capacity: room, Allocatable: room, Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}},
		},
	}, metav1.CreateOptions{})
	require.NoError(c.t, err)
	c.kubectl("patch", "node", name, "-p", `{"spec": {"taints": null}}`) // a new node counts as not ready
}

// address is the API server's, as host:port.
func (c *processCluster) address() string {
	server, err := url.Parse(c.server.Config.Host)
	require.NoError(c.t, err)
	return server.Host
}

// runPods plays the nodes' kubelet. Pods of the given images really run, and can reach this cluster and the others.
func (c *processCluster) runPods(images []string, others ...*processCluster) {
	k := &processKubelet{cluster: c, archives: map[string]string{}, reach: []string{c.address()}}
	for _, image := range images {
		k.archives[image] = c.archive(image)
	}
	for _, other := range others {
		k.reach = append(k.reach, other.address())
	}
	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan struct{})
	go func() { defer close(stopped); k.run(ctx) }()
	c.t.Cleanup(func() {
		stop()
		<-stopped
		if c.t.Failed() {
			state, _ := c.tryKubectl("get", "pods", "-A")
			c.t.Log(state, "\n", c.operatorLogs(2000))
		}
	})
}

// operatorLogs returns the last bytes of what each real pod has printed.
func (c *processCluster) operatorLogs(bytes int) string {
	var all strings.Builder
	files, _ := filepath.Glob(c.path("pods/*.log"))
	for _, file := range files {
		text, _ := os.ReadFile(file)
		all.WriteString("== " + filepath.Base(file) + "\n" + string(text[max(0, len(text)-bytes):]))
	}
	return all.String()
}

// requireNothingForbidden judges the role's RBAC by what the operators met.
func (c *processCluster) requireNothingForbidden() {
	logs := c.operatorLogs(1 << 30)
	require.NotEmpty(c.t, logs)
	for line := range strings.Lines(logs) {
		require.NotRegexp(c.t, `is forbidden: User`, line)
	}
}

// example reads the variables of one of the repository's examples.
func example(t *testing.T, role string) string {
	text, err := os.ReadFile(filepath.Join(lab.Root(), "examples", role, "group_vars", "all.yml"))
	require.NoError(t, err)
	return string(text)
}

// edited replaces text that must be there.
func edited(t *testing.T, variables string, oldAndNew ...string) string {
	for i := 0; i < len(oldAndNew); i += 2 {
		require.Contains(t, variables, oldAndNew[i])
	}
	return strings.NewReplacer(oldAndNew...).Replace(variables)
}

// fail runs cluster.hcl, in which a task must fail.
func (p *project) fail(flags ...string) (output string) {
	cmd := p.command(runnerProgram, append([]string{"-i", "inventory", "builtin:cluster.hcl"}, flags...)...)
	out, _ := cmd.CombinedOutput()
	require.Equal(p.t, 2, cmd.ProcessState.ExitCode(), "%s", out)
	return string(out)
}

// readyPods returns one word for each selected pod that is ready and not being deleted: the template's result for it.
func (p *project) readyPods(namespace, selector, template string) []string {
	return strings.Fields(p.kubectl("-n", namespace, "get", "pods", "-l", selector, "-o", `go-template={{range $pod := .items}}`+
		`{{if not .metadata.deletionTimestamp}}{{range .status.conditions}}{{if and (eq .type "Ready") (eq .status "True")}}`+
		`{{with $pod}}`+template+` {{end}}{{end}}{{end}}{{end}}{{end}}`))
}

//go:build cluster

package cluster

import (
	"bufio"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
)

// service is built to outlive a drain: its pods have a budget, and serve on for a while when they are told to stop.
const service = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      tolerations: [{key: node-role.kubernetes.io/control-plane}]
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: web}}}]
      terminationGracePeriodSeconds: 15
      containers:
        - name: web
          image: ` + lab.BusyBoxImage + `
          # The first process of a container does not end on SIGTERM.
          command: [sh, -c, "echo ok >/tmp/index.html; exec httpd -f -p 8080 -h /tmp"]
          readinessProbe: {tcpSocket: {port: 8080}, periodSeconds: 2, failureThreshold: 10}
---
{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {clusterIP: 10.233.0.80, selector: {app: web}, ports: [{port: 8080}]}}
---
{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, spec: {minAvailable: 1, selector: {matchLabels: {app: web}}}}
`

const askService = "curl --silent --max-time 20 10.233.0.80:8080 || echo failed $? at $(date +%T)"

const listServers = "pgrep -x 'etcd|kube-apiserver' || true"

// upgradeWithHook notes which servers run when runner takes a host for finished.
const upgradeWithHook = `import "builtin:upgrade-cluster.hcl" {}
hook "note" {
  phases = ["post_upgrade"]
  task "Note the servers" {
    shell { cmd = "{ ` + listServers + `; } >>/root/servers" }
  }
}
`

// repeat runs a script again and again on a node. The function that it returns ends that, and gives all that was printed.
func (l *life) repeat(node *lab.Node, script string) (stop func() string) {
	l.On(node, "cat >/root/loop.sh <<'END'\nwhile sleep 0.3; do "+script+"; done >/root/loop.log\nEND\n"+
		"systemd-run --quiet --collect --unit loop sh /root/loop.sh")
	return func() string { return l.On(node, "systemctl stop loop; cat /root/loop.log") }
}

// watchEtcd returns a function that lists, in the order of time, each host whose member refused a connection.
func (l *life) watchEtcd() (stop func() []string) {
	var stops []func() string
	for _, node := range l.controlPlanes {
		stops = append(stops, l.repeat(node, "curl --silent --output /dev/null 127.0.0.1:2381/livez; [ $? != 7 ] || date '+%s.%N "+node.Name+"'"))
	}
	return func() (hosts []string) {
		var lines []string
		for _, stop := range stops {
			lines = slices.AppendSeq(lines, strings.Lines(stop()))
		}
		slices.Sort(lines)
		for _, line := range lines {
			hosts = append(hosts, strings.Fields(line)[1])
		}
		return hosts
	}
}

// requireOneMemberAtATime fails if a member was down at any time after the next had first been.
func (l *life) requireOneMemberAtATime(down []string) {
	var want []string
	for _, node := range l.controlPlanes {
		want = append(want, node.Name)
	}
	require.Equal(l.T, want, slices.Compact(down))
}

func (l *life) upgrade(t *testing.T) {
	l.Write("upgrade.hcl", upgradeWithHook)
	l.writeInventory(lab.CurrentKubernetes)
	l.AwaitOn(l.worker, "^ok$", askService)
	stopTraffic := l.repeat(l.worker, askService)
	stopWatching := l.watchEtcd()

	l.upgradeUntilKilled(t)
	out, _ := l.Try("status")
	assert.Regexp(t, `(?s)the node node3 is cordoned.*an upgrade is unfinished`, out)

	out = l.Run("upgrade.hcl")
	assert.NotRegexp(t, `(Drain the node|Run kubeadm upgrade) \[node[23]\]`, out, "no host is done twice")
	assert.NotRegexp(t, `changed .*Copy the binaries`, out, "the first run has fetched all")

	answers := stopTraffic()
	t.Logf("The Service answered %d times.", strings.Count(answers, "ok"))
	assert.Contains(t, answers, "ok")
	assert.Empty(t, strings.TrimSpace(strings.ReplaceAll(answers, "ok", "")))
	l.requireOneMemberAtATime(stopWatching())
	for _, node := range l.controlPlanes {
		assert.Contains(t, l.On(node, "grep server: /etc/kubernetes/kubelet.conf"), node.Address, "the kubelet asks its own server again")
		assert.Equal(t, l.On(node, "cat /root/servers"), l.On(node, listServers), "the servers of %s since it was finished", node.Name)
	}
	assert.Equal(t, "v1.34.3 v1.34.3 v1.34.3 v1.34.3", l.Kubectl("get", "nodes", "-o", "jsonpath={..kubeletVersion}{..unschedulable}"))
	assert.Contains(t, l.RequireUnchanged("upgrade.hcl"), "Each host runs v1.34.3")
	assert.NotContains(t, l.RequireUnchanged("builtin:cluster.hcl"), "does not run with")
	l.awaitHealth()
}

// upgradeUntilKilled kills runner when the second host's new kubelet has just started. On the way, it tries a second upgrade.
func (l *life) upgradeUntilKilled(t *testing.T) {
	cmd := l.Command("runner", "upgrade.hcl", "-i", "inventory")
	output, err := cmd.StdoutPipe()
	require.NoError(t, err)
	cmd.Stderr = t.Output()
	require.NoError(t, cmd.Start())
	defer func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait() // It ends by being killed.
	}()
	lines := bufio.NewScanner(output)
	readUntil := func(pattern string) {
		wanted := regexp.MustCompile(pattern)
		for lines.Scan() {
			_, _ = t.Output().Write([]byte(lines.Text() + "\n"))
			if wanted.MatchString(lines.Text()) {
				return
			}
		}
		require.FailNow(t, "the upgrade ended before "+pattern)
	}

	readUntil(`Drain the node \[node2\]`)
	assert.Contains(t, l.On(l.worker, "/usr/local/bin/.runner-upgrade/kubelet --version"), lab.CurrentKubernetes)
	out, code := l.Try("upgrade.hcl")
	assert.Equal(t, 2, code)
	assert.Contains(t, out, "Another run is changing this cluster")
	readUntil(`changed .*Restart the kubelet \[node3\]`)
}

//go:build live

package live

import (
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
)

// podSummary has kubectl print a line for each pod: whether it is ready, its image and its arguments.
const podSummary = `-o=jsonpath={range .items[*]}` +
	`{.status.containerStatuses[0].ready} {.spec.containers[0].image} {.spec.containers[0].args}{"\n"}{end}`

// Templates for readyPods.
const (
	firstImage = "{{(index .spec.containers 0).image}}"
	podUID     = "{{.metadata.uid}}"
)

// webServers has a pod on each node, which answers with that node's name.
const webServers = `apiVersion: apps/v1
kind: DaemonSet
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      terminationGracePeriodSeconds: 0
      containers:
        - name: web
          image: ` + lab.BusyBoxImage + `
          env: [{name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}]
          command: [sh, -c, 'echo $NODE >/tmp/index.html; exec httpd -f -h /tmp']
---
{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80}]}}
`

func (c *cluster) startWebServers() {
	c.T.Helper()
	c.Create(webServers)
	c.Kubectl("rollout", "status", "daemonset/web", "--timeout=5m")
}

// readyPods returns one word for each selected pod that is ready and not being deleted: the template's result for it.
func (c *cluster) readyPods(namespace, selector, template string) []string {
	c.T.Helper()
	return strings.Fields(c.Kubectl("-n", namespace, "get", "pods", "-l", selector, "-o", `go-template={{range $pod := .items}}`+
		`{{if not .metadata.deletionTimestamp}}{{range .status.conditions}}{{if and (eq .type "Ready") (eq .status "True")}}`+
		`{{with $pod}}`+template+` {{end}}{{end}}{{end}}{{end}}{{end}}`))
}

// requireNothingForbidden judges a role's RBAC by what its operator's pods have met.
func (c *cluster) requireNothingForbidden(namespace, selector string) {
	c.T.Helper()
	logs := c.Kubectl("-n", namespace, "logs", "-l", selector, "--tail=-1")
	require.NotEmpty(c.T, logs)
	for line := range strings.Lines(logs) {
		require.NotContains(c.T, line, "is forbidden: User")
	}
}

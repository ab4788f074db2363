package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/runner/runner/tests/lab"
)

// benchTemplate gives 48 objects, about as many as cert-manager's chart.
const benchTemplate = `{{- define "metadata" }}
metadata:
  name: {{ .Release.Name }}-{{ .part }}
  labels: {{- dict "app.kubernetes.io/instance" .Release.Name "app.kubernetes.io/component" .part | toYaml | nindent 4 }}
{{- end }}
{{- range $part := list "api" "web" "worker" "cache" "queue" "search" "mail" "admin" }}
{{- $metadata := include "metadata" (dict "Release" $.Release "part" $part) }}
---
apiVersion: v1
kind: ServiceAccount {{ $metadata }}
---
apiVersion: v1
kind: ConfigMap {{ $metadata }}
data: {part: {{ $part }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role {{ $metadata }}
rules: [{apiGroups: [""], resources: [configmaps], verbs: [get, list, watch]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding {{ $metadata }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $.Release.Name }}-{{ $part }}}
subjects: [{kind: ServiceAccount, name: {{ $.Release.Name }}-{{ $part }}, namespace: {{ $.Release.Namespace }}}]
---
apiVersion: v1
kind: Service {{ $metadata }}
spec: {selector: {app: {{ $part }}}, ports: [{name: http, port: 80, targetPort: 8080}]}
---
apiVersion: apps/v1
kind: Deployment {{ $metadata }}
spec:
  selector: {matchLabels: {app: {{ $part }}}}
  template:
    metadata: {labels: {app: {{ $part }}}}
    spec:
      serviceAccountName: {{ $.Release.Name }}-{{ $part }}
      containers: [{name: main, image: "nginx:1.27", ports: [{containerPort: 8080}], resources: {requests: {cpu: 100m}}}]
{{- end }}
`

const benchRelease = `play "Chart" {
  hosts = "all"
  task "Install" {
    helm {
      name              = %[1]q
      chart_ref         = %[2]q
      release_namespace = %[1]q
      create_namespace  = true
      disable_hook      = true
    }
  }
}
`

// helm also times each chart's folder in BENCH_CHARTS, which is a list as PATH is. Hooks are off, since nothing here runs a Job.
func (b *bench) helm() {
	b.write("shop/Chart.yaml", "{apiVersion: v2, name: shop, version: 1.0.0}")
	b.write("shop/templates/all.yaml", benchTemplate)
	ours := must(lab.StartCluster(b.path("helm-ours")))
	defer ours.Stop()
	theirs := must(lab.StartCluster(b.path("helm-theirs")))
	defer theirs.Stop()
	for _, chart := range append([]string{b.path("shop")}, filepath.SplitList(os.Getenv("BENCH_CHARTS"))...) {
		name, chart := filepath.Base(chart), must(filepath.Abs(chart))
		b.write("release.hcl", fmt.Sprintf(benchRelease, name, chart))
		args := []string{"-i", "localhost,", "-c", "local", "release.hcl", "--kubeconfig", ours.Kubeconfig}
		upgrade := []string{"upgrade", "--install", name, chart, "-n", name, "--create-namespace", "--no-hooks",
			"--kubeconfig", theirs.Kubeconfig}
		b.run(b.runner, args...)
		b.run("helm", upgrade...)
		before := len(ours.Requests())
		b.faster("chart "+name+", converged", b.converged(5, args...), "helm upgrade --install", b.wall(5, "helm", upgrade...), 5)
		writes := len(ours.Requests()) - before
		b.row("the same, write requests", writes, "", "", "", verdict(writes == 0, "none"))
	}
}

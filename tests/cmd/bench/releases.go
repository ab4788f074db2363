package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/runner/runner/tests/lab"
)

const releaseTask = `    task %[1]q {
      helm {
        name              = %[1]q
        chart_ref         = %[2]q
        release_namespace = %[1]q
        create_namespace  = true
        disable_hook      = true
      }
    }
`

// releaseCharts returns the charts in the folder RUNNER_CHARTS or, without it, twelve copies of the benchmark's own.
func (b *bench) releaseCharts() (charts []string, kind string) {
	if dir := os.Getenv("RUNNER_CHARTS"); dir != "" {
		for _, file := range must(filepath.Glob(must(filepath.Abs(dir)) + "/*/Chart.yaml")) {
			charts = append(charts, filepath.Dir(file))
		}
		return charts, "charts of RUNNER_CHARTS"
	}
	for i := range 12 {
		name := fmt.Sprint("shop", i)
		b.write(name+"/Chart.yaml", "{apiVersion: v2, name: "+name+", version: 1.0.0}")
		b.write(name+"/templates/all.yaml", benchTemplate)
		charts = append(charts, b.path(name))
	}
	return charts, "made-up charts"
}

// releases times charts in a parallel block. Hooks are off, since nothing here runs a Job.
func (b *bench) releases() {
	charts, kind := b.releaseCharts()
	var tasks strings.Builder
	for _, chart := range charts {
		fmt.Fprintf(&tasks, releaseTask, filepath.Base(chart), chart)
	}
	b.write("releases.hcl", "play \"Charts\" {\n  hosts = \"all\"\n  block \"All\" {\n    parallel = true\n"+tasks.String()+"  }\n}\n")
	first, converged, writes := b.releasesByRunner()
	theirFirst, theirConverged := b.releasesByHelm(charts)
	const peer = "a loop of helm upgrade --install"
	b.faster(fmt.Sprintf("%d %s side by side, first install", len(charts), kind), first, peer, theirFirst, 3)
	b.faster("the same, converged", converged, peer, theirConverged, 15)
	b.row("the same, write requests", writes, "", "", "", verdict(writes == 0, "none"))
}

// Each side has a cluster of its own, which is stopped before the other's starts: a new CRD keeps a server busy for a while.
func (b *bench) releasesByRunner() (first, converged time.Duration, writes int) {
	cluster := must(lab.StartCluster(b.path("releases-ours")))
	defer cluster.Stop()
	args := []string{"-i", "localhost,", "-c", "local", "releases.hcl", "--kubeconfig", cluster.Kubeconfig}
	first = b.run(b.runner, args...).wall
	b.run(b.runner, args...) // a chart may render more once another's CRDs are there
	before := len(cluster.Requests())
	converged = b.converged(3, args...)
	for _, request := range cluster.Requests()[before:] {
		if !strings.Contains(request, "dryRun=") {
			writes++
		}
	}
	return first, converged, writes
}

func (b *bench) releasesByHelm(charts []string) (first, converged time.Duration) {
	cluster := must(lab.StartCluster(b.path("releases-theirs")))
	defer cluster.Stop()
	loop := func() (total time.Duration) {
		for _, chart := range charts {
			name := filepath.Base(chart)
			total += b.run("helm", "upgrade", "--install", name, chart, "-n", name, "--create-namespace", "--no-hooks",
				"--kubeconfig", cluster.Kubeconfig).wall
		}
		return total
	}
	first = loop()
	return first, median(3, loop)
}

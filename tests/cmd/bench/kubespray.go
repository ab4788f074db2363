package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/runner/runner/tests/lab"
)

// kubespray times Kubespray's own cluster.yml, from the folder in KUBESPRAY, on a fresh node for each tool.
func (b *bench) kubespray() {
	source := os.Getenv("KUBESPRAY")
	if source == "" {
		b.row("Kubespray on one node", "not measured: it needs KUBESPRAY, root, make nodes-root and tests/tools.sh projects")
		return
	}
	source = must(filepath.Abs(source))
	args := []string{"cluster.yml", "-e", "kube_version=" + lab.CurrentKubernetes}
	first, converged := timeKubespray(source, func(k *lab.Kubespray) *exec.Cmd { return k.Runner(b.runner, append(args, "--profile")...) })
	theirFirst, theirConverged := timeKubespray(source, func(k *lab.Kubespray) *exec.Cmd { return k.Ansible(args...) })
	const peer = "Ansible " + lab.OlderAnsibleVersion
	b.faster("Kubespray on one node, first run", first, peer, theirFirst, 3)
	b.faster("the same, converged", converged, peer, theirConverged, 8)
}

func timeKubespray(source string, prepare func(*lab.Kubespray) *exec.Cmd) (first, converged time.Duration) {
	cluster := must(lab.StartKubespray(source))
	defer func() { check(cluster.Stop()) }()
	check(cluster.AddNode())
	once := func() time.Duration {
		start := time.Now()
		out, err := prepare(cluster).CombinedOutput()
		if err != nil {
			check(fmt.Errorf("cluster.yml failed: %w: %s", err, out[max(0, len(out)-4000):]))
		}
		took := time.Since(start)
		if p := profileIn(string(out)); p.Event != "" {
			log.Printf("%s, of which %s", took, p.Run)
		}
		return took
	}
	first = once()
	return first, once()
}

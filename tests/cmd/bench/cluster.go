package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/runner/runner/tests/lab"
)

func (b *bench) cluster() {
	args := []string{"-i", lab.Root() + "/inventory", lab.Root() + "/cluster.hcl", "-e", "shuffle_service_enabled=false"}
	var install, custom string
	for document := range strings.SplitSeq(b.run(b.runner, append([]string{"render"}, args...)...).output, "---\n") {
		if strings.HasPrefix(document, "apiVersion: metallb.io/") {
			custom += "---\n" + document
		} else {
			install += "---\n" + document
		}
	}
	b.write("install.yaml", install)
	b.write("custom.yaml", custom)
	var firstOurs, firstTheirs []time.Duration
	for round := range 3 {
		func() {
			ours := must(lab.StartCluster(b.path(fmt.Sprint("ours", round))))
			theirs := must(lab.StartCluster(b.path(fmt.Sprint("theirs", round))))
			defer ours.Stop()
			defer theirs.Stop()
			time.Sleep(2 * time.Second) // both servers finish starting up
			apply := []string{"apply", "--server-side", "--kubeconfig", theirs.Kubeconfig, "-f"}
			firstOurs = append(firstOurs, b.run(b.runner, append(args, "--kubeconfig", ours.Kubeconfig)...).wall)
			time.Sleep(2 * time.Second)
			firstTheirs = append(firstTheirs,
				b.run("kubectl", append(apply, "install.yaml")...).wall+b.run("kubectl", append(apply, "custom.yaml")...).wall)
			if round > 0 {
				return
			}
			// kubectl diff exits with 1 if runner's cluster differs from the manifests.
			b.run("kubectl", "diff", "--server-side", "--force-conflicts", "--kubeconfig", ours.Kubeconfig,
				"-f", "install.yaml", "-f", "custom.yaml")
			time.Sleep(2 * time.Second)
			before := len(ours.Requests())
			b.faster("add-ons, converged", b.converged(9, append(args, "--kubeconfig", ours.Kubeconfig)...),
				"kubectl apply", b.wall(9, "kubectl", append(apply, "install.yaml", "-f", "custom.yaml")...), 10)
			writes := len(ours.Requests()) - before
			b.row("the same, write requests", writes, "", "", "", verdict(writes == 0, "none"))
		}()
	}
	slices.Sort(firstOurs)
	slices.Sort(firstTheirs)
	b.faster("add-ons, first run", firstOurs[1], "kubectl, two steps", firstTheirs[1], 3)
}

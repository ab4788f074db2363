package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/runner/runner/tests/lab"
)

// question is what an operator asks of a cluster. The arguments and exit codes may differ once node1 is dead.
type question struct {
	name       string
	well, dead []string
	// wellCode is the exit code while all is well. With a dead host, releases differ.
	wellCode int
}

func questions() []question {
	status, backup := []string{"status"}, []string{"builtin:backup-etcd.hcl"}
	otherSubnet := []string{"builtin:upgrade-cluster.hcl", "-e", "kube_service_addresses=10.9.0.0/16"}
	remove := func(node string) []string {
		return []string{"builtin:remove-node.hcl", "-e", "confirm=true node=" + node}
	}
	return []question{
		{"status", status, status, 0},
		{"a backup", backup, backup, 0},
		{"a refused upgrade", otherSubnet, otherSubnet, 2},
		// node1 is refused as the endpoint, and node2 for the sake of etcd's quorum.
		{"a refused removal", remove("node1"), remove("node2"), 2},
	}
}

// operatorTimes is what one binary took, on a cluster that it has created.
type operatorTimes struct {
	restore, renew, upgrade time.Duration
	// lateFetches counts the steps that brought a host its programs after the first drain.
	lateFetches int
	// delays has, for each question, how much longer it took with a dead host.
	delays []time.Duration
}

// operator times a cluster's maintenance on the lab's nodes, beside the binary that EARLIER_RUNNER names.
func (b *bench) operator() {
	earlier := os.Getenv("EARLIER_RUNNER")
	if earlier == "" {
		b.row("a cluster's maintenance", "not measured: it needs EARLIER_RUNNER, root and make nodes-root")
		return
	}
	ours := b.maintain(b.runner)
	theirs := b.maintain(must(filepath.Abs(earlier)))
	const peer, allowed = "the earlier runner", 5 * time.Second
	for i, q := range questions() {
		b.row(q.name+", time that a dead control plane adds", ours.delays[i], peer, theirs.delays[i], "",
			verdict(ours.delays[i] <= allowed, "at most 5s"))
	}
	b.within("restore, three members", ours.restore, peer, theirs.restore, 0.6)
	b.within("renew, three hosts", ours.renew, peer, theirs.renew, 0.4)
	b.row("upgrade, four hosts", ours.upgrade, peer, theirs.upgrade, "", "")
	b.row("the same, fetches after the first drain", ours.lateFetches, peer, theirs.lateFetches, "", verdict(ours.lateFetches == 0, "none"))
}

func (b *bench) maintain(runner string) (times operatorTimes) {
	network := must(lab.StartNetwork())
	defer func() { check(network.Stop()) }()
	nodes := must(network.BootNodes(1, 2, 3, 4))
	check(os.RemoveAll(b.path("site")))
	b.write("site/hosts.ini", lab.NodeHosts(nodes[:3], nodes[3:]))
	b.write("site/group_vars/all.yml", must(lab.NodeVariables(b.path("site-home"))))
	command := func(args ...string) []string {
		return append(network.Command(runner, args...).Args[1:], "-i", "site")
	}
	run := func(code int, args ...string) usage { return b.exits(code, "nsenter", command(args...)...) }

	run(0, "builtin:cluster.hcl", "-e", "kube_version="+lab.PreviousKubernetes)
	upgrade := run(0, "builtin:upgrade-cluster.hcl")
	times.upgrade = upgrade.wall
	times.lateFetches = countLateFetches(upgrade.output)
	b.awaitHealth(command("status"))

	run(0, "builtin:backup-etcd.hcl", "-e", "etcd_backup_file=site/artifacts/saved.tar.gz")
	times.restore = run(0, "builtin:restore-etcd.hcl", "-e", "confirm=true etcd_backup_file=site/artifacts/saved.tar.gz").wall
	b.awaitHealth(command("status"))
	times.renew = run(0, "builtin:renew-certificates.hcl", "-e", "certificates_min_age=0").wall
	b.awaitHealth(command("status"))

	for _, q := range questions() {
		times.delays = append(times.delays, -run(q.wellCode, q.well...).wall)
	}
	check(nodes[0].PullPlug())
	for i, q := range questions() {
		start := time.Now()
		b.succeeds(command(q.dead...))
		times.delays[i] += time.Since(start)
	}
	return times
}

// succeeds runs nsenter, whatever comes of it.
func (b *bench) succeeds(args []string) bool {
	cmd := exec.Command("nsenter", args...)
	cmd.Dir = b.dir
	cmd.Env = b.env
	return cmd.Run() == nil
}

func (b *bench) awaitHealth(status []string) {
	deadline := time.Now().Add(5 * time.Minute)
	for !b.succeeds(status) {
		if time.Now().After(deadline) {
			check(fmt.Errorf("the cluster is not healthy: %s", status))
		}
		time.Sleep(time.Second)
	}
}

func countLateFetches(output string) (count int) {
	steps, _, _ := strings.Cut(output, "\nRECAP")
	_, afterDrain, _ := strings.Cut(steps, "Drain the node")
	for line := range strings.Lines(afterDrain) {
		if strings.HasPrefix(line, "  changed") && strings.Contains(line, "Copy the binaries") {
			count++
		}
	}
	return count
}

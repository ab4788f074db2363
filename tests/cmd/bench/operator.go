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
	restore, renew time.Duration
	// delays has, for each question, how much longer it took with a dead host.
	delays []time.Duration
}

const earlierPeer = "the earlier runner"

// earlierRunner returns "" after it has said that the work is not measured.
func (b *bench) earlierRunner(work string) string {
	earlier := os.Getenv("EARLIER_RUNNER")
	if earlier == "" {
		b.row(work, "not measured: it needs EARLIER_RUNNER, root and make nodes-root")
		return ""
	}
	return must(filepath.Abs(earlier))
}

// operator times a cluster's maintenance on the lab's nodes, beside the binary that EARLIER_RUNNER names.
func (b *bench) operator() {
	earlier := b.earlierRunner("a cluster's maintenance")
	if earlier == "" {
		return
	}
	ours := b.maintain(b.runner, 3)
	theirs := b.maintain(earlier, 1)
	const allowed = 5 * time.Second
	for i, q := range questions() {
		b.row(q.name+", time that a dead control plane adds", ours.delays[i], earlierPeer, theirs.delays[i], "",
			verdict(ours.delays[i] <= allowed, "at most 5s"))
	}
	b.within("restore, three members", ours.restore, earlierPeer, theirs.restore, 0.6)
	b.within("renew, three hosts", ours.renew, earlierPeer, theirs.renew, 0.4)
}

// upgrade is a part of its own, since most of its quarter of an hour is kubeadm's.
func (b *bench) upgrade() {
	earlier := b.earlierRunner("an upgrade")
	if earlier == "" {
		return
	}
	upgrade := func(runner string) usage {
		site := b.createCluster(runner, lab.PreviousKubernetes)
		defer site.stop()
		return site.run(0, "builtin:upgrade-cluster.hcl")
	}
	ours := upgrade(b.runner)
	theirs := upgrade(earlier)
	late := countLateFetches(ours.output)
	b.row("upgrade, four hosts", ours.wall, earlierPeer, theirs.wall, "", "")
	b.row("the same, fetches after the first drain", late, earlierPeer, countLateFetches(theirs.output), "", verdict(late == 0, "none"))
}

// operatedCluster is three control planes and a worker, and the binary that looks after them.
type operatedCluster struct {
	bench   *bench
	runner  string
	network *lab.Network
	nodes   []*lab.Node
}

func (b *bench) createCluster(runner, version string) *operatedCluster {
	c := &operatedCluster{bench: b, runner: runner, network: must(lab.StartNetwork())}
	c.nodes = must(c.network.BootNodes(1, 2, 3, 4))
	check(os.RemoveAll(b.path("site")))
	b.write("site/hosts.ini", lab.NodeHosts(c.nodes[:3], c.nodes[3:]))
	b.write("site/group_vars/all.yml", must(lab.NodeVariables(b.path("site-home"))))
	c.run(0, "builtin:cluster.hcl", "-e", "kube_version="+version)
	c.awaitHealth()
	return c
}

func (c *operatedCluster) stop() { check(c.network.Stop()) }

// command returns the arguments for nsenter.
func (c *operatedCluster) command(args ...string) []string {
	return append(c.network.Command(c.runner, args...).Args[1:], "-i", "site")
}

func (c *operatedCluster) run(code int, args ...string) usage {
	return c.bench.exits(code, "nsenter", c.command(args...)...)
}

func (c *operatedCluster) succeeds(args ...string) bool {
	cmd := exec.Command("nsenter", c.command(args...)...)
	cmd.Dir = c.bench.dir
	cmd.Env = c.bench.env
	return cmd.Run() == nil
}

func (c *operatedCluster) awaitHealth() {
	deadline := time.Now().Add(5 * time.Minute)
	for !c.succeeds("status") {
		if time.Now().After(deadline) {
			check(fmt.Errorf("the cluster of %s is not healthy", c.runner))
		}
		time.Sleep(time.Second)
	}
}

// maintain gives the median of so many runs, but for the restore.
func (b *bench) maintain(runner string, runs int) (times operatorTimes) {
	c := b.createCluster(runner, lab.CurrentKubernetes)
	defer c.stop()
	c.run(0, "builtin:backup-etcd.hcl", "-e", "etcd_backup_file=site/artifacts/saved.tar.gz")
	times.restore = c.run(0, "builtin:restore-etcd.hcl", "-e", "confirm=true etcd_backup_file=site/artifacts/saved.tar.gz").wall
	c.awaitHealth()
	times.renew = median(runs, func() time.Duration {
		defer c.awaitHealth()
		return c.run(0, "builtin:renew-certificates.hcl", "-e", "certificates_min_age=0").wall
	})

	for _, q := range questions() {
		well := median(runs, func() time.Duration { return c.run(q.wellCode, q.well...).wall })
		times.delays = append(times.delays, -well)
	}
	check(c.nodes[0].PullPlug())
	for i, q := range questions() {
		times.delays[i] += median(runs, func() time.Duration {
			start := time.Now()
			c.succeeds(q.dead...)
			return time.Since(start)
		})
	}
	return times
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

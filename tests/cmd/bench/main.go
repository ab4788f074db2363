// Command bench times runner beside its peers, on the same work and servers, and prints the ratios.
// Arguments choose among the parts that main lists.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"text/tabwriter"
	"time"

	"github.com/runner/runner/tests/lab"
)

type bench struct {
	dir, runner string
	env         []string
	table       *tabwriter.Writer
}

// check ends the benchmark through a panic, so that the servers are stopped on the way out.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func main() {
	dir := must(os.MkdirTemp("", "bench"))
	defer os.RemoveAll(dir)
	syscall.Umask(0o022)
	check(os.Setenv("PATH", lab.Path()))
	b := &bench{
		dir: dir, runner: filepath.Join(lab.Root(), "runner"), env: lab.AnsibleEnv(dir),
		table: tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0),
	}
	defer b.table.Flush()
	fmt.Fprintln(b.table, "work\trunner\tpeer\tits figure\tresult\tgoal")
	for _, part := range []struct {
		name string
		run  func()
	}{
		{"version", b.version}, {"limits", b.limits}, {"inventory", b.inventory}, {"cluster", b.cluster},
		{"helm", b.helm}, {"trips", b.trips}, {"copy", b.largeCopy}, {"growth", b.growth}, {"delegate", b.delegate},
		{"objects", b.objects}, {"fleet", b.fleet}, {"book", b.book}, {"scale", b.scale}, {"operator", b.operator},
		{"upgrade", b.upgrade}, {"large", b.largeFiles}, {"tree", b.tree},
		{"releases", b.releases}, {"kubespray", b.kubespray}, {"sizes", b.sizes}, {"commands", b.commands},
		{"python", b.python}, {"modules", b.modules}, {"roles", b.roles},
	} {
		if len(os.Args) == 1 || slices.Contains(os.Args, part.name) {
			log.Println(part.name)
			part.run()
		}
	}
}

func (b *bench) path(name string) string { return filepath.Join(b.dir, name) }

func (b *bench) write(name, text string) {
	check(errors.Join(os.MkdirAll(filepath.Dir(b.path(name)), 0o755), os.WriteFile(b.path(name), []byte(text), 0o644)))
}

type usage struct {
	wall, cpu time.Duration
	memoryMiB int64
	output    string
}

func (b *bench) run(name string, args ...string) usage { return b.exits(0, name, args...) }

func (b *bench) exits(code int, name string, args ...string) usage {
	out := must(os.Create(b.path("out")))
	defer out.Close()
	cmd, start := exec.Command(name, args...), time.Now()
	cmd.Dir = b.dir
	cmd.Env = b.env
	cmd.Stdout = out
	cmd.Stderr = out
	err := cmd.Run()
	u := usage{wall: time.Since(start), output: string(must(os.ReadFile(b.path("out"))))}
	if cmd.ProcessState.ExitCode() != code {
		check(fmt.Errorf("%s did not exit with %d: %w: %s", name, code, err, u.output[max(0, len(u.output)-2000):]))
	}
	u.cpu = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	u.memoryMiB = cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10
	return u
}

func median(runs int, measure func() time.Duration) time.Duration {
	times := make([]time.Duration, runs)
	for i := range times {
		times[i] = measure()
	}
	slices.Sort(times)
	return times[runs/2]
}

func (b *bench) wall(runs int, name string, args ...string) time.Duration {
	return median(runs, func() time.Duration { return b.run(name, args...).wall })
}

// converged is wall for runner, where a change would end the benchmark with exit code 3.
func (b *bench) converged(runs int, args ...string) time.Duration {
	return b.wall(runs, b.runner, append(args, "--detailed-exitcode")...)
}

func (b *bench) row(cells ...any) {
	for _, cell := range cells {
		if d, ok := cell.(time.Duration); ok {
			cell = d.Round(time.Millisecond)
		}
		fmt.Fprint(b.table, cell, "\t")
	}
	fmt.Fprintln(b.table)
}

func verdict(met bool, goal string) string {
	if met {
		return goal + ": met"
	}
	return goal + ": MISSED"
}

func (b *bench) faster(work string, ours time.Duration, peer string, theirs time.Duration, goal float64) {
	ratio := theirs.Seconds() / ours.Seconds()
	b.row(work, ours, peer, theirs, fmt.Sprintf("%.1fx faster", ratio), verdict(ratio >= goal, fmt.Sprint(goal, "x")))
}

func (b *bench) within(work string, ours time.Duration, peer string, theirs time.Duration, goal float64) {
	ratio := ours.Seconds() / theirs.Seconds()
	b.row(work, ours, peer, theirs, fmt.Sprintf("%.2fx its time", ratio), verdict(ratio <= goal, fmt.Sprint("at most ", goal, "x")))
}

func (b *bench) version() {
	cpu := median(21, func() time.Duration { return b.run(b.runner, "version").cpu })
	b.row("runner version, CPU", cpu, "", "", "", verdict(cpu < 30*time.Millisecond, "under 30ms"))
}

func (b *bench) inventory() {
	for _, hosts := range []int{1000, 10_000} {
		var text strings.Builder
		for group := range 200 {
			fmt.Fprintf(&text, "[g%d]\n", group)
			for n := group; n < hosts; n += 200 {
				fmt.Fprintf(&text, "h%d ansible_host=127.1.%d.%d rack=%d\n", n, n/250, n%250, n%40)
			}
			b.write(fmt.Sprintf("%d/group_vars/g%d.yml", hosts, group),
				fmt.Sprintf("zone: z%d\nurl: \"http://{{ inventory_hostname }}\"\n", group))
			parent := "kube_node"
			if group == 0 {
				parent = "kube_control_plane"
			}
			fmt.Fprintf(&text, "[%s:children]\ng%d\n", parent, group)
		}
		b.write(fmt.Sprint(hosts, "/hosts"), text.String())
		b.write(fmt.Sprint(hosts, "/group_vars/all.yml"), string(must(os.ReadFile(lab.Root()+"/inventory/group_vars/all/addons.yml"))))
	}
	peer := b.run("ansible-inventory", "-i", "10000", "--list")
	var ours, theirs map[string]any
	check(errors.Join(json.Unmarshal([]byte(peer.output), &theirs),
		json.Unmarshal([]byte(b.run(b.runner, "inventory", "-i", "10000", "--list").output), &ours)))
	delete(theirs["_meta"].(map[string]any), "profile")
	if !reflect.DeepEqual(ours, theirs) {
		check(errors.New("the two inventories differ"))
	}
	for _, command := range [][]string{{"inventory", "--list"}, {"validate", "builtin:cluster.hcl"}} {
		large := b.wall(5, b.runner, append(command, "-i", "10000")...)
		b.faster(command[0]+", 10,000 hosts", large, "ansible-inventory", peer.wall, 20)
		b.within("the same", large, "itself, 1,000 hosts", b.wall(5, b.runner, append(command, "-i", "1000")...), 12)
	}
	b.writeFleet()
	b.write("roots.ini", "[kube_node]\n[kube_control_plane]\n[fleet:children]\nkube_node\nkube_control_plane\n[fleet:vars]\nroot=/srv/{{ inventory_hostname }}\n")
	b.faster("validate, 20 tasks on each of them", b.wall(3, b.runner, "validate", "-i", "10000", "-i", "roots.ini", "fleet.hcl"),
		"ansible-inventory", peer.wall, 1)
}

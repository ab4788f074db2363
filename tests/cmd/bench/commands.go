package main

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/runner/runner/tests/lab"
)

// peerGoal is how many times faster than its counterpart in Ansible a command is to be.
const peerGoal = 10

// project is a playbook in YAML. flags are given to both tools, and file is one of its tasks, for the editor.
type project struct {
	dir, inventory, playbook, file string
	flags                          []string
}

// projects reads BENCH_PROJECTS, which has "FOLDER INVENTORY PLAYBOOK FILE FLAGS..." for each, with semicolons between them.
func projects() (all []project) {
	for entry := range strings.SplitSeq(os.Getenv("BENCH_PROJECTS"), ";") {
		if words := strings.Fields(entry); len(words) > 0 {
			all = append(all, project{must(filepath.Abs(words[0])), words[1], words[2], words[3], words[4:]})
		}
	}
	return all
}

// commands times those that connect to nothing, and the editor server: on the sample, and on each of BENCH_PROJECTS.
func (b *bench) commands() {
	b.ownCommands()
	for _, p := range projects() {
		b.projectCommands(p)
	}
}

func (b *bench) alone(work string, args ...string) {
	b.row(work, b.wall(5, b.runner, args...), "", "", "", "")
}

// beside runs the peer once.
func (b *bench) beside(work string, ours []string, peer string, theirs ...string) {
	b.faster(work, b.wall(3, b.runner, ours...), peer, b.run(peer, theirs...).wall, peerGoal)
}

func (b *bench) ownCommands() {
	check(os.CopyFS(b.path("sample/inventory"), os.DirFS(lab.Root()+"/inventory")))
	check(os.CopyFS(b.path("sample/roles"), os.DirFS(lab.Root()+"/roles")))
	b.write("sample/cluster.hcl", string(must(os.ReadFile(lab.Root()+"/cluster.hcl"))))
	for _, command := range []string{"validate", "render", "images", "--list-tasks"} {
		b.alone(command+" of cluster.hcl", command, "-i", "sample/inventory", "sample/cluster.hcl")
	}
	b.alone("explain, with cluster.hcl", "explain", "-i", "sample/inventory", "localhost", "metallb_namespace", "sample/cluster.hcl")
	b.alone("fmt of all built-in roles", "fmt", "--check", "sample")
	b.beside("doc copy", []string{"doc", "copy"}, "ansible-doc", "copy")
	b.write("password", "for the benchmark\n")
	b.write("vault.yml", strings.Repeat("- a line of a secret file\n", 1000))
	withPassword := func(verb string) []string { return []string{verb, "--vault-password-file", "password", "vault.yml"} }
	b.run("ansible-vault", withPassword("encrypt")...)
	b.beside("vault view", append([]string{"vault"}, withPassword("view")...), "ansible-vault", withPassword("view")...)
	b.editor("the sample", b.path("sample"), "roles/metallb/main.hcl", "metallb_namespace", nil)
}

func (b *bench) projectCommands(p project) {
	name := filepath.Base(p.dir)
	in := *b
	in.dir = b.path(name)
	// A project's plug-ins may need a PYTHONPATH, for one.
	in.env = slices.Concat(os.Environ(), b.env)
	// Both tools may leave files behind.
	b.run("cp", "-a", p.dir, in.dir)
	args := slices.Concat([]string{"-i", p.inventory}, p.flags, []string{p.playbook})
	for _, flag := range []string{"--syntax-check", "--list-tasks"} {
		both := append([]string{flag}, args...)
		in.beside(flag+" of "+name, both, "ansible-playbook", both...)
	}
	in.alone("validate of "+name, append([]string{"validate"}, args...)...)
	list := []string{"-i", p.inventory, "--list"}
	in.beside("inventory --list of "+name, append([]string{"inventory"}, list...), "ansible-inventory", list...)
	hosts := in.run(b.runner, append([]string{"--list-hosts"}, args...)...).output
	host := cmp.Or(lastHost(hosts), "localhost")
	in.beside("explain, in "+name, []string{"explain", "-i", p.inventory, host, "group_names"},
		"ansible", "-i", p.inventory, host, "-m", "debug", "-a", "var=group_names")
	in.editor(name, in.dir, p.file, "{{ ", map[string]any{"playbook": p.playbook, "inventory": []string{p.inventory}})
}

// lastHost finds a host in the output of --list-hosts, whose lines are indented.
func lastHost(listed string) (host string) {
	for line := range strings.Lines(listed) {
		if words := strings.Fields(line); len(words) == 1 && strings.HasPrefix(line, " ") {
			host = words[0]
		}
	}
	return host
}

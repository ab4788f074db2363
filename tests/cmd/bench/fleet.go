package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/runner/runner/tests/lab"
)

// writeFleet writes the same 20 tasks for both tools.
func (b *bench) writeFleet() {
	book := "play \"Fleet\" {\nhosts = \"fleet\"\n"
	playbook := "- hosts: fleet\n  gather_facts: false\n  tasks:\n"
	task := func(module string, pairs ...string) {
		args := map[string]string{}
		book += "task \"" + module + "\" {\n" + module + " {\n"
		for pair := range slices.Chunk(pairs, 2) {
			args[pair[0]] = strings.ReplaceAll(pair[1], "@", "{{ root }}")
			book += fmt.Sprintf("%s = %q\n", pair[0], strings.ReplaceAll(pair[1], "@", "${root}"))
		}
		book = book + "}\n}\n"
		playbook = playbook + fmt.Sprintf("    - %s: %s\n", module, must(json.Marshal(args)))
	}
	for _, dir := range []string{"conf", "conf/sites", "data", "run"} {
		task("file", "path", "@/"+dir, "state", "directory", "mode", "0755")
	}
	for n := range 5 {
		task("template", "src", "site.j2", "dest", fmt.Sprint("@/conf/sites/", n), "mode", "0644")
	}
	for n := range 4 {
		task("copy", "content", fmt.Sprintln("text", n), "dest", fmt.Sprint("@/data/", n), "mode", "0640")
	}
	for _, key := range []string{"a", "b", "c"} {
		task("lineinfile", "path", "@/conf/app", "regexp", "^"+key+"=", "line", key+"=1", "create", "true", "mode", "0644")
	}
	task("file", "src", "@/conf/sites/0", "dest", "@/conf/default", "state", "link")
	task("file", "path", "@/conf/gone", "state", "absent")
	task("command", "cmd", "touch @/run/started", "creates", "@/run/started")
	task("stat", "path", "@/conf/app")
	b.write("fleet.hcl", book+"}\n")
	b.write("fleet.yml", playbook)
	b.write("site.j2", "name {{ inventory_hostname }}\nfolder {{ root }}\n")
}

// hosts starts sshd, and writes the inventory called name, whose hosts have empty folders.
func (b *bench) hosts(name string, count int) *lab.SSHD {
	b.writeFleet()
	// The hosts' caches go to TMPDIR.
	server := must(lab.StartSSHD(b.path(name+"-sshd"), nil, "TMPDIR="+b.dir))
	b.write(name+".ini", must(server.Inventory(count, b.path(name))))
	return server
}

func (b *bench) fleet() {
	server := b.hosts("ours", 10)
	defer server.Stop()
	b.write("theirs.ini", must(server.Inventory(10, b.path("theirs"))))
	first := median(3, func() time.Duration {
		b.run("sh", "-c", "rm -rf ours/*/*")
		return b.run(b.runner, "-i", "ours.ini", "fleet.hcl").wall
	})
	again := b.converged(9, "-i", "ours.ini", "fleet.hcl")
	b.within("20 tasks, 10 hosts, converged", again, "bare SSH client", median(9, func() time.Duration {
		return bareClient(server, b.path("site.j2"))
	}), 1.5)
	b.faster("the same, first run", first, "Ansible, pipelining", b.run("ansible-playbook", "-i", "theirs.ini", "fleet.yml").wall, 120)
	if !maps.Equal(must(lab.Tree(b.path("ours"))), must(lab.Tree(b.path("theirs")))) {
		check(errors.New("the two tools left different files"))
	}
	theirs := b.run("ansible-playbook", "-i", "theirs.ini", "fleet.yml").wall
	b.faster("the same, converged", again, "Ansible, pipelining", theirs, 100)
	b.faster("the same, from Ansible's YAML", b.converged(9, "-i", "ours.ini", "fleet.yml"), "Ansible, pipelining", theirs, 150)
	b.besideMitogen(again, 40, "-i", "theirs.ini", "fleet.yml")
}

// book times the playbook that BENCH_PLAYBOOK names, for the group fleet, once both tools find nothing to change.
func (b *bench) book() {
	if os.Getenv("BENCH_PLAYBOOK") == "" {
		return
	}
	defer b.hosts("book", 10).Stop()
	args := []string{"-i", "book.ini", must(filepath.Abs(os.Getenv("BENCH_PLAYBOOK")))}
	b.run(b.runner, args...)
	theirs := b.run("ansible-playbook", args...)
	wantNoChange(theirs)
	b.faster(filepath.Base(args[2])+", 10 hosts, converged", b.converged(9, args...), "Ansible, pipelining", theirs.wall, 150)
}

func clientConfig(server *lab.SSHD) *ssh.ClientConfig {
	key := must(ssh.ParsePrivateKey(must(os.ReadFile(server.Key))))
	return &ssh.ClientConfig{User: server.User, Auth: []ssh.AuthMethod{ssh.PublicKeys(key)}, HostKeyCallback: ssh.InsecureIgnoreHostKey()}
}

// bareClient logs in to 10 hosts at once, and on one shell each runs one process for each of 20 tasks.
func bareClient(server *lab.SSHD, file string) time.Duration {
	start := time.Now()
	config := clientConfig(server)
	var hosts sync.WaitGroup
	for n := range 10 {
		hosts.Go(func() {
			client := must(ssh.Dial("tcp", fmt.Sprint(lab.Address(n+1), ":", server.Port), config))
			defer client.Close()
			session := must(client.NewSession())
			in := must(session.StdinPipe())
			out := bufio.NewReader(must(session.StdoutPipe()))
			check(session.Start("sh"))
			for range 20 {
				must(fmt.Fprintln(in, "sha256sum", file))
				must(out.ReadString('\n'))
			}
		})
	}
	hosts.Wait()
	return time.Since(start)
}

// trips counts the exchanges on the wire, less those of a client that only logs in.
func (b *bench) trips() {
	server := b.hosts("far", 1)
	defer server.Stop()
	proxy := must(lab.StartProxy(server.Port, 25*time.Millisecond))
	defer proxy.Close()
	client := must(ssh.Dial("tcp", fmt.Sprint("127.0.0.1:", proxy.Port), clientConfig(server)))
	login := proxy.Turns.Swap(0)
	check(client.Close())
	args := []string{"-i", "far.ini", "fleet.hcl", "-e", fmt.Sprint("ansible_host=127.0.0.1 ansible_port=", proxy.Port), "--host-key-checking", "off"}
	first := b.run(b.runner, append(args, "--output", "json")...)
	changed, firstTrips := int64(strings.Count(first.output, `"status":"changed"`)), proxy.Turns.Swap(0)-login
	took := b.converged(1, args...)
	trips := proxy.Turns.Load() - login
	b.row("20 tasks, converged, 50ms away", took, "", "", fmt.Sprint(trips, " round trips after login"), verdict(trips <= 5, "at most 5"))
	b.row("the same, first run", first.wall, "", "", fmt.Sprint(firstTrips-trips, " more, for ", changed, " changes"),
		verdict(firstTrips-trips <= 2*changed, "at most 2 for each"))
}

// forgetPeakMemory is needed because Linux starts a child's peak at its parent's.
func forgetPeakMemory() {
	debug.FreeOSMemory()
	check(os.WriteFile("/proc/self/clear_refs", []byte("5"), 0))
}

func (b *bench) largeCopy() {
	defer b.hosts("copy", 1).Stop()
	b.write("large", "start")
	check(os.Truncate(b.path("large"), 1<<30))
	b.write("copy.hcl", "play \"copy\" {\nhosts = \"fleet\"\ntask \"copy\" {\ncopy {\nsrc = \"large\"\ndest = \"${root}/large\"\n}\n}\n}\n")
	forgetPeakMemory()
	u := b.run(b.runner, "-i", "copy.ini", "copy.hcl")
	b.run("sh", "-c", "cmp large copy/node1/large && rm large copy/node1/large")
	b.row("copy of 1 GiB, peak memory", fmt.Sprint(u.memoryMiB, " MiB"), "", "", "", verdict(u.memoryMiB < 100, "under 100 MiB"))
}

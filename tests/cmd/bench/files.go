package main

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/runner/runner/tests/lab"
)

// writeTask writes a playbook of one task, in which @ stands for the host's folder.
func (b *bench) writeTask(name, task string) {
	b.write(name, "- hosts: fleet\n  gather_facts: false\n  tasks:\n    - "+strings.ReplaceAll(task, "@", "{{ root }}")+"\n")
}

// sameFiles compares the content, kind, mode and owner of all that is in two folders.
func (b *bench) sameFiles(ours, theirs string) {
	const list = `list() { (cd "$1" && find . -mindepth 1 -printf '%p %y %m %u:%g\n' | sort); }; `
	const same = `diff -r --no-dereference "$0" "$1" && [ -n "$(list "$0")" ] && [ "$(list "$0")" = "$(list "$1")" ]`
	b.run("sh", "-c", list+same, ours, theirs)
}

// writeLarge writes 100 MB that gzip halves, as it does a program.
func (b *bench) writeLarge(name string) (sum string) {
	data := make([]byte, 100_000_000)
	must(rand.NewChaCha8([32]byte{}).Read(data))
	for i := range data {
		data[i] &= 0x0f
	}
	b.write(name, string(data))
	return fmt.Sprintf("%x", sha256.Sum256(data))
}

// largeFiles times tasks on 100 MB that find nothing to change. The run after the first has yet to fill the host's cache.
func (b *bench) largeFiles() {
	server := b.hosts("large", 1)
	defer server.Stop()
	b.write("large-theirs.ini", must(server.Inventory(1, b.path("large-theirs"))))
	sum := b.writeLarge("served/program")
	b.run("sh", "-c", `cd served && mkdir app && split -b 20000000 program app/part && tar -cf - app | gzip -1 >app.tar.gz &&
		cd .. && mkdir large/node1/remote large/node1/local large-theirs/node1/remote large-theirs/node1/local`)
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	go func() { _ = http.Serve(listener, http.FileServer(http.Dir(b.path("served")))) }()
	for _, row := range []struct{ work, task string }{
		{"unarchive with remote_src", "unarchive: {src: %[1]s/app.tar.gz, dest: '@/remote', remote_src: true}"},
		{"unarchive", "unarchive: {src: %[1]s/app.tar.gz, dest: '@/local'}"},
		{"copy with remote_src", "copy: {src: %[1]s/program, dest: '@/copied', remote_src: true, mode: '0755'}"},
		{"get_url with checksum", "get_url: {url: 'http://%[2]s/program', dest: '@/fetched', checksum: 'sha256:%[3]s', mode: '0755'}"},
		{"stat with checksum", "{stat: {path: '@/copied', checksum_algorithm: sha256}, register: r, failed_when: r.stat.checksum != '%[3]s'}"},
	} {
		b.writeTask("large.yml", fmt.Sprintf(row.task, b.path("served"), listener.Addr(), sum))
		ours := []string{"-i", "large.ini", "large.yml"}
		first := b.run(b.runner, ours...).wall
		second := b.converged(1, ours...)
		again := b.converged(5, ours...)
		theirFirst := b.run("ansible-playbook", "-i", "large-theirs.ini", "large.yml").wall
		theirs := b.convergedAnsible("-i", "large-theirs.ini", "large.yml")
		b.faster(row.work+", 100 MB, converged", again, "Ansible, pipelining", theirs, 10)
		b.ratio("the same, second run", second, "Ansible, pipelining", theirs)
		b.ratio("the same, first run", first, "Ansible, pipelining", theirFirst)
	}
	b.sameFiles("large/node1", "large-theirs/node1")
	b.run("rm", "-r", "served", "large", "large-theirs")
}

func (b *bench) convergedAnsible(args ...string) time.Duration {
	u := b.run("ansible-playbook", args...)
	if !strings.Contains(u.output, "changed=0") {
		check(fmt.Errorf("there was something for Ansible to change: %s", u.output))
	}
	return u.wall
}

// ratio is a row that has no goal.
func (b *bench) ratio(work string, ours time.Duration, peer string, theirs time.Duration) {
	b.row(work, ours, peer, theirs, fmt.Sprintf("%.1fx faster", theirs.Seconds()/ours.Seconds()), "")
}

// writeTree writes 10,000 files of text, of up to 4 KiB, in 500 folders of two levels.
func (b *bench) writeTree(name string) {
	random := rand.New(rand.NewPCG(1, 2))
	for n := range 10_000 {
		line := fmt.Sprintf("setting_%d = '%x'\n", n, random.Uint64())
		b.write(fmt.Sprintf("%s/part%d/folder%d/file%d.conf", name, n/500, n/20, n), strings.Repeat(line, 1+random.IntN(4096/len(line))))
	}
}

func (b *bench) tree() {
	server := b.hosts("tree", 1)
	defer server.Stop()
	b.writeTree("source")
	b.writeTask("tree.yml", "copy: {src: source/, dest: '@/copy'}")
	ssh := fmt.Sprint("ssh -F none -p ", server.Port, " -i ", server.Key, " -o UserKnownHostsFile=", server.KnownHosts)
	rsync := func(flags string) []string {
		return []string{flags, "-e", ssh, "source/", server.User + "@" + lab.Address(1) + ":" + b.path("synced")}
	}
	// Each run gets a new folder: ext4 is slow to reuse the inodes of files that were just removed.
	firstRuns := func(folder, program string, args ...string) time.Duration {
		return median(3, func() time.Duration {
			_ = os.Rename(b.path(folder), must(os.MkdirTemp(b.dir, "earlier"))+"/tree")
			return b.run(program, args...).wall
		})
	}
	ours := []string{"-i", "tree.ini", "tree.yml"}
	b.within("copy of 10,000 files, first run", firstRuns("tree/node1/copy", b.runner, ours...),
		"rsync -a", firstRuns("synced", "rsync", rsync("-a")...), 2)
	b.sameFiles("tree/node1/copy", "synced")
	again := b.converged(5, ours...)
	b.within("the same, converged", again, "rsync -a", b.wall(5, "rsync", rsync("-a")...), 2)
	b.within("the same", again, "rsync -a --checksum", b.wall(5, "rsync", rsync("-ac")...), 2)

	b.writeTask("find.yml", "{find: {paths: '@/copy', recurse: true, patterns: '*0.conf'}, register: r, failed_when: r.matched != 1000}")
	b.faster("find among them", b.converged(5, "-i", "tree.ini", "find.yml"),
		"Ansible, pipelining", b.convergedAnsible("-i", "tree.ini", "find.yml"), 10)
}

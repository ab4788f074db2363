package main

import (
	"fmt"
	"strings"
	"time"
)

// manyHosts writes an inventory whose hosts are never connected to, or are local.
func (b *bench) manyHosts(count int) string {
	var text strings.Builder
	text.WriteString("[fleet]\n")
	for n := range count {
		fmt.Fprintf(&text, "node%d ip=10.%d.%d.1 rack=r%d leads=%d\n", n, n/250, n%250, n%40, min(n, 1)^1)
	}
	text.WriteString("[fleet:vars]\nansible_connection=local\nfirst={{ groups['all'][0] }}\nroot=/nowhere/{{ inventory_hostname }}\n")
	name := fmt.Sprint("many", count, ".ini")
	b.write(name, text.String())
	return name
}

func playOn(hosts, task string) string {
	return fmt.Sprintf("play \"p\" {\nhosts = %q\ntask \"t\" {\n%s\n}\n}\n", hosts, task)
}

// typical is the median time and the peak memory of some runs.
func (b *bench) typical(runs int, args ...string) (u usage) {
	forgetPeakMemory()
	u.wall = median(runs, func() time.Duration {
		one := b.run(b.runner, args...)
		u.memoryMiB = max(u.memoryMiB, one.memoryMiB)
		return one.wall
	})
	return u
}

// growth times work that looks at other hosts, and would cost their number squared if each host did it all anew.
func (b *bench) growth() {
	b.write("leader.j2", "{{ inventory_hostname }} follows\n"+
		"{% for h in groups.all %}{% if hostvars[h].leads %}{{ hostvars[h].ip }}{% endif %}{% endfor %}\n")
	b.write("hosts.j2", "127.0.1.1 {{ inventory_hostname }}\n{% for h in groups.all %}\n{{ hostvars[h].ip }} {{ h }}\n{% endfor %}\n")
	small, large := b.manyHosts(1000), b.manyHosts(10_000)
	for _, c := range []struct {
		work, task string
		most       float64
	}{
		{"a variable set to groups['all'][0]", `set_fact { x = first }`, 12},
		{"length(groups.all)", `set_fact { x = length(groups.all) }`, 12},
		{"ansible_play_hosts[0]", `set_fact { x = ansible_play_hosts[0] }`, 12},
		{"group_by", `group_by { key = "rack_${rack}" }` + "\nwhen = length(groups.fleet) > 0", 12},
		{"a template that searches hostvars", `assert { that = templatefile("leader.j2", {}) != "" }`, 12},
		// Each of ten times the hosts gets ten times the text.
		{"a template that lists hostvars", `assert { that = templatefile("hosts.j2", {}) != "" }`, 100},
	} {
		b.write("growth.hcl", playOn("all", c.task))
		few, many := b.typical(3, "-i", small, "growth.hcl"), b.typical(3, "-i", large, "growth.hcl")
		b.within(c.work+", 10,000 hosts", many.wall, "itself, 1,000 hosts", few.wall, c.most)
		ratio := float64(many.memoryMiB) / float64(few.memoryMiB)
		b.row("the same, peak memory", mebibytes(many), "itself, 1,000 hosts", mebibytes(few), fmt.Sprintf("%.2fx its memory", ratio),
			verdict(ratio <= 12, "at most 12x"))
	}
}

func mebibytes(u usage) string { return fmt.Sprint(u.memoryMiB, " MiB") }

func (b *bench) delegate() {
	b.write("delegate.hcl", playOn("all", "delegate_to = \"localhost\"\ncommand { argv = [\"sleep\", \"1\"] }"))
	b.within("sleep 1 on localhost, for 5 hosts", b.wall(3, b.runner, "-i", "a,b,c,d,e,", "delegate.hcl"),
		"itself, for 1 host", b.wall(3, b.runner, "-i", "a,", "delegate.hcl"), 1.2)
}

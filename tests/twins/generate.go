// Package twins makes whole playbooks from a seed. Its tests have Ansible and runner run them on twin hosts, and compare.
//
// A playbook must give one result under Ansible, however its hosts' processes interleave. So nothing here reads the time, a task
// writes on another host only to a file of its own, and only a task that changes nothing reads another host's variables.
//
// Playbooks keep off these faults of Ansible's, which runner does not share:
//   - A user who may not set the owner or group of a file that a module writes is left with the file half done.
//   - A user who replaces another's file gives it the mode of Ansible's temporary file.
//   - After a rescued failure under any_errors_fatal, the healthy hosts are left out of later plays.
//   - The same follows a host that is unreachable under both any_errors_fatal and ignore_unreachable.
//   - An edit through a link does not give the file its mode and owner.
//   - After clear_host_errors, a host that has failed may take its tasks again.
//   - When a run_once task fails, only the host that ran it is rescued.
package twins

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"
	"go.yaml.in/yaml/v3"
)

// Hosts is how many hosts a playbook needs, from node1 upwards.
const Hosts = 3

// Prepare is the script that makes a fresh host ready for a playbook.
const Prepare = `groupadd -g 2001 red
groupadd -g 2002 blue
useradd -m -u 2011 -s /bin/bash ann
useradd -m -u 2012 -s /bin/sh -G red bob
mkdir -p /etc/ansible/facts.d
mkdir -m 777 /srv/twins /srv/twins/dir
cd /srv/twins
printf 'colour=none\nsize=0\n' | tee a dir/c >/dev/null
touch log
chmod 666 a log
chown ann: dir/c`

// fields is a YAML mapping.
type fields map[string]any

// generator collects one playbook's files.
type generator struct {
	*rand.Rand
	files []txtar.File
	roles []string
	// names counts the names given out, so that each task has its own.
	names int
	// grouped says that a group_by has been written, whose groups a later play may use.
	grouped bool
}

// Generate returns site.yml, the inventory "groups" that adds to the lab's, and what they need. The comment holds the flags.
func Generate(seed uint64) *txtar.Archive {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	g.inventory()
	g.write("files/plain", "colour=plain\nsize=9\n")
	g.write("templates/settings.j2", "colour={{ colour }}\n{% for n in range(size | int) %}\nline {{ n }}\n{% endfor %}\n")
	g.writeYAML("vars/more.yml", g.variables("file"))
	for range 2 {
		g.role()
	}
	flags := g.flags()
	var plays []play
	for range g.between(4, 5) {
		p := g.play()
		// Without this, --tags would leave little to compare.
		if strings.Contains(flags, "--tags") && g.chance(60) {
			p.Tags = []string{"web"}
		}
		plays = append(plays, p)
	}
	plays[0].Hosts = "all"
	g.writeYAML("site.yml", plays)
	return &txtar.Archive{Comment: []byte(flags + "\n"), Files: g.files}
}

func (g *generator) flags() string {
	tags := g.oneOf("", "", "", "", "--tags web,db", "--tags untagged,web", "--skip-tags db", "--tags all,rare --skip-tags web")
	other := g.oneOf("", "", "", "", "--force-handlers", "--diff", "--limit !node2", "-e size=2", "--forks 1")
	return strings.TrimSpace(tags + " " + other)
}

func (g *generator) inventory() {
	groups := "[boxes]\nnode1 number=1\nnode2 number=2\nnode3 number=3\n"
	web := "[web]\nnode1\nnode2\n"
	if g.chance(40) {
		// Nothing listens on that port of node1.
		groups += "dead number=4 ansible_host=192.0.2.1 ansible_port=1\n"
		web = g.oneOf("[web]\ndead\nnode1\nnode2\n", "[web]\nnode1\nnode2\ndead\n")
	}
	g.write("groups", groups+web+"[db]\nnode2\nnode3\n")
	g.writeYAML("group_vars/all.yml", fields{"colour": "all", "size": 1})
	g.writeYAML("group_vars/boxes.yml", fields{"ansible_user": g.oneOf("root", "ops")})
	g.writeYAML("group_vars/db.yml", g.variables("db"))
	g.writeYAML("host_vars/node1.yml", g.variables("host"))
}

// variables sets some of the variables that tasks print. A value tells where it was set.
func (g *generator) variables(place string) fields {
	switch g.IntN(4) {
	case 0:
		return fields{"size": g.between(0, 3)}
	case 1:
		return fields{"colour": place + "-{{ size }}"}
	default:
		return fields{"colour": place}
	}
}

func (g *generator) write(name, text string) {
	g.files = append(g.files, txtar.File{Name: name, Data: []byte(text)})
}

func (g *generator) writeYAML(name string, document any) {
	text, err := yaml.Marshal(document)
	if err != nil {
		panic(err) // Only a mistake in this package can cause it.
	}
	g.write(name, string(text))
}

func (g *generator) name(kind string) string {
	g.names++
	return fmt.Sprint(kind, g.names)
}

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func (g *generator) between(least, most int) int { return least + g.IntN(most-least+1) }

func (g *generator) oneOf(texts ...string) string { return pick(g, texts...) }

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

// weighted is a choice, and how often it is made.
type weighted[T any] struct {
	weight int
	choice T
}

func pickWeighted[T any](g *generator, choices []weighted[T]) T {
	var all []T
	for _, one := range choices {
		for range one.weight {
			all = append(all, one.choice)
		}
	}
	return pick(g, all...)
}

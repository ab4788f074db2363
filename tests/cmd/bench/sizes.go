package main

import (
	"fmt"
	"strings"
	"time"
)

const growingList = `- hosts: all
  gather_facts: false
  tasks:
    - set_fact: {users: "{{ users | default([]) + [{'id': item}] }}"}
      loop: "{{ range(count | int) }}"
    - assert: {that: users | length == count | int}
`

// sizes times small playbooks that would cost far more than they hold if runner did as they say, word for word.
func (b *bench) sizes() {
	const roles = 20
	for i := range roles {
		role := fmt.Sprint("ladder/roles/r", i)
		b.write(role+"/tasks/main.yml", strings.Repeat(fmt.Sprintf("- {command: 'true', notify: h%d}\n", i), 5))
		b.write(role+"/handlers/main.yml", fmt.Sprintf("- {name: h%d, command: 'true'}\n", i))
		if i >= 2 {
			b.write(role+"/meta/main.yml", fmt.Sprintf("dependencies: [r%d, r%d]\n", i-1, i-2))
		}
	}
	b.write("ladder/site.yml", fmt.Sprintf("- {hosts: all, gather_facts: false, roles: [r%d]}\n", roles-1))
	loaded := b.wall(3, b.runner, "validate", "-i", "a,", "ladder/site.yml")
	b.row("validate, 20 roles that each depend on the two before", loaded, "", "", "", verdict(loaded < time.Second, "under 1s"))

	b.write("growing.yml", growingList)
	grow := func(count int) usage {
		return b.typical(3, "-i", "a,", "-c", "local", "growing.yml", "-e", fmt.Sprint("count=", count))
	}
	few, many := grow(1000), grow(10_000)
	b.within("a list grown by set_fact, 10,000 items", many.wall, "itself, 1,000 items", few.wall, 12)
	b.row("the same, peak memory", mebibytes(many), "", "", "", verdict(many.memoryMiB < 200, "under 200 MiB"))
}

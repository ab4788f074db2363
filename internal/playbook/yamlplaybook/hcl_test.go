package yamlplaybook_test

import (
	"fmt"
	"net"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestHCLHasTheSameKeywordsAndCallsYAML(t *testing.T) {
	closing, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer closing.Close()
	go func() {
		for conn, err := closing.Accept(); err == nil; conn, err = closing.Accept() {
			conn.Close()
		}
	}()
	enter(t, `-- site.hcl --
play "p" {
  hosts           = "a,b"
  order           = "reverse_sorted"
  force_handlers  = true
  vars_files      = ["vars.yml", "${inventory_hostname}.yml"]
  vars_prompt     = [{ name = "asked", default = "default" }]
  module_defaults = { debug = { msg = "> ${asked} ${shared} ${own}" } }

  meta "end_host" { when = inventory_hostname == "b" }
  task "defaults" {
    debug {}
  }
  role "me.galaxy" { vars = { greeting = "given" } }
  include_tasks "each" {
    file         = name
    loop         = ["more.hcl", "more.yml"]
    loop_control = { loop_var = "name", index_var = "i" }
  }
  include_role "native" { name = "${own}-role" }
  task "start" {
    shell { cmd = "echo late" }
    async    = 60
    poll     = 0
    register = "job"
  }
  task "wait" {
    async_status { jid = job.ansible_job_id }
    register = "done"
    until    = done.finished
    retries  = 1200
    delay    = 0.05
  }
  task "send" {
    set_fact { sent = done.stdout }
    delegate_to    = "c"
    delegate_facts = true
  }
  task "away" {
    ping {}
    connection         = "ssh"
    vars               = { ansible_host = "127.0.0.1" }
    port               = closing_port
    ignore_unreachable = true
    register           = "away"
  }
  task "show" {
    debug { msg = "> ${hostvars.c.sent} ${defined(sent)} ${away.unreachable}" }
  }
  task "stop" {
    fail {}
  }
}
-- vars.yml --
shared: shared
-- a.yml --
own: a
-- b.yml --
-- more.hcl --
task "t" {
  debug { msg = "> ${i} ${name}" }
}
-- more.yml --
- debug: msg="> {{ i }} {{ name }}"
-- .ansible/roles/me.galaxy/defaults/main.yml --
{greeting: default, other: default}
-- .ansible/roles/me.galaxy/tasks/main.yml --
- {debug: {msg: "> {{ greeting }} {{ other }}"}, changed_when: true, notify: from yaml}
-- .ansible/roles/me.galaxy/handlers/main.yml --
- {name: from yaml, debug: {msg: "> from yaml"}}
-- roles/a-role/main.hcl --
task "t" {
  debug { msg = "x" }
  changed_when = true
  notify       = ["from hcl"]
}
handler "from hcl" {
  debug { msg = "> from hcl" }
}
`)
	printed, trouble := run(t.Context(), options(t, fmt.Sprint("site.hcl -e closing_port=", closing.Addr().(*net.TCPAddr).Port)))
	assert.Equal(t, "> default shared a\n> given default\n> 0 more.hcl\n> 1 more.yml\n> late false true\n> from yaml\n> from hcl\n",
		printed, trouble)
}

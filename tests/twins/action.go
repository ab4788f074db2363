package twins

import (
	"fmt"
	"strings"
)

// said is text for a task to write or print, which shows the variables that it had.
const said = "{{ colour }}.{{ size }}.{{ item | default('') }}.{{ outer | default('') }}"

// action returns a module with its arguments.
func (g *generator) action() task {
	return pickWeighted(g, []weighted[func() task]{
		{5, g.trace}, {4, g.seeVariables}, {3, g.seeFacts}, {3, g.seeOthers}, {3, g.seeLogin}, {4, g.setFact}, {1, g.includeVars},
		{2, g.failure}, {1, g.undefined}, {3, g.delegated}, {1, g.retried}, {1, g.groupBy}, {1, g.setup},
		{4, g.writeFile}, {5, g.editFile}, {3, g.changePath}, {3, g.readFile}, {3, g.commandOnFile},
	})()
}

func (g *generator) module(module string, args any) task {
	return task{Name: g.name(module), Module: fields{module: args}}
}

// see prints expressions. What a debug or a shell prints is compared.
func (g *generator) see(expressions ...string) task {
	var parts []string
	for _, expression := range expressions {
		parts = append(parts, "{{ "+expression+" | default('-') }}")
	}
	return g.module("debug", fields{"msg": strings.Join(parts, " ") + " ."})
}

func (g *generator) seeVariables() task {
	return g.see("colour", "size", "shade", "item", "outer", "role_name")
}

func (g *generator) seeFacts() task {
	return g.see(pick(g,
		[]string{"ansible_facts.hostname", "ansible_facts.user_id", "ansible_facts.env.HOME"},
		[]string{"ansible_local.twin.value", "ansible_facts.date_time.tz"},
		[]string{"ansible_user_id", "ansible_env.TWIN", "ansible_default_ipv4.address"},
	)...)
}

func (g *generator) seeResult(result string) task {
	var expressions []string
	for _, key := range strings.Fields("changed failed skipped rc stdout attempts stat.exists stat.mode stat.pw_name content") {
		expressions = append(expressions, result+"."+key)
	}
	return g.see(append(expressions, result+".results | default([]) | map(attribute='changed', default='-') | join(',')")...)
}

func (g *generator) seeFailure() task {
	return g.see("ansible_failed_task.name", "ansible_failed_result.rc")
}

func (g *generator) seeOthers() task {
	other := fmt.Sprintf("hostvars.node%d.", g.between(1, Hosts))
	t := g.see(pick(g,
		[]string{"ansible_play_hosts | join(',')", "ansible_play_batch | join(',')", "ansible_play_hosts_all | join(',')"},
		[]string{other + "colour", other + "ansible_facts.user_id", other + g.register() + ".changed", other + "gift"},
	)...)
	t.complete = true
	return t
}

func (g *generator) seeLogin() task {
	return g.module("shell", `echo "$(id) $(ulimit -n) $(umask) $HOME ${TWIN-} ${SUDO_USER-}"`)
}

// trace leaves a line that shows when, how often and as whom it ran.
func (g *generator) trace() task {
	name := g.name("shell")
	return task{Name: name, Module: fields{"shell": "echo " + name + " " + said + ` "$(id -un)" ${TWIN-} >>/srv/twins/log`}}
}

func (g *generator) setFact() task {
	return g.module("set_fact", pick(g,
		fields{"colour": g.name("fact")}, fields{"size": "{{ (size | int + 1) % 4 }}"}, fields{"shade": said},
		fields{"shade": g.name("cached"), "cacheable": true},
	))
}

func (g *generator) includeVars() task { return g.module("include_vars", "more.yml") }

func (g *generator) failure() task {
	t := pick(g,
		g.module("fail", fields{"msg": "as planned"}), g.module("assert", fields{"that": "number > 5"}),
		g.module("shell", "echo partly; exit 3"), g.module("command", "/no/such/program"),
	)
	t.risky = true
	return t
}

// undefined fails unless an earlier task has registered a command's result.
func (g *generator) undefined() task {
	t := g.module("debug", fields{"msg": "{{ " + g.register() + ".rc }} ."})
	t.risky = true
	return t
}

func (g *generator) delegated() task {
	t := g.module("shell", "echo "+said+` "$(id -un)" $(hostname) | tee -a /srv/twins/from-{{ inventory_hostname }}-$(id -un)`)
	t.RunOnce = g.chance(30)
	t.Register = g.register()
	if g.chance(30) {
		t = pick(g, g.module("set_fact", fields{"gift": said}), g.module("setup", fields{"gather_subset": "min"}))
		t.RunOnce = true
		t.DelegateFacts = g.chance(70)
	}
	t.DelegateTo = g.oneOf("node1", "node2", "{{ groups.db | first }}")
	t.complete = true
	return t
}

// retried succeeds at its second try, or its third, or not in time.
func (g *generator) retried() task {
	counter := "/srv/twins/" + g.name("tries") + "-$(id -un)"
	t := g.module("shell", "echo >>"+counter+"; wc -l <"+counter)
	t.Register = g.register()
	t.Until = t.Register + ".stdout | default(0) | int > number"
	t.Retries = 2
	t.Delay = new(0)
	t.risky = true
	t.complete = true
	return t
}

func (g *generator) groupBy() task {
	g.grouped = true
	t := g.module("group_by", fields{"key": "parity{{ number % 2 }}"})
	t.complete = true
	return t
}

func (g *generator) setup() task {
	return g.module("setup", pick(g, fields{"gather_subset": "min"}, fields{"gather_subset": "min", "filter": "ansible_local"}))
}

func asRoot(t task) task {
	t.Become = new(true)
	t.BecomeUser = "root"
	t.IgnoreErrors = true
	return t
}

// accountChange changes what sudo gives to a user, and looks as that user before and after.
func (g *generator) accountChange(scope) []task {
	user := g.oneOf("ann", "bob", "cat")
	change := pick(g,
		g.module("user", fields{"name": user, "groups": g.oneOf("red", "blue", "red,blue", ""), "append": g.chance(40)}),
		g.module("user", fields{"name": user, "uid": g.between(2020, 2023), "shell": "/bin/sh"}),
		g.module("user", fields{"name": "cat", "state": g.oneOf("present", "absent"), "remove": g.chance(50)}),
		g.module("group", fields{"name": g.oneOf("red", "green"), "gid": g.between(2003, 2005)}),
		g.module("group", fields{"name": "blue", "state": g.oneOf("present", "absent")}),
		g.module("lineinfile", fields{"path": "/etc/environment", "regexp": "^TWIN=", "line": "TWIN=" + g.name("login")}),
		g.module("command", "gpasswd "+g.oneOf("-a ", "-d ")+user+" red"),
		g.module("lineinfile", fields{
			"path": "/etc/security/limits.d/twins.conf", "create": true, "regexp": "^" + user,
			"line": fmt.Sprint(user, " - nofile ", g.between(500, 503)),
		}),
	)
	look := func() task {
		t := asRoot(g.seeLogin())
		t.BecomeUser = user
		return t
	}
	return []task{look(), asRoot(change), look()}
}

// factChange changes what the facts would be, and looks at them.
func (g *generator) factChange(scope) []task {
	change := pick(g,
		g.module("shell", `echo '{"value": "`+g.name("local")+`"}' >/etc/ansible/facts.d/twin.fact`),
		g.module("file", fields{"path": "/etc/localtime", "state": "link", "src": "/usr/share/zoneinfo/" + g.oneOf("Asia/Tokyo", "UTC")}),
	)
	list := []task{asRoot(change)}
	if g.chance(35) {
		list = append(list, g.setup())
	}
	return append(list, g.see("ansible_local.twin.value", "ansible_facts.date_time.tz"))
}

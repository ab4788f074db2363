package twins

import "fmt"

// keywords are those that plays, roles, blocks and tasks all take.
type keywords struct {
	Become       *bool    `yaml:"become,omitempty"`
	BecomeUser   string   `yaml:"become_user,omitempty"`
	Environment  fields   `yaml:"environment,omitempty"`
	Vars         fields   `yaml:"vars,omitempty"`
	Tags         []string `yaml:"tags,omitempty,flow"`
	IgnoreErrors bool     `yaml:"ignore_errors,omitempty"`
}

type play struct {
	Name              string   `yaml:"name"`
	Hosts             string   `yaml:"hosts"`
	Order             string   `yaml:"order,omitempty"`
	Serial            []string `yaml:"serial,omitempty,flow"`
	GatherFacts       bool     `yaml:"gather_facts"`
	GatherSubset      []string `yaml:"gather_subset,omitempty,flow"`
	ForceHandlers     bool     `yaml:"force_handlers,omitempty"`
	AnyErrorsFatal    bool     `yaml:"any_errors_fatal,omitempty"`
	MaxFailPercentage int      `yaml:"max_fail_percentage,omitempty"`
	IgnoreUnreachable bool     `yaml:"ignore_unreachable,omitempty"`
	keywords          `yaml:",inline"`
	PreTasks          []task     `yaml:"pre_tasks,omitempty"`
	Roles             []roleCall `yaml:"roles,omitempty"`
	Tasks             []task     `yaml:"tasks"`
	PostTasks         []task     `yaml:"post_tasks,omitempty"`
	Handlers          []task     `yaml:"handlers"`
}

type roleCall struct {
	Role       string `yaml:"role"`
	When       string `yaml:"when,omitempty"`
	keywords   `yaml:",inline"`
	Parameters fields `yaml:",inline"`
}

func (g *generator) play() play {
	p := play{Name: g.name("play"), GatherFacts: g.chance(50), keywords: g.keywords("play", 25)}
	g.chooseHosts(&p)
	if p.GatherFacts && g.chance(70) {
		p.GatherSubset = []string{"min"}
	}
	p.ForceHandlers = g.chance(15)
	p.AnyErrorsFatal = g.chance(6)
	p.IgnoreUnreachable = g.chance(6) && !p.AnyErrorsFatal
	if g.chance(8) {
		p.MaxFailPercentage = 40
	}
	top := scope{noRescue: p.AnyErrorsFatal, handlers: []string{"handler1", "handler2", "handler3", "topic"}}
	if g.chance(30) {
		p.PreTasks = g.tasks(top, 1, 2)
	}
	if !top.noRescue {
		for range pick(g, 0, 0, 1, 2) {
			p.Roles = append(p.Roles, g.roleCall(g.oneOf(g.roles...)))
		}
	}
	p.Tasks = g.tasks(top, 6, 9)
	if g.chance(30) {
		p.PostTasks = g.tasks(top, 1, 2)
	}
	p.Handlers = []task{g.handler("handler1", "handler3"), g.handler("handler2", "handler3"), g.handler("handler3", "")}
	p.Handlers[1].Listen = "topic"
	return p
}

func (g *generator) chooseHosts(p *play) {
	p.Hosts = g.oneOf("all", "all", "all", "web", "db", "web:db", "all:!node1")
	p.Order = g.oneOf("", "", "", "", "reverse_sorted")
	if g.grouped && g.chance(40) {
		// group_by adds hosts in the order in which they answer.
		p.Hosts = "parity1"
		p.Order = "sorted"
	}
	if g.chance(25) {
		p.Serial = pick(g, []string{"1"}, []string{"2"}, []string{"1", "100%"}, []string{"67%"})
	}
}

// keywords sets each of them with about the given chance.
func (g *generator) keywords(place string, percent int) (k keywords) {
	if g.chance(2 * percent) {
		k.Become = new(g.chance(85))
		k.BecomeUser = g.oneOf("", "root", "ann", "ann", "bob")
	}
	if g.chance(percent / 2) {
		k.Environment = fields{"TWIN": place + "-{{ colour }}"}
	}
	if g.chance(percent) {
		k.Vars = g.variables(place)
	}
	if g.chance(2 * percent) {
		k.Tags = []string{g.oneOf("web", "web", "db", "db", "always")}
	}
	if g.chance(percent / 6) {
		k.Tags = []string{"never", "rare"}
	}
	return k
}

// handler may notify the handler next.
func (g *generator) handler(name, next string) task {
	t := pick(g, g.trace, g.trace, g.seeVariables, g.seeFacts, g.setFact)()
	if g.chance(8) {
		t = g.failure()
		t.When = g.oneHost()
		t.IgnoreErrors = g.chance(50)
	}
	t.Name = name
	if g.chance(15) && t.When == "" {
		t.When = g.condition()
	}
	if g.chance(25) {
		t.Notify = next
	}
	if g.chance(20) {
		t.Listen = "topic"
	}
	t.RunOnce = !t.risky && g.chance(8)
	return t
}

// role writes a role, which may depend on or include an earlier one.
func (g *generator) role() {
	name := fmt.Sprint("role", len(g.roles)+1)
	dir := "roles/" + name
	own := name + "-handler"
	g.writeYAML(dir+"/tasks/main.yml", g.tasks(scope{depth: 1, handlers: []string{own, own, "handler1", "topic"}}, 2, 4))
	g.writeYAML(dir+"/handlers/main.yml", []task{g.handler(own, "")})
	g.writeYAML(dir+"/defaults/main.yml", fields{"colour": name + "-default", "shade": name})
	if g.chance(40) {
		g.writeYAML(dir+"/vars/main.yml", g.variables(name))
	}
	meta := fields{"allow_duplicates": g.chance(25)}
	if len(g.roles) > 0 && g.chance(50) {
		meta["dependencies"] = []roleCall{g.roleCall(g.roles[0])}
	}
	g.writeYAML(dir+"/meta/main.yml", meta)
	g.roles = append(g.roles, name)
}

func (g *generator) roleCall(role string) roleCall {
	call := roleCall{Role: role, keywords: g.keywords("call", 15)}
	if g.chance(25) {
		call.When = g.condition()
	}
	if g.chance(25) {
		call.Parameters = g.variables("parameter")
	}
	return call
}

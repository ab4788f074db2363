package yamlplaybook

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/runner/runner/internal/lang/eval"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/playbook/dialect"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// imported is what the import_playbook entries around a file give its plays.
type imported struct {
	chain []string
	vars  value.Vars
	tags  []string
	when  []*value.Node
	// collection is the one that the playbook belongs to.
	collection string
}

// file is the one that is being read.
func (i imported) file() string { return i.chain[len(i.chain)-1] }

func (l *Loader) playbookFile(name string, from source.Position, outer imported) {
	if l.state.IsCycle(outer.chain, name, from) {
		return
	}
	outer.chain = append(slices.Clip(outer.chain), name)
	l.addPlaybookDir(source.Dir(name))
	outer.collection = cmp.Or(l.content.CollectionWith(name, l.search(place{baseDir: source.Dir(name)})), outer.collection)
	l.read(name, from, func(node *value.Node) {
		if node.IsNull() || node.Form == value.ListForm && len(node.Items) == 0 {
			l.errorf(source.Line(name, 0), "The playbook has no play", "A play starts with - hosts: all.")
		}
		for _, entry := range l.list(node, "A playbook") {
			keys := entry.KeyNames()
			at := slices.IndexFunc(keys, func(key string) bool { return action{name: key}.short() == "import_playbook" })
			switch {
			case l.state.Stopped():
				return
			case at >= 0:
				l.isMapOf(entry, "import_playbook", keys[at])
				l.importPlaybook(entry, entry.Items[at], outer)
			case l.isMapOf(entry, "play", "user"):
				l.play(entry, outer)
			}
		}
	})
}

func (l *Loader) importPlaybook(entry, named *value.Node, outer imported) {
	dir := source.Dir(outer.file())
	play := &playbook.Play{}
	// As in Ansible, the variables of an outer import win.
	outer.vars = replaced(l.variables(entry.Child("vars")), outer.vars)
	// The version is not chosen yet, as the project that is imported may require one.
	importDialect := dialect.Ansible(l.Env.Templating)
	play.Step = &playbook.Step{Play: play, Vars: outer.vars, Dialect: importDialect, SearchPath: []string{dir}, Dir: dir}
	l.setMagic(play)
	outer.when = slices.Concat(outer.when, oneOrMore(entry.Child("when")))
	if tags := entry.Child("tags"); !tags.IsNull() {
		outer.tags = slices.Concat(outer.tags, l.tags(play.Step, tags))
	}
	name := l.staticText(play.Step, named, "the file of import_playbook")
	file := source.Join(dir, name)
	if found := l.content.Playbook(name, l.search(place{baseDir: dir})); found != "" {
		file = found
	}
	if path.Ext(name) == ".hcl" {
		l.errorf(named.Where, "YAML cannot import a playbook in HCL", "Import both from one in HCL.")
	} else if name != "" {
		l.playbookFile(file, named.Where, outer)
	}
}

// replaced puts an import's variables in place of others. Ansible does not merge those, whatever hash_behaviour says.
func replaced(weaker, stronger value.Vars) value.Vars {
	all := value.Vars{}
	maps.Copy(all, weaker)
	maps.Copy(all, stronger)
	return all
}

func (l *Loader) play(node *value.Node, outer imported) {
	play := &playbook.Play{}
	var fromTasks []*playbook.Step
	at := place{baseDir: source.Dir(outer.file()), files: []string{outer.file()}, tags: outer.tags}
	at.gains = &gains{&fromTasks, &play.Exports}
	at = l.withSettings(at, node)
	at.playbookCollection = outer.collection
	at.collections = at.afterPlaybookCollection(nil)

	// The play's own keywords may need its variables, so those come first.
	at.parent = &playbook.Step{Play: play}
	play.Step, _ = l.step(playbook.BlockStep, only(node, "vars"), at)
	play.Parent = nil
	play.Vars = replaced(play.Vars, outer.vars)
	if !source.IsBuiltin(at.baseDir) {
		play.LocalDir = absolute(at.baseDir)
	}
	l.setMagic(play)
	l.state.Add(AddPrompts(l.book, play, node.Child("vars_prompt"))...)
	l.varsFiles(play, node.Child("vars_files"))

	// The steps of vars_files point to play.Step by now, so it is overwritten in place.
	at.parent = play.Step
	own, at := l.step(playbook.BlockStep, without(node, "vars"), at)
	own.Parent = nil
	own.Vars = play.Vars
	*play.Step = *own
	at.parent = play.Step

	l.playKeywords(play, node)
	l.sections(play, node, outer.when, at)
	play.Handlers = append(play.Handlers, fromTasks...)
	l.book.Plays = append(l.book.Plays, play)
}

// withSettings gives a play the keywords that ansible.cfg sets for all, and reads user, the old name of remote_user.
func (l *Loader) withSettings(at place, play *value.Node) place {
	for name, v := range map[string]value.Value{
		"no_log": value.Bool(l.Settings.NoLog), "any_errors_fatal": value.Bool(l.Settings.AnyErrorsFatal),
		"timeout": value.Int(l.Settings.TaskTimeout),
	} {
		if v.AsFloat() != 0 {
			at = at.with(name, eval.Constant(v, play.Where))
		}
	}
	if user := play.Child("user"); !user.IsNull() {
		at = at.with("remote_user", eval.Written(user))
	}
	return at
}

func (l *Loader) playKeywords(play *playbook.Play, node *value.Node) {
	hosts := node.Child("hosts")
	if patterns := oneOrMore(hosts); len(patterns) == 0 || hosts.Form == value.MapForm || slices.ContainsFunc(patterns, isNoName) {
		l.errorf(cmp.Or(hosts, node).Where, "This play has no hosts", "Add hosts: all, or a group, a pattern or a list of those.")
		hosts = textNode("all", node.Where)
	}
	play.Hosts = eval.Written(hosts)
	play.Serial = written(node.Child("serial"))
	play.Order = written(node.Child("order"))
	play.MaxFailPercentage = written(node.Child("max_fail_percentage"))
	play.ForceHandlers = written(node.Child("force_handlers"))
	play.GatherFacts = written(node.Child("gather_facts"))
	if play.GatherFacts == nil && l.Settings.ExplicitGathering {
		play.GatherFacts = eval.Constant(value.Bool(false), node.Where)
	}
	if name, err := l.static(play.Step, cmp.Or(node.Child("name"), hosts)); err == nil && !name.IsNull() && !name.HasSecret() {
		play.Name = cmp.Or(strings.Join(name.Texts(), ","), name.Text())
	}
	l.connectionFallbacks(play, node)
	l.strategy(play, node)
}

// connectionFallbacks lets variables such as ansible_user read what the play's keywords say.
func (l *Loader) connectionFallbacks(play *playbook.Play, node *value.Node) {
	variables := map[string]string{"connection": "ansible_connection", "remote_user": "ansible_user", "port": "ansible_port"}
	for keyword, variable := range variables {
		if v, err := l.static(play.Step, cmp.Or(node.Child(keyword), &value.Node{})); err == nil && !v.IsNull() {
			play.Fallbacks = playbook.Merged(play.Fallbacks, value.Vars{variable: value.Const(v)})
		}
	}
}

func (l *Loader) strategy(play *playbook.Play, node *value.Node) {
	strategy, where := l.Settings.Strategy, node.Where
	if given := node.Child("strategy"); !given.IsNull() {
		strategy = l.staticText(play.Step, given, "the strategy")
		where = given.Where
	}
	short := strategy[strings.LastIndexByte(strategy, '.')+1:]
	switch strings.TrimPrefix(short, "mitogen_") {
	case "free", "host_pinned":
		play.Free = true
	case "linear", "":
	default:
		l.state.Add(cannotRun(where, fmt.Sprintf("Unknown strategy %q", strategy),
			"There are linear, free and host_pinned. Strategy plug-ins are not run."))
	}
}

func isNoName(node *value.Node) bool { return !node.Value.IsScalar() || node.Value.Text() == "" }

// sections reads the roles and the three lists of tasks, in Ansible's order, and puts the flushes between them.
func (l *Loader) sections(play *playbook.Play, node *value.Node, when []*value.Node, at place) {
	section := func() (*playbook.Step, place) {
		keywords := map[string]*value.Node{"when": {Form: value.ListForm, Items: when, Where: node.Where}}
		return l.step(playbook.BlockStep, mapNode(node.Where, keywords), at)
	}
	pre, inPre := section()
	main, inMain := section()
	post, inPost := section()
	ofRoles := inMain
	ofRoles.gains = &gains{&play.Handlers, &play.Exports}
	for _, entry := range l.list(node.Child("roles"), "A play's roles") {
		if r, inside := l.roleEntry(entry, inMain, ""); r != nil {
			l.readRole(r, inside)
			main.Steps = append(main.Steps, r.Step)
			ofRoles.gain(r, !l.Settings.PrivateRoles)
		}
	}
	play.Handlers = append(play.Handlers, l.handlers(node.Child("handlers"), at)...)
	play.Gathering = l.gathering(node, inPre)
	pre.Steps = append(l.playValidation(play, node, inPre), l.tasks(node.Child("pre_tasks"), inPre)...)
	post.Steps = l.tasks(node.Child("post_tasks"), inPost)
	main.Steps = append(main.Steps, l.tasks(node.Child("tasks"), inMain)...)
	flush := func(kind playbook.Meta) *playbook.Step {
		return &playbook.Step{Kind: playbook.FlushStep, Meta: kind, Parent: play.Step, Play: play, Where: node.Where, Dir: play.Dir}
	}
	if len(pre.Steps) > 0 {
		play.Steps = append(play.Steps, pre, flush(playbook.FlushNew))
	}
	play.Steps = append(play.Steps, main, flush(""), post)
}

package yamlplaybook

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/runner/runner/internal/lang/eval"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// options returns the arguments of an import or an include, which may be only those that are named. The text after it is the first.
func (l *Loader) options(node *value.Node, a action, names ...string) value.Vars {
	args := l.arguments(node, a, false)
	given := args.named()
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(names, name) {
			l.errorf(given[name].Where, fmt.Sprintf("Invalid options for %s: %s", a.name, name), "%s Variables go under vars.",
				source.SuggestOrList(name, names))
		}
	}
	if len(args.computed) > 0 {
		l.errorf(args.computed[0].Where, "The options of "+a.name+" must be written out", "")
	}
	if args.text != nil {
		given[names[0]] = trimmed(args.text)
	}
	if given[names[0]] = cmp.Or(given[names[0]], given["role"]); given[names[0]].IsNull() {
		l.errorf(a.where, fmt.Sprintf("'%s' is a required field for %s", names[0], a.name), "")
		return nil
	}
	return given
}

// importStep is the block that lends an import's keywords to all that it imports.
func (l *Loader) importStep(node *value.Node, a action, at place) (*playbook.Step, place) {
	l.checkTask(node, a, "task", at)
	for i, key := range node.KeyNames() {
		if key == "loop" || strings.HasPrefix(key, "with_") {
			l.errorf(node.Items[i].Where, fmt.Sprintf("You cannot use loops on '%s' statements", a.short()),
				"Use '%s' instead.", strings.Replace(a.short(), "import", "include", 1))
		}
	}
	return l.step(playbook.BlockStep, node, at)
}

func (l *Loader) importTasks(node *value.Node, a action, at place) *playbook.Step {
	s, inside := l.importStep(node, a, at)
	given := l.options(node, a, "file")
	if given == nil {
		return nil
	}
	name := l.staticText(s, given["file"], "the file of import_tasks")
	if name == "" {
		return nil
	}
	file, err := l.Env.Files.Find(at.taskDirs(true), name)
	if !l.refuse(a.where, err) && !l.isCycle(at.imports, file, a.where) {
		l.read(file, a.where, func(tasks *value.Node) { s.Steps = l.tasks(tasks, inside.inFile(file)) })
	}
	return s
}

// taskDirs lists where a file of tasks is looked for. In a role, an import starts beside its own file, and an include in tasks/.
func (at place) taskDirs(isImport bool) (dirs []string) {
	var ofRole []string
	if at.role != nil && at.inHandler {
		ofRole = append(ofRole, source.Join(at.role.Dir, "handlers"))
	}
	if at.role != nil {
		ofRole = append(ofRole, source.Join(at.role.Dir, "tasks"), at.role.Dir)
	}
	if !isImport {
		dirs = ofRole
	}
	for _, file := range slices.Backward(at.files) {
		dirs = append(dirs, source.Dir(file))
	}
	var unique []string
	for _, dir := range slices.Concat(dirs[:1], dirs, ofRole, []string{source.Join(at.baseDir, "tasks"), at.baseDir}) {
		if !slices.Contains(unique, dir) {
			unique = append(unique, dir)
		}
	}
	return unique
}

// includer reads the targets of one include, each once.
type includer struct {
	*Loader
	step *playbook.Step
	// at is the place of what is included.
	at place
	// version gives what changes when a target must be read again, and fill reads it.
	version func(target string) (*value.Node, error)
	fill    func(target string, at place, into *playbook.Included)
	loaded  sync.Map
}

type loaded struct {
	*playbook.Included
	version *value.Node
}

// dynamic makes a step an include. What it includes inherits nothing from it but its variables, collections and no_log.
func (l *Loader) dynamic(s *playbook.Step, target value.Expression, at, inside place) *includer {
	at = at.with("no_log", inside.keywords["no_log"])
	at.collections = inside.collections
	i := l.includer(s, at)
	s.Include = &playbook.Include{Target: target, Load: i.load,
		Loaded: func(target string) *playbook.Included { return i.last(target).Included }}
	return i
}

func (l *Loader) includer(s *playbook.Step, at place) *includer {
	at.parent, at.includes, at.imports = s, at.includes+1, nil
	return &includer{Loader: l, step: s, at: at, version: func(string) (*value.Node, error) { return nil, nil }}
}

func (i *includer) last(target string) loaded {
	found, _ := i.loaded.Load(target)
	last, _ := found.(loaded)
	return last
}

func (i *includer) load(target string) (*playbook.Included, error) {
	version, err := i.version(target)
	if err != nil {
		return nil, source.At(i.step.ModuleWhere, err)
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	if last := i.last(target); last.Included != nil && last.version == version {
		return last.Included, nil
	} else if i.at.includes > maxIncludes {
		return nil, source.Errorf(i.step.ModuleWhere, "Files include each other in a cycle, or too deeply", "The limit is %d includes.",
			maxIncludes)
	}
	outer, included, at := i.problems, &playbook.Included{Target: target}, i.at
	i.problems, at.gains = nil, &gains{&included.Handlers, &included.Exports}
	i.fill(target, at, included)
	problems := append(i.problems, included.Link(i.step)...)
	if i.problems = outer; i.tooLarge() {
		return nil, tooLarge(i.step.Where.File)
	} else if problems.Err() != nil {
		return nil, problems.Unique()
	}
	if included.Warnings = problems; i.surveyed {
		i.book.ReadLater = append(i.book.ReadLater, included)
	}
	i.loaded.Store(target, loaded{included, version})
	return included, nil
}

// applying gives what an include holds the keywords under its option apply.
func (l *Loader) applying(apply *value.Node, at place, read func(place) []*playbook.Step) []*playbook.Step {
	if apply.IsNull() || !l.isMapOf(apply, "block") {
		return read(at)
	}
	s, inside := l.step(playbook.BlockStep, apply, at)
	s.Steps = read(inside)
	return []*playbook.Step{s}
}

func (l *Loader) includeTasks(node *value.Node, a action, at place) *playbook.Step {
	s, inside := l.task(playbook.IncludeStep, node, a, at)
	given := l.options(node, a, "file", "apply")
	if given == nil {
		return nil
	}
	s.Obstacles = append(s.Obstacles, l.Env.MissingPlugins(given["file"], false)...)
	dirs := at.taskDirs(false)
	l.dynamic(s, eval.Written(given["file"]), at, inside).ofTasks(dirs, given["apply"])
	l.foresee(s, func() []string { return l.matchingFiles(dirs, given["file"]) })
	return s
}

// ofTasks makes the include one of a file of tasks, which is looked for in dirs.
func (i *includer) ofTasks(dirs []string, apply *value.Node) *includer {
	l := i.Loader
	i.version = func(target string) (*value.Node, error) {
		file, err := l.Env.Files.Find(dirs, target)
		if err != nil {
			return nil, err
		}
		tasks, problems := l.Env.ReadYAML(file)
		return tasks, problems.Err()
	}
	i.fill = func(target string, at place, into *playbook.Included) {
		file, _ := l.Env.Files.Find(dirs, target)
		into.Recursive = slices.Contains(at.files, file)
		l.read(file, i.step.ModuleWhere, func(tasks *value.Node) {
			into.Steps = l.applying(apply, at, func(at place) []*playbook.Step { return l.tasks(tasks, at.inFile(file)) })
		})
	}
	return i
}

var jinjaPart = regexp.MustCompile(`(?s)\{\{.*?\}\}`)

// matchingFiles lists what a name such as setup-{{ ansible_os_family }}.yml may come to. Of one that is all variables, it tells nothing.
func (l *Loader) matchingFiles(dirs []string, name *value.Node) (targets []string) {
	text := name.Value.Text()
	if name.Form == value.LiteralForm {
		return []string{text}
	}
	pattern := jinjaPart.ReplaceAllString(text, "*")
	if strings.Trim(strings.TrimSuffix(pattern, path.Ext(pattern)), "*/") == "" || strings.HasPrefix(pattern, "*/") {
		return nil
	}
	for i := 0; i < len(dirs) && targets == nil; i++ {
		matches, _ := filepath.Glob(source.Join(dirs[i], pattern))
		for _, match := range matches {
			if target, err := filepath.Rel(dirs[i], match); err == nil && match != name.Where.File {
				targets = append(targets, target)
			}
		}
	}
	return targets
}

// computedAction is a task whose module a variable names. It is an include of one task.
func (l *Loader) computedAction(node *value.Node, a action, at place) *playbook.Step {
	only := func(keys ...string) *value.Node {
		return filtered(node, func(key string) bool { return slices.Contains(keys, key) })
	}
	block, at := l.step(playbook.BlockStep, only("vars", "tags"), at)
	s, inside := l.task(playbook.IncludeStep, only("name", "listen", "register"), action{name: a.name, where: a.where}, at)
	s.When, s.RunOnce, block.Steps = lenient(conditions(node.Child("when"))), nil, []*playbook.Step{s}
	i := l.dynamic(s, eval.Written(value.TextNode(a.name, a.where)), at, inside)
	i.fill = func(target string, at place, into *playbook.Included) {
		named := a
		if named.name = target; strings.Contains(target, "{") || slices.Contains(languageActions(), named.short()) {
			l.errorf(a.where, "A variable can name only a module as the action", "")
		} else {
			into.Steps = []*playbook.Step{l.call(without(node, "vars"), named, at)}
		}
	}
	return block
}

// lenient holds where a condition cannot be evaluated, as one that needs a loop's item cannot yet.
func lenient(condition value.Expression) value.Expression {
	if condition == nil {
		return nil
	}
	return eval.Func{At: condition.Where(), Do: func(s *eval.Scope) (value.Value, error) {
		if v, err := condition.Eval(s); err == nil {
			return v, nil
		}
		return value.Bool(true), nil
	}}
}

package yamlplaybook

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/runner/runner/internal/ansible/args"
	"github.com/runner/runner/internal/lang/eval"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// action is what a task calls, and how, in any of the ways to write that.
type action struct {
	name string
	// key is the task's key that names it.
	key   string
	where source.Position
	// given is what follows the name: a map, a line of arguments, or nothing. extra is the other keys of action's map.
	given, extra *value.Node
}

// short is the name without ansible.builtin.
func (a action) short() string {
	return strings.TrimPrefix(strings.TrimPrefix(a.name, "ansible.builtin."), "ansible.legacy.")
}

// findAction finds the one key of a task that is no keyword.
func (l *Loader) findAction(node *value.Node, at place) (found action, ok bool) {
	var all []action
	for i, key := range node.KeyNames() {
		given := node.Items[i]
		if key == "action" || key == "local_action" {
			all = append(all, oldStyle(key, given))
		} else if !slices.Contains(l.keywordsOf("handler"), key) && !strings.HasPrefix(key, "with_") {
			all = append(all, action{name: key, key: key, where: given.Where, given: given})
		}
	}
	if len(all) > 1 {
		// All but one are mistaken keywords, if only one can be a module.
		if likely := slices.DeleteFunc(slices.Clone(all), func(a action) bool { return !l.isKnownAction(a, at) }); len(likely) == 1 {
			return likely[0], true
		}
		l.errorf(all[1].where, fmt.Sprintf("Conflicting action statements: %s, %s", all[0].name, all[1].name),
			"A task calls one module. %s",
			cmp.Or(source.Suggest(all[1].name, l.keywordsOf("handler")), source.Suggest(all[0].name, l.keywordsOf("handler"))))
		return found, false
	}
	if len(all) == 0 || all[0].name == "" {
		l.errorf(node.Where, "No module/action detected in task", "Name one, such as command or copy.")
		return found, false
	}
	return all[0], true
}

func (l *Loader) isKnownAction(a action, at place) bool {
	_, err := l.Catalog.ForAnsible(a.name, l.search(at))
	return err == nil || strings.Contains(a.name, ".") || slices.Contains(languageActions(), a.short())
}

func languageActions() []string {
	return []string{"meta", "include", "include_tasks", "import_tasks", "include_role", "import_role"}
}

// oldStyle reads "action: copy src=a dest=b", and the same as a map with the key module.
func oldStyle(key string, node *value.Node) action {
	a := action{key: key, where: node.Where}
	if module := node.Child("module"); module != nil {
		a.extra = without(node, "module")
		node = module
	}
	text := strings.TrimSpace(node.Value.AsString())
	a.name = text
	if words, _ := args.Split(text); len(words) > 0 {
		a.name = strings.TrimSpace(words[0])
	}
	a.given = partOf(node, strings.TrimLeft(strings.TrimPrefix(text, a.name), " "))
	return a
}

// arguments is a task's arguments before they are matched with a module's.
type arguments struct {
	// layers holds maps that are written out, from the weakest to the strongest. computed holds those that variables give.
	layers, computed []*value.Node
	// text is what is no key=value in a line of arguments, or nil.
	text *value.Node
}

func (l *Loader) arguments(task *value.Node, a action, isCommand bool) (all arguments) {
	for _, more := range []*value.Node{task.Child("args"), a.extra.Child("args")} {
		switch {
		case more.IsNull():
		case more.Form == value.MapForm:
			all.layers = append(all.layers, more)
		case eval.IsAllTemplate(more.Value.AsString()):
			all.computed = append(all.computed, more)
		default:
			l.errorf(more.Where, "The value of the task `args` keyword is invalid", "It must be a map, or {{ }} that gives one.")
		}
	}
	if a.extra != nil {
		all.layers = append(all.layers, without(a.extra, "args"))
	}
	switch given := a.given; {
	case given.IsNull():
	case given.Form == value.MapForm:
		all.layers = append(all.layers, without(given, "_raw_params"))
		all.text = given.Child("_raw_params")
	case given.Form == value.EncryptedForm:
		all.text = given
	case given.Value.IsString():
		l.addLine(&all, given, isCommand)
	default:
		l.errorf(given.Where, "Invalid arguments for "+a.name, "They must be a map or a text, and this is %s. It may need quotes.",
			given.Raw().Describe())
	}
	return all
}

// addLine reads a line of key=value pairs.
func (l *Loader) addLine(all *arguments, node *value.Node, isCommand bool) {
	parse := args.Parse
	if isCommand {
		parse = args.ParseCommand
	}
	line, err := parse(node.Value.AsString())
	if err != nil {
		l.state.Refuse(node.Where, fmt.Errorf("%w. Write the arguments as a map", err))
	}
	pairs := mapNode(node.Where, nil)
	for _, pair := range line.Pairs {
		addEntry(pairs, value.String(pair.Key), partOf(node, pair.Value))
	}
	all.layers = append(all.layers, pairs)
	if line.Rest != "" {
		all.text = partOf(node, line.Rest)
	}
}

// named merges the arguments that are written out.
func (all arguments) named() value.Vars {
	merged := value.Vars{}
	for _, layer := range all.layers {
		for i, key := range layer.Keys {
			merged[key.KeyName()] = layer.Items[i]
		}
	}
	return merged
}

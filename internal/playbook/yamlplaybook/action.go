package yamlplaybook

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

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
func (l *Loader) findAction(node *value.Node) (found action, ok bool) {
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
		if likely := slices.DeleteFunc(slices.Clone(all), func(a action) bool { return !l.isKnownAction(a) }); len(likely) == 1 {
			return likely[0], true
		}
		l.errorf(all[1].where, fmt.Sprintf("Conflicting action statements: %s, %s", all[0].name, all[1].name), "A task calls one module. %s",
			cmp.Or(source.Suggest(all[1].name, l.keywordsOf("handler")), source.Suggest(all[0].name, l.keywordsOf("handler"))))
		return found, false
	} else if len(all) == 0 || all[0].name == "" {
		l.errorf(node.Where, "No module/action detected in task", "Name one, such as command or copy.")
		return found, false
	}
	return all[0], true
}

func (l *Loader) isKnownAction(a action) bool {
	_, err := l.Catalog.ForAnsible(a.name, l.search(place{}))
	return err == nil || strings.Contains(a.name, ".") || slices.Contains(languageActions(), a.short())
}

func languageActions() []string {
	return []string{"meta", "include", "include_tasks", "import_tasks", "include_role", "import_role"}
}

// oldStyle reads "action: copy src=a dest=b", and the same as a map with the key module.
func oldStyle(key string, node *value.Node) action {
	a := action{key: key, where: node.Where}
	if module := node.Child("module"); module != nil {
		a.extra, node = without(node, "module"), module
	}
	text := strings.TrimSpace(node.Value.AsString())
	a.name = text
	if words, _, _ := splitWords(text); len(words) > 0 {
		a.name = words[0].text
	}
	a.given = partOf(node, strings.TrimLeft(strings.TrimPrefix(text, a.name), " "))
	return a
}

// without returns a map less some of its keys.
func without(node *value.Node, keys ...string) *value.Node {
	return filtered(node, func(key string) bool { return !slices.Contains(keys, key) })
}

func filtered(node *value.Node, keep func(key string) bool) *value.Node {
	rest := &value.Node{Form: value.MapForm, Where: node.Where}
	for i, key := range node.Keys {
		if keep(key.KeyName()) {
			rest.Keys, rest.Items = append(rest.Keys, key), append(rest.Items, node.Items[i])
		}
	}
	return rest
}

// arguments is a task's arguments before they are matched with a module's.
type arguments struct {
	// layers holds maps that are written out, from the weakest to the strongest. computed holds those that variables give.
	layers, computed []*value.Node
	// text is what is no key=value in a line of arguments, or nil.
	text *value.Node
}

func (l *Loader) arguments(task *value.Node, a action, isCommand bool) (args arguments) {
	for _, more := range []*value.Node{task.Child("args"), a.extra.Child("args")} {
		switch {
		case more.IsNull():
		case more.Form == value.MapForm:
			args.layers = append(args.layers, more)
		case eval.IsAllTemplate(more.Value.AsString()):
			args.computed = append(args.computed, more)
		default:
			l.errorf(more.Where, "The value of the task `args` keyword is invalid", "It must be a map, or {{ }} that gives one.")
		}
	}
	if a.extra != nil {
		args.layers = append(args.layers, without(a.extra, "args"))
	}
	switch given := a.given; {
	case given.IsNull():
	case given.Form == value.MapForm:
		args.layers, args.text = append(args.layers, without(given, "_raw_params")), given.Child("_raw_params")
	case given.Form == value.EncryptedForm:
		args.text = given
	case given.Value.IsString():
		parsed, err := parseLine(given, isCommand)
		l.refuse(given.Where, err)
		args.layers, args.text = append(args.layers, parsed.pairs), parsed.rest
	default:
		l.errorf(given.Where, "Invalid arguments for "+a.name, "They must be a map or a text, and this is %s. It may need quotes.",
			given.Raw().Describe())
	}
	return args
}

// named merges the arguments that are written out.
func (args arguments) named() value.Vars {
	all := value.Vars{}
	for _, layer := range args.layers {
		for i, key := range layer.Keys {
			all[key.KeyName()] = layer.Items[i]
		}
	}
	return all
}

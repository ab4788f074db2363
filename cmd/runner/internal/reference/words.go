package reference

import (
	"embed"
	"path"
	"slices"
	"strings"

	"github.com/runner/runner/internal/host"
	"github.com/runner/runner/internal/lang/jinja/filters"
	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/playbook/keyword"
)

// wordFiles has a line for each word of the languages: "name, other name(more): what it means". A test holds them to the code.
//
//go:embed words
var wordFiles embed.FS

// words reads one of those files. What stands in brackets, with them, becomes the item's Type.
func words(file string) (items []Item) {
	text, _ := wordFiles.ReadFile("words/" + file + ".txt")
	for line := range strings.Lines(string(text)) {
		head, doc, _ := strings.Cut(strings.TrimSpace(line), ": ")
		names, _, _ := strings.Cut(head, "(")
		for name := range strings.SplitSeq(names, ", ") {
			items = append(items, Item{Name: name, Type: head[len(names):], Doc: doc})
		}
	}
	return items
}

func byName(items []Item) []Item {
	slices.SortStableFunc(items, func(a, b Item) int { return strings.Compare(a.Name, b.Name) })
	return items
}

// Functions lists what HCL and pongo2 can call. Each Type is the list of arguments.
func Functions() []Item { return byName(words("functions")) }

// Filters lists Jinja's filters.
func Filters() []Item { return withArguments(words("filters"), filters.Ansible.Library().Filters) }

// Tests lists Jinja's tests.
func Tests() []Item { return withArguments(words("tests"), filters.Ansible.Library().Tests) }

// Lookups lists Ansible's lookups.
func Lookups() []Item { return words("lookups") }

// withArguments leaves out the first argument, which is what stands before the filter or test.
func withArguments(items []Item, table python.Table) []Item {
	for i, item := range items {
		if function := table[item.Name]; function != nil {
			arguments := strings.Fields(function.Signature())
			if !strings.HasPrefix(arguments[0], "*") {
				arguments = arguments[1:]
			}
			items[i].Type = "(" + strings.Join(arguments, ", ") + ")"
		}
		items[i].Type = strings.TrimSuffix(items[i].Type, "()")
	}
	return byName(items)
}

// SpecialVariables lists the variables that runner sets itself.
func SpecialVariables() []Item { return words("special") }

// Facts lists the facts by the names that they have as variables.
func Facts() (items []Item) {
	described := words("facts")
	for _, name := range host.FactNames() {
		item := Item{Name: "ansible_" + name}
		for _, fact := range described {
			if matches, _ := path.Match(fact.Name, name); matches {
				item.Type, item.Doc = strings.Trim(fact.Type, "()"), fact.Doc
			}
		}
		items = append(items, item)
	}
	return items
}

// Blocks lists the blocks that may stand in an HCL block, or at the top of a "playbook", "main.hcl" or "variables.hcl".
func Blocks(in string) []Item { return standingIn(in, placed("blocks")) }

// Attributes lists the keywords that an HCL block takes.
func Attributes(in string) []Item {
	items := standingIn(in, placed("attributes"))
	for _, k := range keyword.All() {
		if slices.Contains(k.InHCL, in) {
			items = append(items, Item{Name: k.Name, Doc: k.Doc})
		}
	}
	return items
}

// KeywordsInYAML lists the keywords that a "play", a "task" or another part of a YAML playbook takes.
func KeywordsInYAML(in string) (items []Item) {
	for _, k := range keyword.All() {
		if slices.Contains(k.On, in) {
			items = append(items, Item{Name: k.Name, Doc: k.Doc})
		}
	}
	return items
}

// placed reads words whose brackets say where they may stand.
func placed(file string) []Item {
	items := words(file)
	for i, item := range items {
		items[i].Type = strings.Join(strings.Fields(strings.Trim(item.Type, "()")), ", ")
	}
	return items
}

func standingIn(place string, items []Item) []Item {
	return slices.DeleteFunc(items, func(item Item) bool { return !slices.Contains(strings.Split(item.Type, ", "), place) })
}

func keywords() (items []Item) {
	for _, k := range keyword.All() {
		var places []string
		if k.YAML {
			places = append(places, "YAML: "+strings.Join(k.On, ", "))
		}
		if k.HCL {
			places = append(places, "HCL: "+strings.Join(k.InHCL, ", "))
		}
		item := Item{Name: k.Name, Type: strings.Join(places, "; "), Doc: k.Doc}
		if k.Instead != "" {
			item.Doc += " In HCL, use " + k.Instead + "."
		}
		if k.Refused != "" {
			item.Doc += " Not supported: " + k.Refused + "."
		}
		items = append(items, item)
	}
	for _, item := range placed("attributes") {
		item.Type = "HCL: " + item.Type
		items = append(items, item)
	}
	return byName(items)
}

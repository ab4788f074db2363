// Package unread finds the inventory's variables that nothing can read, so that no setting is ignored without a word.
//
// It errs towards silence: a name counts as read if any expression or template that the playbook may come to mentions it.
package unread

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// IgnoreVariable lists the names and patterns that are not to be reported.
const IgnoreVariable = "runner_ignore_variables"

// Variable is one that is set in the inventory, and that nothing reads.
type Variable struct {
	Name string
	// Where is its first definition, and Count the number of them.
	Where source.Position
	Count int
	// Suggestion names a variable that is read, if one is spelt nearly so.
	Suggestion string
	// KubesprayDefault is set if Kubespray would act on the variable, and it has another value than this default.
	KubesprayDefault string
	// Switch is set if a role would read the variable, were this switch on.
	Switch string
}

// Search is what Find looks at.
type Search struct {
	// Inventory holds the layers to report on. Extra holds those of -e, which may only read others, or ignore them.
	Inventory, Extra []value.Vars
	// Known lists the variables that the playbook declares or that runner reads itself. A misspelt name is matched against these.
	Known []string
	// Mentioned has every other name that may be read.
	Mentioned map[string]bool
	// Dormant maps the settings of each role that is off to its switch. They may then count as unread.
	Dormant map[string]string
	// Templates gives the texts of the playbook's templates. It is called only if need be.
	Templates func() []string
	// Ignore holds the playbook's own value of IgnoreVariable.
	Ignore []string
}

// Find lists the variables, starting with those that most likely matter.
func Find(s Search) (found []Variable) {
	definitions, ignore := map[string][]*value.Node{}, s.Ignore
	for _, layer := range s.Inventory {
		for name, node := range layer {
			definitions[name] = append(definitions[name], node)
		}
	}
	r := reach{unread: definitions}
	for _, layer := range slices.Concat(s.Inventory, s.Extra) {
		if node := layer[IgnoreVariable]; node != nil {
			ignore = append(ignore, patterns(node.Raw())...)
		}
	}
	for _, layer := range s.Extra {
		for _, node := range layer {
			r.follow(node)
		}
	}
	dormant := s.forgottenSwitches()
	known := slices.DeleteFunc(slices.Clone(s.Known), func(name string) bool { return dormant[name] != "" })
	r.read(slices.Concat(known, undeclared(), slices.Collect(maps.Keys(s.Mentioned)))...)
	maps.DeleteFunc(r.unread, func(name string, _ []*value.Node) bool { return matchesAny(ignore, name) })
	if len(r.unread) > 0 {
		for _, text := range s.Templates() {
			r.readTags(text)
		}
	}
	for name, nodes := range r.unread {
		v := describe(name, nodes, s.Known)
		v.Switch = dormant[name]
		if v.Switch != "" {
			v.Suggestion = ""
		}
		found = append(found, v)
	}
	slices.SortFunc(found, func(a, b Variable) int {
		return cmp.Or(a.rank()-b.rank(), compare(a.Where, b.Where), cmp.Compare(a.Name, b.Name))
	})
	return found
}

// undeclared lists what runner and its built-in roles read without declaring it.
func undeclared() []string {
	return []string{IgnoreVariable, "ip", "ip6", "access_ip", "access_ip6", "loadbalancer_apiserver", "github_image_repo", "kube_cni_conf_dir"}
}

// forgottenSwitches is the part of Dormant that waits for the one switch which Kubespray lacks, if nobody has set that.
// Kubespray would act on those settings, while it too ignores those of an add-on that is off.
func (s Search) forgottenSwitches() map[string]string {
	const bootstrap = "kube_bootstrap"
	isSet := slices.ContainsFunc(slices.Concat(s.Inventory, s.Extra), func(layer value.Vars) bool { return layer[bootstrap] != nil })
	dormant := maps.Clone(s.Dormant)
	maps.DeleteFunc(dormant, func(_, switchName string) bool { return isSet || switchName != bootstrap })
	return dormant
}

func patterns(v value.Value) []string {
	if v.IsString() {
		return strings.Fields(strings.ReplaceAll(v.AsString(), ",", " "))
	}
	return v.Texts()
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matches, _ := path.Match(pattern, name)
		return matches
	})
}

func compare(a, b source.Position) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) }

func (v Variable) rank() int {
	switch {
	case v.Suggestion != "":
		return 0
	case v.KubesprayDefault != "":
		return 1
	}
	return 2
}

func describe(name string, nodes []*value.Node, known []string) Variable {
	slices.SortFunc(nodes, func(a, b *value.Node) int { return compare(a.Where, b.Where) })
	v := Variable{Name: name, Where: nodes[0].Where, Count: len(nodes)}
	byDefault, isKubesprays := kubesprayDefault(name)
	if !isKubesprays {
		v.Suggestion = nearMiss(name, known)
	} else if i := slices.IndexFunc(nodes, func(node *value.Node) bool { return !isDefault(node.Raw(), byDefault) }); i >= 0 {
		v.Where, v.KubesprayDefault = nodes[i].Where, cmp.Or(byDefault, "empty")
	}
	return v
}

// nearMiss is stricter than a suggestion for an error, as most of these names are not meant for runner at all:
// ntp_enabled is no slip for bgp_enabled.
func nearMiss(name string, known []string) string {
	return source.SuggestWithin(name, known, min(len(name)/12+1, 2))
}

// reach crosses off the variables that are read, and those that their values read in turn.
type reach struct{ unread map[string][]*value.Node }

func (r reach) read(names ...string) {
	for _, name := range names {
		nodes := r.unread[name]
		delete(r.unread, name)
		for _, node := range nodes {
			r.follow(node)
		}
	}
}

func (r reach) follow(node *value.Node) {
	node.Walk(func(part *value.Node) {
		switch part.Form {
		case value.TemplateForm:
			r.readTags(part.Value.AsString())
		case value.ExpressionForm:
			r.read(part.Expr.Mentions()...)
		}
	})
}

// readTags reads the words inside a template's {{ … }} and {% … %}, those in quotes too, as in hostvars[h]['ip'].
func (r reach) readTags(text string) {
	// A tag ends where its braces are balanced, since a map inside it may end in the same signs.
	start, depth := 0, 0
	for i := range len(text) {
		switch {
		case text[i] == '{' && depth > 0:
			depth++
		case strings.HasPrefix(text[i:], "{{") || strings.HasPrefix(text[i:], "{%"):
			start, depth = i, 1
		case text[i] == '}' && depth > 0:
			depth--
			if depth == 0 {
				r.read(source.Words(text[start:i])...)
			}
		}
	}
	if depth > 0 {
		r.read(source.Words(text[start:])...)
	}
}

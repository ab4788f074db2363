// Package lookups owns Ansible's lookup plugins: what lookup(), query() and with_NAME find on the controller.
package lookups

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/runner/runner/internal/ansible/config"
	"github.com/runner/runner/internal/lang/jinja/syntax"
	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/lang/python/pyre"
	"github.com/runner/runner/internal/lang/signature"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// Controller is what a lookup may ask of the rendering that calls it.
type Controller interface {
	value.Scope
	// Get returns a variable's value, or the failure that stands for it.
	Get(name string) value.Value
	Filter(name string) *python.Function
	NamesWhere(wanted func(name string) bool) []string
	Match(patterns []string) (value.Value, error)
	Files() *source.Files
	Dirs(kind string) []string
	// Template renders a file. convert is the option convert_data, which counts only before 2.19.
	Template(name, file string, options syntax.Options, variables value.Value, convert bool) (value.Value, error)
	Settings() *config.Settings
	// IsOlder is true where the templating is that before 2.19.
	IsOlder() bool
	// Acts says whether a command may be run, a server asked or a file written. Acted is called once that is done.
	Acts() bool
	Acted()
	// Context ends when the lookup is to stop.
	Context() context.Context
}

// Lookup makes a function that takes the terms and options, and returns a list.
type Lookup func(Controller) *python.Function

// Table returns every lookup by name.
func Table() map[string]Lookup {
	return map[string]Lookup{
		"vars": variables, "varnames": variableNames, "env": environment, "inventory_hostnames": hostNames,
		"file": file, "unvault": unvault, "template": template, "fileglob": fileGlob, "first_found": firstFound,
		"csvfile": csvFile, "ini": iniFile, "password": password, "pipe": pipe, "lines": lines, "url": download,
		"list": list, "items": items, "indexed_items": indexedItems, "dict": dict, "nested": nested, "together": together,
		"subelements": subelements, "sequence": sequence, "random_choice": randomChoice,
		"flattened": flattened, "filetree": fileTree, "config": setting,
	}
}

// perTerm defines a lookup that finds some values for each of its terms.
func perTerm(options string, find func(term value.Value, a *python.Args) ([]value.Value, error)) *python.Function {
	return python.Define("*terms "+options, func(a *python.Args) (value.Value, error) {
		var all []value.Value
		size := 0
		for _, term := range a.Rest {
			found := python.Must(find(term, a))
			size += value.List(found...).Size()
			if size > value.MaxSize {
				return value.Null(), python.ErrTooLarge
			}
			all = append(all, found...)
		}
		return value.List(all...), nil
	})
}

// perText is perTerm for terms that must be strings, and give one value each.
func perText(options string, find func(term string, a *python.Args) (value.Value, error)) *python.Function {
	return perTerm(options, func(term value.Value, a *python.Args) ([]value.Value, error) {
		found, err := find(textOf(term), a)
		return []value.Value{found}, err
	})
}

func textOf(term value.Value) string {
	if !term.IsString() {
		signature.Refuse(fmt.Errorf("a term must be a string, not %s", term.Describe()))
	}
	return term.AsString()
}

func variables(c Controller) *python.Function {
	return perText("default= **others", func(name string, a *python.Args) (value.Value, error) {
		v := c.Get(name)
		if failure := python.FailureOf(v); failure != nil && value.IsUnset(failure, name) && a.Has("default") {
			return a.Value("default"), nil
		}
		return v, nil
	})
}

func variableNames(c Controller) *python.Function {
	return perTerm("", func(term value.Value, _ *python.Args) ([]value.Value, error) {
		if !term.IsString() {
			return nil, fmt.Errorf("Invalid setting identifier, %s is not a string", term.Shown())
		}
		pattern, err := pyre.Compile(term.AsString(), 0)
		if err != nil && strings.IndexAny(term.AsString(), "*+?") == 0 {
			err = errors.New("nothing to repeat")
		}
		if err != nil {
			return nil, fmt.Errorf("Unable to use %s as a search parameter: %w", term.Shown(), err)
		}
		// A large project has thousands of names, and asks for those with some prefix hundreds of times.
		prefix := pyre.Prefix(term.AsString())
		found := c.NamesWhere(func(name string) bool {
			return strings.HasPrefix(name, prefix) && python.Must(pattern.Search(name)) != nil
		})
		return value.Strings(found).Items(), nil
	})
}

func environment(Controller) *python.Function {
	return python.DefineOpen("*terms default=", func(a *python.Args) (value.Value, error) {
		found := make([]value.Value, len(a.Rest))
		for i, term := range a.Rest {
			name, _, _ := strings.Cut(strings.TrimSpace(textOf(term)), " ")
			found[i] = a.Or("default", value.String(""))
			if text, isSet := os.LookupEnv(name); isSet {
				found[i] = value.String(text)
			}
		}
		return value.List(found...), nil
	})
}

func hostNames(c Controller) *python.Function {
	return python.Define("*patterns", func(a *python.Args) (value.Value, error) {
		hosts, err := c.Match(flatten(a.Rest).Texts())
		return hosts, cmp.Or(err, python.Check(hosts))
	})
}

// flatten opens the lists among terms, one level deep.
func flatten(terms []value.Value) value.Value {
	var all []value.Value
	for _, term := range terms {
		if term.IsList() {
			all = append(all, term.Items()...)
		} else {
			all = append(all, term)
		}
	}
	return value.List(all...)
}

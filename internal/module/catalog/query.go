package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"

	"github.com/runner/runner/internal/ansible/content"
	"github.com/runner/runner/internal/ansible/external"
	"github.com/runner/runner/internal/ansible/plugins"
	"github.com/runner/runner/internal/module"
)

// query is one search. Each of its steps gives an UnknownError to pass the name on to the next.
type query struct {
	*Catalog
	in         content.Search
	forAnsible bool
	// skipsActions is for the modules that an action plug-in calls.
	skipsActions bool
	redirects    int
}

// IsUnknown reports whether err says that nothing has the name.
func IsUnknown(err error) bool {
	var unknown *UnknownError
	return errors.As(err, &unknown)
}

var moduleName = regexp.MustCompile(`^[\w-]+(\.[\w-]+)*$`)

// find goes in Ansible's order: the task's collections, the user's folders, and then what is built in.
func (q *query) find(name string) (*module.Module, error) {
	if !moduleName.MatchString(name) {
		return nil, &UnknownError{}
	}
	if full, ok := content.ParseName(name); ok {
		return q.qualified(full)
	}
	for _, collection := range q.in.Collections {
		if m, err := q.qualified(content.Name{Collection: collection, Short: name}); !IsUnknown(err) {
			return m, err
		}
	}
	return q.legacy(name)
}

func (q *query) ours(name string) *module.Module {
	if q.forAnsible {
		return module.Named(q.adapted, name)
	}
	return module.Named(q.native, name)
}

func (q *query) qualified(name content.Name) (*module.Module, error) {
	if name.Collection == content.Legacy {
		return q.legacy(name.Short)
	}
	if m := q.ours(name.String()); m != nil {
		return m, nil
	}
	if name.Collection == content.Builtin {
		return q.inCore(name)
	}
	return q.inCollection(name)
}

func (q *query) legacy(name string) (*module.Module, error) {
	if plugin := q.Content.Plugin(content.Action, name, q.in); plugin != "" && !q.skipsActions {
		return q.action(plugins.Action{Task: name, Name: name, File: plugin})
	}
	if file := q.Content.Plugin(content.Module, name, q.in); file != "" {
		return q.load(name, "ansible.modules."+name, file)
	}
	return q.qualified(content.Name{Collection: content.Builtin, Short: name})
}

func (q *query) inCore(name content.Name) (*module.Module, error) {
	if _, err := q.Content.Core(); err != nil {
		return nil, &UnknownError{"Ansible's own modules were not searched: " + err.Error()}
	}
	if m, err := q.installed(name, name.Short, "ansible.modules."); !IsUnknown(err) {
		return m, err
	}
	return q.routed(name, name.Short)
}

func (q *query) inCollection(name content.Name) (*module.Module, error) {
	if q.Content.Collection(name.Collection, q.in) == "" {
		return nil, &UnknownError{fmt.Sprintf("The collection %s is not installed", name.Collection)}
	}
	if m, err := q.routed(name, name.String()); !IsUnknown(err) {
		return m, err
	}
	return q.installed(name, name.String(), "ansible_collections."+name.Collection+".plugins.modules.")
}

// installed loads a module of ansible-core or of a collection. shown is its name in messages.
func (q *query) installed(name content.Name, shown, pythonPackage string) (*module.Module, error) {
	if plugin := q.Content.CollectionPlugin(content.Action, name, q.in); plugin != "" && !q.skipsActions {
		return q.action(plugins.Action{Task: shown, Name: name.String(), File: plugin})
	}
	if file := q.Content.CollectionPlugin(content.Module, name, q.in); file != "" {
		return q.load(shown, pythonPackage+name.Short, file)
	}
	return nil, &UnknownError{}
}

// routed follows what a runtime.yml says of a module that has moved, has gone, or shares an action plug-in.
func (q *query) routed(name content.Name, shown string) (*module.Module, error) {
	const maxRedirects = 20
	route, errModule := q.Content.Route(content.Module, name, q.in)
	action, errAction := q.Content.Route(content.Action, name, q.in)
	plugin := cmp.Or(route.ActionPlugin, action.Redirect)
	switch err := cmp.Or(errModule, errAction); {
	case err != nil:
		return nil, err
	case route.Removed:
		return nil, fmt.Errorf("the module %s has been removed. %s", shown, route.Advice)
	case route.Redirect == "" && plugin != "" && !q.skipsActions:
		return q.action(plugins.Action{Task: shown, Name: plugin})
	case route.Redirect == "":
		return nil, &UnknownError{}
	case q.redirects == maxRedirects:
		return nil, fmt.Errorf("%s sends the module %s round in a circle", route.File, shown)
	}
	q.redirects++
	if target, ok := content.ParseName(route.Redirect); ok {
		if m, err := q.qualified(target); !IsUnknown(err) {
			return m, err
		}
	}
	return nil, module.NotSupportedf("the module %s is now %s, which is not installed", shown, route.Redirect)
}

func (q *query) action(from plugins.Action) (*module.Module, error) {
	from.Module = func(name string) (*module.Module, error) {
		return (&query{Catalog: q.Catalog, in: q.in, forAnsible: true, skipsActions: true}).find(name)
	}
	for _, dir := range q.in.PlaybookDirs {
		q.Plugins.AddPlaybookDir(dir)
	}
	for _, root := range q.in.Roots {
		q.Plugins.AddRoot(root)
	}
	return q.adapt(q.Plugins.Action(from))
}

func (q *query) load(name, importedAs, file string) (*module.Module, error) {
	from := external.Source{Name: name, Import: importedAs, File: file, Content: q.Content, In: q.in}
	return q.loaded.Get(fmt.Sprint(name, file, q.Content.ModuleUtils(q.in), q.forAnsible), func() (*module.Module, error) {
		q.Content.NoteInUse(append(q.Content.ModuleUtils(q.in), file)...)
		return q.adapt(q.loader.Load(from))
	})
}

func (q *query) adapt(m *module.Module, err error) (*module.Module, error) {
	if err != nil {
		return m, err
	}
	m.LooksByRunning = true
	if q.forAnsible {
		return m.ForAnsible(), nil
	}
	return m, nil
}

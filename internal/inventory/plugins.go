package inventory

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/runner/runner/internal/lang/eval"
	"github.com/runner/runner/internal/value"
)

// Plugins runs the inventory and vars plug-ins that are written in Python. Both kinds are told what is known so far.
type Plugins interface {
	// Parse returns all groups and hosts, with the variables that the plug-in has set.
	Parse(ctx context.Context, from PluginSource, known Listing) (Listing, error)
	// Vars has an answer for each query.
	Vars(queries []VarsQuery, known Listing) ([]VarsAnswer, error)
}

// PluginSource is a file that names an inventory plug-in.
type PluginSource struct {
	Options
	Plugin, File string
	// Earlier lists the sources before it.
	Earlier []string
}

// Listing is an inventory in its order, without group_vars and host_vars.
type Listing struct{ Groups, Hosts []Entry }

// Entry is a group or a host.
type Entry struct {
	Name string
	Vars value.Vars
	// Hosts and Children are a group's, and File is a host's source.
	Hosts, Children []string
	File            string
}

// VarsQuery asks for the variables of a host, or else of some groups, in the folder of an inventory or of the playbook.
type VarsQuery struct {
	Dir         string
	OfInventory bool
	Groups      []string
	Host        string
}

// VarsAnswer has the variables that group_vars or host_vars override, and those that override them.
type VarsAnswer struct {
	Before, After value.Vars
	// WithoutFiles says that the settings have switched group_vars and host_vars off.
	WithoutFiles bool
}

func (inv *Inventory) snapshot() (known Listing) {
	var hosts hostList
	for _, name := range inv.groupOrder {
		g := inv.groups[name]
		known.Groups = append(known.Groups, Entry{Name: name, Vars: g.vars, Hosts: g.hosts, Children: g.children})
		hosts.add(g.hosts...)
	}
	for _, name := range hosts.names {
		known.Hosts = append(known.Hosts, Entry{Name: name, Vars: inv.hosts[name].vars, File: inv.hosts[name].file})
	}
	return known
}

// plugin has the inventory plug-in that a file names read that file.
func (l *loader) plugin(name *value.Node) {
	if l.options.Plugins == nil {
		l.failAt(name, errors.New("inventory plug-ins cannot run here"))
		return
	}
	from := PluginSource{Options: l.options, Plugin: name.Raw().Text(), File: l.file, Earlier: l.earlier}
	listed, err := l.options.Plugins.Parse(l.ctx, from, l.snapshot())
	l.failAt(name, err)
	for _, g := range listed.Groups {
		l.pluginGroup(g, name)
	}
	for _, h := range listed.Hosts {
		group := ungrouped
		if known := l.hosts[h.Name]; known != nil {
			group = known.groups[0]
		}
		l.place(h.Name, group, l.file, h.Vars)
	}
	l.pastLimitAt(name)
}

func (l *loader) pluginGroup(g Entry, at *value.Node) {
	l.group(g.Name)
	for _, host := range g.Hosts {
		l.place(host, g.Name, l.file, nil)
	}
	for key, node := range g.Vars {
		l.failAt(at, l.setGroupVar(g.Name, key, node))
	}
	for _, child := range g.Children {
		l.failAt(at, l.nest(g.Name, child))
	}
}

// pluginVars keeps the answers of the vars plug-ins.
type pluginVars struct {
	plugins Plugins
	answers sync.Map
}

func (q VarsQuery) key() string {
	return strings.Join(append([]string{q.Dir, q.Host}, q.Groups...), "\x00")
}

func (d *varDir) query(groups []string, host string) VarsQuery {
	return VarsQuery{Dir: d.path, OfInventory: d.ofInventory, Groups: groups, Host: host}
}

// UseVarsPlugins asks the plug-ins about every host. It belongs before any host is used.
func (inv *Inventory) UseVarsPlugins(plugins Plugins) error {
	var queries []VarsQuery
	asked := map[string]bool{}
	for _, name := range inv.members(allGroup) {
		order := inv.byPrecedence(inv.hosts[name].groups)
		for _, dir := range inv.varDirs {
			for _, query := range []VarsQuery{dir.query(order[:1], ""), dir.query(order[1:], ""), dir.query(nil, name)} {
				if !asked[query.key()] {
					asked[query.key()] = true
					queries = append(queries, query)
				}
			}
		}
	}
	answers, err := plugins.Vars(queries, inv.snapshot())
	if err != nil {
		return err
	}
	inv.pluginVars = &pluginVars{plugins: plugins}
	inv.memberships = nil
	for i, answer := range answers {
		inv.pluginVars.answers.Store(queries[i].key(), answer)
	}
	return nil
}

// withPluginVars puts the variables of the plug-ins around those of a folder's files.
func (inv *Inventory) withPluginVars(inFiles []value.Vars, dir *varDir, groups []string, host string) []value.Vars {
	if inv.pluginVars == nil || host == "" && len(groups) == 0 {
		return inFiles
	}
	answer := inv.pluginAnswer(dir.query(groups, host))
	if answer.WithoutFiles {
		inFiles = nil
	}
	return slices.Concat([]value.Vars{answer.Before}, inFiles, []value.Vars{answer.After})
}

// pluginAnswer asks now about a host or a group that the run has made.
func (inv *Inventory) pluginAnswer(query VarsQuery) VarsAnswer {
	if known, ok := inv.pluginVars.answers.Load(query.key()); ok {
		return known.(VarsAnswer)
	}
	answers, err := inv.pluginVars.plugins.Vars([]VarsQuery{query}, inv.snapshot())
	if err != nil {
		// A host that lacks its variables must not be worked on, so the error takes the place of its connection.
		failing := eval.Func{Do: func(*eval.Scope) (value.Value, error) { return value.Null(), err }}
		answers = []VarsAnswer{{After: value.Vars{"ansible_connection": failing.Node()}}}
	}
	known, _ := inv.pluginVars.answers.LoadOrStore(query.key(), answers[0])
	return known.(VarsAnswer)
}

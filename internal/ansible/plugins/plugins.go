// Package plugins runs the user's Python plug-ins with the user's own ansible-core: filters, tests, lookups, and inventory, vars
// and action plug-ins. It owns the one Python process that they share, which starts when the first of them is needed.
package plugins

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/runner/runner/internal/ansible/content"
	"github.com/runner/runner/internal/concurrent/once"
	"github.com/runner/runner/internal/secret"
	"github.com/runner/runner/internal/source"
)

// Python runs the plug-ins of one run. It may be used from several goroutines, once its fields are set.
type Python struct {
	Content *content.Index
	Secrets *secret.Set
	// Decrypt opens a vault for a plug-in, so that Python never has a password.
	Decrypt func(envelope []byte) ([]byte, error)
	// Warn hears of the warnings of plug-ins, one at a time.
	Warn func(*source.Problem)

	// varsStarted says that the inventory has its variables, so that another vars plug-in would come too late.
	varsStarted atomic.Bool
	// used says that a plug-in has been found for the run.
	used   atomic.Bool
	places atomic.Pointer[places]
	// hung holds the error of each plug-in that has not answered in time, so that no other host waits for it again.
	hung sync.Map

	warning sync.Mutex

	mu          sync.Mutex
	ctx         context.Context
	process     *process
	roots       []string
	hasSettings bool
	// skipped holds what Ansible has said of the files that it could not load, by their kind.
	skipped map[content.Kind][]string
}

// places is where plug-ins are looked for. A new role or playbook that has any makes a new one.
type places struct {
	// dirs holds the folders that have plug-ins, by their kind.
	dirs map[content.Kind][]string
	// found holds Ansible's answers for these folders, and own those of them that are the user's own.
	found, own once.Map[search, *plugin]
}

// collections stands for the folder of that name beside a playbook, which is no kind of plug-in.
const collections content.Kind = "collections"

// During says which context ends the work that has none of its own, such as finding a plug-in.
func (p *Python) During(ctx context.Context) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.ctx = ctx
}

// Context is what During was given last.
func (p *Python) Context() context.Context {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ctx == nil {
		return context.Background()
	}
	return p.ctx
}

// isForbidden is true in an editor, where opening a file must run none of the project's code.
func (p *Python) isForbidden() bool { return source.LimitsPrograms(p.Context()) }

// AddSettings makes the plug-ins in the folders of the settings known, and lets the settings switch vars plug-ins on.
func (p *Python) AddSettings() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.hasSettings {
		p.hasSettings = true
		p.addPlaces(p.Content.ConfiguredDirs)
	}
}

// AddRoot is AddSettings, and adds the plug-ins in the folder of a role or a playbook.
func (p *Python) AddRoot(root string) {
	p.AddSettings()
	p.mu.Lock()
	defer p.mu.Unlock()
	if !slices.Contains(p.roots, root) {
		p.roots = append(p.roots, root)
		p.addPlaces(func(kind content.Kind) []string { return []string{source.Join(root, kind.Folder())} })
	}
}

func (p *Python) addPlaces(dirsOf func(content.Kind) []string) {
	kinds := []content.Kind{content.Filter, content.Test, content.Lookup, content.Vars, content.Inventory, content.Action, content.Module}
	for _, kind := range kinds {
		for _, dir := range dirsOf(kind) {
			if p.Content.HasPlugins(dir) && !p.IsTooLate(kind) {
				p.addPlace(kind, dir)
				p.Content.NoteInUse(dir)
			}
		}
	}
}

// InUse reports whether the run has a plug-in so far, which may read any variable.
func (p *Python) InUse() bool { return p.used.Load() }

// IsTooLate reports whether a plug-in that is added now can no longer run.
func (p *Python) IsTooLate(kind content.Kind) bool {
	return kind == content.Vars && p.varsStarted.Load()
}

// AddPlaybookDir is AddRoot for a playbook, which may have collections too.
func (p *Python) AddPlaybookDir(dir string) {
	p.AddRoot(dir)
	p.mu.Lock()
	defer p.mu.Unlock()
	if inner := source.Join(dir, string(collections)); p.Content.IsDir(inner) {
		p.addPlace(collections, inner)
	}
}

func (p *Python) addPlace(kind content.Kind, dir string) {
	dir, _ = filepath.Abs(dir) // It has been read, so the working folder is there.
	if slices.Contains(p.dirs(kind), dir) {
		return
	}
	next := &places{dirs: map[content.Kind][]string{}}
	if earlier := p.places.Load(); earlier != nil {
		maps.Copy(next.dirs, earlier.dirs)
	}
	next.dirs[kind] = append(slices.Clip(next.dirs[kind]), dir)
	p.places.Store(next)
}

func (p *Python) dirs(kind content.Kind) []string {
	if known := p.places.Load(); known != nil {
		return known.dirs[kind]
	}
	return nil
}

func (p *Python) currentPlaces() *places {
	p.places.CompareAndSwap(nil, &places{})
	return p.places.Load()
}

// placesForPython lists kind and folder. It leaves out those of the settings, which Ansible reads itself and searches last.
func (p *Python) placesForPython() [][2]string {
	all := [][2]string{}
	for kind, dirs := range p.currentPlaces().dirs {
		for _, dir := range dirs {
			if !slices.Contains(p.Content.ConfiguredDirs(kind), dir) {
				all = append(all, [2]string{string(kind), dir})
			}
		}
	}
	return all
}

// search is the place from which the content index looks for a collection.
func (p *Python) search() content.Search {
	var in content.Search
	for _, dir := range p.dirs(collections) {
		in.PlaybookDirs = append(in.PlaybookDirs, filepath.Dir(dir))
	}
	return in
}

func (p *Python) warn(summary, detail string) {
	p.warning.Lock()
	defer p.warning.Unlock()
	p.Warn(source.Warnf(source.Position{}, summary, "%s", detail))
}

// Close ends Python, if it runs. A later call of a plug-in starts it again.
func (p *Python) Close() {
	p.mu.Lock()
	running := p.process
	p.process = nil
	p.mu.Unlock()
	if running != nil {
		running.kill()
	}
}

// open begins a conversation, and starts Python first if it is not running.
func (p *Python) open() (*conversation, error) {
	core, err := p.Content.Core()
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.process != nil {
		if talk := p.process.open(); talk != nil {
			return talk, nil
		}
	}
	p.process, err = start(core, p.Content.Settings().CollectionsPath)
	if err != nil {
		return nil, err
	}
	return p.process.first, nil
}

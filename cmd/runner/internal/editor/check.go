package editor

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/run/project"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/modules/builtin"
)

// Check validates the projects of all open files, and returns the problems by file.
func (w *Workspace) Check(ctx context.Context) map[string]source.Problems {
	type result struct {
		problems source.Problems
		places   map[string][]source.Position
	}
	byFile, byTarget := map[string]source.Problems{}, map[string]result{}
	for _, file := range slices.Sorted(maps.Keys(w.Opened())) {
		t := w.targetOf(file)
		if t.playbook == "" {
			continue
		}
		key := fmt.Sprint(t.playbook, t.inventories, t.standIn)
		found, done := byTarget[key]
		if !done {
			found.problems, found.places = w.validate(ctx, t)
			byTarget[key] = found
		}
		for _, p := range found.problems {
			if p, shown := t.placed(*p, file); shown {
				byFile[p.Where.File] = append(byFile[p.Where.File], p).Unique()
			}
		}
		w.remember(file, found.places)
	}
	return byFile
}

// placed moves a problem that has no place in the user's own files to the top of the file that it was found for. A warning with no
// place at all is about variables that nothing reads. It is shown only in the inventory, since another playbook may read them.
func (t target) placed(p source.Problem, file string) (_ *source.Problem, shown bool) {
	shown = p.Where.File != "" || !p.Warning || t.forInventory
	if at := p.Where.File; !strings.HasPrefix(at, "/") || t.standIn != "" && at == t.playbook {
		p.Summary = strings.TrimPrefix(p.Where.String()+": "+p.Summary, ": ")
		p.Where = source.Line(file, 1)
	}
	return &p, shown
}

func (w *Workspace) remember(file string, places map[string][]source.Position) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.places == nil {
		w.places = map[string]map[string][]source.Position{}
	}
	if places != nil {
		w.places[file] = places
	}
}

// validate only loads a playbook that has no inventory, since most of its variables would seem to be missing.
func (w *Workspace) validate(ctx context.Context, t target) (problems source.Problems, places map[string][]source.Position) {
	options := project.Options{
		Playbook: t.playbook, Inventories: t.inventories, Files: w.files(), Modules: withoutDownloads(w.Modules()),
		RolesPath: w.Settings.RolesPath, VaultPasswordFiles: w.Settings.VaultPasswordFiles, Extensions: builtin.Extensions(),
	}
	if t.standIn != "" {
		options.Files.SetPending(t.playbook, []byte(t.standIn))
	}
	if t.inventories == nil {
		options.Inventories = []string{"localhost,"}
	}
	ctx = source.OnlyPrograms(ctx, slices.Concat(w.Settings.Inventories, w.Settings.VaultPasswordFiles)...)
	p, err := project.Load(ctx, options)
	if err == nil {
		places = p.Places()
	}
	if err == nil && t.inventories != nil {
		err = p.Validate(ctx)
	}
	if refusal, ok := errors.AsType[*project.Refusal](err); ok {
		return refusal.Problems, places
	}
	if err != nil {
		return source.At(source.Position{}, err), places
	}
	return p.Doubts(), places
}

// withoutDownloads leaves charts, kustomizations and manifests on the web unchecked, as they would be fetched at every key.
func withoutDownloads(modules []*module.Module) []*module.Module {
	for _, m := range modules {
		if check := m.Check; check != nil && m.Keeper != nil {
			m.Check = func(c *module.Call) error {
				if c.Args.Has("chart_ref") || c.Args.Has("kustomize") || source.IsURL(c.Args.String("src")) {
					return nil
				}
				return check(c)
			}
		}
	}
	return modules
}

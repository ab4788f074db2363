package hclplaybook

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/runner/runner/internal/lang/hclexpr"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// hook is where a hook block stands. It is decoded anew for each phase step, since steps know their parents.
type hook struct {
	file        string
	where, list source.Position
	phases      []string
}

func (f *file) hook(name string, block *hclsyntax.Block) {
	h := hook{file: name, where: position(block), phases: f.names(block.Body, "phases")}
	if len(h.phases) == 0 {
		f.Errorf(block.DefRange(), "This hook has no phases", `Add phases = ["post_join"], or others.`)
		return
	}
	h.list = hclexpr.Position(block.Body.Attributes["phases"].SrcRange)
	f.hooks = append(f.hooks, h)
}

func (l *Loader) expandPhases() {
	var phases []string
	for _, play := range l.book.Plays {
		play.Walk(func(s *playbook.Step) {
			if s.Kind == playbook.PhaseStep {
				phases = append(phases, s.Name)
				l.fillPhase(s)
			}
		})
	}
	allPhases := sync.OnceValue(func() []string {
		return slices.Compact(slices.Sorted(slices.Values(slices.Concat(phases, l.builtinPhases()))))
	})
	for _, h := range l.hooks {
		for _, phase := range h.phases {
			if !slices.Contains(phases, phase) && !slices.Contains(allPhases(), phase) {
				hint := cmp.Or(source.SuggestOrList(phase, allPhases()), "No phase step has that name.")
				l.state.Add(source.Errorf(h.list, fmt.Sprintf("Unknown phase %q", phase), "%s", hint))
			}
		}
	}
}

// builtinPhases lists the phases of all built-in playbooks, if this playbook uses any of them,
// so that one file of hooks can serve them all.
func (l *Loader) builtinPhases() []string {
	if !slices.ContainsFunc(slices.Collect(maps.Keys(l.imported)), source.IsBuiltin) {
		return nil
	}
	return l.phasesBelow(source.BuiltinPrefix + ".")
}

func (l *Loader) phasesBelow(dir string) (phases []string) {
	entries, _ := l.Env.Files.ReadDir(dir)
	for _, entry := range entries {
		name := source.Join(dir, entry.Name())
		switch {
		case entry.IsDir() && entry.Name() != "variables":
			phases = append(phases, l.phasesBelow(name)...)
		case path.Ext(name) == ".hcl" && entry.Name() != "variables.hcl":
			text, _ := l.Env.Files.Bytes(name) // It is embedded.
			body, _ := l.parse(name, text)
			phases = append(phases, phasesIn(body)...)
		}
	}
	return phases
}

func phasesIn(body *hclsyntax.Body) (phases []string) {
	if body == nil {
		return nil
	}
	for _, block := range body.Blocks {
		if block.Type == "phase" {
			phases = append(phases, block.Labels...)
		}
		phases = append(phases, phasesIn(block.Body)...)
	}
	return phases
}

func (l *Loader) fillPhase(phase *playbook.Step) {
	for above := phase.Parent; above != nil; above = above.Parent {
		if above.Kind == playbook.PhaseStep {
			l.state.Add(source.Errorf(phase.Where, "A hook cannot hold a phase", ""))
			return
		}
	}
	// A hook is the user's own: what it applies is not the role's, even if the phase step is in one.
	phase.Role = nil
	phase.Vars = maps.Clone(phase.Vars)
	if phase.Vars == nil {
		phase.Vars = value.Vars{}
	}
	phase.Vars["phase"] = value.Const(value.String(phase.Name))
	l.book.Defined["phase"] = true
	for _, h := range l.hooks {
		if !slices.Contains(h.phases, phase.Name) {
			continue
		}
		l.read(h.file, h.where, l.playbookNames(h.file), func(f *file, body *hclsyntax.Body) {
			for _, block := range body.Blocks {
				if position(block) == h.where {
					s := f.step(playbook.BlockStep, block, phase, "phases")
					s.Steps = f.children(block.Body, s, "a hook", "handler")
					phase.Steps = append(phase.Steps, s)
				}
			}
		})
	}
}

package engine

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// Preview is what can be told about a run with no connection.
type Preview struct {
	Plays []PlayPreview
	// Images maps each image that the run needs to its name before image_registry.
	Images map[string]string
	// Unrendered lists the tasks, as file:line, whose manifests only a run can tell.
	Unrendered []string
	manifests  []func(showSecrets bool) ([]byte, bool)
}

// PlayPreview is a play's hosts, after -l and --shard.
type PlayPreview struct {
	Name  string
	Hosts []string
}

// Manifests returns the objects that the run would apply as one YAML stream, each once, and whether secrets were hidden.
func (p *Preview) Manifests(showSecrets bool) (yaml []byte, hidden bool) {
	seen := map[string]bool{}
	for _, manifest := range p.manifests {
		text, had := manifest(showSecrets)
		if hidden = hidden || had; !seen[string(text)] {
			seen[string(text)], yaml = true, append(yaml, text...)
		}
	}
	return yaml, hidden
}

// Validate walks the playbook with no connection. The error is a *Refusal with every mistake found.
func (r *Runner) Validate(ctx context.Context) (*Preview, error) {
	if r.preview != nil {
		return r.preview, nil
	} else if r.book == nil {
		return nil, &Refusal{"Error: No playbook was named\n"}
	}
	run := r.newRun(nil)
	w := &walk{
		images: map[string]string{}, unsure: map[doorKey]bool{}, notified: map[doorKey]bool{},
		validated: map[*member]bool{}, shapes: map[string]bool{}, defined: sync.OnceValue(r.definedNames),
	}
	run.walk = w
	if run.plays(ctx); ctx.Err() != nil {
		return nil, ctx.Err()
	}
	for _, p := range w.noHosts {
		p.Warning = w.anyHosts
	}
	problems := slices.Concat(w.problems, w.noHosts, run.inventory.Load().CheckGroupVars(w.groupsPending), r.unknownTags())
	if r.shard.count > 0 && w.shardBlock != nil {
		problems = append(problems, w.shardBlock)
	}
	for _, keeper := range run.keepers() {
		for _, warning := range keeper.Review() {
			problems = append(problems, source.Warnf(hcl.Range{}, warning, ""))
		}
	}
	if err := r.refuse(problems); err != nil {
		return nil, err
	}
	r.preview = &Preview{Plays: w.plays, Images: w.images, Unrendered: w.unrendered, manifests: w.manifests}
	return r.preview, nil
}

func (r *Runner) definedNames() map[string]bool {
	names := maps.Clone(r.book.Defined)
	names["ansible_failed_task"], names["ansible_failed_result"] = true, true
	r.inventory.EachLayer(func(layer value.Vars) {
		for name := range layer {
			names[name] = true
		}
	})
	return names
}

// Task is one task of a playbook, as --list-tasks shows it.
type Task struct {
	Play, Role, Name string
	Tags             []string
}

// Tasks lists the tasks that the tags select.
func (r *Runner) Tasks() (tasks []Task) {
	for _, play := range r.book.Plays {
		play.Walk(func(s *playbook.Step) {
			if s.Kind == playbook.TaskStep && s.Selected(r.options.Tags, r.options.SkipTags) {
				tasks = append(tasks, Task{play.Name, s.RoleName(), s.Name, slices.Compact(slices.Sorted(slices.Values(s.Tags)))})
			}
		})
	}
	return tasks
}

func (r *Runner) unknownTags() (problems source.Problems) {
	known := []string{"all", "always", "never", "tagged", "untagged"}
	for _, play := range r.book.Plays {
		play.Walk(func(s *playbook.Step) {
			if len(r.options.Tags)+len(r.options.SkipTags) > 0 {
				known = append(known, s.Tags...)
			}
		})
	}
	for _, tag := range slices.Concat(r.options.Tags, r.options.SkipTags) {
		if !slices.Contains(known, tag) {
			problems = append(problems, source.Warnf(hcl.Range{}, fmt.Sprintf("No step has the tag %q", tag), "%s", source.Suggest(tag, known)))
		}
	}
	return problems
}

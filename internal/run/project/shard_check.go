package project

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/runner/runner/internal/run/vars"
	"github.com/runner/runner/internal/run/walk"
	"github.com/runner/runner/internal/source"
)

// sharding refuses the variables that a shard cannot know. In the walk that refuses the run.
// In the run it fails the task, for whatever the walk has missed. It is nil without --shard.
func (p *Project) sharding() *vars.Sharding {
	if p.shard.count == 0 || p.book == nil {
		return nil
	}
	return &vars.Sharding{Runtime: maps.Clone(p.book.Runtime), Refuse: func(where source.Position, why string) error {
		p.shard.refusal.CompareAndSwap(nil, walk.Unshardable(where, why))
		return walk.Unshardable(where, why)
	}}
}

// checkSharding returns the first reason why the shards together would not do what one run does, unless found has it already.
func (p *Project) checkSharding(walker *walk.Walker, found source.Problems) source.Problems {
	if p.shard.count == 0 {
		return nil
	}
	problem := walker.ShardRefusal()
	if problem == nil {
		problem = p.shard.refusal.Load()
	}
	if problem == nil {
		problem = p.unwalkedCrossing(walker)
	}
	isReported := func(other *source.Problem) bool { return !other.Warning && other.Detail == problem.Detail }
	if problem == nil || slices.ContainsFunc(found, isReported) {
		return nil
	}
	return source.Problems{problem}
}

// unwalkedCrossing looks at what the walk could not evaluate, such as a branch on a fact or a template whose task has unknown arguments.
// It goes by the names on each line, so it errs towards refusing.
func (p *Project) unwalkedCrossing(walker *walk.Walker) *source.Problem {
	walked := p.texts(p.env.Files.Opened())
	unwalked := p.unwalkedTexts(walked, walker.MayRenderAnyFile())
	all := maps.Clone(walked)
	maps.Copy(all, unwalked)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		_, isWalked := walked[name]
		for i, line := range strings.Split(all[name], "\n") {
			if why := p.crossingIn(line, isWalked); why != "" {
				return walk.Unshardable(source.Line(name, i+1), why)
			}
		}
	}
	return nil
}

// unwalkedTexts returns the templates that the walk has not read, but the run may: all of them, or those that something names.
func (p *Project) unwalkedTexts(walked map[string]string, all bool) map[string]string {
	rest := p.texts(p.templateNames())
	maps.DeleteFunc(rest, func(name, _ string) bool { return walked[name] != "" })
	if all {
		return rest
	}
	named := map[string]string{}
	naming := slices.Collect(maps.Values(walked))
	for i := 0; i < len(naming); i++ {
		for name, text := range rest {
			if strings.Contains(naming[i], path.Base(name)) {
				named[name] = text
				naming = append(naming, text)
				delete(rest, name)
			}
		}
	}
	return named
}

// crossingIn says why a line may read what only other shards know. Where the walk has not been, any use of hostvars may.
func (p *Project) crossingIn(line string, isWalked bool) string {
	isComment := strings.HasPrefix(strings.TrimSpace(line), "#") && !strings.Contains(line, "{")
	if isComment {
		return ""
	}
	words := source.Words(strings.ReplaceAll(line, "hostvars[inventory_hostname]", " "))
	if i := slices.IndexFunc(words, vars.IsPlayHosts); i >= 0 {
		return words[i] + " would list only those"
	}
	start := slices.Index(words, "hostvars")
	if start < 0 {
		return ""
	}
	isSetByRun := func(word string) bool { return p.book.Runtime[word] || p.isAnsible() && vars.IsFact(word) }
	if !isWalked || slices.ContainsFunc(words[start:], isSetByRun) {
		return "this line may read another host's facts or results through hostvars"
	}
	return ""
}

package playbook

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

func stepBlocks(more ...string) []string {
	return append(more, "task", "block", "role", "phase", "flush_handlers")
}

// step decodes what all steps share, and allows the attributes in own too.
func (f *file) step(kind Kind, block *hclsyntax.Block, parent *Step, own ...string) *Step {
	body := block.Body
	f.steps++
	f.attributes(body, "a "+block.Type, append(own, "vars", "tags", "become", "become_user", "environment")...)
	s := &Step{
		Kind: kind, Name: strings.Join(block.Labels, ""), Where: block.DefRange(), Parent: parent, Dir: f.dir,
		Play: parent.Play, Role: parent.Role, Tags: slices.Concat(parent.Tags, f.names(body, "tags")),
		When: f.expression(body, "when"), Become: f.expression(body, "become"), BecomeUser: f.expression(body, "become_user"),
		Environment: f.expression(body, "environment"),
	}
	if attr := body.Attributes["vars"]; attr != nil {
		node := f.Node(attr.Expr)
		if s.Vars = node.Vars(); node.Form != value.Map {
			f.Errorf(attr.SrcRange, "vars must be a map with its names written out", "Write vars = { name = value }.")
		}
		for name := range s.Vars {
			f.book.Defined[name] = true
		}
	}
	return s
}

func (f *file) play(block *hclsyntax.Block) {
	body, play := block.Body, &Play{}
	play.Step = f.step(BlockStep, block, &Step{Play: play}, "hosts", "serial", "strategy", "max_fail_percentage", "any_errors_fatal", "gather_facts")
	play.Parent = nil
	play.Hosts, play.Serial, play.MaxFailPercentage = f.expression(body, "hosts"), f.expression(body, "serial"), f.expression(body, "max_fail_percentage")
	if play.Hosts == nil {
		f.Errorf(block.DefRange(), "This play has no hosts", `Add hosts = "all", or a group or pattern.`)
	}
	strategy := cmp.Or(f.word(body, "strategy"), "linear")
	if play.Free, play.AnyErrorsFatal = strategy == "free", f.flag(body, "any_errors_fatal"); !play.Free && strategy != "linear" {
		f.Errorf(body.Attributes["strategy"].SrcRange, fmt.Sprintf("Unknown strategy %q", strategy), `Choose "linear" or "free".`)
	}
	play.Steps = f.children(body, play.Step, "a play", "handler")
	f.book.Plays = append(f.book.Plays, play)
}

func (f *file) children(body *hclsyntax.Body, parent *Step, where string, also ...string) (steps []*Step) {
	for _, block := range body.Blocks {
		if f.tooLarge() || !f.isOneOf(block, where, stepBlocks(also...)...) {
			continue
		}
		switch block.Type {
		case "task":
			steps = append(steps, f.task(block, parent))
		case "handler":
			parent.Play.Handlers = append(parent.Play.Handlers, f.task(block, parent, "listen"))
		case "role":
			steps = append(steps, f.role(block, parent))
		case "block":
			s := f.step(BlockStep, block, parent, "when")
			s.Steps = f.children(block.Body, s, "a block", "rescue", "always")
			steps = append(steps, s)
		case "rescue", "always":
			f.attributes(block.Body, block.Type)
			part := map[string]*[]*Step{"rescue": &parent.Rescue, "always": &parent.Always}[block.Type]
			*part = append(*part, f.children(block.Body, parent, block.Type)...)
		default:
			f.noBlocks(block)
			steps = append(steps, f.step(map[string]Kind{"phase": PhaseStep, "flush_handlers": FlushStep}[block.Type], block, parent, "when"))
		}
	}
	return steps
}

func (f *file) noBlocks(block *hclsyntax.Block) {
	for _, inner := range block.Body.Blocks {
		f.Errorf(inner.DefRange(), fmt.Sprintf("Unexpected block in %s", block.Type), "For a map, write %s = { … }.", inner.Type)
	}
}

// link resolves notifications, and chains the leaves for looking ahead.
func (l *Loader) link(play *Play) {
	var previous *Step
	var chain func(steps []*Step)
	chain = func(steps []*Step) {
		for _, s := range steps {
			if s.Kind == TaskStep || s.Kind == FlushStep {
				if previous != nil {
					previous.Next = s
				}
				previous = s
			}
			chain(s.Steps)
			chain(s.Always)
		}
	}
	chain(play.Steps)
	for _, root := range append([]*Step{play.Step}, play.Handlers...) {
		root.Walk(func(s *Step) {
			if s.Kind == TaskStep {
				l.resolveNotify(s)
			}
		})
	}
}

// resolveNotify prefers a handler of the task's own role to one of the same name elsewhere.
func (l *Loader) resolveNotify(task *Step) {
	for _, name := range task.notifyNames {
		var named *Step
		var known []string
		found := len(task.Notify)
		for _, handler := range task.Play.Handlers {
			known = append(append(known, handler.Name), handler.Listen...)
			if slices.Contains(handler.Listen, name) {
				task.Notify = append(task.Notify, handler)
			} else if (handler.Name == name || handler.RoleName()+" : "+handler.Name == name) && (named == nil || named.Role != task.Role) {
				named = handler
			}
		}
		if named != nil {
			task.Notify = append(task.Notify, named)
		} else if len(task.Notify) == found {
			l.problems = append(l.problems, source.Errorf(task.notifyRange, fmt.Sprintf("Unknown handler %q", name), "%s",
				cmp.Or(source.SuggestOrList(name, known), "This play has no handler.")))
		}
	}
}

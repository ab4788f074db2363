package hclplaybook

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/value"
)

func stepBlocks(more ...string) []string {
	return append(more, "task", "block", "role", "phase", "flush_handlers", "meta", "include_tasks", "include_role")
}

// step decodes what all steps share, and allows the attributes in own besides the keywords.
func (f *file) step(kind playbook.Kind, block *hclsyntax.Block, parent *playbook.Step, own ...string) *playbook.Step {
	body := block.Body
	f.state.Steps++
	f.attributes(body, "a "+block.Type, slices.Concat(own, f.keywordsOf(block.Type))...)
	s := &playbook.Step{
		Kind: kind, Name: strings.Join(block.Labels, ""), Where: position(block), Parent: parent, Dir: f.dir,
		Locals: f.Locals, Play: parent.Play, Role: parent.Role, Tags: slices.Concat(parent.Tags, f.names(body, "tags")), When: f.expression(body, "when"),
		Login: playbook.Login{
			Become:      f.expression(body, "become"),
			BecomeUser:  f.expression(body, "become_user"),
			Environment: f.expression(body, "environment"),
			Connection:  f.expression(body, "connection"),
			RemoteUser:  f.expression(body, "remote_user"),
			Port:        f.expression(body, "port"),
		},
	}
	f.moduleDefaults(body, s)
	f.noteNeeds(body, s)
	if attr := body.Attributes["vars"]; attr != nil {
		node := f.Node(attr.Expr)
		s.Vars = node.Vars()
		if node.Form != value.MapForm {
			f.Errorf(attr.SrcRange, "vars must be a map with its names written out", "Write vars = { name = value }.")
		}
		for name := range s.Vars {
			f.book.Defined[name] = true
		}
	}
	return s
}

func (f *file) play(block *hclsyntax.Block) {
	body, play := block.Body, &playbook.Play{}
	play.Step = f.step(playbook.BlockStep, block, &playbook.Step{Play: play})
	play.Parent = nil
	play.Hosts = f.expression(body, "hosts")
	play.Serial = f.expression(body, "serial")
	play.MaxFailPercentage = f.expression(body, "max_fail_percentage")
	if play.Hosts == nil {
		f.Errorf(block.DefRange(), "This play has no hosts", `Add hosts = "all", or a group or pattern.`)
	}
	strategy := cmp.Or(f.word(body, "strategy"), "linear")
	play.Free = strategy == "free"
	play.AnyErrorsFatal = f.flag(body, "any_errors_fatal")
	if !play.Free && strategy != "linear" {
		f.Errorf(body.Attributes["strategy"].SrcRange, fmt.Sprintf("Unknown strategy %q", strategy), `Choose "linear" or "free".`)
	}
	play.Order = f.expression(body, "order")
	play.ForceHandlers = f.expression(body, "force_handlers")
	f.playVariables(body, play)
	play.Steps = f.children(body, play.Step, "a play", "handler")
	f.book.Plays = append(f.book.Plays, play)
}

func (f *file) children(body *hclsyntax.Body, parent *playbook.Step, where string, also ...string) (steps []*playbook.Step) {
	for _, block := range body.Blocks {
		if f.state.Stopped() || !f.isOneOf(block, where, stepBlocks(also...)...) {
			continue
		}
		switch block.Type {
		case "task":
			steps = append(steps, f.task(block, parent))
		case "handler":
			f.handler(block, parent)
		case "meta":
			steps = append(steps, f.meta(block, parent))
		case "include_tasks", "include_role":
			steps = append(steps, f.include(block, parent))
		case "locals":
			f.locals(block)
		case "role":
			steps = append(steps, f.role(block, parent))
		case "block":
			steps = append(steps, f.block(block, parent))
		case "rescue":
			parent.Rescue = append(parent.Rescue, f.section(block, parent)...)
		case "always":
			parent.Always = append(parent.Always, f.section(block, parent)...)
		case "phase":
			f.noBlocks(block)
			steps = append(steps, f.step(playbook.PhaseStep, block, parent))
		case "flush_handlers":
			f.noBlocks(block)
			steps = append(steps, f.step(playbook.FlushStep, block, parent))
		}
	}
	return steps
}

func (f *file) block(block *hclsyntax.Block, parent *playbook.Step) *playbook.Step {
	s := f.step(playbook.BlockStep, block, parent)
	s.Parallel = f.flag(block.Body, "parallel")
	s.Steps = f.children(block.Body, s, "a block", "rescue", "always")
	if s.Parallel {
		f.linkParallel(s)
	}
	return s
}

// section reads the rescue or always of a block.
func (f *file) section(block *hclsyntax.Block, parent *playbook.Step) []*playbook.Step {
	f.attributes(block.Body, block.Type)
	return f.children(block.Body, parent, block.Type)
}

func (f *file) handler(block *hclsyntax.Block, parent *playbook.Step) {
	handler := f.task(block, parent)
	handler.Handler = &playbook.Handler{Listen: f.names(block.Body, "listen")}
	if f.including != nil {
		f.including.Handlers = append(f.including.Handlers, handler)
	} else {
		parent.Play.Handlers = append(parent.Play.Handlers, handler)
	}
}

func (f *file) noBlocks(block *hclsyntax.Block) {
	for _, inner := range block.Body.Blocks {
		f.Errorf(inner.DefRange(), fmt.Sprintf("Unexpected block in %s", block.Type), "For a map, write %s = { … }.", inner.Type)
	}
}

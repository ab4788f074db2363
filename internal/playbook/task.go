package playbook

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/modules"
)

func (l *Loader) module(name string) *modules.Module {
	for _, m := range slices.Backward(l.Modules) {
		if m.Name == name {
			return m
		}
	}
	return nil
}

func (f *file) task(block *hclsyntax.Block, parent *Step, also ...string) *Step {
	body, t := block.Body, &Task{}
	expressions := map[string]*hcl.Expression{
		"loop": &t.Loop, "until": &t.Until, "retries": &t.Retries, "delay": &t.Delay, "changed_when": &t.ChangedWhen,
		"failed_when":   &t.FailedWhen,
		"ignore_errors": &t.IgnoreErrors, "timeout": &t.Timeout, "check_mode": &t.CheckMode, "no_log": &t.NoLog,
		"delegate_to": &t.DelegateTo,
	}
	s := f.step(TaskStep, block, parent,
		slices.AppendSeq(append(also, "when", "register", "notify", "run_once", "throttle"), maps.Keys(expressions))...)
	s.Task = t
	for name, into := range expressions {
		*into = f.expression(body, name)
	}
	t.RunOnce = f.flag(body, "run_once")
	t.Listen = f.names(body, "listen")
	t.Throttle = f.constant(body, "throttle", cty.Number).Int("throttle")
	if t.RunOnce && s.Play.Free {
		f.Errorf(body.Attributes["run_once"].SrcRange, "run_once needs the linear strategy",
			`With "free", hosts do not wait for each other.`)
	}
	t.notifyNames = f.names(body, "notify")
	if t.notifyNames != nil {
		t.notifyRange = body.Attributes["notify"].SrcRange
	}
	t.Register = f.word(body, "register")
	if t.Register != "" {
		f.book.Runtime[t.Register] = true
		f.book.Defined[t.Register] = true
		if !hclsyntax.ValidIdentifier(t.Register) {
			f.Errorf(body.Attributes["register"].SrcRange, "register needs the name of a variable", "Use letters, digits and underscores.")
		}
	}
	if len(body.Blocks) != 1 {
		f.Errorf(block.DefRange(), "A task holds exactly one module block", "This one has %d. runner doc lists the modules.",
			len(body.Blocks))
	} else {
		f.moduleBlock(body.Blocks[0], s)
	}
	return s
}

func (f *file) moduleBlock(block *hclsyntax.Block, s *Step) {
	m := f.module(block.Type)
	if m == nil || len(block.Labels) > 0 {
		var names []string
		for _, known := range f.Modules {
			names = append(names, known.Name)
		}
		hint := source.Suggest(block.Type, names)
		if ours, ok := map[string]string{"apt": "package", "dnf": "package", "yum": "package", "apk": "package",
			"systemd": "service", "k8s": "kube", "raw": "shell"}[block.Type]; ok {
			hint = fmt.Sprintf("Did you mean %q?", ours)
		}
		f.Errorf(block.DefRange(), fmt.Sprintf("Unknown module %q", strings.Join(append([]string{block.Type}, block.Labels...), " ")),
			"%s", cmp.Or(hint, "runner doc lists the modules."))
		return
	}
	s.Module = m
	s.ModuleRange = block.DefRange()
	s.Args = map[string]*value.Node{}
	if s.Role != nil && m.Keeper != nil && !slices.Contains(s.Role.Keepers, m.Keeper) {
		s.Role.Keepers = append(s.Role.Keepers, m.Keeper)
	}
	f.noBlocks(block)
	misspelt := false
	for _, name := range slices.Sorted(maps.Keys(block.Body.Attributes)) {
		misspelt = !f.argument(s, block.Body.Attributes[name]) || misspelt
	}
	if !misspelt {
		// Which of several arguments is null shows only once they are evaluated.
		given := func(name string) bool { return s.Args[name] != nil }
		literal := func(name string) bool {
			return given(name) && s.Args[name].Form == value.Literal && !s.Args[name].IsNull()
		}
		f.Problems = append(f.Problems, checkGiven(s, given, literal)...)
	}
}

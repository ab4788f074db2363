package system

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
	"github.com/runner/runner/internal/value"
)

func pamdModule() *module.Module {
	kind := func(name, doc string) module.Arg {
		return module.Choice(name, doc, "account", "-account", "auth", "-auth", "password", "-password", "session",
			"-session").WithoutDefault()
	}
	return &module.Module{
		Name:    "pamd",
		Aliases: []string{"community.general.pamd"},
		Summary: "Changes the rules of a PAM service. As in Ansible, a file that it changes is laid out anew, and says when.",
		Args: []module.Arg{
			module.Word("name", "The service.").AsRequired(),
			kind("type", "The type of the rules to find.").AsRequired(),
			module.Line("control", "Their control.").AsRequired(),
			module.Word("module_path", "Their module.").AsRequired(),
			module.Choice("state", "What to do with them. before and after add a rule.", "updated", "before", "after", "args_present",
				"args_absent", "absent"),
			kind("new_type", "The new type."),
			module.Line("new_control", "The new control.").WithCheck(func(v value.Value) error {
				if !pamControl.MatchString(tidyControl(v.AsString())) {
					return errors.New("it must be a word such as required, or value=action pairs in brackets")
				}
				return nil
			}),
			module.Word("new_module_path", "The new module."),
			module.CommaList("module_arguments", "The module's arguments."),
			module.Path("path", "The folder of the service's file.").WithDefault("/etc/pam.d"),
			module.Flag("backup", false, "Keep the old file beside it."),
		},
		Results: []string{"change_count", "backupdest"},
		Check:   checkPamd,
		Probes:  func(c *module.Call) []module.Probe { return fileplan.EditProbes(pamFile(c.Args)) },
		Plan:    planPamd,
	}
}

func pamFile(a module.Args) string { return fileplan.Child(a.String("path"), a.String("name")) }

func checkPamd(c *module.Call) error {
	switch a, state := c.Args, c.Args.String("state"); {
	case (state == "before" || state == "after") && (!a.Has("new_type") || !a.Has("new_control") || !a.Has("new_module_path")):
		return errors.New("a new rule needs new_type, new_control and new_module_path")
	case strings.HasPrefix(state, "args_") && !a.Has("module_arguments"):
		return errors.New("module_arguments is required")
	case strings.ContainsAny(strings.Join(a.Strings("module_arguments"), ""), "\r\n"):
		return errors.New("module_arguments must be on a single line")
	}
	return nil
}

var (
	pamRuleLine = regexp.MustCompile(`^\s*(-?(?:auth|account|session|password))\s+(\[.*?\]|\S+)\s+(\S+)(.*)`)
	pamArgument = regexp.MustCompile(`\[.*\]|\S+`)
	pamControl  = regexp.MustCompile(`^(required|requisite|sufficient|optional|include|substack|definitive|` +
		`\[( ?[a-z_]+=(ignore|bad|die|ok|done|reset|\d+))+\])$`)
)

func tidyControl(control string) string { return strings.ReplaceAll(control, " = ", "=") }

// pamLine is a rule or, if it has no kind, any other text.
type pamLine struct {
	kind, control, module, text string
	arguments                   []string
}

func parsePamLine(line string) pamLine {
	if match := pamRuleLine.FindStringSubmatch(line); match != nil {
		return pamLine{kind: match[1], control: tidyControl(match[2]), module: match[3], arguments: pamArgument.FindAllString(match[4], -1)}
	}
	return pamLine{text: line}
}

func (l pamLine) String() string {
	if l.kind == "" {
		return l.text
	}
	return fmt.Sprintf("%-11s%s", l.kind, strings.Join(append([]string{l.control, l.module}, l.arguments...), " "))
}

func (l pamLine) sameRule(other pamLine) bool {
	return l.kind == other.kind && l.control == other.control && l.module == other.module
}

// neighbour is the nearest line in one direction that is no comment and not empty.
func neighbour(lines []pamLine, at, step int) pamLine {
	for at += step; at >= 0 && at < len(lines); at += step {
		if text := strings.TrimSpace(lines[at].String()); text != "" && text[0] != '#' {
			return lines[at]
		}
	}
	return pamLine{}
}

// withArguments replaces the value of a name=value that is there.
func withArguments(have, want []string) []string {
	have = slices.Clone(have)
	for _, argument := range want {
		name, _, hasValue := strings.Cut(argument, "=")
		isSame := func(old string) bool { return old == argument || hasValue && strings.HasPrefix(old, name+"=") }
		if at := slices.IndexFunc(have, isSame); at >= 0 {
			have[at] = argument
		} else {
			have = append(have, argument)
		}
	}
	return have
}

// editRule returns the lines that stand in place of one rule that was found.
func editRule(a module.Args, lines []pamLine, at int) []pamLine {
	rule, state := lines[at], a.String("state")
	given := pamLine{kind: a.String("new_type"), control: tidyControl(a.String("new_control")), module: a.String("new_module_path")}
	for _, text := range a.Strings("module_arguments") {
		given.arguments = append(given.arguments, pamArgument.FindAllString(text, -1)...)
	}
	switch {
	case state == "absent":
		return nil
	case state == "before" && !neighbour(lines, at, -1).sameRule(given):
		return []pamLine{given, rule}
	case state == "after" && !neighbour(lines, at, 1).sameRule(given):
		return []pamLine{rule, given}
	case state == "args_present":
		rule.arguments = withArguments(rule.arguments, given.arguments)
	case state == "args_absent":
		rule.arguments = slices.DeleteFunc(slices.Clone(rule.arguments),
			func(old string) bool { return slices.Contains(given.arguments, old) })
	case state == "updated":
		rule.kind = cmp.Or(given.kind, rule.kind)
		rule.control = cmp.Or(given.control, rule.control)
		rule.module = cmp.Or(given.module, rule.module)
		if a.Has("module_arguments") {
			rule.arguments = given.arguments
		}
	}
	return []pamLine{rule}
}

func editPam(a module.Args, text string, now time.Time) (edited string, changes int) {
	const stamp = "# Updated by Ansible"
	var lines []pamLine
	var out []string
	for line := range strings.Lines(text) {
		lines = append(lines, parsePamLine(strings.TrimRight(line, "\r\n")))
	}
	sought := pamLine{kind: a.String("type"), control: tidyControl(a.String("control")), module: a.String("module_path")}
	for i, line := range lines {
		instead := []pamLine{line}
		if line.sameRule(sought) {
			instead = editRule(a, lines, i)
		}
		if len(instead) != 1 || instead[0].String() != line.String() {
			changes++
		}
		for _, one := range instead {
			out = append(out, one.String())
		}
	}
	if changes == 0 {
		return text, 0
	}
	if len(out) < 2 {
		out = slices.Insert(out, 0, "")
	} else if strings.HasPrefix(out[1], stamp) {
		out = slices.Delete(out, 1, 2)
	}
	return strings.Join(slices.Insert(out, 1, stamp+now.Format(" - 2006-01-02T15:04:05.000000")), "\n") + "\n", changes
}

func planPamd(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	changes := 0
	err = fileplan.PlanEdit(ctx, c, &plan, pamFile(c.Args), false, fileplan.WritingOf(c.Args), func(text string) (edited string, _ error) {
		edited, changes = editPam(c.Args, text, time.Now())
		return edited, nil
	})
	plan.Values = map[string]value.Value{"change_count": value.Int(changes),
		"backupdest": value.String(plan.Values["backup_file"].AsString())}
	return plan, err
}

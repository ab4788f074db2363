package fileplan

import (
	"cmp"
	"context"
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

// labelParts are the arguments for the parts of an SELinux label, in its order, each with chcon's option.
func labelParts() [4][2]string {
	return [4][2]string{{"seuser", "-u"}, {"serole", "-r"}, {"setype", "-t"}, {"selevel", "-l"}}
}

var attributeFlags = regexp.MustCompile(`^[-+=]?[A-Za-z]*$`)

func labelArgs() (args []module.Arg) {
	for _, part := range labelParts() {
		args = append(args, module.Line(part[0], `That part of the SELinux label, or "_default". No effect where SELinux is off.`))
	}
	return append(args, module.Text("attributes", `Flags for chattr, such as "+i". With no sign, exactly these.`).WithAlias("attr").
		WithCheck(func(v value.Value) error {
			if !attributeFlags.MatchString(v.AsString()) {
				return errors.New(`it must be letters, which "+", "-" or "=" may precede`)
			}
			return nil
		}))
}

// WithLabels has each module that takes AttributeArgs set the SELinux label and chattr's flags, after all else.
func WithLabels(all ...*module.Module) []*module.Module {
	for _, m := range all {
		if _, takesThem := m.Arg("setype"); takesThem {
			inner := m.Plan
			m.Plan = func(ctx context.Context, c *module.Call) (module.Plan, error) {
				plan, err := inner(ctx, c)
				if err == nil {
					err = planLabels(ctx, c, &plan)
				}
				return plan, err
			}
		}
	}
	return all
}

func planLabels(ctx context.Context, c *module.Call, plan *module.Plan) error {
	if a := c.Args; a.String("seuser")+a.String("serole")+a.String("setype")+a.String("selevel")+a.String("attributes") == "" {
		return nil
	}
	if plan.Act == nil && len(plan.Files) == 0 {
		commands, err := labelCommands(ctx, c, plan.Result)
		*plan = c.Running(*plan, commands)
		return err
	}
	first := plan.Act
	plan.Act = func(ctx context.Context, result *module.Result) error {
		if first != nil {
			if err := first(ctx, result); err != nil || result.Failed {
				return err
			}
		}
		commands, err := labelCommands(ctx, c, *result)
		if err != nil || len(commands) == 0 {
			return err
		}
		result.Changed = true
		return c.RunAll(ctx, commands...)
	}
	if first == nil && !plan.Unpredictable {
		plan.InCheckMode = func(context.Context) error { return nil } // No later task depends on a label.
	}
	return nil
}

// labelCommands works on the path that a result names.
func labelCommands(ctx context.Context, c *module.Call, result module.Result) (commands []module.Command, err error) {
	name := cmp.Or(result.Values["dest"].AsString(), result.Values["path"].AsString(), c.Args.String("path"))
	if name == "" {
		return nil, nil
	}
	at, err := Locate(ctx, c, name, !c.Args.Has("follow") || c.Args.Bool("follow"))
	if err != nil || !at.Exists {
		return nil, err
	}
	if at.IsDir() && !c.Args.Has("path") {
		return nil, refuseTreeLabels(ctx, c, at)
	}
	label := func(target Target) (enter bool, err error) {
		relabel, err := selinuxCommands(ctx, c, target.Path)
		if err != nil {
			return false, err
		}
		flags, err := chattrCommands(ctx, c, target)
		commands = slices.Concat(commands, relabel, flags)
		return true, err
	}
	_, err = label(at)
	if err == nil && at.IsDir() && c.Args.Bool("recurse") {
		err = Walk(ctx, c, at, false, label)
	}
	return commands, err
}

// refuseTreeLabels is for unarchive and copy, whose result names the folder that they fill. That may hold other things too.
func refuseTreeLabels(ctx context.Context, c *module.Call, folder Target) error {
	relabel, err := selinuxCommands(ctx, c, folder.Path)
	if err == nil && (relabel != nil || c.Args.String("attributes") != "") {
		return module.NotSupported("labels and attributes cannot be set on a whole tree here. Use file with recurse")
	}
	return err
}

func selinuxCommands(ctx context.Context, c *module.Call, name string) ([]module.Command, error) {
	if enforce, err := Locate(ctx, c, "/sys/fs/selinux/enforce", false); err != nil || !enforce.Exists {
		return nil, err
	}
	label := func(words ...string) ([]string, error) {
		text, err := c.ReadText(ctx, module.Query(words...))
		return append(strings.SplitN(strings.TrimSpace(text), ":", 4), "", "", ""), err
	}
	have, err := label("stat", "-c", "%C", "--", name)
	var options []string
	for i, part := range labelParts() {
		want := c.Args.String(part[0])
		if want == "_default" {
			usual, errUsual := label("matchpathcon", "-n", name)
			err = cmp.Or(err, errUsual)
			want = usual[i]
			if usual[1] == "" {
				want = "" // The policy has no label for this path.
			}
		}
		options = append(options, module.Only(want != "" && want != have[i], part[1], want)...)
	}
	if options == nil {
		return nil, err
	}
	return []module.Command{module.Argv(slices.Concat([]string{"chcon", "-h"}, options, []string{"--", name})...)}, err
}

func chattrCommands(ctx context.Context, c *module.Call, at Target) ([]module.Command, error) {
	given := c.Args.String("attributes")
	if given == "" || at.IsLink() {
		return nil, nil
	}
	name := at.Path
	if !path.IsAbs(name) {
		name = "./" + name
	}
	listing, err := c.ReadText(ctx, module.Query("lsattr", "-d", name))
	have, _, _ := strings.Cut(listing, " ")
	var commands []module.Command
	for _, change := range flagChanges(given, strings.ReplaceAll(have, "-", "")) {
		commands = append(commands, module.Argv("chattr", change, name))
	}
	return commands, err
}

// flagChanges leaves alone the flags that the file system sets itself, such as e for extents.
func flagChanges(given, have string) []string {
	without := func(flags, others string) string {
		return strings.Map(func(r rune) rune {
			if strings.ContainsRune(others, r) {
				return -1
			}
			return r
		}, flags)
	}
	letters := strings.TrimLeft(given, "-+=")
	add, remove := without(letters, have), without(have, letters+"eEhINV")
	if given[0] == '+' {
		remove = ""
	} else if given[0] == '-' {
		add, remove = "", without(letters, add)
	}
	return append(module.Only(remove != "", "-"+remove), module.Only(add != "", "+"+add)...)
}

package system

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"github.com/runner/runner/internal/fileplan"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

func authorizedKeyModule() *module.Module {
	return &module.Module{
		Name:    "authorized_key",
		Summary: "Adds or removes keys in a user's authorized_keys.",
		Args: []module.Arg{
			module.Word("user", "The user.").AsRequired(),
			module.Text("key", "Public keys, one on each line.").AsRequired().WithCheck(func(v value.Value) error {
				lines := keyLines(v.AsString())
				if len(lines) == 0 || slices.ContainsFunc(lines, func(line string) bool { return keyIdentity(line) == "" }) {
					return errors.New("each line must be an SSH public key")
				}
				return nil
			}),
			module.Choice("state", "Whether they should be there.", "present", "absent"),
			module.Line("key_options", "Options to put before each key."),
			module.Flag("exclusive", false, "Remove all other keys."),
			module.Path("path", "The file; by default .ssh/authorized_keys in the user's home folder."),
			module.Flag("manage_dir", true, "Make the file's folder, and keep it private to the user."),
		},
		Results: []string{"path"},
		Probes:  accountProbes,
		Plan:    planAuthorizedKey,
	}
}

func keyLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' {
			lines = append(lines, line)
		}
	}
	return lines
}

func keyIdentity(line string) string {
	key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(line))
	if err != nil {
		return ""
	}
	return string(key.Marshal())
}

func planAuthorizedKey(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	users, err := readAccounts(ctx, c, passwdFile)
	account := users.find(c.Args.String("user"))
	if err != nil || account == nil {
		return plan, cmp.Or(err, module.Missingf("there is no user %s", c.Args.String("user")))
	}
	file := cmp.Or(c.Args.String("path"), fileplan.Child(account[5], ".ssh/authorized_keys"))
	absent := c.Args.String("state") == "absent"
	plan.SetText("path", file)
	// The user controls these paths, and a link there would turn root's write and chown on any other file.
	for _, name := range []string{file, fileplan.ParentOf(file)} {
		if at, err := fileplan.Locate(ctx, c, name, false); err != nil || at.IsLink() {
			return plan, cmp.Or(err, fmt.Errorf("%s is a link. Give the real file as path", name))
		}
	}
	if c.Args.Bool("manage_dir") && !absent {
		if err := fileplan.PlanDirectory(ctx, c, &plan, fileplan.ParentOf(file), fileplan.Attributes{Mode: "0700", Owner: account[2], Group: account[3]}); err != nil {
			return plan, err
		}
	}
	err = fileplan.PlanEdit(ctx, c, &plan, file, true, fileplan.Writing{Attributes: fileplan.Attributes{Mode: "0600", Owner: account[2], Group: account[3]}}, func(text string) string {
		wanted := map[string]bool{}
		for _, key := range keyLines(c.Args.String("key")) {
			id := keyIdentity(key)
			entry := strings.TrimSpace(c.Args.String("key_options") + " " + key)
			wanted[id] = true
			if absent {
				entry = ""
			}
			text = fileplan.SetEntry(text, entry, func(line string) bool { return keyIdentity(line) == id },
				func(line string) bool { return line == entry })
		}
		if c.Args.Bool("exclusive") && !absent {
			text = fileplan.SetEntry(text, "", func(line string) bool { return !wanted[keyIdentity(line)] }, nil)
		}
		return text
	})
	return plan, err
}

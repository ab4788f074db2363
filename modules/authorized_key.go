package modules

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"golang.org/x/crypto/ssh"
)

func (builtin) AuthorizedKey() *Module {
	return &Module{
		Name:    "authorized_key",
		Summary: "Adds or removes keys in a user's authorized_keys.",
		Args: []Arg{
			word("user", "The user.").required(),
			text("key", "Public keys, one on each line.").required().checked(func(v cty.Value) error {
				lines := keyLines(v.AsString())
				if len(lines) == 0 || slices.ContainsFunc(lines, func(line string) bool { return keyIdentity(line) == "" }) {
					return errors.New("each line must be an SSH public key")
				}
				return nil
			}),
			choice("state", "Whether they should be there.", "present", "absent"),
			line("key_options", "Options to put before each key."),
			flag("exclusive", false, "Remove all other keys."),
			pathArg("path", "The file; by default .ssh/authorized_keys in the user's home folder."),
			flag("manage_dir", true, "Make the file's folder, and keep it private to the user."),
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

func planAuthorizedKey(ctx context.Context, c *Call) (plan Plan, err error) {
	users, err := c.accounts(ctx, passwdFile)
	account := users.find(c.Args.String("user"))
	if err != nil || account == nil {
		return plan, cmp.Or(err, missingf("there is no user %s", c.Args.String("user")))
	}
	file := cmp.Or(c.Args.String("path"), child(account[5], ".ssh/authorized_keys"))
	absent := c.Args.String("state") == "absent"
	plan.setText("path", file)
	// The user controls these paths, and a link there would turn root's write and chown on any other file.
	for _, name := range []string{file, parentOf(file)} {
		if at, err := c.locate(ctx, name, false); err != nil || at.IsLink() {
			return plan, cmp.Or(err, fmt.Errorf("%s is a link. Give the real file as path", name))
		}
	}
	if c.Args.Bool("manage_dir") && !absent {
		if err := c.planDirectory(ctx, &plan, parentOf(file), attributes{"0700", account[2], account[3]}); err != nil {
			return plan, err
		}
	}
	err = c.planEdit(ctx, &plan, file, true, writing{attributes: attributes{"0600", account[2], account[3]}}, func(text string) string {
		wanted := map[string]bool{}
		for _, key := range keyLines(c.Args.String("key")) {
			id := keyIdentity(key)
			entry := strings.TrimSpace(c.Args.String("key_options") + " " + key)
			wanted[id] = true
			if absent {
				entry = ""
			}
			text = setEntry(text, entry, func(line string) bool { return keyIdentity(line) == id },
				func(line string) bool { return line == entry })
		}
		if c.Args.Bool("exclusive") && !absent {
			text = setEntry(text, "", func(line string) bool { return !wanted[keyIdentity(line)] }, nil)
		}
		return text
	})
	return plan, err
}

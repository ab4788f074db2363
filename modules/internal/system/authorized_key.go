package system

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/crypto/ssh"

	"github.com/runner/runner/internal/host"
	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/modules/internal/web"
)

func authorizedKeyModule() *module.Module {
	return &module.Module{
		Name:    "authorized_key",
		Aliases: []string{"ansible.posix.authorized_key"},
		Summary: "Adds or removes keys in a user's authorized_keys.",
		Args: []module.Arg{
			module.Word("user", "The user.").AsRequired(),
			module.Text("key", "Public keys, one on each line, or a URL that the host gets them from.").AsRequired().
				WithCheck(func(v value.Value) (err error) {
					if !source.IsURL(v.AsString()) {
						_, err = parseKeys(v.AsString())
					}
					return err
				}),
			module.Choice("state", "Whether they should be there.", "present", "absent"),
			module.Line("key_options", "The options of each key, in place of its own."),
			module.Line("comment", "The comment of each key, in place of its own."),
			module.Flag("exclusive", false, "Remove all other keys."),
			module.Path("path", "The file; by default .ssh/authorized_keys in the user's home folder."),
			module.Flag("manage_dir", true, "Make the file's folder, and keep it private to the user."),
			module.Flag("follow", false, "Write through a link at the file or its folder, which is otherwise refused."),
			module.Flag("validate_certs", true, "Check the certificate of an https server."),
		},
		Results: []string{"path", "keyfile", "user", "key", "state", "exclusive", "manage_dir", "key_options", "comment", "follow",
			"validate_certs"},
		Probes: func(c *module.Call) []module.Probe {
			return []module.Probe{host.AccountProbe("passwd", c.Args.String("user"))}
		},
		Plan: planAuthorizedKey,
	}
}

// authorizedKey is a line of the file. key is empty if the line holds none.
type authorizedKey struct{ options, key, comment string }

func parseKey(line string) authorizedKey {
	key, comment, options, _, err := ssh.ParseAuthorizedKey([]byte(line))
	if err != nil {
		return authorizedKey{}
	}
	return authorizedKey{strings.Join(options, ","), strings.TrimSpace(string(ssh.MarshalAuthorizedKey(key))), comment}
}

func (k authorizedKey) String() string {
	return strings.TrimSpace(k.options + " " + k.key + " " + k.comment)
}

func parseKeys(text string) (keys []authorizedKey, err error) {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		} else if keys = append(keys, parseKey(line)); keys[len(keys)-1].key == "" {
			return nil, errors.New("each line must be an SSH public key")
		}
	}
	if keys == nil {
		return nil, errors.New("there must be at least one SSH public key")
	}
	return keys, nil
}

func editAuthorizedKeys(a module.Args, keys []authorizedKey, text string) string {
	wanted, present := map[string]bool{}, a.String("state") == "present"
	for _, key := range keys {
		wanted[key.key] = true
		key.options, key.comment = cmp.Or(a.String("key_options"), key.options), cmp.Or(a.String("comment"), key.comment)
		text = fileplan.SetEntry(text, strings.Join(module.Only(present, key.String()), ""),
			func(line string) bool { return parseKey(line).key == key.key }, func(line string) bool { return parseKey(line) == key })
	}
	if a.Bool("exclusive") && present {
		text = fileplan.SetEntry(text, "", func(line string) bool { return !wanted[parseKey(line).key] }, nil)
	}
	return text
}

func wantedKeys(ctx context.Context, c *module.Call) ([]authorizedKey, error) {
	if !source.IsURL(c.Args.String("key")) {
		return parseKeys(c.Args.String("key"))
	}
	listing := source.Buffer{Limit: transport.MaxOutput}
	if _, err := web.Download(ctx, c, c.Args.String("key"), &listing); err != nil {
		return nil, err
	}
	return parseKeys(string(listing.Bytes()))
}

func planAuthorizedKey(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	users, err := readAccounts(ctx, c, host.AccountProbe("passwd", c.Args.String("user")))
	if err != nil || users == nil {
		return plan, cmp.Or(err, module.Missingf("there is no user %s", c.Args.String("user")))
	}
	user := users[0]
	file := cmp.Or(c.Args.String("path"), fileplan.Child(user[homeColumn], ".ssh/authorized_keys"))
	plan.SetAll(c.Args)
	if plan.SetText("keyfile", file); !c.Ansible {
		plan.SetText("path", file)
	}
	// The user controls these paths, and a link there would turn root's write and chown on any other file.
	for _, name := range module.Only(!c.Args.Bool("follow"), file, fileplan.ParentOf(file)) {
		if at, err := fileplan.Locate(ctx, c, name, false); err != nil || at.IsLink() {
			return plan, cmp.Or(err, fmt.Errorf("%s is a link. Give the real file as path, or set follow = true", name))
		}
	}
	keys, err := wantedKeys(ctx, c)
	private := fileplan.Attributes{Mode: "0700", Owner: user[idColumn], Group: user[gidColumn]}
	if err == nil && c.Args.Bool("manage_dir") && c.Args.String("state") == "present" {
		err = fileplan.PlanDirectory(ctx, c, &plan, fileplan.ParentOf(file), private)
	}
	if private.Mode = "0600"; err == nil {
		err = fileplan.PlanEdit(ctx, c, &plan, file, true, fileplan.Writing{Attributes: private},
			func(text string) (string, error) { return editAuthorizedKeys(c.Args, keys, text), nil })
	}
	return plan, err
}

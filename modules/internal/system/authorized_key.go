package system

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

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
			module.Text("key", "Public keys, one on each line, or a URL that the host gets them from. file:// names a file on the host.").
				AsRequired().WithCheck(checkKeys),
			module.Choice("state", "Whether they should be there.", "present", "absent"),
			module.Line("key_options", "The options of each key, in place of its own."),
			module.Line("comment", "The comment of each key, in place of its own."),
			module.Flag("exclusive", false, "Remove all other lines."),
			module.Path("path", "The file; by default .ssh/authorized_keys in the user's home folder."),
			module.Flag("manage_dir", true, "When the file is written, make its folder, private to the user."),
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

// authorizedKey is a line of the file. key is its type and its text, and is empty if the line holds none.
type authorizedKey struct{ options, key, comment string }

var (
	keyLine = regexp.MustCompile(`^(?:([^#].*?)\s+)??` +
		`((?:webauthn-)?(?:sk-)?(?:ssh-(?:rsa|dss|ed25519|xmss)|ecdsa-sha2-nistp\d+|rsa-sha2-\d+)(?:-cert-v01)?(?:@openssh\.com)?)` +
		`\s+(\S+)\s*(.*)$`)
	keyOption = regexp.MustCompile(`(?:[^,"]|"[^"]*")+`)
)

// parseKey does not decode the key, so that a damaged one can be found and removed.
func parseKey(line string) authorizedKey {
	match := keyLine.FindStringSubmatch(strings.TrimSpace(line))
	if match == nil {
		return authorizedKey{}
	}
	return authorizedKey{options: match[1], key: match[2] + " " + match[3], comment: strings.Join(strings.Fields(match[4]), " ")}
}

func (k authorizedKey) String() string {
	return strings.TrimSpace(k.options + " " + k.key + " " + k.comment)
}

// isSameKey goes by the text alone, since an RSA key has several names for its type.
func (k authorizedKey) isSameKey(other authorizedKey) bool {
	_, text, _ := strings.Cut(k.key, " ")
	return text != "" && strings.HasSuffix(other.key, " "+text)
}

// equals takes the options in any order.
func (k authorizedKey) equals(other authorizedKey) bool {
	sorted := func(options string) []string {
		return slices.Sorted(slices.Values(keyOption.FindAllString(options, -1)))
	}
	return k.key == other.key && k.comment == other.comment && slices.Equal(sorted(k.options), sorted(other.options))
}

func parseKeys(text string) (keys []authorizedKey, err error) {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		key := parseKey(line)
		if key.key == "" {
			return nil, errors.New("each line must be an SSH public key")
		}
		keys = append(keys, key)
	}
	return keys, nil
}

func checkKeys(v value.Value) error {
	if source.IsURL(v.AsString()) || strings.HasPrefix(v.AsString(), "file://") {
		return nil
	}
	_, err := parseKeys(v.AsString())
	return err
}

func editAuthorizedKeys(a module.Args, keys []authorizedKey, text string) string {
	lines := slices.Collect(strings.Lines(text))
	present := a.String("state") == "present"
	for _, key := range keys {
		if a.Has("key_options") {
			key.options = a.String("key_options")
		}
		if a.Has("comment") {
			key.comment = a.String("comment")
		}
		holdsKey := func(line string) bool { return key.isSameKey(parseKey(line)) }
		lines = slices.DeleteFunc(lines, func(line string) bool { return holdsKey(line) && (!present || !key.equals(parseKey(line))) })
		if present && !slices.ContainsFunc(lines, holdsKey) {
			lines = fileplan.InsertLines(lines, len(lines), key.String()+"\n")
		}
	}
	if present && a.Bool("exclusive") {
		lines = slices.DeleteFunc(lines, func(line string) bool { return !slices.ContainsFunc(keys, parseKey(line).isSameKey) })
	}
	return strings.Join(lines, "")
}

func readKeys(ctx context.Context, c *module.Call) (string, error) {
	given := c.Args.String("key")
	if file, isFile := strings.CutPrefix(given, "file://"); isFile {
		at, err := fileplan.RegularFile(ctx, c, file)
		if err != nil {
			return "", err
		}
		return c.ReadText(ctx, module.Read(at.Path))
	}
	if !source.IsURL(given) {
		return given, nil
	}
	listing := source.Buffer{Limit: transport.MaxOutput}
	_, err := web.Download(ctx, c, given, &listing)
	return string(listing.Bytes()), err
}

func wantedKeys(ctx context.Context, c *module.Call) ([]authorizedKey, error) {
	text, err := readKeys(ctx, c)
	if err != nil {
		return nil, err
	}
	keys, err := parseKeys(text)
	if err == nil && keys == nil && c.Args.Bool("exclusive") && c.Args.String("state") == "present" {
		return nil, errors.New("key holds no key, so exclusive would lock the user out. To mean that, remove the file")
	}
	return keys, err
}

func planAuthorizedKey(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	users, err := readAccounts(ctx, c, host.AccountProbe("passwd", c.Args.String("user")))
	if err != nil || users == nil {
		return plan, cmp.Or(err, module.Missingf("there is no user %s", c.Args.String("user")))
	}
	file := cmp.Or(c.Args.String("path"), fileplan.Child(users[0][homeColumn], ".ssh/authorized_keys"))
	plan.SetAll(c.Args)
	plan.SetText("keyfile", file)
	keys, err := wantedKeys(ctx, c)
	if err != nil {
		return plan, err
	}
	old, err := fileplan.TakeSnapshot(ctx, c, file)
	if err != nil || editAuthorizedKeys(c.Args, keys, old.Text) == old.Text { // As in Ansible, owners and modes are set only with a write.
		return plan, err
	}
	err = planKeysFile(ctx, c, &plan, file, users[0], keys)
	return plan, err
}

func planKeysFile(ctx context.Context, c *module.Call, plan *module.Plan, file string, user account, keys []authorizedKey) error {
	// The user controls these paths, and a link there would turn root's write and chown on any other file.
	for _, name := range module.Only(!c.Args.Bool("follow"), file, fileplan.ParentOf(file)) {
		if at, err := fileplan.Locate(ctx, c, name, false); err != nil || at.IsLink() {
			return cmp.Or(err, fmt.Errorf("%s is a link. Give the real file as path, or set follow = true", name))
		}
	}
	private := func(mode string) fileplan.Attributes {
		return fileplan.Attributes{Mode: mode, Owner: user[idColumn], Group: user[gidColumn]}
	}
	if c.Args.Bool("manage_dir") {
		if err := fileplan.PlanDirectory(ctx, c, plan, fileplan.ParentOf(file), private("0700")); err != nil {
			return err
		}
	}
	how := fileplan.Writing{Attributes: private("0600")}
	return fileplan.PlanEdit(ctx, c, plan, file, true, how, func(text string) (string, error) {
		return editAuthorizedKeys(c.Args, keys, text), nil
	})
}

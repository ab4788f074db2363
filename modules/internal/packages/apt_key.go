package packages

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
	"github.com/runner/runner/internal/value"
)

var keyID = regexp.MustCompile(`^(?:0X)?([0-9A-F]{8}|[0-9A-F]{16,})$`)

func aptKeyModule() *module.Module {
	return &module.Module{
		Name:    "apt_key",
		Summary: "Adds or removes a key that apt trusts, with the host's apt-key. Newer systems have none, and need deb822_repository.",
		Args: []module.Arg{
			module.Text("id", "The key's id or fingerprint. With it, a key that is there is not fetched again.").OrEmpty().
				WithCheck(func(v value.Value) error {
					if !keyID.MatchString(strings.ToUpper(v.AsString())) {
						return errors.New("it must be 8 hexadecimal digits, or 16 or more")
					}
					return nil
				}),
			module.Text("data", "The key itself."),
			module.Path("file", "A file on the host that holds it."),
			module.Word("url", "A URL that the host gets it from."),
			module.Word("keyserver", "A key server that the host gets it from, by id."),
			module.Path("keyring", "The keyring; by default /etc/apt/trusted.gpg."),
			module.Choice("state", "Whether it should be there.", "present", "absent"),
			module.Flag("validate_certs", true, "Check the certificate of an https server."),
		},
		Results: []string{"id", "key_id", "short_id", "fp", "before", "after"},
		Check: func(c *module.Call) error {
			if !slices.ContainsFunc([]string{"id", "data", "file", "url"}, c.Args.Has) {
				return errors.New("give id, or one of data, file and url")
			}
			return c.Args.AtMostOne("data", "file", "url", "keyserver")
		},
		Plan: planAptKey,
	}
}

func aptKey(a module.Args, words ...string) []string {
	return slices.Concat([]string{"apt-key"}, module.Only(a.Has("keyring"), "--keyring", a.String("keyring")), words)
}

// trustedKeys lists the last digits of the keys and subkeys that have not expired.
func trustedKeys(ctx context.Context, c *module.Call, digits int) (ids []string, err error) {
	if c.Args.Has("keyring") { // apt-key would make it.
		if at, err := fileplan.Locate(ctx, c, c.Args.String("keyring"), true); err != nil || !at.Exists {
			return nil, err
		}
	}
	listing, err := listKeyrings(ctx, c)
	if err != nil {
		return nil, fmt.Errorf("%w. The host needs apt-key and gnupg; without them, use deb822_repository", err)
	}
	for line := range strings.Lines(listing) {
		if f := strings.Split(line, ":"); len(f) > 4 && (f[0] == "pub" || f[0] == "sub") && f[1] != "e" {
			ids = append(ids, lastDigits(f[4], digits))
		}
	}
	return ids, nil
}

func listKeyrings(ctx context.Context, c *module.Call) (string, error) {
	if listing, ok := listUsualKeyrings(ctx, c); ok {
		return listing, nil
	}
	return c.Ask(ctx, module.Query(aptKey(c.Args, "adv", "--list-public-keys", "--with-colons")...))
}

func lastDigits(id string, count int) string { return id[max(0, len(id)-count):] }

func keyContent(ctx context.Context, c *module.Call) ([]byte, error) {
	if c.Args.Has("url") {
		return download(ctx, c, c.Args.String("url"))
	}
	if !c.Args.Has("file") {
		return []byte(c.Args.String("data")), nil
	}
	return readKeyFile(ctx, c, c.Args.String("file"))
}

// keyCommand adds or removes the key. content is nil if it has not been read yet.
func keyCommand(ctx context.Context, c *module.Call, id string, content []byte) (_ module.Command, err error) {
	if c.Args.String("state") == "absent" {
		return module.Argv(aptKey(c.Args, "del", lastDigits(id, 8))...), nil
	}
	if c.Args.Has("keyserver") {
		env := c.Host.Environment()
		proxy := cmp.Or(env["HTTPS_PROXY"], env["https_proxy"], env["HTTP_PROXY"], env["http_proxy"])
		return module.Argv(slices.Concat(aptKey(c.Args, "adv", "--no-tty", "--keyserver", c.Args.String("keyserver")),
			module.Only(proxy != "", "--keyserver-options", "http-proxy="+proxy), []string{"--recv", id})...), nil
	}
	if content == nil {
		content, err = keyContent(ctx, c)
	}
	if err == nil && len(content) == 0 {
		err = errors.New("the key is not there, and nothing says where to get it: give data, file, url or keyserver")
	}
	return module.Command{Argv: aptKey(c.Args, "add", "-"), Stdin: content}, err
}

func planAptKey(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	var content []byte
	given, present := c.Args.String("id"), c.Args.String("state") == "present"
	if given == "" {
		content, err = keyContent(ctx, c)
		keys := fingerprints(content)
		if err != nil || keys == nil {
			return plan, cmp.Or(err, errors.New("what was given holds no OpenPGP public key"))
		}
		given = lastDigits(keys[0], 16)
	}
	id := strings.TrimPrefix(strings.ToUpper(given), "0X")
	listed := lastDigits(id, 16)
	before, err := trustedKeys(ctx, c, len(listed))
	plan.SetAll(map[string]value.Value{
		"id": value.String(given), "key_id": value.String(id), "short_id": value.String(lastDigits(id, 8)), "fp": value.String(listed),
		"before": value.Strings(before),
	})
	if err != nil || slices.Contains(before, listed) == present {
		return plan, err
	}
	command, err := keyCommand(ctx, c, id, content)
	plan.Changed = true
	plan.Act = func(ctx context.Context, result *module.Result) error {
		errRun := c.RunAll(ctx, command)
		after, errList := trustedKeys(ctx, c, len(listed))
		result.Set("after", value.Strings(after))
		result.Changed = !slices.Equal(before, after)
		if err := cmp.Or(errRun, errList); err != nil || slices.Contains(after, listed) == present {
			return err
		}
		return fmt.Errorf("apt-key ran, but the key %s is as it was. The id may be wrong, or that of an expired key", id)
	}
	return plan, err
}

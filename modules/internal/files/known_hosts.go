package files

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha1"
	"encoding/base64"
	"errors"
	"slices"
	"strings"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
	"github.com/runner/runner/internal/text/fnmatch"
)

func knownHostsModule() *module.Module {
	return &module.Module{
		Name:    "known_hosts",
		Summary: "Adds a host's SSH key to a known_hosts file, replaces its key of that type, or removes it. No ssh-keygen is needed.",
		Args: []module.Arg{
			module.Text("name", "The host, or [host]:port.").AsRequired().WithAlias("host"),
			module.Text("key", "The line, which starts with the host. With absent and no key, all of the host's keys go."),
			module.Path("path", "The file.").WithDefault("~/.ssh/known_hosts"),
			module.Flag("hash_host", false, "Write a hash in place of the host's name."),
			module.Choice("state", "Whether it should be there.", "present", "absent"),
		},
		Results: fileplan.PathResults("name", "key", "path", "hash_host", "diff"),
		Check:   func(c *module.Call) error { _, err := wantedHostKeys(c.Args); return err },
		Probes:  editProbes,
		Plan:    planKnownHosts,
	}
}

func planKnownHosts(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	at, err := fileplan.Locate(ctx, c, c.Args.String("path"), true)
	if err != nil {
		return plan, err
	}
	plan.SetAll(c.Args)
	plan.SetText("path", at.Path)
	oldName := at.Path
	if !at.Exists {
		oldName = "/dev/null"
	}
	err = fileplan.PlanEdit(ctx, c, &plan, at.Path, true, fileplan.Writing{}, func(text string) (string, error) {
		edited, err := editKnownHosts(c.Args, text)
		// Host keys are public, so the result has them with or without --diff.
		plan.Set("diff", diffValue(module.Diff{Name: at.Path, Before: text, After: edited}, oldName))
		return edited, err
	})
	if err != nil {
		return plan, err
	}
	err = fileplan.ReportPath(ctx, c, &plan, at)
	return plan, err
}

// hostKey is one line of the file.
type hostKey struct{ marker, hosts, kind, key string }

func parseHostKey(line string) (k hostKey, ok bool) {
	words := strings.Fields(line)
	if len(words) > 0 && words[0][0] == '@' {
		k.marker, words = words[0], words[1:]
	}
	if len(words) < 3 || words[0][0] == '#' {
		return k, false
	}
	k.hosts, k.kind, k.key = words[0], words[1], words[2]
	return k, true
}

const hashedHost = "|1|"

func hashHost(name string, salt []byte) string {
	mac := hmac.New(sha1.New, salt)
	mac.Write([]byte(name))
	return hashedHost + base64.StdEncoding.EncodeToString(salt) + "|" + base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

// isFor follows ssh: a list of patterns with * and ?, of which one that starts with ! rules the host out.
func (k hostKey) isFor(name string) (matched bool) {
	if hash, isHashed := strings.CutPrefix(k.hosts, hashedHost); isHashed {
		salt, _ := base64.StdEncoding.DecodeString(strings.Split(hash, "|")[0])
		return hashHost(name, salt) == k.hosts
	}
	for pattern := range strings.SplitSeq(strings.ToLower(k.hosts), ",") {
		pattern, negated := strings.CutPrefix(pattern, "!")
		if fnmatch.Match(strings.ReplaceAll(pattern, "[", "[[]"), name) {
			if negated {
				return false
			}
			matched = true
		}
	}
	return matched
}

// wantedHostKeys returns the lines of key, which may be all that ssh-keyscan has printed.
func wantedHostKeys(a module.Args) (lines []string, err error) {
	name := strings.ToLower(a.String("name"))
	switch {
	case a.String("key") == "" && a.String("state") == "absent":
		return nil, nil
	case a.String("key") == "":
		return nil, errors.New("No key specified when adding a host")
	case strings.Contains(name, ","):
		return nil, errors.New("Comma separated list of names is not supported. " +
			"Please pass a single name to lookup in the known_hosts file.")
	}
	matched := false
	for line := range strings.Lines(a.String("key")) {
		k, ok := parseHostKey(line)
		if !ok {
			continue
		}
		lines = append(lines, strings.TrimRight(line, "\r\n"))
		if k.isFor(name) || a.Bool("hash_host") {
			matched = true
		}
	}
	if !matched {
		return nil, errors.New("Host parameter does not match hashed host field in supplied key")
	}
	return lines, nil
}

func editKnownHosts(a module.Args, text string) (string, error) {
	wanted, err := wantedHostKeys(a)
	if err != nil {
		return text, err
	}
	name, present := strings.ToLower(a.String("name")), a.String("state") == "present"
	lines := slices.Collect(strings.Lines(text))
	if wanted == nil {
		lines = slices.DeleteFunc(lines, lineWith(func(k hostKey) bool { return k.marker == "" && k.isFor(name) }))
	}
	var added []string
	for _, line := range wanted {
		if a.Bool("hash_host") {
			line = withHashedHost(line, name)
		}
		at, same := findHostKey(lines, line, name)
		if same && present {
			continue
		}
		if at >= 0 {
			lines = slices.Delete(lines, at, at+1)
		}
		if present {
			added = append(added, line+"\n")
		}
	}
	if len(added) > 0 {
		lines = fileplan.InsertLines(lines, len(lines), added...)
	}
	return strings.Join(lines, ""), nil
}

func lineWith(holds func(hostKey) bool) func(line string) bool {
	return func(line string) bool {
		k, ok := parseHostKey(line)
		return ok && holds(k)
	}
}

func withHashedHost(line, name string) string {
	k, _ := parseHostKey(line)
	salt := make([]byte, sha1.Size)
	_, _ = rand.Read(salt)
	return strings.Replace(line, k.hosts, hashHost(name, salt), 1)
}

// findHostKey returns the index of the same key as line's or else of the key that line would replace, or -1.
func findHostKey(lines []string, line, name string) (at int, same bool) {
	want, _ := parseHostKey(line)
	at = slices.IndexFunc(lines, lineWith(func(k hostKey) bool {
		bothHashed := strings.HasPrefix(k.hosts, hashedHost) && strings.HasPrefix(want.hosts, hashedHost)
		if bothHashed && k.isFor(name) {
			k.hosts = want.hosts // Two hashes of one name differ by their salt.
		}
		return k == want
	}))
	if at >= 0 || want.marker != "" {
		return at, at >= 0
	}
	return slices.IndexFunc(lines, lineWith(func(k hostKey) bool { return k.marker == "" && k.kind == want.kind && k.isFor(name) })), false
}

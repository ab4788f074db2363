package files

import (
	"cmp"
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
	"github.com/runner/runner/internal/value"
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
		Results: fileplan.PathResults("name", "key", "path", "hash_host"),
		Check:   func(c *module.Call) error { _, err := wantedHostKeys(c.Args); return err },
		Probes:  editProbes,
		Plan: func(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
			at, err := fileplan.Locate(ctx, c, c.Args.String("path"), true)
			err = cmp.Or(err, fileplan.PlanEdit(ctx, c, &plan, at.Path, true, fileplan.Writing{}, func(text string) (string, error) {
				edited, err := editKnownHosts(c.Args, text)
				// Host keys are public, so the result has them with or without --diff.
				plan.Set("diff", value.Object(map[string]value.Value{
					"before": value.String(text), "after": value.String(edited), "after_header": value.String(at.Path),
					"before_header": value.String(map[bool]string{true: at.Path, false: "/dev/null"}[at.Exists]),
				}))
				return edited, err
			}))
			plan.SetAll(c.Args)
			plan.SetText("path", at.Path)
			err = cmp.Or(err, fileplan.ReportPath(ctx, c, &plan, at))
			return plan, err
		},
	}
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
		if k, ok := parseHostKey(line); ok {
			lines, matched = append(lines, strings.TrimRight(line, "\r\n")), matched || k.isFor(name) || a.Bool("hash_host")
		}
	}
	if !matched {
		return nil, errors.New("Host parameter does not match hashed host field in supplied key")
	}
	return lines, nil
}

func editKnownHosts(a module.Args, text string) (string, error) {
	name, lines := strings.ToLower(a.String("name")), slices.Collect(strings.Lines(text))
	wanted, err := wantedHostKeys(a)
	find := func(holds func(hostKey) bool) int {
		return slices.IndexFunc(lines, func(line string) bool { k, ok := parseHostKey(line); return ok && holds(k) })
	}
	if wanted == nil {
		lines = slices.DeleteFunc(lines, func(line string) bool {
			k, ok := parseHostKey(line)
			return ok && k.marker == "" && k.isFor(name)
		})
	}
	var added []string
	for _, line := range wanted {
		want, _ := parseHostKey(line)
		if a.Bool("hash_host") {
			salt := make([]byte, sha1.Size)
			_, _ = rand.Read(salt)
			hash := hashHost(name, salt)
			line, want.hosts = strings.Replace(line, want.hosts, hash, 1), hash
		}
		at := find(func(k hostKey) bool {
			if k.isFor(name) && strings.HasPrefix(k.hosts, hashedHost) && strings.HasPrefix(want.hosts, hashedHost) {
				k.hosts = want.hosts
			}
			return k == want
		})
		if at >= 0 && a.String("state") == "present" {
			continue
		} else if at < 0 && want.marker == "" {
			at = find(func(k hostKey) bool { return k.marker == "" && k.kind == want.kind && k.isFor(name) })
		}
		if at >= 0 {
			lines = slices.Delete(lines, at, at+1)
		}
		added = append(added, module.Only(a.String("state") == "present", line+"\n")...)
	}
	if len(added) > 0 {
		lines = fileplan.InsertLines(lines, len(lines), added...)
	}
	return strings.Join(lines, ""), err
}

package system

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
	"github.com/runner/runner/internal/value"
)

func keypairModule() *module.Module {
	return &module.Module{
		Name:    "openssh_keypair",
		Aliases: []string{"community.crypto.openssh_keypair"},
		Summary: "Keeps an SSH key and its .pub file, with the host's ssh-keygen. The private key never leaves the host.",
		Args: slices.Concat([]module.Arg{
			module.Path("path", "The private key's file.").AsRequired(),
			module.Choice("state", "Whether the two files should be there.", "present", "absent"),
			supporting(module.Choice("type", "The key's type.", "rsa", "dsa", "ecdsa", "ed25519", "rsa1"), "rsa", "dsa", "ecdsa", "ed25519"),
			module.Number("size", "Its size in bits; by default 4096 for rsa, and 256 for ecdsa."),
			module.Line("comment", "Its comment."),
			module.Choice("regenerate", "When to replace a key. partial_idempotence: if its type or size differs; full_idempotence: also if it "+
				"cannot be read; fail: never, and fail if it differs.", "partial_idempotence", "full_idempotence", "never", "fail", "always"),
			module.Flag("force", false, "The same as always."),
			supporting(module.Choice("backend", "What makes the key.", "auto", "opensshbin", "cryptography"), "auto", "opensshbin"),
			supporting(module.Choice("private_key_format", "auto is that of the host's ssh-keygen.", "auto", "pkcs1", "pkcs8", "ssh"), "auto"),
		}, module.Unsupported("ssh-keygen would show it among its arguments.", "passphrase"), fileplan.AttributeArgs()),
		Results: []string{"filename", "type", "size", "fingerprint", "public_key", "comment"},
		Plan:    planKeypair,
	}
}

func keySize(a module.Args) int {
	if a.String("type") == "ed25519" {
		return 256
	}
	return cmp.Or(a.Int("size"), map[string]int{"rsa": 4096, "dsa": 1024, "ecdsa": 256}[a.String("type")])
}

// keypair is what ssh-keygen says of a private key, which is nothing if it cannot read it, and what the .pub file holds.
type keypair struct {
	private, public   fileplan.Target
	derived, stored   authorizedKey
	kind, fingerprint string
	size              int
}

func readKeypair(ctx context.Context, c *module.Call, result *module.Result) (k keypair, err error) {
	var errs [5]error
	var derived, stored, summary string
	k.private, errs[0] = fileplan.Locate(ctx, c, c.Args.String("path"), true)
	k.public, errs[1] = fileplan.Locate(ctx, c, c.Args.String("path")+".pub", true)
	if k.private.IsRegular() {
		derived, errs[2] = c.ReadText(ctx, module.Query("ssh-keygen", "-y", "-P", "", "-f", k.private.Path))
		// Given the private key, ssh-keygen would describe the .pub file beside it, which may be of another key.
		summary, errs[3] = c.ReadText(ctx, module.Query("sh", "-c", `echo "$0" | ssh-keygen -l -f -`, parseKey(derived).key))
	}
	stored, errs[4] = c.ReadText(ctx, module.Read(k.public.Path))
	k.derived, k.stored = parseKey(derived), parseKey(stored)
	if fields := strings.Fields(summary); len(fields) > 2 {
		k.size, _ = strconv.Atoi(fields[0])
		k.fingerprint, k.kind = fields[1], strings.ToLower(strings.Trim(fields[len(fields)-1], "()"))
	}
	result.SetAll(map[string]value.Value{
		"filename": c.Args["path"], "type": c.Args["type"], "size": value.Int(keySize(c.Args)), "fingerprint": value.String(k.fingerprint),
		"public_key": value.String(k.stored.key), "comment": value.String(k.stored.comment),
	})
	return k, cmp.Or(errs[:]...)
}

func (k keypair) needsNewKey(a module.Args) (bool, error) {
	switch when, differs := a.String("regenerate"), k.kind != a.String("type") || k.size != keySize(a); {
	case k.private.IsDir():
		return false, errors.New(k.private.Path + " is a folder")
	case !k.private.Exists || a.Bool("force") || when == "always":
		return true, nil
	case k.derived.key == "" && when != "full_idempotence":
		return false, fmt.Errorf("ssh-keygen cannot read %s: it has a passphrase, is broken, or others may read it. "+
			"To replace it, set force", k.private.Path)
	case differs && when == "fail":
		return false, fmt.Errorf("%s is a key of type %s with %d bits. To replace it, set force", k.private.Path, k.kind, k.size)
	default:
		return differs && when != "never", nil
	}
}

// generateKey makes the key beside the old one, which stays if that fails.
const generateKey = `key=$0 new=$0.new.$$
trap 'rm -f "$new" "$new.pub"' EXIT
ssh-keygen -q -N '' -f "$new" "$@" && mv -f "$new.pub" "$key.pub" && mv -f "$new" "$key"`

// planKeyFiles has the .pub file match the key, and gives both their owner and mode.
func (k keypair) planKeyFiles(ctx context.Context, c *module.Call, plan *module.Plan, old keypair) error {
	want := fileplan.AttributesOf(c.Args)
	keeping := func(was fileplan.Target) fileplan.Attributes {
		if !was.Exists {
			return want
		}
		return fileplan.Attributes{
			Mode: cmp.Or(want.Mode, fileplan.Octal(was.Mode)), Owner: cmp.Or(want.Owner, fmt.Sprint(was.UID)),
			Group: cmp.Or(want.Group, fmt.Sprint(was.GID)),
		}
	}
	err := fileplan.PlanAttributes(ctx, c, plan, k.private, keeping(old.private))
	line := authorizedKey{key: k.derived.key, comment: cmp.Or(c.Args.String("comment"), k.derived.comment)}
	if k.stored.key == line.key && (!c.Args.Has("comment") || k.stored.comment == c.Args.String("comment")) {
		return cmp.Or(err, fileplan.PlanAttributes(ctx, c, plan, k.public, keeping(old.public)))
	}
	return cmp.Or(err, fileplan.PlanContent(ctx, c, plan, k.public, fileplan.ContentOf([]byte(line.String()+"\n")),
		fileplan.Writing{Attributes: want}))
}

func planKeypair(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	old, err := readKeypair(ctx, c, &plan.Result)
	if err != nil || c.Args.String("state") == "absent" {
		for _, at := range []fileplan.Target{old.private, old.public} {
			if at.IsRegular() {
				fileplan.PlanChange(c, &plan, module.FileChange{Op: transport.Remove, Path: at.Path}, "state: file\n", "state: absent\n")
			}
		}
		return plan, err
	}
	generates, err := old.needsNewKey(c.Args)
	if err == nil && generates {
		plan.Changed = true
		err = fileplan.NeedParent(ctx, c, &plan, old.private.Path, fileplan.Writing{})
	} else if err == nil {
		err = old.planKeyFiles(ctx, c, &plan, old)
	}
	if err != nil || !plan.Changed {
		return plan, err
	}
	plan.Act = func(ctx context.Context, result *module.Result) error {
		if generates {
			return replaceKeypair(ctx, c, result, old)
		}
		_, err := readKeypair(ctx, c, result)
		return err
	}
	return plan, nil
}

func replaceKeypair(ctx context.Context, c *module.Call, result *module.Result, old keypair) error {
	a := c.Args
	generate := module.Argv("sh", "-c", generateKey, old.private.Path,
		"-t", a.String("type"), "-b", strconv.Itoa(keySize(a)), "-C", a.String("comment"))
	if err := c.RunAll(ctx, generate); err != nil {
		return err
	}
	generated, err := readKeypair(ctx, c, result)
	if err != nil {
		return err
	}
	var attributes module.Plan
	if err := generated.planKeyFiles(ctx, c, &attributes, old); err != nil {
		return err
	}
	return c.Host.Apply(ctx, attributes.Files...)
}

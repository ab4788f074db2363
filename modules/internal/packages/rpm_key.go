package packages

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
	"github.com/runner/runner/internal/source"
)

func rpmKeyModule() *module.Module {
	return &module.Module{
		Name:    "rpm_key",
		Summary: "Adds or removes a key that rpm trusts. The host needs no gpg.",
		Args: []module.Arg{
			module.Text("key", "A URL that the host gets the key from, a file on the host, or the id of a key that is there.").AsRequired(),
			module.Choice("state", "Whether it should be there.", "present", "absent"),
			module.CommaList("fingerprint", "Fingerprints that the file must have, of keys or subkeys, for it to be added."),
			module.Flag("validate_certs", true, "Check the certificate of an https server."),
		},
		Plan: planRPMKey,
	}
}

func planRPMKey(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	id, content, err := wantedRPMKey(ctx, c)
	if err != nil {
		return plan, err
	}
	packages, err := rpmKeyPackages(ctx, c, id)
	present := c.Args.String("state") == "present"
	switch {
	case err != nil || present == (len(packages) > 0):
		return plan, err
	case !present:
		return c.Running(plan, []module.Command{module.Argv(append([]string{"rpm", "--erase", "--allmatches"}, packages...)...)}), nil
	case content == nil:
		return plan, module.Missingf("When importing a key, a valid file must be given")
	}
	have := fingerprintsOf(content, publicKey, publicSubkey)
	for _, given := range c.Args.Strings("fingerprint") {
		if !slices.Contains(have, strings.ToUpper(strings.ReplaceAll(given, " ", ""))) {
			return plan, fmt.Errorf("The specified fingerprint, '%s', does not match any key fingerprints in '%s'", given, strings.Join(have, ", "))
		}
	}
	return c.Running(plan, []module.Command{transport.WithFile(module.Argv("rpm", "--import"), content)}), nil
}

// wantedRPMKey returns the id or fingerprint of the key, and the file that holds it, if one is named.
func wantedRPMKey(ctx context.Context, c *module.Call) (id string, content []byte, err error) {
	key := c.Args.String("key")
	if given := keyID.FindStringSubmatch(strings.ToUpper(strings.TrimSpace(key))); given != nil {
		return given[1], nil, nil
	}
	if file, isFile := strings.CutPrefix(key, "file://"); isFile || !strings.Contains(key, "://") {
		content, err = readKeyFile(ctx, c, file)
	} else {
		content, err = download(ctx, c, key)
	}
	if err != nil {
		return "", nil, err
	}
	keys := fingerprints(content)
	if len(keys) == 0 {
		return "", nil, fmt.Errorf("Not a public key: %s", source.Redacted(key))
	}
	return keys[0], content, nil
}

func readKeyFile(ctx context.Context, c *module.Call, name string) ([]byte, error) {
	at, err := fileplan.RegularFile(ctx, c, name)
	if err != nil {
		return nil, err
	}
	text, err := c.ReadText(ctx, module.Read(at.Path))
	return []byte(text), err
}

// rpmKeyPackages names the entries of rpm's database that hold the key, as a key or as a subkey.
func rpmKeyPackages(ctx context.Context, c *module.Call, id string) (names []string, err error) {
	const separator = "\n=====\n"
	query := module.Query("rpm", "-q", "gpg-pubkey", "--qf", `%{name}-%{version}-%{release}\n%{description}`+separator)
	found, err := c.Host.Look(ctx, query)
	if err != nil || found.Status == 1 && bytes.Contains(found.Output, []byte("is not installed")) {
		return nil, err
	}
	listing, err := c.Ask(ctx, query)
	// An id is the end of a version 4 fingerprint, and the start of a longer one.
	hasID := func(fingerprint string) bool {
		return strings.HasSuffix(fingerprint, id) || len(fingerprint) > 40 && strings.HasPrefix(fingerprint, id)
	}
	for entry := range strings.SplitSeq(listing, separator) {
		name, armored, _ := strings.Cut(entry, "\n")
		if slices.ContainsFunc(fingerprintsOf([]byte(armored), publicKey, publicSubkey), hasID) {
			names = append(names, name)
		}
	}
	return names, err
}

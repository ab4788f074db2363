package packages

import (
	"bytes"
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/runner/runner/internal/module"
)

// apt-key starts about a hundred processes to list apt's keys. Where all is as usual, one gpg gives the same list.

const (
	aptKeyring       = "/etc/apt/trusted.gpg"
	aptKeyringFolder = "/etc/apt/trusted.gpg.d/"

	askAptKeySettings = "command -v apt-key >/dev/null && apt-config shell file Dir::Etc::Trusted/f folder Dir::Etc::TrustedParts/d " +
		"other Apt::GPGV::TrustedKeyring program Apt::Key::gpgcommand"
	usualAptKeySettings = "file='" + aptKeyring + "'\nfolder='" + aptKeyringFolder + "'\n"
)

// listUsualKeyrings gives what apt-key would list. It is false where only apt-key can tell.
func listUsualKeyrings(ctx context.Context, c *module.Call) (listing string, ok bool) {
	reads, ok := usualKeyrings(ctx, c)
	if !ok || c.Host.Prefetch(ctx, reads...) != nil {
		return "", false
	}
	var packets []byte
	for _, read := range reads {
		found, err := c.Host.Look(ctx, read)
		if err != nil || !isUsualKeyring(read.Subject, found.Output) {
			return "", false
		}
		packets = append(packets, dearmor(found.Output)...)
	}
	out, err := c.Host.Consult(ctx, module.Command{Stdin: packets, Argv: []string{
		"gpg", "--homedir", "/nonexistent", "--no-options", "--no-keyring", "--trust-model", "always", "--with-colons", "--show-keys",
	}})
	return string(out.Stdout), err == nil && out.Status == 0
}

// usualKeyrings has a probe for each of apt's keyrings, in apt-key's order.
func usualKeyrings(ctx context.Context, c *module.Call) (reads []module.Probe, ok bool) {
	askSettings, list := module.Query("eval", askAptKeySettings), module.List(aptKeyringFolder)
	if c.Args.Has("keyring") || c.Host.Prefetch(ctx, askSettings, list) != nil {
		return nil, false
	}
	settings, errSettings := c.Host.Look(ctx, askSettings)
	entries, errList := c.Host.Look(ctx, list)
	if errSettings != nil || errList != nil || string(settings.Output) != usualAptKeySettings {
		return nil, false
	}
	reads = []module.Probe{module.Read(aptKeyring)}
	for _, name := range slices.Sorted(strings.SplitSeq(string(entries.Output), "\x00")) {
		if extension := path.Ext(name); extension == ".gpg" || extension == ".asc" {
			reads = append(reads, module.Read(aptKeyringFolder+name))
		}
	}
	return reads, true
}

var (
	usualKeyringName = regexp.MustCompile(`^[\w./+@-]+$`)
	armorWithHeaders = regexp.MustCompile(`^` + armorStart + `\n(\w+: [^\r\n]*\n)*\n`)
)

// isUsualKeyring is false for a file that gpg would read and apt-key may not, such as an armored key with the extension .gpg.
func isUsualKeyring(name string, content []byte) bool {
	switch {
	case len(content) == 0:
		return true
	case !usualKeyringName.MatchString(name):
		return false
	case path.Ext(name) == ".asc":
		return armorWithHeaders.Match(content) && bytes.Count(content, []byte(armorStart)) == 1 && !bytes.Contains(content, []byte("\r"))
	}
	return slices.Contains([]byte{0x98, 0x99, 0xc6}, content[0])
}

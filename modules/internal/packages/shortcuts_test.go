package packages

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAreNewest(t *testing.T) {
	const policy = "curl:\n  Installed: 7\n  Candidate: 7\n  Version table:\n *** 7 500\n" +
		"git:\n  Installed: 1\n  Candidate: 2\nwww-browser:\n  Installed: (none)\n  Candidate: (none)\n"
	for name, want := range map[string]bool{"curl": true, "git": false, "www-browser": false, "curl=7": false, "unknown": false} {
		assert.Equal(t, want, areNewest(policy, []string{"curl", name}), name)
	}
}

func TestDebconfFilesStandInForDebconfShow(t *testing.T) {
	const questions = "Name: a/given\nTemplate: t\nValue: x: y\nOwners: b, a\nVariables:\n Name = v\n\n" +
		"Name: a/empty\nTemplate: t\nValue: \nOwners: a\n\nName: a/default\nTemplate: t\nOwners: a\n\n" +
		"Name: a/secret\nTemplate: p\nValue: hunter2\nOwners: a\n\nName: c/lines\nTemplate: t\nValue: 1\\n2\nOwners: c\n\n" +
		"Name: d/lost\nTemplate: gone\nOwners: d\n"
	const rest = "\x00" + questions + "\x00Name: t\nDefault: usual\nType: string\nName: p\nType: password\n"
	for _, c := range []struct {
		settings, owner, want string
		known                 bool
	}{
		{usualDebconfSettings, "a", "a/default: usual\na/empty: \na/given: x: y\na/secret: (password omitted)\n", true},
		{usualDebconfSettings, "none", "", true},
		{usualDebconfSettings, "c", "", false},
		{usualDebconfSettings, "d", "", false},
		{usualDebconfSettings + "\nName: more Driver: LDAP", "a", "", false},
	} {
		shown, known := shownFrom(c.settings+rest, c.owner)
		assert.Equal(t, c.want, shown, c.owner)
		assert.Equal(t, c.known, known, c.owner)
	}
}

func TestIsUsualKeyring(t *testing.T) {
	const armored = armorStart + "\nVersion: 1\n\nmQ==\n-----END PGP PUBLIC KEY BLOCK-----\n"
	for _, c := range []struct {
		name, content string
		want          bool
	}{
		{"a.gpg", "\x99\x01", true},
		{"a.gpg", "", true},
		{"a.asc", armored, true},
		{"a.gpg", armored, false},
		{"a.gpg", "\x00\x00\x00\x20\x01\x01\x00\x02KBXf", false},
		{"a b.gpg", "\x99\x01", false},
		{"a.asc", "\x99\x01", false},
		{"a.asc", strings.ReplaceAll(armored, "\n", "\r\n"), false},
		{"a.asc", armorStart + "\nmQ==\n", false},
	} {
		assert.Equal(t, c.want, isUsualKeyring(c.name, []byte(c.content)), "%s with %q", c.name, c.content)
	}
}

package vault

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	spacedProgram = "#!/bin/sh\necho ' two words '\n"
	clientProgram = "#!/bin/sh\necho \"key-of-${2-nobody}\"\n"
	markedFile    = "\ufeffpw\u00a0\r\n"
)

func keyringFrom(t *testing.T, label, name, content string) (*Keyring, error) {
	file := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(file, []byte(content), 0o700))
	return NewKeyring(t.Context(), "", []string{label + file})
}

func TestPasswordsAreReadAsAnsibleReadsThem(t *testing.T) {
	for _, c := range []struct{ label, name, content, want, problem string }{
		{name: "file", content: " \tpw \r\n\n", want: "pw"},
		{name: "file", content: "two\r\nlines\n", want: "two\r\nlines"},
		{name: "file", content: " \n", problem: "is empty"},
		{name: "program", content: spacedProgram, want: " two words "},
		{name: "program", content: "#!/bin/sh\nprintf '\\npw\\r\\n'", want: "pw"},
		{name: "program", content: "#!/bin/sh\necho pw; exit 3", problem: "exit status 3"},
		{label: "dev@", name: "program", content: clientProgram, want: "key-of-nobody"},
		{label: "dev@", name: "keys-client", content: clientProgram, want: "key-of-dev"},
		{label: "dev@", name: "keys-client.sh", content: clientProgram, want: "key-of-dev"},
		{name: "keys-client", content: clientProgram, want: "key-of-default"},
		{label: "dev@", name: "keys-client", content: "#!/bin/sh\nexit 2", problem: "keys-client --vault-id dev failed"},
	} {
		keyring, err := keyringFrom(t, c.label, c.name, c.content)
		if c.problem != "" {
			require.ErrorContains(t, err, c.problem)
			continue
		}
		require.NoError(t, err)
		require.Equal(t, []Password{{Label: strings.TrimSuffix(c.label, "@"), Text: c.want}}, keyring.Passwords, c.content)
	}
}

// The files were encrypted by ansible-vault 2.20 and by the first release, which read the same sources differently.
func TestFilesOfAnsibleAndOfTheFirstReleaseOpen(t *testing.T) {
	for _, c := range []struct{ files, label, name, content string }{
		{"program", "", "program", spacedProgram}, {"client", "dev@", "keys-client", clientProgram}, {"bom", "", "file", markedFile},
	} {
		keyring, err := keyringFrom(t, c.label, c.name, c.content)
		require.NoError(t, err)
		for _, maker := range []string{"ansible", "released"} {
			plain, password, err := keyring.OpenFile("testdata/" + c.files + "-" + maker + ".vault")
			require.NoError(t, err)
			require.Equal(t, "hello\n", string(plain))
			require.Equal(t, maker == "ansible", password == keyring.Passwords[0], "new files get Ansible's reading")
		}
	}
}

func TestPasswordFileThatIsEncrypted(t *testing.T) {
	envelope, err := encrypt([]byte("inner\n"), Password{Text: "outer"})
	require.NoError(t, err)
	file := filepath.Join(t.TempDir(), "pw")
	require.NoError(t, os.WriteFile(file, envelope, 0o600))
	keyring, err := NewKeyring(t.Context(), "outer", []string{file})
	require.NoError(t, err)
	require.Equal(t, []Password{{Text: "outer"}, {Text: "inner"}}, keyring.Passwords)
}

// What is encrypted comes back, however its lines are laid out, and only with its password and with every digit intact.
func FuzzOpen(f *testing.F) {
	f.Add([]byte("plain"), "pw", "prod", uint(0))
	f.Add([]byte{}, " p w ", "", uint(140))
	f.Add(bytes.Repeat([]byte{16}, 16), "\xff", "two words", uint(300))
	f.Add([]byte("0"), "0", "0", uint(242))
	f.Fuzz(func(t *testing.T, plain []byte, text, label string, at uint) {
		password := Password{Label: label, Text: text}
		envelope, err := encrypt(plain, password)
		if err != nil || text == "" || label == defaultLabel {
			t.Skip()
		}
		keyring := &Keyring{Passwords: []Password{{Text: text + "x"}, {Text: text}}}
		opened, fitted, err := keyring.Open(bytes.ReplaceAll(envelope, []byte("\n"), []byte("\r\n  ")))
		require.NoError(t, err)
		require.Equal(t, string(plain), string(opened))
		require.Equal(t, password, fitted)

		_, _, err = (&Keyring{Passwords: keyring.Passwords[:1]}).Open(envelope)
		require.ErrorContains(t, err, "password is wrong")

		body := envelope[bytes.IndexByte(envelope, '\n')+1:]
		_, _, err = keyring.Open(envelope[:len(envelope)-2-int(at%uint(len(body)))])
		require.Error(t, err, "cut short")
		digit := at % uint(len(body))
		if body[digit] == '\n' {
			digit-- // an altered line break may be other white space
		}
		body[digit] ^= 1
		_, _, err = keyring.Open(envelope)
		require.Error(t, err, "altered")
	})
}

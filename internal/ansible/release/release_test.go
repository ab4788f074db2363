package release

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/source"
)

func write(t *testing.T, name, text string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o700))
	require.NoError(t, os.WriteFile(name, []byte(text), 0o700))
}

func chooser(t *testing.T, installed string) *Chooser {
	t.Chdir(t.TempDir())
	write(t, ".git/HEAD", "")
	return &Chooser{Files: source.NewFiles(nil), PlaybookDir: "playbooks", Installed: func() string { return installed }}
}

func TestChoice(t *testing.T) {
	for _, c := range []struct {
		requires, installed, want string
		warns                     bool
	}{
		{"", "", "2.20.0, as none is installed or required", false},
		{"", "2.16.3", "2.16.3, which is installed here", false},
		{"", "2.19.0rc1", "2.19.0, which is installed here", false},
		{"", "2.12.10", "2.14.18, the nearest to the 2.12.10 that", false},
		{"", "2.21.1", "2.20.0, the nearest to the 2.21.1 that", false},
		{">=2.17.3,<2.19.0", "2.20.3", "2.18.9, as meta/runtime.yml requires >=2.17.3,<2.19.0", false},
		{">=2.17.3, <2.19.0", "2.17.6", "2.17.6, which is installed here, and which meta/runtime.yml allows", false},
		{">=2.15", "", "2.20.0, as meta", false},
		{">=2.15", "2.14.1", "2.20.0, as meta", false},
		{">=2.18.12,<2.19", "", "2.18.12, as meta", false},
		{"~=2.16.4", "", "2.16.14, as meta", false},
		{"~=2.16", "", "2.20.0, as meta", false},
		{"==2.15.*", "", "2.15.13, as meta", false},
		{"==2.15.2", "", "2.15.2, as meta", false},
		{">2.9,!=2.20.*,<=2.20.5", "", "2.19.3, as meta", false},
		{"<2.10", "2.17.6", "2.17.6, which is installed here", true},
		{"recent", "", "2.20.0, as none", true},
	} {
		t.Run(c.requires+" "+c.installed, func(t *testing.T) {
			chooser := chooser(t, c.installed)
			if c.requires != "" {
				write(t, "meta/runtime.yml", "requires_ansible: '"+c.requires+"'")
			}
			chooser.For("playbooks")
			choice, warnings := chooser.Made()
			assert.Contains(t, choice.Sentence(), "Following ansible-core "+c.want)
			assert.Equal(t, c.warns, len(warnings) > 0)
		})
	}
}

func TestAnImportedProjectCountsIfItComesFirst(t *testing.T) {
	c := chooser(t, "2.20.3")
	write(t, "vendor/old/meta/runtime.yml", "requires_ansible: <2.18")
	write(t, "vendor/new/meta/runtime.yml", "requires_ansible: '>=2.19'")
	assert.Equal(t, Version{2, 17, 14}, c.For("vendor/old/playbooks"))
	assert.Equal(t, Version{2, 17, 14}, c.For("vendor/new"))
	_, warnings := c.Made()
	require.Len(t, warnings, 1)
	assert.Equal(t, "vendor/new/meta/runtime.yml", warnings[0].Where.File)
}

func TestParse(t *testing.T) {
	for text, want := range map[string]Version{"2.17": {2, 17, 14}, "2.17.6": {2, 17, 6}, "2.20": {2, 20, 0}} {
		got, err := Parse(text)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	for _, text := range []string{"2", "2.9", "2.21", "10.7", "latest", "2.17.x"} {
		_, err := Parse(text)
		assert.ErrorContains(t, err, "Choose from 2.14 to 2.20", text)
	}
}

func TestOnPathAsksPythonOnlyInDoubt(t *testing.T) {
	prefix := t.TempDir()
	t.Setenv("PATH", prefix+"/bin")
	ask := func() string { return "asked" }
	assert.Empty(t, OnPath(ask))
	write(t, prefix+"/bin/ansible-playbook", "\x7fELF")
	assert.Empty(t, OnPath(ask), "runner stands in for it")
	write(t, prefix+"/bin/ansible", "#!/usr/bin/python3\n")
	assert.Equal(t, "asked", OnPath(ask))
	write(t, prefix+"/lib/python3/dist-packages/ansible/release.py", "__version__ = '2.14.18'\n")
	assert.Equal(t, "2.14.18", OnPath(ask))
	write(t, prefix+"/lib/python3.12/site-packages/ansible/release.py", "__version__ = '2.18.1'\n")
	assert.Equal(t, "asked", OnPath(ask))
}

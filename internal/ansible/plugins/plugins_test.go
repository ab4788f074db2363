package plugins

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/ansible/config"
	"github.com/runner/runner/internal/ansible/content"
	"github.com/runner/runner/internal/inventory"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// withFiles has a playbook's folder with empty files in it, and an ansible-core that cannot start.
func withFiles(t *testing.T, names ...string) *Python {
	dir := t.TempDir()
	for _, name := range names {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), nil, 0o644))
	}
	p := &Python{Content: &content.Index{
		Files:    source.NewFiles(nil),
		Settings: func() *config.Settings { return &config.Settings{} },
		Core:     func() (content.Core, error) { return content.Core{Dir: dir}, nil },
	}}
	t.Cleanup(p.Close)
	p.AddPlaybookDir(dir)
	return p
}

func TestPythonIsNotStartedForWhatNoPluginCanAnswer(t *testing.T) {
	p := withFiles(t, "lookup_plugins/own.py", "filter_plugins/__init__.py", "action_plugins/own.py")
	for kind, name := range map[string]string{"filter": "basename", "test": "defined", "lookup": "env"} {
		found, err := p.Own(kind, name)
		require.NoError(t, err)
		assert.Nil(t, found)
	}
	_, err := p.Installed("filter", "no.such.filter")
	require.ErrorContains(t, err, "no.such is not installed")
	assert.False(t, p.StartVars())
	assert.Nil(t, p.process)
}

func TestAnEditorRunsNoPlugin(t *testing.T) {
	p := withFiles(t, "filter_plugins/own.py", "vars_plugins/own.py")
	p.During(source.OnlyPrograms(t.Context()))
	found, err := p.Installed("filter", "mine")
	require.NoError(t, err)
	_, err = (&call{plugin: found.(*plugin)}).run(t.Context(), nil)
	require.ErrorIs(t, err, value.ErrUnknown)
	_, err = p.Parse(t.Context(), inventory.PluginSource{Plugin: "constructed"}, inventory.Listing{})
	require.ErrorContains(t, err, "an editor")
	assert.False(t, p.StartVars())
	assert.Nil(t, p.process)
}

func TestPythonThatCannotStartLeavesNothingBehind(t *testing.T) {
	p := withFiles(t, "filter_plugins/own.py")
	_, err := p.Own("filter", "basename")
	require.ErrorContains(t, err, "its Python has ended")
	assert.NoDirExists(t, p.process.home)
}

func TestValuesComeBackAsTheyWent(t *testing.T) {
	node, problems := value.ParseYAML("", []byte("{z: 1.0, 2: [.inf, null, true, 123456789012345678901234], "+
		"day: 2020-01-02, at: 2020-01-02T03:04:05.500000+02:00, map: {}}"))
	require.NoError(t, problems.Err())
	sent := value.List(node.Raw(), value.String("\xff\x00é"), value.Tuple.Of(value.Int(1)))
	c := &call{}
	encoded, err := c.marshal(sent)
	require.NoError(t, err)
	back, err := c.unmarshal(encoded)
	require.NoError(t, err)
	again, err := c.marshal(back)
	require.NoError(t, err)
	assert.Equal(t, sent.JSON(), back.JSON())
	assert.Equal(t, string(encoded), string(again))

	_, err = c.marshal(value.List(value.Unknown()))
	assert.ErrorIs(t, err, value.ErrUnknown)
}

package fileplan

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
)

func TestResolveMode(t *testing.T) {
	for _, c := range []struct {
		spec          string
		current, want uint32
		isDir         bool
	}{
		{"644", 0o777, 0o644, false}, {"0o2750", 0, 0o2750, true}, {"u=rwX,go=rX", 0o600, 0o644, false}, {"u=rwX,go=rX", 0o600, 0o755, true},
		{"a+X", 0o700, 0o711, false}, {"+w", 0o444, 0o644, false}, {"g=u-w", 0o700, 0o750, false}, {"u+s,o+t", 0o755, 0o5755, true},
		{"go=", 0o2775, 0o700, true},
	} {
		got, err := ResolveMode(c.spec, c.current, c.isDir, 0o022)
		assert.NoError(t, err)
		assert.Equal(t, Octal(c.want), Octal(got), c.spec)
	}
	for _, spec := range []string{"rw", "u=z", "0999", "17777", "u=r,"} {
		_, err := ResolveMode(spec, 0, false, 0)
		assert.Error(t, err, spec)
	}
}

func TestParentOf(t *testing.T) {
	for name, want := range map[string]string{"/a": "/", "a": ".", "/a/b/": "/a", "l/../b": "l/..", "/": "/"} {
		assert.Equal(t, want, ParentOf(name))
	}
}

func TestAReadOnlyFolderIsFilledBeforeItIsClosed(t *testing.T) {
	folder := func(op transport.Op, path string, mode uint32) module.FileChange {
		return module.FileChange{Op: op, Path: path, Mode: mode, HasMode: true}
	}
	assert.Equal(t, []module.FileChange{
		folder(transport.MakeDir, "a", 0o755), folder(transport.MakeDir, "a/b", 0o700),
		folder(transport.SetAttrs, "a/b", 0o400), folder(transport.SetAttrs, "a", 0o555),
	}, closeFoldersLast([]module.FileChange{folder(transport.MakeDir, "a", 0o555), folder(transport.MakeDir, "a/b", 0o400)}))
}

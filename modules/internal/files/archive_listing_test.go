package files

import (
	"io/fs"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/module/fileplan"
)

func TestAListingComesBackWholeOrNotAtAll(t *testing.T) {
	stored := &listing{name: "name", handler: "TarArchive", spelt: []string{"./a\t\n\"\xff", ""}, entries: []sourceEntry{
		{name: "d", kind: fs.ModeDir, implied: true},
		{name: "d/a\t\n\"\xff", mode: 0o4755, mtime: -1, content: fileplan.Content{SHA256: "ab", Size: 1 << 40}},
		{name: "l", kind: fs.ModeSymlink, link: "\x00", owner: tarAccount{"a b", "1"}, group: tarAccount{"", "2"}},
	}}
	text := stored.encode()
	recalled, err := decodeListing("name", text)
	require.NoError(t, err)
	require.Equal(t, stored, recalled)
	_, err = decodeListing("another", text)
	require.Error(t, err)
	for length := range len(text) {
		_, err := decodeListing("name", text[:length])
		require.Error(t, err, length)
	}
}

package transport

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Text comes back byte for byte, and the marks among it whole, wherever the stream is cut.
func FuzzSplitter(f *testing.F) {
	const prefix = "\x013VQZ7K2M5XW4TJ6R "
	for size := range uint8(30) {
		f.Add("a\n\x013VQ", "\x01\x01b\n\x01", size)
	}
	f.Fuzz(func(t *testing.T, before, after string, size uint8) {
		if strings.Contains(before+after, prefix) {
			t.Skip("a command cannot know the prefix")
		}
		var got strings.Builder
		s := splitter{
			prefix: []byte(prefix),
			text:   func(piece []byte) { got.Write(piece) },
			mark:   func(mark string) { got.WriteString("<" + mark + ">") },
		}
		for piece := range slices.Chunk([]byte(before+prefix+"exit 3\n"+after+prefix+"closed\n"), int(size)+1) {
			s.feed(piece)
		}
		require.Equal(t, before+"<exit 3>"+after+"<closed>", got.String())
	})
}

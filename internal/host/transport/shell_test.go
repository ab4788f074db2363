package transport

import (
	"bufio"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Whatever a host prints comes back byte for byte, and parsing it never panics.
func FuzzReplies(f *testing.F) {
	f.Add("6-\n81a4:0:0:1:1:1:1:1:1:1:root:root:8:4096\n")
	f.Add("\nOTHER 0\n" + strings.Repeat("x", 5000))
	f.Fuzz(func(t *testing.T, output string) {
		const nonce = "3VQZ7K2M5XW4TJ6R "
		r := &replies{reader: bufio.NewReaderSize(strings.NewReader(output+"\n"+nonce+"7\n"), 32), nonce: []byte(nonce)}
		if got, status, err := r.bytes(); !strings.Contains(output, nonce) {
			require.NoError(t, err)
			require.Equal(t, output, string(got))
			require.Equal(t, 7, status)
		}
		for _, kind := range []ProbeKind{StatProbe, SumProbe} {
			_ = parsePaths([]Probe{{Kind: kind, Subject: "a"}, {Kind: kind, Subject: "b"}}, output, 0, nil, map[Probe]Finding{})
		}
	})
}

//go:build linux

package transport

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestQueriesSideBySideKeepTheirOwnAnswers(t *testing.T) {
	withEachToolbox(t, func(t *testing.T, shell *Shell, dir string) {
		// It reads its input, which must not be the answers of the stage before it.
		standIn := "#!/bin/sh\ncat\nprintf 'out\\0%s' $1\necho err $1 >&2\nexit $1\n"
		require.NoError(t, os.WriteFile(filepath.Join(dir, "systemctl"), []byte(standIn), 0o755))
		require.NoError(t, shell.request(t.Context(), new(script).code("PATH=").word(dir).code(":$PATH"), nil, func(*replies) error { return nil }))
		moreThanAPipeHolds := strings.Repeat("a", 1<<20)
		read := Probe{Kind: ReadProbe, Subject: filepath.Join(dir, "large")}
		require.NoError(t, os.WriteFile(read.Subject, []byte(moreThanAPipeHolds), 0o644))
		for _, count := range []int{1, 2, 7} {
			var queries []Probe
			for n := range count {
				queries = append(queries, Probe{Kind: QueryProbe, Subject: fmt.Sprint("systemctl\x00", n)})
			}
			found, err := shell.Look(t.Context(), append(queries, read, queries[0]))
			require.NoError(t, err)
			assert.Equal(t, moreThanAPipeHolds, string(found[read].Output))
			for n, query := range queries {
				assert.Equal(t, Finding{Output: fmt.Append(nil, "out\x00", n), Errors: fmt.Append(nil, "err ", n), Status: n}, found[query])
			}
		}
	})
}

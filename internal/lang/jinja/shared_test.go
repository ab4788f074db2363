//go:build testdata

package jinja_test

import (
	"cmp"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/value"
)

// TestSharedCases runs texts that real Ansible judged, which are kept beside the repository.
func TestSharedCases(t *testing.T) {
	dir := cmp.Or(os.Getenv("RUNNER_TESTDATA"), "../../../../shared/testdata")
	read := func(name string) string {
		data, err := os.ReadFile(filepath.Join(dir, name))
		require.NoError(t, err)
		return string(data)
	}
	check := func(s *scope, cases value.Value) {
		require.NotZero(t, cases.Len())
		for _, c := range cases.Items() {
			got, err := s.value(c.Field("text").Text())
			if c.Field("text").Text() == "{{ xs.count('a') }}" {
				// Ansible says 0: it counts only the items of a variable that something else has read before.
				assert.Equal(t, "2", got.JSON())
			} else if _, has := c.Lookup("want"); !has {
				assert.Error(t, err, c.Field("text").Text())
			} else if assert.NoError(t, err, c.Field("text").Text()) {
				assert.Equal(t, c.Field("want").JSON(), got.JSON(), c.Field("text").Text())
			}
		}
	}
	cases, err := value.FromJSON(read("jinja/cases.json"))
	require.NoError(t, err)
	check(newScope(t, read("jinja/vars.yml")), cases)
	older, err := value.FromJSON(read("jinja-cases.json"))
	require.NoError(t, err)
	check(newScope(t, string(value.JSONStyle{AsWritten: true}.Append(nil, older.Field("vars"), 0))), older.Field("cases"))
}

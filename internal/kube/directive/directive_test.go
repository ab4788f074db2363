package directive

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestKeepLines(t *testing.T) {
	for name, c := range map[string]struct{ desired, live, want string }{
		"sorted, with the operator's line":  {"b 2\na 1\n", "a 1\nb 2\nport 9", "a 1\nb 2\nport 9"},
		"a changed value":                   {"a 2\n", "a 1\nport 9", "a 2\nport 9\n"},
		"a dropped setting":                 {"a 1\n", "a 1\nb 2\nport 9", "a 1\nport 9\n"},
		"the operator overrides a setting":  {"port 1\n", "port 9", "port 9"},
		"before the operator has written":   {"port 1\n", "port 1\n", "port 1\n"},
		"a word that only starts like one":  {"", "portal 1\nport=9", "port=9\n"},
		"nothing but the operator's":        {"", "port 9", "port 9"},
		"an empty value is not a lost line": {"a \n", "a \nport 9", "a \nport 9"},
	} {
		t.Run(name, func(t *testing.T) {
			got := keepLines(c.desired, c.live, []string{"port"})
			require.Equal(t, c.want, got)
			require.Equal(t, got, keepLines(got, c.live, []string{"port"}), "it is done again before the write")
		})
	}
}

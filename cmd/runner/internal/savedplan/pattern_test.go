package savedplan

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyWhatVariesIsFree(t *testing.T) {
	for name, c := range map[string]struct {
		first, second    string
		allowed, refused []string
	}{
		"nothing": {first: "port=80", second: "port=80", refused: []string{"port=81", "port=800", "port=80\n", ""}},
		"a time stamp, on another day": {
			first: "# 2027-01-02 11:39:15.120000\nport=80\n", second: "# 2027-01-02 11:39:16.990000\nport=80\n",
			allowed: []string{"# 2028-12-31 00:00:00\nport=80\n"},
			refused: []string{"# 2027-01-02 11:39:17\nport=9999\n", "# 2027-01-02 11:39:17\nport=9999\n# \nport=80\n", "# port\nport=80\n"},
		},
		"a stamp in the same word": {
			first: "at=2027-01-02T11:39:15Z:80", second: "at=2027-01-02T11:39:16Z:80",
			allowed: []string{"at=2027-02-03T01:00:00Z:80"}, refused: []string{"at=2027-02-03T01:00:00Z:81"},
		},
		"what date prints": {
			first: "Sat Jan  2 11:39:15 UTC 2027 80", second: "Sat Jan  2 11:39:16 UTC 2027 80",
			allowed: []string{"Mon Feb 15 01:00:00 UTC 2027 80"}, refused: []string{"Mon Feb 15 01:00:00 UTC 2027 81"},
		},
		"two draws round a port": {
			first: `{"a":17,"port":80,"b":3}`, second: `{"a":4,"port":80,"b":59}`,
			allowed: []string{`{"a":100,"port":80,"b":0}`}, refused: []string{`{"a":1,"port":81,"b":1}`, `{"a":1,"x":1,"port":80,"b":1}`},
		},
		"a password with punctuation": {
			first: "pw=aB.c-9 port=80", second: "pw=x_Yz77 port=80",
			allowed: []string{"pw=::q,,1 port=80"}, refused: []string{"pw=a port=81", "pw=a port=81 port=80"},
		},
		"a UUID": {
			first: "id 1f2e-1234-77aa", second: "id 9c0d-5678-0b0b", allowed: []string{"id 0000-abcd-ffff"}, refused: []string{"ID 0-0-0"},
		},
		"a number of lines": {
			first: "a\n1\nz\n", second: "a\n2\n3\nz\n", allowed: []string{"a\n4\n5\n6\nz\n"}, refused: []string{"b\n1\nz\n", "a\n1\ny\n"},
		},
	} {
		const s salt = "salt"
		p := s.pattern(c.first, c.second)
		for _, text := range append(c.allowed, c.first, c.second) {
			assert.True(t, s.matches(p, text), "%s: %q", name, text)
		}
		for _, text := range c.refused {
			assert.False(t, s.matches(p, text), "%s: %q", name, text)
		}
	}
}

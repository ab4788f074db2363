package fileplan

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestFlagChanges(t *testing.T) {
	for _, c := range []struct{ given, have, want string }{
		{"+i", "e", "+i"}, {"+i", "ie", ""}, {"-i", "iae", "-i"}, {"-ia", "e", ""}, {"i", "Ae", "-A +i"}, {"=i", "ie", ""},
	} {
		assert.Equal(t, c.want, strings.Join(flagChanges(c.given, c.have), " "), "%s on %s", c.given, c.have)
	}
}

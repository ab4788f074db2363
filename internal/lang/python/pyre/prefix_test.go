package pyre

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPrefix(t *testing.T) {
	for pattern, want := range map[string]string{
		"^web_.+": "web_", "^web$": "web", "^webs?": "web", "^webs*": "web", "^webs{0,1}": "web", "^web+": "web", "^webs(?#c)?": "web",
		"web_": "", "^web|db": "", "(?i)^web": "", "^": "", "^*": "", `^\w`: "",
	} {
		assert.Equal(t, want, Prefix(pattern), pattern)
	}
}

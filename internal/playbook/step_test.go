package playbook

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTagsSelectAsInAnsible(t *testing.T) {
	for _, c := range []struct {
		has, only, skip string
		want            bool
	}{
		{"", "", "", true}, {"never", "", "", false}, {"never a", "a", "", true}, {"always", "a", "", true}, {"b", "a", "", false},
		{"always", "", "all", true}, {"always", "", "always", false}, {"a", "tagged", "", true}, {"", "tagged", "", false},
		{"", "untagged", "", true}, {"a b", "a", "b", false}, {"a", "", "tagged", false},
	} {
		step := &Step{Tags: strings.Fields(c.has)}
		assert.Equal(t, c.want, step.Selected(strings.Fields(c.only), strings.Fields(c.skip)), "%+v", c)
	}
}

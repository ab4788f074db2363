package fileplan

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnUndoKeepsWhatOthersHaveWritten(t *testing.T) {
	for _, c := range []struct{ before, written, now, want string }{
		{"a", "a\nmine\n", "a\nmine\n", "a"},
		{"a", "a\nmine\n", "a\nmine\ntheirs\n", "a\ntheirs\n"},
		{"a\nold\nz\n", "a\nmine\nz\n", "theirs\na\nmine\nz\n", "theirs\na\nold\nz\n"},
		{"", "mine\n", "mine\ntheirs\n", "theirs\n"},
		{"old\n", "", "theirs\n", "theirs\nold\n"},
	} {
		assert.Equal(t, c.want, undoLines(c.before, c.written, c.now))
	}
}

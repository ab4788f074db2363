package web

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestLoginInNetrc(t *testing.T) {
	const netrc = "# machine a login old password old\nmachine a login ann password 1\nmachine b\n  password \"2\"\n  login bob\n"
	for _, c := range []struct{ text, server, want string }{
		{netrc, "a", "ann:1"}, {netrc, "b", "bob:2"}, {netrc, "c", ":"}, {netrc + "default login any password 3", "c", "any:3"},
		{"machine", "a", ":"},
	} {
		user, password := loginIn(c.text, c.server)
		assert.Equal(t, c.want, user+":"+password)
	}
}

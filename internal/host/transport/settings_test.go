package transport

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestWhichSettingWins(t *testing.T) {
	for _, c := range []struct {
		flag   string
		target Target
		want   string
	}{
		{"", Target{Args: "-l args -p 2"}, "args@h:2 strict"},
		{"", Target{User: "variable", Port: 1, Args: "-l args -p 2"}, "variable@h:1 strict"},
		{"", Target{User: "u", Args: "-o StrictHostKeyChecking=no"}, "u@h:22 off"},
		{"", Target{User: "u", HostKeyChecking: "strict", Args: "-o StrictHostKeyChecking=no"}, "u@h:22 strict"},
		{"accept-new", Target{User: "u", HostKeyChecking: "off"}, "u@h:22 accept-new"},
	} {
		c.target.Address, c.target.Args = "h", c.target.Args+" -F none"
		s, err := (&Dialer{HostKeyChecking: c.flag}).resolve(t.Context(), c.target)
		require.NoError(t, err)
		require.Equal(t, c.want, fmt.Sprintf("%s@%s %s", s.user, s.address(), s.checking))
	}
}

func TestJumpHosts(t *testing.T) {
	for jump, want := range map[string]string{
		"u@b": "u@b:22 via ", "a,ssh://u@b:2": "u@b:2 via a", "a,b,u@x@[::1]": "u@x@[::1]:22 via a,b", "%r@[::1]:2": "me@[::1]:2 via ",
	} {
		d := &Dialer{}
		s, err := d.resolve(t.Context(), Target{Address: "h", User: "me", Args: "-F none -J " + jump})
		require.NoError(t, err)
		hop, err := d.resolveJump(t.Context(), s)
		require.NoError(t, err)
		require.Equal(t, want, fmt.Sprintf("%s@%s via %s", hop.user, hop.address(), hop.jump))
	}
}

func TestADroppedConnectionHalvesTheHandshakes(t *testing.T) {
	var limit handshakeLimit
	for range 16 {
		require.NoError(t, limit.enter(t.Context()))
	}
	limit.leave(true)
	impatient, cancel := context.WithCancel(t.Context())
	cancel()
	require.Error(t, limit.enter(impatient), "15 are under way, and 8 are allowed")
	for range 8 {
		limit.leave(false)
	}
	require.NoError(t, limit.enter(t.Context()))
}

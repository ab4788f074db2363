//go:build linux

package transport

import (
	"fmt"
	"net"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAHostThatAcceptsNothingIsGivenUp(t *testing.T) {
	// Linux queues one connection for such a listener, and ignores further requests as a dead host does.
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	require.NoError(t, err)
	defer syscall.Close(socket)
	require.NoError(t, syscall.Bind(socket, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}))
	require.NoError(t, syscall.Listen(socket, 0))
	name, err := syscall.Getsockname(socket)
	require.NoError(t, err)
	address := fmt.Sprintf("127.0.0.1:%d", name.(*syscall.SockaddrInet4).Port)

	first, err := dialWithin(t.Context(), net.Dialer{}, time.Minute, "tcp", address)
	require.NoError(t, err)
	defer first.Close()
	_, err = dialWithin(t.Context(), net.Dialer{}, 50*time.Millisecond, "tcp", address)
	assert.ErrorContains(t, err, "no answer within 50ms")
}

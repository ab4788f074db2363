// Package transport reaches hosts, locally or over SSH, through one long-lived sh for each user.
// It owns all shell code and all quoting: callers pass paths and arguments as data.
package transport

import (
	"context"
	"errors"
	"io"
	"net"
	"sync"
	"time"
)

// Unreachable is the error of a host that cannot be reached, or that went away.
type Unreachable struct{ Err error }

func (u *Unreachable) Error() string { return u.Err.Error() }
func (u *Unreachable) Unwrap() error { return u.Err }

// IsUnreachable reports whether err means that the host is out of reach.
func IsUnreachable(err error) bool {
	var unreachable *Unreachable
	return errors.As(err, &unreachable)
}

// Target says how to reach a host. Empty fields come from the SSH configuration.
type Target struct {
	Local bool
	// Dir is where a local shell starts. If it is empty, that is this program's working folder.
	Dir                    string
	Address, User          string
	Port                   int
	Password               string
	KeyFile, KeyPassphrase string
	Args                   string // as for ssh: -J, -o, -F, -i
	HostKeyChecking        string
	Timeout                time.Duration
	// ConnectTimeout, if set, is a shorter time for the host to accept a direct connection.
	ConnectTimeout time.Duration
}

// process is a running sh.
type process struct {
	stdin  io.WriteCloser
	stdout io.Reader
	stderr io.Reader
	close  func()
	// exited is closed when the process has ended. It is nil where close waits for that.
	exited <-chan struct{}
}

// link is one way to a machine.
type link interface {
	start(ctx context.Context) (*process, error)
	dial(ctx context.Context, network, address string) (net.Conn, error)
	user() string
	// files is how many open files it costs.
	files() int
	// needsTerminal holds the Key of each become that has insisted on one.
	needsTerminal() *sync.Map
	// broken is nil while the link works.
	broken() error
	close()
}

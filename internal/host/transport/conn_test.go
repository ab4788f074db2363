package transport

import (
	"context"
	"net"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestLocalShellsWorkSideBySideUpToTheirLimit(t *testing.T) {
	conn := (&Dialer{Timeout: time.Minute}).Conn(Target{Local: true})
	defer conn.Reset()
	conn.room = 3
	var users, together sync.WaitGroup
	var shells sync.Map
	together.Add(conn.room)
	meet := make(chan struct{}, conn.room)
	for range 20 {
		users.Go(func() {
			assert.NoError(t, conn.Use(t.Context(), Become{}, func(shell *Shell) error {
				shells.Store(shell, true)
				// The first three go on only once all of them have a shell.
				select {
				case meet <- struct{}{}:
					together.Done()
					together.Wait()
				default:
				}
				_, err := shell.Identity(t.Context())
				return err
			}))
		})
	}
	users.Wait()
	count := 0
	shells.Range(func(_, _ any) bool { count++; return true })
	assert.Equal(t, 3, count)
}

type countedLink struct{ open *int }

func (countedLink) start(context.Context) (*process, error)                { return nil, net.ErrClosed }
func (countedLink) dial(context.Context, string, string) (net.Conn, error) { return nil, net.ErrClosed }
func (countedLink) user() string                                           { return "" }
func (countedLink) needsTerminal() *sync.Map                               { return new(sync.Map) }
func (countedLink) files() int                                             { return 1 }
func (countedLink) broken() error                                          { return nil }
func (l countedLink) close()                                               { *l.open-- }

func TestOpenConnectionsAreBounded(t *testing.T) {
	for name, c := range map[string]struct{ hosts, budget, mostOpen, loginsInThirdRound int }{
		"few hosts keep theirs":                       {500, 768, 500, 0},
		"within the open files, most are kept":        {900, 768, 768, 900 - 768},
		"those that were needed again are all kept":   {1500, 9000, 1500, 1},
		"a tiny budget still lets every host be used": {10, 2, 2, 10},
	} {
		dialer := &Dialer{open: openConns{budget: c.budget}}
		conns := make([]*Conn, c.hosts)
		for i := range conns {
			conns[i] = dialer.Conn(Target{})
		}
		open, mostOpen, logins := 0, 0, 0
		for round := range 3 {
			logins = 0
			for _, conn := range conns {
				release := dialer.open.hold(conn)
				if conn.link == nil {
					conn.link, open, logins = countedLink{&open}, open+1, logins+1
					dialer.open.connected(conn, 1)
				}
				mostOpen = max(mostOpen, open)
				release()
			}
			require.True(t, round > 0 || open <= maxOneTimers+1, name)
		}
		assert.LessOrEqual(t, mostOpen, c.mostOpen, name)
		assert.LessOrEqual(t, logins, c.loginsInThirdRound, name)
	}
}

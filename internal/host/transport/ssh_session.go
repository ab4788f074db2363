package transport

import (
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/crypto/ssh"
)

// session is a channel on which nothing runs yet.
type session struct {
	channel ssh.Channel
	exited  <-chan struct{}
	err     error
}

// spareSession is a channel that is opened ahead of need, which saves the next shell a round trip.
// sshd starts no process for it, so that shell still gets all that a login gives by then.
type spareSession struct {
	// next waits for it. It is nil if there is none.
	next atomic.Pointer[func() session]
	// refused says that sshd has no room for one.
	refused atomic.Bool
}

func (l *sshLink) openSession() session {
	channel, requests, err := l.client.OpenChannel("session", nil)
	if err != nil {
		return session{err: err}
	}
	return session{channel: channel, exited: watchExit(requests)}
}

// takeSession keeps a spare from the second on, since a run that changes nothing needs only one.
func (l *sshLink) takeSession() (channel ssh.Channel, exited <-chan struct{}, err error) {
	taken, ok := l.spare.take()
	if !ok {
		taken = l.openSession()
	}
	if taken.err != nil {
		return nil, nil, taken.err
	}
	if l.hadSession.Swap(true) && !l.spare.refused.Load() {
		next := sync.OnceValue(l.openSession)
		if l.spare.next.CompareAndSwap(nil, &next) {
			go next()
		}
	}
	return taken.channel, taken.exited, nil
}

func (s *spareSession) take() (_ session, ok bool) {
	next := s.next.Swap(nil)
	if next == nil {
		return session{}, false
	}
	spare := (*next)()
	if spare.err != nil {
		s.refused.Store(true)
		return session{}, false
	}
	select {
	case <-spare.exited: // sshd may close a channel that stays idle.
		return session{}, false
	default:
		return spare, true
	}
}

// watchExit returns a channel that is closed when the session's process has ended, or the session itself.
func watchExit(requests <-chan *ssh.Request) <-chan struct{} {
	exited := make(chan struct{})
	go func() {
		for request := range requests {
			_ = request.Reply(false, nil)
			if strings.HasPrefix(request.Type, "exit-") {
				break
			}
		}
		close(exited)
		ssh.DiscardRequests(requests)
	}()
	return exited
}

package execute

import (
	"bytes"
	"sync"
	"time"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/run/event"
)

// quietStart is how long a command runs before its output is shown. A quicker one has it in its result soon enough.
const quietStart = 300 * time.Millisecond

// liveOutput emits what a command prints in whole lines, so that no secret is cut in two before it is hidden.
type liveOutput struct {
	emit func(stream transport.Stream, lines string)

	mu      sync.Mutex
	showing bool
	ended   bool
	pending map[transport.Stream][]byte
}

// showOutput has the attempt's commands watched, until end is called.
func (a *attempt) showOutput() (end func()) {
	j := a.job
	live := &liveOutput{pending: map[transport.Stream][]byte{}, emit: func(stream transport.Stream, lines string) {
		e := j.event
		e.Kind, e.Stream, e.Msg, e.Start = event.Output, string(stream), lines, j.executor.Log.Elapsed()
		j.executor.Log.Emit(e)
	}}
	a.session.Watch = live.add
	timer := time.AfterFunc(quietStart, live.start)
	return func() {
		timer.Stop()
		live.end()
	}
}

func (l *liveOutput) add(stream transport.Stream, piece []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.pending[stream] = append(l.pending[stream], piece...)
	if l.showing && bytes.ContainsAny(piece, "\r\n") {
		l.flushLines(stream)
	}
}

func (l *liveOutput) start() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.ended {
		return
	}
	l.showing = true
	l.flushLines(transport.Stdout)
	l.flushLines(transport.Stderr)
}

func (l *liveOutput) end() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.showing {
		l.flush(transport.Stdout, len(l.pending[transport.Stdout]))
		l.flush(transport.Stderr, len(l.pending[transport.Stderr]))
	}
	l.showing, l.ended = false, true
}

// flushLines takes a carriage return for a line's end too, as progress bars have no other.
func (l *liveOutput) flushLines(stream transport.Stream) {
	l.flush(stream, bytes.LastIndexAny(l.pending[stream], "\r\n")+1)
}

func (l *liveOutput) flush(stream transport.Stream, length int) {
	if length > 0 {
		l.emit(stream, string(l.pending[stream][:length]))
		l.pending[stream] = l.pending[stream][length:]
	}
}

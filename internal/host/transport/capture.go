package transport

import (
	"errors"
	"io"
	"strconv"
	"strings"
	"sync"
	"time"
)

// What a command's children print after its end still counts, as in Ansible, until they have been quiet for a second.
// A daemon that never stops talking is left behind a little later.
const (
	quietTime     = time.Second
	maxLingerTime = 5 * time.Second
)

var (
	errOutputLost = errors.New("the shell that ran the command was killed, or a process that passes on its output")
	errNoRoom     = errors.New("no folder for temporary files can be written, or has room: set TMPDIR")
)

// capture follows one command through the marks of run.sh.
type capture struct {
	shell   *Shell
	watch   func(Stream, []byte)
	tooMuch func()
	pid     chan string
	// news has a value when anything has arrived. ended is closed when read has returned.
	news, ended chan struct{}

	mu             sync.Mutex
	stdout, stderr pipe
	status         int
	err            error
	// taken says that the result has been handed out, so that later output is nobody's.
	taken bool
}

// pipe is one of the command's outputs.
type pipe struct {
	splitter *splitter
	output   capped
	// whole says that the command has exited, and all that it wrote is here. closed says that no more can come.
	begun, whole, closed bool
}

func newCapture(shell *Shell, id string, watch func(Stream, []byte), tooMuch func()) *capture {
	c := &capture{
		shell: shell, watch: watch, tooMuch: tooMuch,
		pid: make(chan string, 1), news: make(chan struct{}, 1), ended: make(chan struct{}),
	}
	for stream, p := range map[Stream]*pipe{Stdout: &c.stdout, Stderr: &c.stderr} {
		p.splitter = &splitter{
			prefix: []byte("\x01" + id + " "),
			text:   func(piece []byte) { c.addText(stream, p, piece) },
			mark:   func(mark string) { c.addMark(p, mark) },
		}
	}
	return c
}

func offer[T any](to chan<- T, v T) {
	select {
	case to <- v:
	default:
	}
}

func (c *capture) addText(stream Stream, p *pipe, piece []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !p.begun {
		c.shell.stderr.add(string(piece)) // It is the login's, and may explain why the shell does not start.
		return
	}
	if c.taken {
		return
	}
	_, _ = p.output.Write(piece)
	if len(p.output.data) > MaxOutput {
		c.err = errTooMuchOutput
		c.tooMuch()
		return
	}
	if c.watch != nil {
		c.watch(stream, piece)
	}
	offer(c.news, struct{}{})
}

func (c *capture) addMark(p *pipe, mark string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	word, number, _ := strings.Cut(mark, " ")
	switch word {
	case "begin":
		p.begun = true
	case "pid":
		if pid, _ := strconv.Atoi(number); pid > 1 {
			offer(c.pid, number)
		}
	case "exit":
		p.whole = true
		c.status, _ = strconv.Atoi(number)
	case "no-folder":
		c.err = ErrNoFolder
	case "no-file":
		c.err = errNoRoom
	case "closed", "lost":
		p.closed = true
	}
	offer(c.news, struct{}{})
}

// progress says whether the command is over, and whether both pipes are closed too.
func (c *capture) progress() (over, closed bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	over = (c.stdout.whole || c.stdout.closed) && (c.stderr.whole || c.stderr.closed)
	return over, c.stdout.closed && c.stderr.closed
}

// readStdout stops at the last mark, since what follows belongs to the next request.
func (c *capture) readStdout(from io.Reader, failed chan<- error) {
	buffer := make([]byte, 8<<10)
	for closed := false; !closed; {
		n, err := from.Read(buffer)
		c.stdout.splitter.feed(buffer[:n])
		if err != nil {
			failed <- err
			return
		}
		c.mu.Lock()
		closed = c.stdout.closed
		c.mu.Unlock()
	}
}

// read waits for the end of the output, and leaves the shell ready for its next request, or closed.
func (c *capture) read(r *replies) error {
	defer close(c.ended)
	closed, err := c.wait(r.reader)
	if closed {
		if _, err := io.WriteString(c.shell.process.stdin, "\n"); err != nil {
			c.shell.close()
		}
		return nil
	}
	if over, _ := c.progress(); !over {
		return err
	}
	c.shell.close()
	return nil
}

func (c *capture) wait(stdout io.Reader) (closed bool, err error) {
	failed := make(chan error, 1)
	go c.readStdout(stdout, failed)
	var quiet, enough <-chan time.Time
	for {
		select {
		case <-c.news:
		case <-quiet:
			return false, nil
		case <-enough:
			return false, nil
		case err := <-failed:
			return false, err
		case <-c.shell.closed:
			return false, io.EOF
		case <-c.shell.stderr.done:
			return false, io.EOF
		}
		over, closed := c.progress()
		if closed {
			return true, nil
		}
		if over {
			quiet = time.After(quietTime)
		}
		if over && enough == nil {
			enough = time.After(maxLingerTime)
		}
	}
}

func (c *capture) result() (Output, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.taken = true
	if c.err != nil {
		return Output{}, c.err
	}
	out := Output{Status: c.status, Stdout: c.stdout.output.data, Stderr: c.stderr.output.data}
	if !c.stdout.whole || !c.stderr.whole {
		return out, errOutputLost
	}
	return out, nil
}

package transport

import (
	"crypto/rand"
	"io"
	"path"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// stderrWatch keeps the end of what a shell says on standard error, and answers the prompt of a become once.
type stderrWatch struct {
	// prompt is the one that sudo is given. su and doas have their own.
	prompt string
	become Become
	stdin  io.WriteCloser
	done   chan struct{}
	// command gets the stream while a command runs.
	command atomic.Pointer[splitter]

	mu      sync.Mutex
	tail    string
	prompts int
	// settled says that nothing will ask any more.
	settled bool
}

func watchStderr(p *process, become Become) *stderrWatch {
	w := &stderrWatch{
		prompt: "password-" + rand.Text() + ":", become: become, stdin: p.stdin, done: make(chan struct{}), settled: become.User == "",
	}
	go w.read(p.stderr)
	return w
}

func (w *stderrWatch) read(stderr io.Reader) {
	defer close(w.done)
	buffer := make([]byte, 4<<10)
	for {
		n, err := stderr.Read(buffer)
		if command := w.command.Load(); command != nil {
			command.feed(buffer[:n])
		} else {
			w.add(string(buffer[:n]))
		}
		if err != nil {
			return
		}
	}
}

// add gives the password at the first prompt, and gives up at the second.
func (w *stderrWatch) add(text string) {
	const keep = 1024
	w.mu.Lock()
	defer w.mu.Unlock()
	rest, prompted := w.cutPrompt(w.tail + text)
	w.tail = rest[max(0, len(rest)-keep):]
	if !prompted {
		return
	}
	w.prompts++
	if w.prompts == 1 && w.become.Password != "" {
		_, _ = io.WriteString(w.stdin, w.become.Password+"\n")
	} else {
		_ = w.stdin.Close()
	}
}

// anyPrompt is a last line that has no end yet, and stops at a colon. So a prompt is known in any language.
var anyPrompt = regexp.MustCompile(`[^\r\n]+[:：] ?$`)

func (w *stderrWatch) cutPrompt(text string) (rest string, found bool) {
	if w.settled {
		return text, false
	}
	if w.become.Method == Sudo {
		before, after, found := strings.Cut(text, w.prompt)
		return before + after, found
	}
	line := anyPrompt.FindString(text)
	speaker, _, _ := strings.Cut(line, ":")
	switch path.Base(speaker) {
	case ".", "su", "doas", "sudo", "sh": // There is no such line, or it is a message that comes in pieces.
		return text, false
	}
	return strings.TrimSuffix(text, line), true
}

// settle ends the answering of prompts, and returns how many there were.
func (w *stderrWatch) settle() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.settled = true
	return w.prompts
}

// awaitEnd waits only a moment, as a process that lives on may hold the stream open.
func (w *stderrWatch) awaitEnd() {
	select {
	case <-w.done:
	case <-time.After(200 * time.Millisecond):
	}
}

func (w *stderrWatch) text() string {
	w.awaitEnd()
	w.mu.Lock()
	defer w.mu.Unlock()
	return strings.TrimSpace(promptFrame.ReplaceAllString(w.tail, ""))
}

// promptFrame is what sudo-rs prints round the prompt that it is given: its own name before, and PAM's question after.
var promptFrame = regexp.MustCompile(`\[sudo(-rs)?: \] [^:\n]*: ?`)

package transport

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// ErrBecome is the error of a sudo that refused. Nothing has run.
var ErrBecome = errors.New("cannot become")

// IsPlainSudo reports whether a program's name or some flags ask for no more than is done anyway.
func IsPlainSudo(words string) bool {
	for word := range strings.FieldsSeq(words) {
		if !slices.Contains([]string{"sudo", "/usr/bin/sudo", "-H", "-S", "-n"}, word) {
			return false
		}
	}
	return true
}

// stderrWatch keeps the end of what a shell says on standard error, and answers sudo's prompt once.
type stderrWatch struct {
	prompt string
	done   chan struct{}
	// command gets the stream while a command runs.
	command atomic.Pointer[splitter]

	mu      sync.Mutex
	tail    string
	prompts int
}

func watchStderr(p *process, password string) *stderrWatch {
	w := &stderrWatch{prompt: "password-" + rand.Text() + ":", done: make(chan struct{})}
	go w.read(p, password)
	return w
}

func (w *stderrWatch) read(p *process, password string) {
	defer close(w.done)
	buffer := make([]byte, 4<<10)
	for {
		n, err := p.stderr.Read(buffer)
		if command := w.command.Load(); command != nil {
			command.feed(buffer[:n])
		} else {
			answer(p.stdin, w.add(string(buffer[:n])), password)
		}
		if err != nil {
			return
		}
	}
}

// answer gives the password at the first prompt, and gives up at the second.
func answer(stdin io.WriteCloser, prompt int, password string) {
	switch {
	case prompt == 1:
		_, _ = io.WriteString(stdin, password+"\n")
	case prompt > 1:
		_ = stdin.Close()
	}
}

// add returns the number of the prompt that text completes, or 0.
func (w *stderrWatch) add(text string) int {
	const keep = 1024
	w.mu.Lock()
	defer w.mu.Unlock()
	w.tail += text
	before, after, prompted := strings.Cut(w.tail, w.prompt)
	w.tail = before + after
	w.tail = w.tail[max(0, len(w.tail)-keep):]
	if !prompted {
		return 0
	}
	w.prompts++
	return w.prompts
}

func (w *stderrWatch) text() string {
	select {
	case <-w.done:
	case <-time.After(200 * time.Millisecond):
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	return strings.TrimSpace(promptFrame.ReplaceAllString(w.tail, ""))
}

// promptFrame is what sudo-rs prints round the prompt that it is given: its own name before, and PAM's question after.
var promptFrame = regexp.MustCompile(`\[sudo(-rs)?: \] [^:\n]*: ?`)

func (w *stderrWatch) promptCount() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.prompts
}

// sudo replaces the shell with one of another user. Nothing more is sent until that one has answered,
// so a password is never read as a command, nor a command as a password.
func (s *Shell) sudo(ctx context.Context) error {
	nonce := rand.Text()
	args := []string{"-n"}
	if s.become.Password != "" {
		args = []string{"-S", "-p", s.stderr.prompt}
	}
	line := new(script).call("exec sudo",
		append(args, "-H", "-u", s.become.User, "--", "sh", "-c", `printf '\n%s 0\n' "$0"; exec sh`, nonce)...).code("\n")
	defer context.AfterFunc(ctx, s.close)()
	defer time.AfterFunc(silenceFactor*s.timeout, s.close).Stop()
	_, err := s.process.stdin.Write(line.text.Bytes())
	if err == nil {
		err = (&replies{reader: s.reader, nonce: []byte(nonce + " ")}).skip()
	}
	if err == nil {
		return nil
	}
	said, prompts := s.stderr.text(), s.stderr.promptCount()
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case s.link.broken() != nil:
		return s.lost(err)
	}
	return fmt.Errorf("%w %s: %s", ErrBecome, s.become.User, explainSudo(said, prompts))
}

// explainSudo knows the messages of sudo and of sudo-rs. A second prompt tells of a wrong password in any language.
func explainSudo(said string, prompts int) string {
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(said, phrase) })
	}
	switch {
	case prompts == 0 && says("password is required", "interactive authentication is required", "nteraction is required"):
		return said + ". Give -K, or set ansible_become_password"
	case prompts > 1 || says("incorrect password", "incorrect authentication attempt"):
		return "the sudo password is wrong"
	case says("must have a tty"):
		return said + ". Turn requiretty off for this user in sudoers"
	case said == "":
		return "sudo did not answer"
	}
	return said
}

package transport

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/runner/runner/internal/text/shlex"
)

// script builds shell text from the library's function names and quoted words.
type script struct {
	text bytes.Buffer
	err  error
	// takesInput is for the last script of a shell, which reads what follows it as data.
	takesInput bool
	// awaitsLine is for a script that reads one more line from the shell's input, as descriptor 9.
	awaitsLine bool
}

func (b *script) input() string {
	if b.takesInput {
		return "; exit"
	}
	if b.awaitsLine {
		return " 9<&0 </dev/null"
	}
	return " </dev/null"
}

// request ends the compound command that head has begun.
func (b *script) request(head string) string {
	const slowForBash = 32 << 10
	text := head + b.text.String() + "\n}" + b.input() + "\n"
	if len(text) < slowForBash || b.takesInput || b.awaitsLine {
		return text
	}
	// Bash reads its input a byte at a time, and so leaves all that follows a line to head. Its array cannot come from the environment.
	return fmt.Sprintf("[ -z \"${BASH_VERSINFO-}\" ] || eval \"$(head -c %d)\"\n%s", len(text), text)
}

func (b *script) code(text string) *script {
	b.text.WriteString(text)
	return b
}

func (b *script) call(function string, args ...string) *script {
	b.text.WriteString(function)
	for _, arg := range args {
		b.code(" ").word(arg)
	}
	return b
}

// word adds quoted text, with no space before it.
func (b *script) word(text string) *script {
	if strings.Contains(text, "\x00") {
		b.err = errors.New("a path or an argument holds a NUL character")
	}
	return b.code(shlex.Quote(text))
}

// printable encodes any bytes for printf's %b.
func printable(data []byte) string {
	var b strings.Builder
	b.Grow(len(data))
	plainFrom := 0
	for i, c := range data {
		if c == '\\' || c >= 0x7f || c < ' ' && c != '\n' && c != '\t' {
			b.Write(data[plainFrom:i])
			b.Write([]byte{'\\', '0', '0' + c>>6, '0' + c>>3&7, '0' + c&7})
			plainFrom = i + 1
		}
	}
	b.Write(data[plainFrom:])
	return b.String()
}

// replies reads the frames of one request.
type replies struct {
	reader *bufio.Reader
	nonce  []byte
}

var errGarbled = errors.New("the host's reply makes no sense")

// frame copies output to w up to the next mark, and returns the mark's status.
func (r *replies) frame(w io.Writer) (int, error) {
	// The newline before a mark belongs to the mark, so each is held back until the next line is seen.
	for held := false; ; {
		line, err := r.reader.ReadSlice('\n')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return 0, err
		}
		if status, isMark := bytes.CutPrefix(line, r.nonce); isMark && held {
			n, err := strconv.Atoi(strings.TrimSpace(string(status)))
			if err != nil {
				return 0, errGarbled
			}
			return n, nil
		}
		if held {
			if _, err := w.Write([]byte{'\n'}); err != nil {
				return 0, err
			}
		}
		line, held = bytes.CutSuffix(line, []byte{'\n'})
		if len(line) > 0 {
			if _, err := w.Write(line); err != nil {
				return 0, err
			}
		}
	}
}

// skip passes over a frame.
func (r *replies) skip() error {
	_, err := r.frame(io.Discard)
	return err
}

// capped keeps one byte more than the limit, so that callers can tell when it was passed.
type capped struct{ data []byte }

func (c *capped) Write(p []byte) (int, error) {
	c.data = append(c.data, p[:min(len(p), MaxOutput+1-len(c.data))]...)
	return len(p), nil
}

func (r *replies) bytes() ([]byte, int, error) {
	var out capped
	status, err := r.frame(&out)
	return out.data, status, err
}

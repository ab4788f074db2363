package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/runner/runner/cmd/runner/internal/report"
)

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// ask reads a line from the terminal or, in a pipe, from standard input.
func ask(question string, secret bool) (string, error) {
	fmt.Fprint(os.Stderr, "\r", question)
	if secret && isTerminal(os.Stdin) {
		defer fmt.Fprintln(os.Stderr)
		// Ctrl-C must not leave the terminal without its echo.
		state, err := term.MakeRaw(int(os.Stdin.Fd()))
		if err != nil {
			return "", err
		}
		defer func() { _ = term.Restore(int(os.Stdin.Fd()), state) }()
		answer, err := term.NewTerminal(struct {
			io.Reader
			io.Writer
		}{os.Stdin, io.Discard}, "").ReadPassword("")
		if err != nil {
			return "", exitCode(exitInterrupted)
		}
		return answer, nil
	}
	var line []byte
	for one := make([]byte, 1); ; line = append(line, one[0]) {
		if n, err := os.Stdin.Read(one); n == 0 && len(line) == 0 {
			return "", fmt.Errorf("no answer: %w", err)
		} else if n == 0 || one[0] == '\n' {
			return strings.TrimSuffix(string(line), "\r"), nil
		}
	}
}

func textReport(verbose bool) *report.Text {
	text := &report.Text{Out: os.Stdout, Err: os.Stderr, Verbose: verbose}
	if isTerminal(os.Stdout) && os.Getenv("TERM") != "dumb" {
		width, _, _ := term.GetSize(int(os.Stdout.Fd()))
		text.Width = cmp.Or(max(width, 0), 80)
		text.Color = os.Getenv("NO_COLOR") == ""
	}
	return text
}

package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"golang.org/x/term"

	"github.com/runner/runner/cmd/runner/internal/report"
)

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

type askFunc = func(question string, secret bool) (string, error)

// ask reads a line from the terminal or, in a pipe, from standard input.
func ask(question string, secret bool) (string, error) {
	fmt.Fprint(os.Stderr, "\r", question)
	if secret && isTerminal(os.Stdin) {
		return readPassword()
	}
	return readLine()
}

func readPassword() (string, error) {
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

// readLine reads byte by byte, so that the next answer stays in the pipe.
func readLine() (string, error) {
	var line []byte
	one := make([]byte, 1)
	for {
		n, err := os.Stdin.Read(one)
		if n == 0 && len(line) == 0 {
			return "", fmt.Errorf("no answer: %w", err)
		}
		if n == 0 || one[0] == '\n' {
			return strings.TrimSuffix(string(line), "\r"), nil
		}
		line = append(line, one[0])
	}
}

// answers keeps what the user has typed, by question. A plan goes through its playbook twice, and both passes need the same answers.
type answers struct {
	mu    sync.Mutex
	given map[string][]string
}

// replaying returns the askFunc of one pass. It asks only what no earlier pass has asked as often.
func (a *answers) replaying(ask askFunc) askFunc {
	used := map[string]int{}
	return func(question string, secret bool) (string, error) {
		a.mu.Lock()
		defer a.mu.Unlock()
		if used[question] == len(a.given[question]) {
			answer, err := ask(question, secret)
			if err != nil {
				return "", err
			}
			if a.given == nil {
				a.given = map[string][]string{}
			}
			a.given[question] = append(a.given[question], answer)
		}
		used[question]++
		return a.given[question][used[question]-1], nil
	}
}

func textReport(verbose bool) *report.Text {
	text := &report.Text{Out: os.Stdout, Err: os.Stderr, Verbose: verbose, ForMolecule: os.Getenv("MOLECULE_FILE") != ""}
	if isTerminal(os.Stdout) && os.Getenv("TERM") != "dumb" {
		width, _, _ := term.GetSize(int(os.Stdout.Fd()))
		text.Width = cmp.Or(max(width, 0), 80)
		text.Color = os.Getenv("NO_COLOR") == ""
	}
	return text
}

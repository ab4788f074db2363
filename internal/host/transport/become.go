package transport

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/runner/runner/internal/text/shlex"
)

// Become names the user that a shell runs as, and the way there. The zero value is the login user.
type Become struct {
	User, Password string
	Method         Method
	// Exe and Flags replace the method's program and its usual flags. As in Ansible, they are shell code.
	Exe, Flags string
}

// Method is a kind of program that gives a shell of another user.
type Method uint8

// The methods.
const (
	Sudo Method = iota
	Su
	Doas
)

func (m Method) String() string { return [...]string{"sudo", "su", "doas"}[m] }

// Key is equal for shells that see the same: another method or flag may give another home, or other variables.
func (b Become) Key() string {
	if b.User == "" {
		return ""
	}
	return strings.Join([]string{b.User, b.Method.String(), b.Exe, b.Flags}, "\x00")
}

// ErrBecome is the error of a sudo, su or doas that refused. Nothing has run.
var ErrBecome = errors.New("cannot become")

// terminal says whether the program of a become gets one. The shell behind it keeps its three pipes in any case.
type terminal uint8

const (
	noTerminal terminal = iota
	// idleTerminal only has to exist, as for sudo's requiretty.
	idleTerminal
	// passwordTerminal is where the password is typed, as doas wants it.
	passwordTerminal
)

// refusal is what the program of a become has said when it failed.
type refusal struct {
	become  Become
	said    string
	prompts int
}

func (r *refusal) Unwrap() error { return ErrBecome }
func (r *refusal) Error() string {
	return fmt.Sprintf("%v %s: %s", ErrBecome, r.become.User, r.explain())
}

func (r *refusal) says(phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(r.said, phrase) })
}

func (r *refusal) lacksPassword() bool {
	return r.prompts == 0 && r.says("password is required", "uthentication is required", "nteraction is required",
		"Authentication required", "Authorization required")
}

// explain knows the messages of sudo, sudo-rs, su and doas. A second prompt tells of a wrong password in any language.
func (r *refusal) explain() string {
	const advice = ". Give -K, or set ansible_become_password"
	method := r.become.Method.String()
	switch {
	case r.lacksPassword():
		return r.said + advice
	case r.prompts > 0 && r.become.Password == "":
		return method + " asks for a password" + advice
	case r.prompts > 1, r.prompts > 0 && r.says("incorrect password", "incorrect authentication attempt", "Authentication fail"):
		return "the " + method + " password is wrong"
	case r.said == "":
		return method + " did not answer"
	}
	return r.said
}

// wants tells from the message which terminal would help.
func (r *refusal) wants() terminal {
	switch {
	case r.says("must have a tty"):
		return idleTerminal
	case r.become.Password != "" && r.become.Method != Sudo && r.lacksPassword():
		return passwordTerminal
	}
	return noTerminal
}

// startShell gives the program of a become a terminal only once it has asked for one.
func startShell(ctx context.Context, l link, become Become, timeout time.Duration) (*Shell, error) {
	on := noTerminal
	if _, known := l.needsTerminal().Load(become.Key()); known {
		on = idleTerminal
	}
	shell, err := startShellOn(ctx, l, become, timeout, on)
	refused, isRefusal := errors.AsType[*refusal](err)
	if !isRefusal || refused.wants() <= on {
		return shell, err
	}
	if refused.wants() == idleTerminal {
		l.needsTerminal().Store(become.Key(), true)
	}
	return startShellOn(ctx, l, become, timeout, refused.wants())
}

// changeUser replaces the shell with one of another user. Nothing more is sent until that one has answered,
// so a password is never read as a command, nor a command as a password.
func (s *Shell) changeUser(ctx context.Context, on terminal) error {
	nonce := rand.Text()
	line := on.around(s.become.command(nonce, s.stderr.prompt, on))
	if strings.Contains(line, "\x00") {
		return fmt.Errorf("%w %q: its settings hold a NUL character", ErrBecome, s.become.User)
	}
	defer context.AfterFunc(ctx, s.close)()
	defer time.AfterFunc(silenceFactor*s.timeout, s.close).Stop()
	_, err := io.WriteString(s.process.stdin, line+"\n")
	if err == nil {
		err = (&replies{reader: s.reader, nonce: []byte(nonce + " ")}).skip()
	}
	if err == nil {
		return s.letIn(nonce, on)
	}
	said := s.stderr.text()
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case s.link.broken() != nil:
		return s.lost(err)
	}
	return &refusal{s.become, said, s.stderr.settle()}
}

// letIn follows the answer of the new shell.
func (s *Shell) letIn(nonce string, on terminal) error {
	prompts := s.stderr.settle()
	if on == passwordTerminal && prompts == 0 {
		// What waits for the password would take the first command for it.
		return &refusal{become: s.become, said: s.become.Method.String() + " wanted a password, and then did not ask for it"}
	}
	if s.become.Method == Sudo {
		return nil
	}
	if _, err := io.WriteString(s.process.stdin, nonce+"\n"); err != nil {
		return s.lost(err)
	}
	return nil
}

// command is shell code that starts the other user's sh, which first prints the nonce.
func (b Become) command(nonce, prompt string, on terminal) string {
	program := cmp.Or(b.Exe, b.Method.String())
	user := shlex.Quote(b.User)
	// It holds no $, which sudo -i would have the login shell expand.
	greet := "echo; echo " + nonce + " 0; "
	if b.Method == Sudo {
		return program + " " + b.sudoFlags(prompt) + " -u " + user + " -- sh -c " + shlex.Quote(greet+"exec sh")
	}
	// These prompts are only guessed, so the shell drops all input up to the nonce, in case a password was sent in vain.
	start := "sh -c " + shlex.Quote(greet+`while read -r line; do [ "$line" != `+nonce+` ] || exec sh; done`)
	if b.Method == Su {
		return program + " " + b.Flags + " " + user + " -c " + shlex.Quote("exec "+start)
	}
	if on == passwordTerminal {
		return program + " " + b.Flags + " -u " + user + " " + start
	}
	return program + " -n " + b.Flags + " -u " + user + " " + start
}

// nonInteractive is sudo's -n, also among other flags that take no value.
var nonInteractive = regexp.MustCompile(`(^|\s)(?:--non-interactive|-([AbEHikPSs]*)n([AbEHikPSs]*))(\s|$)`)

func (b Become) sudoFlags(prompt string) string {
	flags := cmp.Or(b.Flags, "-H")
	if b.Password == "" {
		return "-n " + flags
	}
	return "-S " + nonInteractive.ReplaceAllString(flags, "$1-S$2$3$4") + " -p " + shlex.Quote(prompt)
}

// around returns the line that replaces the login's shell with command. The host's script makes the terminal, whose output
// goes to standard error. The command gets the login's own pipes back.
func (t terminal) around(command string) string {
	if t == noTerminal {
		return "exec " + command
	}
	const lacking = `command -v script >/dev/null || { echo 'it needs a terminal, and the host has no script to make one' >&2; exit 1; }; `
	inner := `SHELL=$R_SHELL; unset R_SHELL; exec ` + command + " <&3 >&4 2>&5 3<&- 4>&- 5>&-"
	inTerminal := `R_SHELL=$SHELL SHELL=/bin/sh exec script -qc ` + shlex.Quote(inner) + " /dev/null >&2"
	typing := ":"
	if t == passwordTerminal {
		typing = `IFS= read -r line && printf '%s\n' "$line"`
	}
	return lacking + "exec 3<&0 4>&1 5>&2; { " + typing + "; } | { " + inTerminal + "; }; exit"
}

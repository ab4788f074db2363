package module

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/runner/runner/internal/value"
)

// Umask declares the argument umask, of a module whose programs make files.
func Umask() Arg {
	return Text("umask", `The umask for what it makes, in octal, such as "0022".`).OrEmpty().WithCheck(func(v value.Value) error {
		if _, err := strconv.ParseUint(strings.TrimPrefix(v.AsString(), "0o"), 8, 9); err != nil {
			return errors.New("umask must be an octal integer")
		}
		return nil
	})
}

// WithUmask has a command obey that argument.
func (a Args) WithUmask(command Command) Command {
	if a.Has("umask") {
		umask := strings.TrimPrefix(a.String("umask"), "0o")
		command.Argv = slices.Concat([]string{"sh", "-c", `umask "$0" && exec "$@"`, umask}, command.Argv)
	}
	return command
}

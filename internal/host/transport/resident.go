package transport

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// Fork is a command that runs in a fork of a resident: a program that is slow to start, and so stays on the host.
//
// A resident takes the place of a shell of its own. It outlasts the other shells of its user for as long as a new login gives what
// it has itself, which it checks before each fork by looking at the task's shell.
type Fork struct {
	// Resident starts the program, and Code is the first that it reads. Commands share one only if these, Kind and Env are equal.
	Resident   []string
	Code, Kind string
	Env        map[string]string
	// Parts each end with their only newline. A resident gets each once.
	Parts []*Kept
	Args  []string
	Stdin []byte
}

// ErrDeclined says that the host cannot keep that resident. Nothing has run.
var ErrDeclined = errors.New("the resident program did not start")

// resident is what a Shell knows of the program that has replaced it.
type resident struct {
	key string
	// inTheWay says that it holds files which a command may want to unmount or write over.
	inTheWay bool
}

// maxOtherResidents is how many of other kinds stay when one starts.
const maxOtherResidents = 1

// Fork runs a command to its end, as shell.Run would.
func (c *Conn) Fork(ctx context.Context, shell *Shell, f Fork) (Output, error) {
	if _, err := shell.Identity(ctx); err != nil {
		return Output{}, err
	}
	key := fmt.Sprintf("%q", []any{f.Resident, f.Kind, f.Env})
	kept := c.takeResident(shell, key)
	if kept != nil {
		defer c.keepResident(kept)
	}
	if err := c.endGuestsForFork(ctx, shell); err != nil {
		return Output{}, err
	}
	if kept != nil {
		out, err := kept.fork(ctx, shell.pid, "", f)
		if !errors.Is(err, ErrDeclined) {
			return out, err
		}
	}
	c.endOtherResidents(key)
	fresh, err := shell.startResident(ctx, key, f)
	if err != nil {
		return Output{}, err
	}
	defer c.keepResident(fresh)
	return fresh.fork(ctx, shell.pid, f.Code, f)
}

func (c *Conn) takeResident(beside *Shell, key string) *Shell {
	c.mu.Lock()
	defer c.mu.Unlock()
	i := slices.IndexFunc(c.idle, func(s *Shell) bool { return s.resident != nil && s.resident.key == key && s.become == beside.become })
	if i < 0 {
		return nil
	}
	taken := c.idle[i]
	c.idle = slices.Delete(c.idle, i, i+1)
	return taken
}

// keepResident makes room for it among the idle shells. While it worked, it was the second channel of a busy one.
func (c *Conn) keepResident(s *Shell) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if s.link != c.link || s.isClosed() {
		s.close()
		return
	}
	c.idle = append(c.idle, s)
	if s.isGuest() {
		c.dialer.guests.add(s.identity.Kernel, c)
	}
	if oldest := c.idle[0]; c.busy+len(c.idle) > c.room {
		c.endIdle(func(other *Shell) bool { return other == oldest })
	}
}

// endOtherResidents spares those that were used last.
func (c *Conn) endOtherResidents(key string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	others := slices.DeleteFunc(slices.Clone(c.idle), func(s *Shell) bool { return s.resident == nil || s.resident.key == key })
	surplus := others[:max(0, len(others)-maxOtherResidents)]
	c.endIdle(func(s *Shell) bool { return slices.Contains(surplus, s) })
}

// startResident gives the program what Run gives a user's own command: the login's PATH, and the variables.
func (s *Shell) startResident(ctx context.Context, key string, f Fork) (*Shell, error) {
	body := &script{takesInput: true}
	body.code("r_mark; PATH=$r_login_path\n")
	for _, name := range slices.Sorted(maps.Keys(f.Env)) {
		if !environmentName.MatchString(name) {
			return nil, ErrDeclined
		}
		body.call("export", name+"="+f.Env[name]).code("\n")
	}
	body.call("exec", f.Resident...)
	fresh, err := startShell(ctx, s.link, s.become, s.timeout)
	if err != nil {
		return nil, err
	}
	if err := fresh.request(ctx, body, nil, (*replies).skip); err != nil {
		fresh.close()
		return nil, err
	}
	fresh.resident = &resident{key: key}
	return fresh, nil
}

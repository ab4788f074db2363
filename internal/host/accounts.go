package host

import (
	"context"
	"fmt"
	"io/fs"
	"strconv"
	"strings"

	"github.com/runner/runner/internal/host/transport"
)

// Login is a session's user, as the owner of new files.
type Login struct {
	UID, GID                int64
	User, Group, WorkingDir string
}

// Looker is a Session, as modules have it.
type Looker interface {
	Look(context.Context, transport.Probe) (transport.Finding, error)
}

func whoAmIProbe() transport.Probe { return query("r_whoami") }

// WhoAmI costs a round trip only once for each shell.
func WhoAmI(ctx context.Context, s Looker) (Login, error) {
	found, err := s.Look(ctx, whoAmIProbe())
	ids, dir, _ := strings.Cut(strings.TrimSuffix(string(found.Output), "\n"), "\n")
	fields := append(strings.Split(ids, ":"), "", "", "")
	me := Login{User: fields[2], Group: fields[3], WorkingDir: dir}
	me.UID, _ = strconv.ParseInt(fields[0], 10, 64)
	me.GID, _ = strconv.ParseInt(fields[1], 10, 64)
	return me, err
}

// login keeps its answer through the changes that cannot alter a shell's own ids.
func (s *Session) login(ctx context.Context) (transport.Finding, error) {
	if found, known := s.logins.get(s); known {
		return found, nil
	}
	found, err := s.look(ctx, whoAmIProbe())
	if err == nil {
		s.logins.set(s, found)
	}
	return found, err
}

// Unnamed is what stat gives as the name of an id that has none.
const Unnamed = "UNKNOWN"

// AccountProbe asks for a line of "passwd" or "group", by name or id. It finds accounts from a directory service too.
func AccountProbe(database, key string) transport.Probe { return query("r_account", database, key) }

// Account looks up a user or group by name or id. The id is -1 for a name that the host does not know.
func Account(ctx context.Context, s Looker, database, key string) (name string, id int64, err error) {
	found, err := s.Look(ctx, AccountProbe(database, key))
	if fields := strings.Split(string(found.Output), ":"); len(fields) > 2 {
		id, _ = strconv.ParseInt(fields[2], 10, 64)
		return fields[0], id, err
	}
	if id, notNumber := strconv.ParseInt(key, 10, 64); notNumber == nil {
		return Unnamed, id, err
	}
	return key, -1, err
}

// Expand replaces a leading "~", "~USER" or "$HOME" with that home folder. A HOME in the task's environment overrides the user's own.
func (s *Session) Expand(ctx context.Context, path string) (string, error) {
	first, _, _ := strings.Cut(path, "/")
	switch {
	case first == "~" || first == "$HOME" || first == "${HOME}":
		if home, isSet := s.Env["HOME"]; isSet {
			return home + path[len(first):], nil
		}
		home, _, err := s.Identity(ctx)
		return home + path[len(first):], err
	case !strings.HasPrefix(first, "~"):
		return path, nil
	}
	found, err := s.look(ctx, AccountProbe("passwd", first[1:]))
	if fields := strings.Split(string(found.Output), ":"); len(fields) > 5 {
		return fields[5] + path[len(first):], err
	}
	if err == nil && first != path {
		err = fmt.Errorf("the home folder of %s: %w", first[1:], fs.ErrNotExist)
	}
	return path, err
}

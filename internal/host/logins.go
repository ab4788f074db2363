package host

import (
	"context"
	"path"
	"regexp"
	"sync"

	"github.com/runner/runner/internal/host/transport"
)

// Ansible starts a new session, and goes through sudo anew, for each task. A kept shell stands in for that
// only until something may have changed what those would give.

// lastLoginChange is the last such change before the task. Later ones do not count, since one task has one login.
func (s *Session) lastLoginChange() moment {
	if s.loginChange == nil {
		last := s.clock.lastLoginChange()
		s.loginChange = &last
	}
	return *s.loginChange
}

// use gives work a shell that was started after that change.
func (s *Session) use(ctx context.Context, work func(*transport.Shell) error) error {
	return s.conn.UseSince(ctx, s.Become, s.lastLoginChange().time, work)
}

// hasSameRights says that the user may still see what they saw then. Only sudo picks up new groups, and root needs none.
func (s *Session) hasSameRights(then stamp) bool {
	return s.Become.User == "" || s.Become.User == "root" || then.tick >= s.lastLoginChange().tick
}

// perLogin keeps something that a shell has told of itself, for each user, for as long as that shell would be used.
type perLogin[T any] struct{ byUser sync.Map }

type told[T any] struct {
	value T
	// after is the tick of a change that the shell was started after.
	after int64
}

func (p *perLogin[T]) get(s *Session) (value T, known bool) {
	stored, _ := p.byUser.Load(s.Become.Key())
	kept, known := stored.(told[T])
	if !known || kept.after < s.lastLoginChange().tick {
		return value, false
	}
	return kept.value, true
}

func (p *perLogin[T]) set(s *Session, value T) {
	p.byUser.Store(s.Become.Key(), told[T]{value, s.lastLoginChange().tick})
}

// readAtLogin matches what sudo, PAM, the account databases and a shell's start-up files read or run:
// the system's folders, hidden files and folders, and files that are named like shell code or a list of variables.
var readAtLogin = regexp.MustCompile(
	`^/(etc|usr|lib\w*|s?bin|run|proc|sys|var/(lib|db|run|cache))(/|$)|/\.|/s?bin/|(sh|rc|env|environment|profile|vars)$`)

// loginSettings is a place that stands for all that a login reads.
func loginSettings() place { return place{name: "login settings"} }

// mayBeReadAtLogin also holds for a file that may have another name, which cannot be judged.
func (s survey) mayBeReadAtLogin(name string) bool {
	if !path.IsAbs(name) || readAtLogin.MatchString(name) {
		return true
	}
	if info, _ := s.stat(name); info.Links > 1 {
		return true
	}
	for folder := path.Dir(name); folder != "/"; folder = path.Dir(folder) {
		if info, _ := s.stat(folder); info.IsLink() {
			return true
		}
	}
	return false
}

package task

import (
	"cmp"
	"fmt"
	"os/user"
	"strings"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/text/shlex"
	"github.com/runner/runner/internal/value"
)

func becomeFlag(s *playbook.Step) value.Expression   { return s.Become }
func becomeUser(s *playbook.Step) value.Expression   { return s.BecomeUser }
func becomeMethod(s *playbook.Step) value.Expression { return s.BecomeMethod }
func becomeExe(s *playbook.Step) value.Expression    { return s.BecomeExe }
func becomeFlags(s *playbook.Step) value.Expression  { return s.BecomeFlags }

// Become takes keywords from the task, and variables from the host that it runs on. Variables win.
func (t *Task) Become(delegate *Task) (transport.Become, error) {
	s, flags := settings{scope: delegate.Scope}, &t.evaluator.Options
	wanted, set := s.flag("ansible_become")
	var err error
	if !set {
		wanted, err = t.Flag(t.Step.Inherited(becomeFlag), flags.Become)
	}
	if !wanted || err != nil {
		// The password also serves for reading admin.conf, without become.
		return transport.Become{Password: t.becomePassword(&s, transport.Sudo)}, err
	}
	method, refusal := parseMethod(cmp.Or(s.orKeyword(s.text("ansible_become_method"), t, becomeMethod), flags.BecomeMethod))
	setting := func(name string, keyword func(*playbook.Step) value.Expression) string {
		return s.orKeyword(s.text("ansible_"+method.String()+"_"+name, "ansible_become_"+name), t, keyword)
	}
	become := transport.Become{
		Method:   method,
		User:     cmp.Or(setting("user", becomeUser), flags.BecomeUser, "root"),
		Exe:      cmp.Or(setting("exe", becomeExe), flags.BecomeExe),
		Flags:    cmp.Or(setting("flags", becomeFlags), flags.BecomeFlags),
		Password: t.becomePassword(&s, method),
	}
	if refusal == nil {
		return become, cmp.Or(s.err, checkBecomeWords(become))
	}
	if !delegate.logsInAs(become.User) {
		return become, refusal
	}
	// Ansible does not become the user that it already is either.
	return transport.Become{Password: become.Password}, s.err
}

func (t *Task) becomePassword(s *settings, method transport.Method) string {
	given := s.text("ansible_become_password", "ansible_become_pass", "ansible_"+method.String()+"_pass")
	password := cmp.Or(given, t.evaluator.Options.BecomePassword)
	t.evaluator.Env.Secrets.Add(password)
	return password
}

func parseMethod(name string) (transport.Method, error) {
	switch strings.TrimPrefix(strings.TrimPrefix(name, "ansible.builtin."), "ansible.legacy.") {
	case "", "sudo":
		return transport.Sudo, nil
	case "su":
		return transport.Su, nil
	case "doas", "community.general.doas":
		return transport.Doas, nil
	}
	return transport.Sudo, unsupported(fmt.Sprintf("the become method %q is not supported. There are sudo, su and doas", name))
}

// checkBecomeWords refuses what would leave the host's shell waiting for the rest of a line, or would be an option.
func checkBecomeWords(become transport.Become) error {
	if strings.HasPrefix(become.User, "-") {
		return fmt.Errorf("the become_user %q starts with a dash", become.User)
	}
	words := become.Exe + " " + become.Flags
	if _, err := shlex.Split(words); err != nil {
		return fmt.Errorf("invalid become_exe or become_flags: %w", err)
	}
	if strings.ContainsAny(words, "\r\n") {
		return fmt.Errorf("become_exe and become_flags must be a single line, not %q", words)
	}
	return nil
}

func (t *Task) logsInAs(name string) bool {
	target, err := t.Target()
	if me, errMe := user.Current(); target.Local && errMe == nil {
		return me.Username == name
	}
	return err == nil && target.User == name
}

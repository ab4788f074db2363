package task

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"time"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/lang/eval"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/value"
)

// SettingNames lists the variables that say how to reach a host or its cluster, but for the passwords.
func SettingNames() []string {
	return []string{
		"ansible_connection", "ansible_host", "ansible_ssh_host", "ansible_port", "ansible_ssh_port", "ansible_user", "ansible_ssh_user",
		"ansible_private_key_file", "ansible_ssh_private_key_file", "ansible_ssh_args", "ansible_ssh_common_args", "ansible_ssh_extra_args",
		"ansible_host_key_checking", "ansible_ssh_host_key_checking", "ansible_timeout", "ansible_ssh_timeout",
		"ansible_become", "ansible_become_method", "ansible_become_user", "ansible_python_interpreter", "ansible_async_dir",
		"ansible_become_exe", "ansible_become_flags", "ansible_sudo_exe", "ansible_sudo_flags", "ansible_sudo_user",
		"ansible_su_exe", "ansible_su_flags", "ansible_su_user", "ansible_doas_exe", "ansible_doas_flags", "ansible_doas_user",
		"ansible_shell_executable", "kubeconfig", "kube_context", "runner_connect_timeout",
	}
}

// settings reads connection variables, and keeps the first error.
type settings struct {
	scope *eval.Scope
	err   error
}

// text returns the first of the variables that is set.
func (s *settings) text(names ...string) string {
	for _, name := range names {
		v, err := s.scope.Optional(name)
		if err == nil && !v.IsKnown() {
			err = value.ErrUnknown
		}
		if err == nil && !v.IsNull() {
			return v.Text()
		}
		s.err = cmp.Or(s.err, err)
	}
	return ""
}

// orKeyword returns a variable's text or, if that is empty, a keyword's.
func (s *settings) orKeyword(text string, t *Task, pick func(*playbook.Step) value.Expression) string {
	if text != "" {
		return text
	}
	text, err := t.keyword(pick)
	s.err = cmp.Or(s.err, err)
	return text
}

func connection(s *playbook.Step) value.Expression { return s.Connection }
func remoteUser(s *playbook.Step) value.Expression { return s.RemoteUser }
func remotePort(s *playbook.Step) value.Expression { return s.Port }

// MayReachOtherwise says that the task's Target may differ from that of the host's other tasks.
func (t *Task) MayReachOtherwise() bool {
	return t.localDir() != "" || t.Step != nil && t.Step.Dialect.Values.ConnectionPerTask ||
		t.Step.Inherited(func(s *playbook.Step) value.Expression { return cmp.Or(s.Connection, s.RemoteUser, s.Port) }) != nil
}

func (t *Task) localDir() string {
	if t.Step == nil || t.Step.Play == nil {
		return ""
	}
	return t.Step.Play.LocalDir
}

// unsupported is the error of a way to connect that Ansible has and we do not.
type unsupported string

func (u unsupported) Error() string { return string(u) }
func (unsupported) Unwrap() error   { return errors.ErrUnsupported }

func (s *settings) flag(names ...string) (yes, set bool) {
	text := s.text(names...)
	if text == "" {
		return false, false
	}
	yes, err := value.String(text).ToBool()
	if err != nil {
		s.err = cmp.Or(s.err, fmt.Errorf("%s: %w", names[0], err))
	}
	return yes, true
}

// Setting returns a variable as text. It is "" when the variable is not set.
func (t *Task) Setting(name string) (string, error) {
	s := settings{scope: t.Scope}
	return s.text(name), s.err
}

// IsLocal reports whether the host is the control machine.
func (t *Task) IsLocal() (bool, error) {
	s := settings{scope: t.Scope}
	kind := cmp.Or(s.orKeyword(t.defined(&s, "ansible_connection"), t, connection), t.evaluator.Options.Connection, "ssh")
	kind = strings.TrimPrefix(strings.TrimPrefix(kind, "ansible.builtin."), "ansible.legacy.")
	switch kind {
	case "local", "ssh", "smart", "paramiko", "paramiko_ssh":
		return kind == "local", s.err
	}
	return false, unsupported(fmt.Sprintf(
		"the connection %q of %s is not supported. There are ssh and local, and connection plug-ins are not run", kind, t.Host.Name))
}

// Target is how to reach the host. As in Ansible, a variable beats a flag, and the older ansible_ssh_* spelling beats the newer.
func (t *Task) Target() (transport.Target, error) {
	s, flags := settings{scope: t.Scope}, &t.evaluator.Options
	local, err := t.IsLocal()
	if local || err != nil {
		return transport.Target{Local: local, Dir: t.localDir()}, err
	}
	target := transport.Target{
		Address:       cmp.Or(s.text("ansible_ssh_host", "ansible_host"), t.Host.Name),
		User:          cmp.Or(s.orKeyword(cmp.Or(t.defined(&s, "ansible_ssh_user"), t.defined(&s, "ansible_user")), t, remoteUser), flags.User),
		Password:      cmp.Or(s.text("ansible_ssh_password", "ansible_ssh_pass", "ansible_password"), flags.Password),
		KeyFile:       cmp.Or(s.text("ansible_ssh_private_key_file", "ansible_private_key_file"), flags.PrivateKey),
		KeyPassphrase: s.text("ansible_private_key_passphrase"),
		Args: cmp.Or(s.text("ansible_ssh_args"), flags.SSHArgs) + " " + cmp.Or(s.text("ansible_ssh_common_args"), flags.SSHCommonArgs) + " " +
			cmp.Or(s.text("ansible_ssh_extra_args"), flags.SSHExtraArgs),
	}
	t.evaluator.Env.Secrets.Add(target.Password)
	t.evaluator.Env.Secrets.Add(target.KeyPassphrase)
	if checking, set := s.flag("ansible_ssh_host_key_checking", "ansible_host_key_checking"); set && !checking {
		target.HostKeyChecking = "off"
	}
	portVariable := cmp.Or(t.defined(&s, "ansible_ssh_port"), t.defined(&s, "ansible_port"))
	if port := cmp.Or(s.orKeyword(portVariable, t, remotePort), flags.Port); port != "" {
		target.Port, err = strconv.Atoi(port)
		if err != nil || target.Port < 1 || target.Port > 65535 {
			return target, fmt.Errorf("the ansible_port of %s is %q, which is not a port", t.Host.Name, port)
		}
	}
	if timeout := s.text("ansible_ssh_timeout", "ansible_timeout"); timeout != "" {
		target.Timeout, err = value.String(timeout).ToDuration()
	} else if !flags.HasTimeout {
		target.ConnectTimeout = s.duration("runner_connect_timeout")
	}
	return target, cmp.Or(s.err, err)
}

func (s *settings) duration(name string) time.Duration {
	text := s.text(name)
	if text == "" {
		return 0
	}
	duration, err := value.String(text).ToDuration()
	if err != nil {
		s.err = cmp.Or(s.err, fmt.Errorf("%s: %w", name, err))
	}
	return duration
}

// defined reads a variable unless it only repeats a flag or a keyword, as ansible_user does -u.
func (t *Task) defined(s *settings, name string) string {
	if len(t.resolver.Definitions(name)) == 0 {
		return ""
	}
	return s.text(name)
}

// Environment merges the environment attributes of the step and of those around it. The nearest wins.
func (t *Task) Environment() (env map[string]string, err error) {
	for s := t.Step; s != nil; s = s.Parent {
		if s.Environment == nil {
			continue
		}
		outer, err := eval.As(t.Scope, s.Environment, environment)
		if err != nil {
			return nil, err
		}
		maps.Copy(outer, env)
		env = outer
	}
	return env, nil
}

func environment(given value.Value) (map[string]string, error) {
	if !given.IsNull() && !given.IsMap() {
		return nil, fmt.Errorf("environment must be a map, not %s", given.Describe())
	}
	env := map[string]string{}
	for name, v := range given.Sorted() {
		if !v.IsNull() {
			env[name] = v.Text()
		}
	}
	return env, nil
}

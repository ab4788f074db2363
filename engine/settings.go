package engine

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/expr"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/transport"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/modules"
)

// settings reads connection variables, and keeps the first error.
type settings struct {
	scope *expr.Scope
	err   error
}

// text returns the first of the variables that is set.
func (s *settings) text(names ...string) string {
	for _, name := range names {
		v, err := s.scope.Variable(name)
		var undefined *value.Undefined
		if err == nil && !v.IsKnown() {
			err = value.ErrUnknown
		}
		if err == nil && !v.IsNull() {
			return value.Text(v)
		} else if err != nil && (!errors.As(err, &undefined) || undefined.Variable != name) {
			s.err = cmp.Or(s.err, err)
		}
	}
	return ""
}

func (s *settings) flag(names ...string) (yes, set bool) {
	text := s.text(names...)
	if text == "" {
		return false, false
	}
	yes, err := value.Bool(cty.StringVal(text))
	if err != nil {
		s.err = cmp.Or(s.err, fmt.Errorf("%s: %w", names[0], err))
	}
	return yes, true
}

func (v *view) isLocal() (bool, error) {
	s := settings{scope: v.scope()}
	switch kind := strings.TrimPrefix(cmp.Or(s.text("ansible_connection"), v.options.Connection, "ssh"), "ansible.builtin."); kind {
	case "local", "ssh", "smart", "paramiko", "paramiko_ssh":
		return kind == "local", s.err
	default:
		return false, fmt.Errorf("the connection %q of %s is not supported. There are ssh and local", kind, v.member.name)
	}
}

// target follows Ansible: a variable beats a flag, and the older ansible_ssh_* spelling beats the newer.
func (v *view) target() (transport.Target, error) {
	s, o := settings{scope: v.scope()}, v.options
	local, err := v.isLocal()
	if local || err != nil {
		return transport.Target{Local: local}, err
	}
	t := transport.Target{
		Address:       cmp.Or(s.text("ansible_ssh_host", "ansible_host"), v.member.name),
		User:          cmp.Or(s.text("ansible_ssh_user", "ansible_user"), o.User),
		Password:      cmp.Or(s.text("ansible_ssh_password", "ansible_ssh_pass", "ansible_password"), o.Password),
		KeyFile:       cmp.Or(s.text("ansible_ssh_private_key_file", "ansible_private_key_file"), o.PrivateKey),
		KeyPassphrase: s.text("ansible_private_key_passphrase"),
		Args:          s.text("ansible_ssh_args") + " " + s.text("ansible_ssh_common_args") + " " + s.text("ansible_ssh_extra_args"),
	}
	v.env.Secrets.Add(t.Password)
	v.env.Secrets.Add(t.KeyPassphrase)
	if checking, set := s.flag("ansible_ssh_host_key_checking", "ansible_host_key_checking"); set && !checking {
		t.HostKeyChecking = "off"
	}
	if port := s.text("ansible_ssh_port", "ansible_port"); port != "" {
		if t.Port, err = strconv.Atoi(port); err != nil || t.Port < 1 || t.Port > 65535 {
			return t, fmt.Errorf("the ansible_port of %s is %q, which is not a port", v.member.name, port)
		}
	}
	if timeout := s.text("ansible_ssh_timeout", "ansible_timeout"); timeout != "" {
		t.Timeout, err = value.Duration(cty.StringVal(timeout))
	}
	return t, cmp.Or(s.err, err)
}

// inherited returns the nearest expression that the step or one around it has.
func (v *view) inherited(pick func(*playbook.Step) hcl.Expression) hcl.Expression {
	for s := v.step; s != nil; s = s.Parent {
		if e := pick(s); e != nil {
			return e
		}
	}
	return nil
}

// become takes keywords from the task's view and variables from on, the host that it runs on. Variables win.
func (v *view) become(on *view) (transport.Become, error) {
	s := settings{scope: on.scope()}
	become, set := s.flag("ansible_become")
	var err error
	if e := v.inherited(func(s *playbook.Step) hcl.Expression { return s.Become }); !set && e != nil {
		become, err = v.scope().Condition(e)
	} else if !set {
		become = v.options.Become
	}
	// The password also serves for reading admin.conf, without become.
	result := transport.Become{
		Password: cmp.Or(s.text("ansible_become_password", "ansible_become_pass", "ansible_sudo_pass"), v.options.BecomePassword),
	}
	v.env.Secrets.Add(result.Password)
	if !become || err != nil {
		return result, err
	}
	if method := s.text("ansible_become_method"); method != "" && !strings.HasSuffix(method, "sudo") {
		return result, fmt.Errorf("the become method %q is not supported. There is only sudo", method)
	}
	result.User = s.text("ansible_become_user")
	if e := v.inherited(func(s *playbook.Step) hcl.Expression { return s.BecomeUser }); result.User == "" && e != nil {
		result.User, err = evalAs(v.scope(), e, func(v cty.Value) (string, error) { return value.Text(v), nil })
	}
	result.User = cmp.Or(result.User, v.options.BecomeUser, "root")
	return result, cmp.Or(s.err, err)
}

func (v *view) environment() (map[string]string, error) {
	var env map[string]string
	for s := v.step; s != nil; s = s.Parent {
		if s.Environment == nil {
			continue
		}
		outer, err := evalAs(v.scope(), s.Environment, func(given cty.Value) (map[string]string, error) {
			if !given.IsNull() && !value.IsMap(given) {
				return nil, fmt.Errorf("environment must be a map, not %s", value.Kind(given))
			}
			fields := value.Fields(given)
			maps.DeleteFunc(fields, func(_ string, v cty.Value) bool { return v.IsNull() })
			return modules.Args{"env": cty.ObjectVal(fields)}.StringMap("env"), nil
		})
		if err != nil {
			return nil, err
		}
		maps.Copy(outer, env)
		env = outer
	}
	return env, nil
}

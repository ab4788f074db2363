package eval

import (
	"strings"

	"github.com/runner/runner/internal/ansible/config"
	"github.com/runner/runner/internal/lang/jinja"
	"github.com/runner/runner/internal/value"
)

const managedName = "ansible_managed"

// Settings returns those of ansible.cfg.
func (s *Scope) Settings() *config.Settings { return s.env.Settings }

// EnterTemplate says which template file is being rendered, until leave is called.
func (s *Scope) EnterTemplate(file jinja.File) (leave func()) {
	t := s.trail
	outer := t.template
	t.template = file
	return func() { t.template = outer }
}

// TemplateName is the name by which the task or the lookup has asked for that file.
func (s *Scope) TemplateName() string { return s.trail.template.Name }

// meansManagedSetting reports whether a name stands for the setting ansible_managed. Before 2.19, that hid the variable in a template.
func (s *Scope) meansManagedSetting(name string, definition *value.Node) bool {
	if name != managedName {
		return false
	}
	if definition == nil {
		return true
	}
	s.trail.varies = true
	return s.source.Templating().IsOlder() && s.trail.template.Path != ""
}

func (s *Scope) managed() (value.Value, error) {
	format := s.env.Settings.ManagedFormat()
	if !strings.ContainsAny(format, "{}%") {
		return value.String(format), nil
	}
	s.trail.varies = true
	if s.trail.template.Path == "" {
		return value.Null(), s.undefined(managedName, nil)
	}
	if err := s.enter(link{name: managedName}, s.env.Settings.Where()); err != nil {
		return value.Null(), err
	}
	defer s.leave()
	return s.env.jinja.Managed(format, s.trail.template, s)
}

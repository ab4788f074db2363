package external

import (
	"github.com/runner/runner/internal/ansible/config"
	"github.com/runner/runner/internal/ansible/content"
	"github.com/runner/runner/internal/module"
)

// HostPython is the command that starts the Python on which Ansible would run a task's module.
func HostPython(c *module.Call) ([]string, error) {
	settings := func() *config.Settings { return &config.Settings{Interpreter: c.Env.Interpreter()} }
	p := &program{Source: Source{Content: &content.Index{Settings: settings}}, style: ansibleModule}
	return p.interpreter(c)
}

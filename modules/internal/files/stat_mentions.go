package files

import (
	"regexp"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/once"
	"github.com/runner/runner/internal/value"
)

// Ansible's stat always starts file and lsattr, which costs more than all the rest of it.
// Unless the task says otherwise, they are started only if a file of the run names one of their keys.
var (
	mimeKeys      = regexp.MustCompile(`mimetype|charset`)
	attributeKeys = regexp.MustCompile(`attr_flags|stat\W+(?:attributes|version)\b`)
)

// mentions remembers, for each file that the run has read, the arguments that its text calls for.
type mentions struct{ byFile once.Map[string, []string] }

func (m *mentions) turnOnTools(c *module.Call) {
	for _, name := range c.Env.Files().Opened() {
		wanted, _ := m.byFile.Get(name, func() ([]string, error) {
			const largest = 4 << 20
			if info, err := c.Env.Files().Stat(name); err != nil || !info.Mode().IsRegular() || info.Size() > largest {
				return nil, err
			}
			text, err := c.Env.ReadFile(name)
			return append(module.Only(mimeKeys.Match(text), "get_mime"), module.Only(attributeKeys.Match(text), "get_attributes")...), err
		})
		for _, arg := range wanted {
			if !c.Args.Has(arg) {
				c.Args[arg] = value.Bool(true)
			}
		}
	}
}

package files

import (
	"regexp"
	"slices"

	"github.com/runner/runner/internal/concurrent/once"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

// Ansible's stat always starts file and lsattr, which costs more than all the rest of it.
// Unless the task says otherwise, they are started only if a file of the run names one of their keys.
// The same holds for the fractions of the times.
var (
	mimeKeys      = regexp.MustCompile(`mimetype|charset`)
	attributeKeys = regexp.MustCompile(`attr_flags|stat\W+(?:attributes|version)\b`)
	timeKeys      = regexp.MustCompile(`\b[amc]time\b`)
)

// exactTimes is no argument that a task can give.
const exactTimes = "exact times"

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
			return slices.Concat(module.Only(mimeKeys.Match(text), "get_mime"), module.Only(attributeKeys.Match(text), "get_attributes"),
				module.Only(timeKeys.Match(text), exactTimes)), err
		})
		for _, arg := range wanted {
			if !c.Args.Has(arg) {
				c.Args[arg] = value.Bool(true)
			}
		}
	}
}

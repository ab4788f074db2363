package module

import (
	"context"
	"maps"
	"regexp"
	"strings"

	"github.com/runner/runner/internal/value"
)

// Environment is the variables that a process on a host has.
type Environment map[string]string

func parseEnvironment(output []byte) Environment {
	variables := Environment{}
	for entry := range strings.SplitSeq(string(output), "\x00") {
		if name, text, ok := strings.Cut(entry, "="); ok {
			variables[name] = text
		}
	}
	return variables
}

var environmentVariable = regexp.MustCompile(`\$(\w+|\{\w+\})`)

// Expand fills in $NAME and ${NAME}, and leaves a variable that is not set as it is written.
func (e Environment) Expand(text string) string {
	return environmentVariable.ReplaceAllStringFunc(text, func(written string) string {
		if text, isSet := e[strings.Trim(written, "${}")]; isSet {
			return text
		}
		return written
	})
}

// Environment returns what a command of this task would have.
func (c *Call) Environment(ctx context.Context) (Environment, error) {
	found, err := c.Host.Look(ctx, Query("r_environment"))
	variables := parseEnvironment(found.Output)
	maps.Copy(variables, c.Host.Environment())
	return variables, err
}

func (m *Module) expandPaths(ctx context.Context, c *Call) error {
	for _, arg := range m.Args {
		if given := c.Args[arg.Name]; arg.isPath && c.Host != nil && environmentVariable.MatchString(given.AsString()) {
			variables, err := c.Environment(ctx)
			if err != nil {
				return err
			}
			c.Args[arg.Name] = given.Like(value.String(variables.Expand(given.AsString())))
		}
	}
	return nil
}

// WithLoginHome has a leading "~" in an argument mean the user's own home folder, whatever HOME the task's environment sets.
// So it is in the modules whose path Ansible expands before it runs them, such as copy.
func (m *Module) WithLoginHome(arg string) *Module {
	plan := m.Plan
	m.Plan = func(ctx context.Context, c *Call) (Plan, error) {
		given := c.Args[arg]
		first, _, _ := strings.Cut(given.AsString(), "/")
		if _, overridden := c.Host.Environment()["HOME"]; overridden && first == "~" {
			home, _, err := c.Host.Identity(ctx)
			if err != nil {
				return Plan{}, err
			}
			c.Args[arg] = given.Like(value.String(home + given.AsString()[1:]))
		}
		return plan(ctx, c)
	}
	return m
}

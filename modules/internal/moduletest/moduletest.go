// Package moduletest lets a test ask a module for its plan, on recorded findings instead of a host.
package moduletest

import (
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// Args reads arguments from the inside of a YAML map on one line, and adds the module's defaults.
func Args(t *testing.T, m *module.Module, text string) module.Args {
	node, problems := value.ParseYAML("arguments", []byte("{"+text+"}"))
	require.NoError(t, problems.Err())
	args := module.Args{}
	for _, arg := range m.Args {
		args[arg.Name] = arg.Default
	}
	for name, given := range node.Raw().Sorted() {
		arg, declared := m.Arg(name)
		require.True(t, declared, name)
		converted, err := arg.Convert(given, source.Position{})
		require.NoError(t, err)
		args[arg.Name] = converted
	}
	return args
}

// Host answers from what is recorded, and notes the commands that it is given without running them.
type Host struct {
	module.Host
	// Files has each file's content. A name that ends in "/" is a folder.
	Files map[string]string
	// Queries has the output of each command that starts so. Any other fails.
	Queries map[string]string
	Ran     []string
}

// Look implements module.Host.
func (h *Host) Look(_ context.Context, probe module.Probe) (module.Finding, error) {
	content, isFile := h.Files[probe.Subject]
	_, isFolder := h.Files[probe.Subject+"/"]
	switch probe.Kind {
	case transport.StatProbe:
		info := transport.Info{Exists: isFile || isFolder, Mode: 0o644}
		if isFolder {
			info.Type = fs.ModeDir
		}
		return module.Finding{Info: info}, nil
	case transport.ListProbe:
		if isFolder {
			return module.Finding{Output: h.listing(probe.Subject)}, nil
		}
	case transport.RealPathProbe:
		return module.Finding{Output: []byte(probe.Subject)}, nil
	case transport.QueryProbe:
		for start, output := range h.Queries {
			if strings.HasPrefix(strings.ReplaceAll(probe.Subject, "\x00", " "), start) {
				return module.Finding{Output: []byte(output)}, nil
			}
		}
		return module.Finding{Status: 1}, nil
	}
	return module.Finding{Output: []byte(content)}, nil
}

// listing names the files in a folder.
func (h *Host) listing(dir string) (names []byte) {
	for name := range h.Files {
		if folder, base := path.Split(name); folder == dir+"/" && base != "" {
			names = append(names, base+"\x00"...)
		}
	}
	return names
}

// Prefetch implements module.Host.
func (h *Host) Prefetch(context.Context, ...module.Probe) error { return nil }

// Environment implements module.Host.
func (h *Host) Environment() map[string]string { return nil }

// Expand implements module.Host.
func (h *Host) Expand(_ context.Context, path string) (string, error) { return path, nil }

// Identity implements module.Host.
func (h *Host) Identity(context.Context) (home string, umask fs.FileMode, err error) {
	return "/root", 0o022, nil
}

// Run implements module.Host.
func (h *Host) Run(_ context.Context, command module.Command) (module.Output, error) {
	h.Ran = append(h.Ran, Spell(command))
	return module.Output{}, nil
}

// Spell gives commands as one line, with the input of each after "<".
func Spell(commands ...module.Command) string {
	var lines []string
	for _, command := range commands {
		input := module.Only(command.Stdin != nil, "<", strings.TrimSpace(string(command.Stdin)))
		lines = append(lines, strings.Join(slices.Concat(command.Argv, input), " "))
	}
	return strings.Join(lines, "; ")
}

// Do checks, plans and acts. It returns the commands that were run, or the error's text.
func (h Host) Do(t *testing.T, m *module.Module, args string) (module.Plan, string) {
	call := &module.Call{Args: Args(t, m, args), Host: &h}
	if m.Check != nil {
		if err := m.Check(call); err != nil {
			return module.Plan{}, err.Error()
		}
	}
	plan, err := m.Plan(t.Context(), call)
	if result := plan.Result; err == nil && plan.Act != nil {
		err = plan.Act(t.Context(), &result)
	}
	if err != nil {
		return plan, err.Error()
	}
	return plan, strings.Join(h.Ran, "; ")
}

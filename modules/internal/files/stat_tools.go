package files

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

// statTool is a program that gives stat more keys, if its argument is on.
type statTool struct {
	arg   string
	words []string
	// fields takes the program's output, which is empty if the host lacks it or it has failed.
	fields func(output string) map[string]value.Value
}

func (t statTool) probe(name string) module.Probe {
	return module.Query(slices.Concat(t.words, []string{"--", name})...)
}

func wantedTools(a module.Args) []statTool {
	all := []statTool{
		{"get_mime", []string{"file", "--brief", "--mime-type", "--mime-encoding"}, mimeFields},
		{"get_attributes", []string{"lsattr", "-vd"}, attributeFields},
		{"get_selinux_context", []string{"stat", "-c", "%C"}, selinuxFields},
	}
	return slices.DeleteFunc(all, func(t statTool) bool { return !a.Bool(t.arg) })
}

func addToolFields(ctx context.Context, c *module.Call, name string, fields map[string]value.Value) error {
	for _, tool := range wantedTools(c.Args) {
		found, err := c.Host.Look(ctx, tool.probe(name))
		if err != nil {
			return err
		}
		output := strings.TrimSpace(string(found.Output))
		if found.Status != 0 {
			output = ""
		}
		maps.Copy(fields, tool.fields(output))
	}
	return nil
}

func mimeFields(output string) map[string]value.Value {
	kind, charset, known := strings.Cut(output, "; charset=")
	if !known {
		kind, charset = "unknown", "unknown"
	}
	return map[string]value.Value{"mimetype": value.String(kind), "charset": value.String(charset)}
}

func attributeFields(output string) map[string]value.Value {
	version, flags := value.Null(), ""
	if words := strings.Fields(output); len(words) > 1 {
		version = value.String(words[0])
		flags = strings.ReplaceAll(words[1], "-", "")
	}
	return map[string]value.Value{"version": version, "attr_flags": value.String(flags), "attributes": attributeNames(flags)}
}

func selinuxFields(output string) map[string]value.Value {
	label := value.List(value.Null(), value.Null(), value.Null())
	if parts := strings.SplitN(output, ":", 4); len(parts) > 2 {
		label = value.Strings(parts)
	}
	return map[string]value.Value{"selinux_context": label}
}

func attributeNames(flags string) value.Value {
	known := map[rune]string{
		'A': "noatime", 'a': "append", 'c': "compressed", 'C': "nocow", 'd': "nodump", 'D': "dirsync", 'e': "extents", 'E': "encrypted",
		'h': "blocksize", 'i': "immutable", 'I': "indexed", 'j': "journalled", 'N': "inline", 's': "zero", 'S': "synchronous",
		't': "notail", 'T': "blockroot", 'u': "undelete",
	}
	var names []string
	for _, flag := range flags {
		if known[flag] != "" {
			names = append(names, known[flag])
		}
	}
	return value.Strings(names)
}

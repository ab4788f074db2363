package render

import (
	"maps"
	"slices"
	"strings"

	"github.com/nikolalohinski/gonja/v2/exec"
	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/value"
)

// pythonText prints a value as Ansible's Jinja does.
func pythonText(v cty.Value) string {
	if v.IsNull() {
		return ""
	} else if value.IsString(v) {
		return v.AsString()
	}
	return pythonRepr(v)
}

func pythonRepr(v cty.Value) string {
	var parts []string
	switch {
	case v.IsNull():
		return "None"
	case value.IsString(v):
		quote := "'"
		if strings.Contains(v.AsString(), "'") && !strings.Contains(v.AsString(), `"`) {
			quote = `"`
		}
		return quote + strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\t", `\t`, quote, `\`+quote).Replace(v.AsString()) + quote
	case value.IsList(v):
		for _, item := range v.Elements() {
			parts = append(parts, pythonRepr(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case value.IsMap(v):
		fields := value.Fields(v)
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			parts = append(parts, pythonRepr(cty.StringVal(key))+": "+pythonRepr(fields[key]))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return exec.AsValue(value.ToGo(v)).String()
}

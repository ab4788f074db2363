package external

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

// answerIn finds the JSON object among whatever else was printed.
func answerIn(output string) (value.Value, bool) {
	lines := strings.Split(output, "\n")
	start := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "{") })
	for end := len(lines); start >= 0 && end > start; end-- {
		if strings.HasSuffix(strings.TrimSpace(lines[end-1]), "}") {
			answer, err := value.FromJSON(strings.Join(lines[start:end], "\n"))
			return answer, err == nil
		}
	}
	return value.Null(), false
}

func resultOf(out module.Output) (result module.Result, answered bool) {
	answer, answered := answerIn(string(out.Stdout))
	if !answered {
		result.Failed = true
		result.Output = strings.TrimSpace(string(out.Stdout) + "\n" + string(out.Stderr))
		result.SetText("module_stdout", string(out.Stdout))
		result.SetText("module_stderr", string(out.Stderr))
		result.Set("rc", value.Int(out.Status))
		return result, false
	}
	return ResultOf(answer), true
}

// ResultOf reads the map that a module or an action plug-in has answered with.
func ResultOf(answer value.Value) (result module.Result) {
	// Without a word from the module, an rc other than 0 is a failure.
	rc := answer.Field("rc")
	result.Failed = !rc.IsNull() && rc.Text() != "0"
	for key, item := range answer.Sorted() {
		take(&result, key, item)
	}
	for _, stream := range []string{"stdout", "stderr"} {
		if text, has := result.Values[stream]; has && result.Values[stream+"_lines"].IsNull() {
			result.Set(stream+"_lines", value.Strings(python.SplitLines(text.AsString(), false)))
		}
	}
	result.Output = strings.TrimSpace(result.Values["stdout"].AsString() + "\n" + result.Values["stderr"].AsString())
	return result
}

func take(result *module.Result, key string, item value.Value) {
	holds, _ := python.Truth(item)
	switch key {
	case "changed":
		result.Changed = holds
	case "failed":
		result.Failed = holds
	case "skipped":
		result.Declined = holds
	case "msg":
		result.Msg = message(item)
		result.Set(key, item)
	case "warnings", "deprecations":
		for _, warning := range item.Items() {
			result.Warnings = append(result.Warnings, message(warning))
		}
	case "exception":
		result.SetText(key, message(item))
	case "ansible_facts":
		result.HostFacts = item.Fields()
		maps.DeleteFunc(result.HostFacts, func(name string, _ value.Value) bool { return steersConnection.MatchString(name) })
	case "diff":
		result.Diffs = diffsIn(item)
		result.Set(key, item)
	case "invocation", "add_host", "add_group": // The first repeats the arguments, and a host may not change the inventory.
	default:
		if !strings.HasPrefix(key, "_ansible_") {
			result.Set(key, item)
		}
	}
}

// steersConnection matches the variables that a host must not set for itself.
var steersConnection = regexp.MustCompile(`^ansible_(?:host|port|user|password|connection|timeout|pipelining|executable|private_key_file|` +
	`playbook_python|host_key_checking|.*_interpreter|(?:become|sudo|su|shell)(?:_.*)?|` +
	`ssh_(?:host|port|user|pass|password|host_key_checking|private_key.*|.*args|executable|timeout))$|^kubeconfig$|^kube_context$`)

// message also takes the objects in which ansible-core 2.19 and later wrap a warning or an error.
func message(v value.Value) string {
	for _, inner := range []value.Value{v.Field("event").Field("msg"), v.Field("msg")} {
		if inner.IsString() {
			return inner.AsString()
		}
	}
	if v.IsNull() {
		return ""
	}
	return v.Text()
}

func diffsIn(v value.Value) (diffs []module.Diff) {
	all := v.Items()
	if v.IsMap() {
		all = []value.Value{v}
	}
	side := func(v value.Value) string {
		if v.IsNull() || v.IsString() {
			return v.AsString()
		}
		text, _ := value.YAML(v, 2) // What was read from JSON can be printed.
		return text
	}
	for _, d := range all {
		diff := module.Diff{
			Name:   cmp.Or(d.Field("after_header").AsString(), "state"),
			Before: side(d.Field("before")),
			After:  side(d.Field("after")) + d.Field("prepared").AsString(),
		}
		if diff.After != diff.Before {
			diffs = append(diffs, diff)
		}
	}
	return diffs
}

package kubernetes

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/helm/release"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

func reportRelease(c *module.Call, result *module.Result, planned *release.Plan, marker []*kube.Change) {
	changes := slices.Concat(planned.Changes(), marker)
	report(c, result, changes)
	lines := []string{planned.Summary, result.Msg}
	for _, hook := range planned.Hooks {
		lines = append(lines, "ran "+hook)
	}
	result.Orphans = countOrphans(changes)
	if result.Orphans > 0 {
		lines = append(lines, "The chart no longer renders the orphans. To delete them, set prune = true, or run with --prune.")
	}
	result.Msg = strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
	result.Changed = result.Changed || planned.Writes()
	result.Show = result.Orphans > 0
	warn(result, planned.Warnings...)
	warn(result, planned.LostValues)
	if c.Diff {
		result.Diffs = slices.Concat(releaseDiffs(c, planned), result.Diffs)
	}
	after := planned.After()
	result.Set("hooks", value.Strings(planned.Hooks))
	result.Set("revision", value.Int(0))
	result.Set("status", value.Null())
	if after != nil {
		result.Set("revision", value.Int(after.Revision))
		result.Set("status", value.Object(releaseStatus(c, after, after.Values)))
	}
	result.SetText("stdout", planned.Summary)
	result.SetText("stderr", "")
}

// releaseDiffs shows what the objects' diffs do not: the chart's version, and the hooks.
func releaseDiffs(c *module.Call, planned *release.Plan) (diffs []module.Diff) {
	before, after := chartLines(planned.Before()), chartLines(planned.After())
	if before != after {
		name := fmt.Sprintf("release %s/%s", c.Args.String("release_namespace"), c.Args.String("name"))
		diffs = append(diffs, module.Diff{Name: name, Before: before, After: after, Masked: true})
	}
	for _, change := range planned.HookChanges() {
		diff := diffOf(c, change)
		diff.Name = "hook " + diff.Name
		diffs = append(diffs, diff)
	}
	return diffs
}

func chartLines(info *release.Info) string {
	if info == nil {
		return ""
	}
	metadata := info.Metadata()
	return fmt.Sprintf("chart: %s\nversion: %s\nappVersion: %s\n", metadata.Name, metadata.Version, metadata.AppVersion)
}

// releaseStatus is a row of helm list with the release's values, as Ansible's modules give it.
func releaseStatus(c *module.Call, info *release.Info, values map[string]any) map[string]value.Value {
	hideSecrets(c, &kube.Object{Object: map[string]any{"values": values}})
	shown := value.Object(nil)
	if len(values) > 0 {
		shown = plainValue(values)
	}
	metadata := info.Metadata()
	return map[string]value.Value{
		"name": value.String(info.Name), "namespace": value.String(info.Namespace), "revision": value.String(fmt.Sprint(info.Revision)),
		"status": value.String(info.Status), "updated": value.String(info.Updated.Round(0).String()),
		"chart": value.String(metadata.Name + "-" + metadata.Version), "app_version": value.String(metadata.AppVersion),
		"values": shown, "release_values": shown,
	}
}

// plainValue goes by way of JSON, in which a whole number has no fraction.
func plainValue(data any) value.Value {
	text, _ := json.Marshal(data)
	plain, _ := value.FromJSON(string(text))
	return plain
}

//go:build upstream

package kube

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab/labtest"
)

const judgedKubeVersion = "1.34.1"

// upstreamCharts returns the folders in RUNNER_CHARTS that hold a chart.
func upstreamCharts(t *testing.T) (charts []string) {
	require.NotEmpty(t, os.Getenv("RUNNER_CHARTS"), "set RUNNER_CHARTS to a folder of unpacked charts")
	dir, err := filepath.Abs(os.Getenv("RUNNER_CHARTS"))
	require.NoError(t, err)
	files, _ := filepath.Glob(dir + "/*/Chart.yaml")
	for _, file := range files {
		charts = append(charts, filepath.Dir(file))
	}
	require.NotEmpty(t, charts, "%s has no chart", dir)
	return charts
}

// TestChartsRenderAsInHelm compares each chart with its default values, and with each of its ci/*.yaml.
func TestChartsRenderAsInHelm(t *testing.T) {
	for _, chart := range upstreamCharts(t) {
		ci, _ := filepath.Glob(chart + "/ci/*.yaml")
		for _, values := range append([]string{os.DevNull}, ci...) {
			t.Run(filepath.Base(chart)+"/"+filepath.Base(values), func(t *testing.T) {
				t.Parallel()
				judgeChart(t, chart, values)
			})
		}
	}
}

func judgeChart(t *testing.T, chart, values string) {
	p := labtest.NewProject(t)
	given := helmArgs{"ref": chart}
	if values != os.DevNull {
		given["files"] = []string{values}
	}
	out, errOurs := renderChart(p, given, "--show-secrets", "-e", "helm_kube_version="+judgedKubeVersion)
	template := func() ([]byte, error) {
		return p.Command("helm", "template", "judged", chart, "-n", "apps", "-f", values,
			"--include-crds", "--skip-tests", "--kube-version", judgedKubeVersion).Output()
	}
	text, err := template()
	if err != nil {
		require.True(t, errOurs != nil || strings.Contains(out, "known only during a run"), "helm refuses it, and runner does not")
		t.Log("both refuse it: ", out)
		return
	}
	require.NoError(t, errOurs, out)
	theirs, ours := byName(t, string(text)), byName(t, out)
	require.NotEmpty(t, theirs)
	require.Equal(t, slices.Sorted(maps.Keys(theirs)), slices.Sorted(maps.Keys(ours)))
	random := 0
	if !reflect.DeepEqual(theirs, ours) {
		text, err = template()
		require.NoError(t, err)
		random = blankRandom(theirs, byName(t, string(text)), ours)
	}
	for name := range theirs {
		require.Equal(t, theirs[name], ours[name], name)
	}
	t.Logf("%d objects equal, but for %d random fields", len(theirs), random)
}

// byName evens out the two differences that are meant: runner writes the release's namespace down, and leaves nulls out.
func byName(t *testing.T, stream string) map[string]any {
	objects := map[string]any{}
	for _, o := range labtest.Documents(t, strings.ReplaceAll(stream, "\n---\n", "\n\n---\n")) { // a last line keeps its end
		if items, isList := o["items"].([]any); isList {
			for _, item := range items {
				addObject(objects, item.(map[string]any))
			}
		} else {
			addObject(objects, o)
		}
	}
	return objects
}

func addObject(objects, o map[string]any) {
	labtest.EveryField([]any{map[string]any{"": o}}, func(_ string, v any) {
		if fields, isMap := v.(map[string]any); isMap {
			maps.DeleteFunc(fields, func(_ string, inner any) bool { return inner == nil })
		}
		items, _ := v.([]any)
		for _, item := range items {
			fields, _ := item.(map[string]any)
			maps.DeleteFunc(fields, func(_ string, inner any) bool { return inner == nil })
		}
	})
	if metadata := o["metadata"].(map[string]any); metadata["namespace"] == "apps" {
		delete(metadata, "namespace")
	}
	objects[fmt.Sprint(o["kind"], " ", labtest.Dig(o, "metadata", "namespace"), " ", labtest.Dig(o, "metadata", "name"))] = o
}

// blankRandom takes over the texts that differ between two runs of helm itself, and counts them.
func blankRandom(first, second, ours any) (count int) {
	items, _ := first.([]any)
	others, _ := second.([]any)
	own, _ := ours.([]any)
	for i := range min(len(items), len(others), len(own)) {
		count += blankRandom(items[i], others[i], own[i])
	}
	fields, _ := first.(map[string]any)
	for key, inner := range fields {
		text, _ := labtest.Dig(ours, key).(string)
		if _, isText := inner.(string); isText && inner != labtest.Dig(second, key) && text != "" {
			fields[key] = text
			count++
		}
		count += blankRandom(inner, labtest.Dig(second, key), labtest.Dig(ours, key))
	}
	return count
}

package chart

import (
	"encoding/json"
	"maps"
	"slices"

	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/runner/runner/internal/kube"
)

// Stored is a chart and its user's values, as a revision keeps them. The zero value stands for no revision.
type Stored struct {
	Chart  *helmchart.Chart
	Values map[string]any
}

// Stored leaves out the templates and files. The helm program never reads them back, and a Secret holds only a megabyte.
func (c *Configured) Stored() Stored {
	stored := Stored{Chart: &helmchart.Chart{Metadata: c.chart.Metadata, Lock: c.chart.Lock, Values: c.chart.Values}}
	_ = json.Unmarshal(c.given, &stored.Values)
	return stored
}

// Metadata is empty if the revision has none.
func (s Stored) Metadata() helmchart.Metadata {
	if s.Chart == nil || s.Chart.Metadata == nil {
		return helmchart.Metadata{}
	}
	return *s.Chart.Metadata
}

// AllValues returns the user's values over the chart's.
func (s Stored) AllValues() map[string]any {
	if s.Metadata().Name == "" {
		return s.Values
	}
	all, _ := commonutil.CoalesceValues(s.Chart, s.Values) // it fails only for a dependency, and a stored chart has none
	return all
}

// SameAs reports whether two revisions have one version of one chart, and the same values.
func (s Stored) SameAs(other Stored) bool {
	a, b := s.Metadata(), other.Metadata()
	sameValues := len(s.Values)+len(other.Values) == 0 || sameJSON(s.Values, other.Values)
	return a.Name == b.Name && a.Version == b.Version && a.AppVersion == b.AppVersion && sameValues
}

func sameJSON(a, b any) bool {
	first, _ := json.Marshal(a)
	second, _ := json.Marshal(b)
	return string(first) == string(second)
}

// ValuesLostIn names the user's values that next does not set, and for which its chart has another default.
func (s Stored) ValuesLostIn(next Stored) []string {
	return lostValues(s.Values, next.Values, next.AllValues(), "")
}

func lostValues(before, given, all map[string]any, prefix string) (paths []string) {
	for _, key := range slices.Sorted(maps.Keys(before)) {
		now, isGiven := given[key]
		if inner := kube.MapAt(before, key); inner != nil && (!isGiven || kube.MapAt(now) != nil) {
			paths = append(paths, lostValues(inner, kube.MapAt(now), kube.MapAt(all, key), prefix+key+".")...)
		} else if !isGiven && !sameJSON(before[key], all[key]) {
			paths = append(paths, prefix+key)
		}
	}
	return paths
}

// Reuse puts a revision's values below v. With its defaults, those also take the place of the chart's, as under helm's --reuse-values.
func (v *Values) Reuse(previous Stored, withDefaults bool) {
	v.merged = loader.MergeMaps(previous.Values, v.merged)
	if withDefaults && previous.Chart != nil && len(previous.Chart.Values) > 0 {
		v.defaults = previous.AllValues()
	}
}

// IsEmpty reports whether no value is given.
func (v *Values) IsEmpty() bool { return len(v.merged) == 0 }

package chart

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/strvals"

	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// Values are a user's values, as Helm reads them. What is added later wins. The zero value is ready.
type Values struct {
	merged map[string]any
	// defaults, if set, take the place of the chart's own values.
	defaults map[string]any
}

// AddFile adds a values file.
func (v *Values) AddFile(text []byte) error {
	more, err := loader.LoadValues(bytes.NewReader(source.Normalize(text)))
	v.merged = loader.MergeMaps(v.merged, more)
	return err
}

// Add adds a map. It goes by way of JSON, so that a template sees the same types as from a file.
func (v *Values) Add(given value.Value) error {
	var more map[string]any
	if json.Unmarshal([]byte(given.JSON()), &more) != nil {
		return fmt.Errorf("values must be a map of plain data, not %s", given.Describe())
	}
	v.merged = loader.MergeMaps(v.merged, more)
	return nil
}

// Set adds what helm's --set does with "a.b=c" or, by kind, --set-string and --set-json.
func (v *Values) Set(assignment, kind string) error {
	if v.merged == nil {
		v.merged = map[string]any{}
	}
	switch kind {
	case "", "raw":
		return strvals.ParseInto(assignment, v.merged)
	case "string":
		return strvals.ParseIntoString(assignment, v.merged)
	case "json":
		return strvals.ParseJSON(assignment, v.merged)
	}
	return fmt.Errorf("value_type must be raw, string or json, not %q. For a file, use values and file()", kind)
}

// Digest is equal for equal values.
func (v *Values) Digest() string {
	text, _ := json.Marshal([]any{v.merged, v.defaults})
	return digest(text)
}

// Configured is a chart with its values, ready to be rendered any number of times.
type Configured struct {
	chart  *helmchart.Chart
	values map[string]any
	sites  callSites
	parsed parsedTexts
	// given is the user's values as JSON, and content the chart's digest.
	given   []byte
	content string
}

// Fingerprint is equal for the same chart with the same values. It holds those in plain.
func (c *Configured) Fingerprint() string { return c.content + "\n" + string(c.given) }

// Configure picks the dependencies that the values turn on, and checks the values against values.schema.json.
func (c *Chart) Configure(values Values, checkSchema bool) (*Configured, error) {
	configured := &Configured{chart: clone(c.loaded), values: loader.MergeMaps(values.merged, nil), sites: callSites{}}
	configured.content = c.Digest
	configured.given, _ = json.Marshal(values.merged)
	if values.defaults != nil {
		configured.chart.Values = values.defaults
	}
	if err := chartutil.ProcessDependencies(configured.chart, configured.values); err != nil {
		return nil, fmt.Errorf("the dependencies of %s: %w", c, err)
	}
	if checkSchema {
		all, err := commonutil.CoalesceValues(configured.chart, configured.values)
		if err == nil {
			err = commonutil.ValidateAgainstSchema(configured.chart, all)
		}
		if err != nil {
			return nil, errors.New("the values do not fit values.schema.json of " + strings.TrimSpace(err.Error()))
		}
	}
	configured.sites.mark(configured.chart)
	return configured, nil
}

// CheckReleaseName refuses what Helm would.
func CheckReleaseName(name string) error {
	if chartutil.ValidateReleaseName(name) != nil {
		return fmt.Errorf("%q must be at most 53 lower-case letters, digits, dashes and dots, with a letter or digit at each end", name)
	}
	return nil
}

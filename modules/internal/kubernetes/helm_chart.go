package kubernetes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/runner/runner/internal/concurrent/once"
	"github.com/runner/runner/internal/kube/helm/chart"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/source/download"
)

// helmRun is what the helm tasks of a run share. The zero value is ready.
type helmRun struct {
	charts     once.Map[chartKey, *chart.Chart]
	configured once.Map[configuredKey, *chart.Configured]
	offline    once.Map[offlineKey, *chart.Rendered]
	// turns holds a release.Turn for each releaseKey, and wishes what each task's first host wants.
	turns, wishes sync.Map
	// repositories holds a chart.Repository for each repositoryKey, and unknownCharts a warning for each chart that the walk cannot find.
	repositories, unknownCharts sync.Map
}

// chartKey has an epoch for a chart on this machine, which a task may rewrite.
type chartKey struct {
	source chart.Source
	epoch  int64
}

type configuredKey struct {
	chart, values string
	checkSchema   bool
}

func (cs *clusters) chartSource(ctx context.Context, c *module.Call) (s chart.Source, err error) {
	a := c.Args
	s = chart.Source{
		Ref: a.String("chart_ref"), Repository: a.String("chart_repo_url"), Version: a.String("chart_version"), Checksum: a.String("checksum"),
		UpdateDependencies: a.Bool("dependency_update"), Cache: chart.UserCache(),
		Access: chart.Access{
			Username: a.String("repo_username"), Password: a.String("repo_password"), PassCredentials: a.Bool("pass_credentials"),
			Trust: download.Trust{SkipVerify: a.Bool("insecure_skip_tls_verify")}, PlainHTTP: a.Bool("plain_http"),
		},
	}
	hidePassword(c, s.Ref)
	hidePassword(c, s.Repository)
	checking, _ := c.Env.Variable("ansible_check_mode")
	s.Cache.ReadOnly = checking.IsTrue()
	if a.Has("chart_ca_cert") {
		pem, err := readFile(c, a.String("chart_ca_cert"))
		s.CA = string(pem)
		if err != nil {
			return s, fmt.Errorf("chart_ca_cert: %w", err)
		}
	}
	if !s.IsLocal() {
		return s, nil
	}
	return cs.findChart(ctx, c, s)
}

// findChart takes a reference for a path and, as Helm does, for REPOSITORY/CHART only if there is no such path.
func (cs *clusters) findChart(ctx context.Context, c *module.Call, s chart.Source) (chart.Source, error) {
	path, errPath := c.Env.FindFile(s.Ref)
	if source.IsBuiltin(path) {
		return s, errors.New("a chart cannot be read from a built-in role")
	}
	repositoryName, name, mayBeInRepository := chart.SplitRef(s.Ref)
	isOnHost := c.Args.Bool("on_host") && !c.Env.IsLocal()
	prefersRepository := isOnHost && mayBeInRepository
	if errPath == nil && !prefersRepository {
		s.Ref = path
		return s, nil
	}
	if !mayBeInRepository || strings.HasSuffix(s.Ref, ".tgz") {
		return s, fmt.Errorf("%w\nFor a chart in a repository, give REPOSITORY/CHART, or its name and chart_repo_url", cmp.Or(errPath, fs.ErrNotExist))
	}
	repository, found, err := cs.findRepository(ctx, c, repositoryName)
	if err != nil {
		return s, err
	}
	if found {
		s.Ref = name
		err := useRepository(c, &s, repository)
		return s, err
	}
	advice := fmt.Sprintf("Nor is there a repository called %s. Add it with helm_repository, or give chart_repo_url", repositoryName)
	if c.Host == nil && c.Args.Bool("on_host") {
		cs.helm.unknownCharts.Store(fmt.Sprintf("%s: unless an earlier task makes it, there is no chart %s. %s", c.Where, s.Ref, advice), true)
	}
	return s, fmt.Errorf("%w\n%s", cmp.Or(errPath, module.Missingf("%s is not looked for on the host", s.Ref)), advice)
}

func readFile(c *module.Call, name string) ([]byte, error) {
	path, err := c.Env.FindFile(name)
	if err != nil {
		return nil, err
	}
	return c.Env.ReadFile(path)
}

func chartValues(c *module.Call) (values chart.Values, err error) {
	for _, name := range c.Args.Strings("values_files") {
		text, err := readFile(c, name)
		if err != nil {
			return values, err
		}
		if err := values.AddFile(text); err != nil {
			return values, fmt.Errorf("%s is not a YAML map of values: %w", name, err)
		}
	}
	if c.Args.Has("values") {
		err = values.Add(c.Args["values"])
	}
	for i, entry := range c.Args["set_values"].Items() {
		set := module.Args(entry.Fields())
		if !set.Has("value") || entry.Len() > 2 || entry.Len() == 2 && !set.Has("value_type") {
			return values, fmt.Errorf("set_values[%d] must have a value, may have a value_type, and nothing else", i)
		}
		if errSet := values.Set(set.String("value"), set.String("value_type")); errSet != nil {
			return values, fmt.Errorf("set_values[%d]: %w", i, errSet)
		}
	}
	return values, err
}

// wantedChart is a task's chart and values.
type wantedChart struct {
	chart  *chart.Chart
	values chart.Values
}

// wantedChart gets the chart once for the walk, the run and all hosts.
func (cs *clusters) wantedChart(ctx context.Context, c *module.Call) (wanted wantedChart, err error) {
	from, err := cs.chartSource(ctx, c)
	if err != nil {
		return wanted, err
	}
	which := chartKey{source: from}
	if from.IsLocal() {
		which.epoch = c.Env.Epoch()
	}
	wanted.chart, err = cs.helm.charts.Get(which, func() (*chart.Chart, error) { return loadChart(ctx, c, from) })
	if err != nil {
		if c.Host != nil || c.Uncertain {
			cs.helm.charts.Forget(which) // the task may try again
		}
		return wanted, err
	}
	wanted.values, err = chartValues(c)
	return wanted, err
}

// loadChart also opens a local chart's files as the run's own, so that a saved plan binds them even where a check cannot come.
func loadChart(ctx context.Context, c *module.Call, from chart.Source) (*chart.Chart, error) {
	loaded, err := chart.Load(ctx, from)
	if err != nil || !from.IsLocal() || c.Host != nil {
		return loaded, err
	}
	names := loaded.FileNames()
	if info, err := os.Stat(from.Ref); err == nil && !info.IsDir() {
		names = []string{""}
	}
	for _, name := range names {
		if file, err := c.Env.Files().Open(filepath.Join(from.Ref, name)); err == nil {
			_ = file.Close()
		}
	}
	return loaded, nil
}

// reusesValues reports whether some of the release's values come from its deployed revision.
func reusesValues(a module.Args, values chart.Values) bool {
	if a.Bool("reset_values") {
		return false
	}
	return a.Bool("reuse_values") || a.Bool("reset_then_reuse_values") || a.Has("reset_values") && values.IsEmpty()
}

// configure gives a chart its values. All tasks with the same of both share the work.
func (cs *clusters) configure(c *module.Call, wanted wantedChart, previous chart.Stored) (*chart.Configured, error) {
	values := wanted.values
	if reusesValues(c.Args, values) {
		values.Reuse(previous, c.Args.Bool("reuse_values"))
	}
	key := configuredKey{wanted.chart.Digest, values.Digest(), !c.Args.Bool("skip_schema_validation")}
	return cs.helm.configured.Get(key, func() (*chart.Configured, error) { return wanted.chart.Configure(values, key.checkSchema) })
}

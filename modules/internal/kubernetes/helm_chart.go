package kubernetes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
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
}

// chartKey has an epoch for a chart on this machine, which a task may rewrite.
type chartKey struct {
	source chart.Source
	epoch  int64
}

type configuredKey struct {
	chart       *chart.Chart
	values      string
	checkSchema bool
}

func chartSource(c *module.Call) (s chart.Source, err error) {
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
	ref := s.Ref
	s.Ref, err = c.Env.FindFile(ref)
	if errors.Is(err, fs.ErrNotExist) && filepath.IsLocal(ref) && !strings.HasPrefix(ref, "./") && !strings.HasSuffix(ref, ".tgz") {
		return s, fmt.Errorf("%w\nFor a chart in a repository, give its name alone, and chart_repo_url", err)
	}
	if source.IsBuiltin(s.Ref) {
		return s, errors.New("a chart cannot be read from a built-in role")
	}
	return s, err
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

// configure gets a task's chart and gives it the values. The walk, the run and all hosts share the work.
func (cs *clusters) configure(ctx context.Context, c *module.Call) (*chart.Configured, configuredKey, error) {
	key := configuredKey{checkSchema: !c.Args.Bool("skip_schema_validation")}
	from, err := chartSource(c)
	if err != nil {
		return nil, key, err
	}
	which := chartKey{source: from}
	if from.IsLocal() {
		which.epoch = c.Env.Epoch()
	}
	key.chart, err = cs.helm.charts.Get(which, func() (*chart.Chart, error) { return chart.Load(ctx, from) })
	if err != nil && (c.Host != nil || c.Uncertain) {
		cs.helm.charts.Forget(which) // the task may try again
	}
	values, errValues := chartValues(c)
	err = cmp.Or(err, errValues)
	if err != nil {
		return nil, key, err
	}
	key.values = values.Digest()
	configured, err := cs.helm.configured.Get(key, func() (*chart.Configured, error) { return key.chart.Configure(values, key.checkSchema) })
	return configured, key, err
}

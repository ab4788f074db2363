package chart

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/runner/runner/internal/kube"
)

// ErrNeedsCluster marks an error of an offline render that the cluster's answers might have avoided.
var ErrNeedsCluster = errors.New("it asks the cluster")

// Release is what a template reads as .Release.
type Release struct {
	Name, Namespace string
	// Revision 1 is the install. With Reinstall a later one is too, since none before it is in place.
	Revision  int
	Reinstall bool
}

func (r Release) isInstall() bool { return r.Revision == 1 || r.Reinstall }

// Cluster is what a template can learn of the cluster. What is left out is unknown, and rendered as helm template does.
type Cluster struct {
	KubeVersion string
	// APIVersions holds "group/version" and "group/version/Kind". Without Lookup, they add to Kubernetes' own.
	APIVersions []string
	// Lookup returns the object that ref names, or all of its kind when it has no name.
	Lookup func(kube.Ref) ([]*kube.Object, error)
}

// Options say how to render.
type Options struct {
	Release
	Cluster  Cluster
	SkipCRDs bool
	// Draws come from an earlier render.
	Draws Draws
}

// Rendered is a chart's objects. They are shared between renders, and must not be changed.
type Rendered struct {
	// CRDs come from crds/.
	CRDs, Objects []*kube.Object
	// Hooks are in the order in which they run.
	Hooks []Hook
	Draws Draws
	// LookedUp says that a template used lookup.
	LookedUp bool
	Notes    string

	namespace string
	origins   map[kube.Ref]origin
	// tests holds the hooks that only helm test runs.
	tests []document
}

// All returns the CRDs, the objects and the hooks, in a new list.
func (r *Rendered) All() []*kube.Object {
	all := slices.Concat(r.CRDs, r.Objects)
	for _, hook := range r.Hooks {
		all = append(all, hook.Object)
	}
	return all
}

// With returns a copy that has other objects in the places of those of All.
func (r *Rendered) With(all []*kube.Object) *Rendered {
	crds, hooks := len(r.CRDs), len(r.CRDs)+len(r.Objects)
	other := *r
	other.CRDs = all[:crds:crds]
	other.Objects = all[crds:hooks:hooks]
	other.Hooks = nil
	for _, o := range all[hooks:] {
		other.Hooks = append(other.Hooks, Hook{o})
	}
	return &other
}

// Render runs the templates.
func (c *Configured) Render(ctx context.Context, options Options) (*Rendered, error) {
	r := &Rendered{Draws: Draws{}, namespace: options.Namespace, origins: map[kube.Ref]origin{}}
	maps.Copy(r.Draws, options.Draws)
	var err error
	if !options.SkipCRDs {
		r.CRDs, err = c.crds(r)
		if err != nil {
			return nil, err
		}
	}
	capabilities, err := c.capabilities(options.Cluster, r.CRDs)
	if err != nil {
		return nil, err
	}
	d := &drawer{draws: r.Draws, now: time.Now()}
	files, err := c.execute(ctx, options, r, d, capabilities)
	offline := options.Cluster.Lookup == nil
	if err != nil {
		if offline && c.mayNeedCluster(ctx, options, r, d, capabilities, err) {
			err = fmt.Errorf("%w: %w", ErrNeedsCluster, err)
		}
		return r, err
	}
	err = c.sortOut(files, r)
	if err != nil && offline && r.LookedUp {
		err = fmt.Errorf("%w: %w", ErrNeedsCluster, err)
	}
	return r, err
}

// mayNeedCluster reports whether a template failed after a lookup, or would not fail so if the cluster had every API.
func (c *Configured) mayNeedCluster(
	ctx context.Context, options Options, r *Rendered, d *drawer, have *common.Capabilities, err error,
) bool {
	if slices.ContainsFunc(d.scopes, func(s *scope) bool { return s.lookedUp }) {
		return true
	}
	if len(options.Cluster.APIVersions) > 0 {
		return false
	}
	_, other := c.execute(ctx, options, r, d, everyAPI{have, hasAll(have.APIVersions)})
	return other == nil || other.Error() != err.Error()
}

func (c *Configured) execute(ctx context.Context, options Options, r *Rendered, d *drawer, capabilities any) (map[string]string, error) {
	top, err := commonutil.ToRenderValuesWithSchemaValidation(c.chart, c.values, common.ReleaseOptions{
		Name: options.Name, Namespace: options.Namespace,
		Revision: options.Revision, IsInstall: options.isInstall(), IsUpgrade: !options.isInstall(),
	}, nil, true)
	if err != nil {
		return nil, err
	}
	top["Capabilities"] = capabilities
	functions := d.functions(c.sites)
	var lookupErr error
	functions["lookup"] = func(apiVersion, kind, namespace, name string) (map[string]any, error) {
		r.LookedUp, d.current().lookedUp = true, true
		var found map[string]any
		found, lookupErr = options.Cluster.lookup(kube.Ref{APIVersion: apiVersion, Kind: kind, Namespace: namespace, Name: name})
		return found, lookupErr
	}
	files, err := engine.Engine{CustomTemplateFuncs: functions}.RenderWithContext(ctx, c.chart, top)
	if lookupErr != nil {
		return nil, fmt.Errorf("lookup in %s: %w", d.current().file, lookupErr)
	}
	if err != nil {
		return nil, errors.New(withoutSites(strings.Join(strings.Fields(err.Error()), " ")))
	}
	return files, nil
}

func (c Cluster) lookup(ref kube.Ref) (map[string]any, error) {
	if c.Lookup == nil {
		return map[string]any{}, nil
	}
	found, err := c.Lookup(ref)
	items := []any{}
	for _, o := range found {
		items = append(items, o.DeepCopy().Object)
	}
	switch {
	case ref.Name == "":
		return map[string]any{"apiVersion": ref.APIVersion, "kind": ref.Kind + "List", "metadata": map[string]any{}, "items": items}, err
	case len(found) == 0:
		return map[string]any{}, err
	}
	return found[0].DeepCopy().Object, err
}

func (c *Configured) capabilities(cluster Cluster, crds []*kube.Object) (*common.Capabilities, error) {
	capabilities := common.DefaultCapabilities.Copy()
	if cluster.Lookup == nil {
		capabilities.APIVersions = slices.Concat(capabilities.APIVersions, cluster.APIVersions)
	} else {
		// Helm installs crds/ before it renders.
		capabilities.APIVersions = slices.Concat(cluster.APIVersions, kube.ServedBy(crds))
	}
	if cluster.KubeVersion == "" {
		return capabilities, nil
	}
	version, err := common.ParseKubeVersion(cluster.KubeVersion)
	if err != nil {
		return nil, fmt.Errorf("%q is not a version of Kubernetes", cluster.KubeVersion)
	}
	capabilities.KubeVersion = *version
	if needed := c.chart.Metadata.KubeVersion; needed != "" && !chartutil.IsCompatibleRange(needed, version.String()) {
		return nil, fmt.Errorf("the chart %s needs Kubernetes %s, not %s", c.chart.Name(), needed, version.Version)
	}
	return capabilities, nil
}

// everyAPI is the capabilities of a cluster that has whatever a template asks for.
type everyAPI struct {
	*common.Capabilities
	APIVersions hasAll
}

type hasAll []string

func (hasAll) Has(string) bool { return true }

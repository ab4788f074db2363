package chart

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	helmchart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/runner/runner/internal/source"
)

const maxDependencyDepth = 16

// missingDependencies goes by name alone, as Helm does.
func missingDependencies(c *helmchart.Chart) []*helmchart.Dependency {
	return slices.DeleteFunc(slices.Clone(c.Metadata.Dependencies), func(wanted *helmchart.Dependency) bool {
		return slices.ContainsFunc(c.Dependencies(), func(present *helmchart.Chart) bool { return present.Name() == wanted.Name })
	})
}

// addDependencies gets what a chart's folder lacks. The folder itself is left as it is.
func (s Source) addDependencies(ctx context.Context, c *helmchart.Chart, depth int) error {
	if depth > maxDependencyDepth {
		return errors.New("the charts depend on each other")
	}
	if s.UpdateDependencies {
		c.SetDependencies(slices.DeleteFunc(slices.Clone(c.Dependencies()), func(present *helmchart.Chart) bool {
			return slices.ContainsFunc(c.Metadata.Dependencies, func(wanted *helmchart.Dependency) bool {
				return wanted.Name == present.Name() && wanted.Repository != ""
			})
		})...)
	}
	for _, wanted := range missingDependencies(c) {
		if slices.ContainsFunc(c.Dependencies(), func(added *helmchart.Chart) bool {
			return added.Name() == wanted.Name && matches(wanted.Version, added.Metadata.Version)
		}) {
			continue // under another alias
		}
		from, err := s.sourceOf(c, wanted)
		if err != nil {
			return err
		}
		loaded, err := from.load(ctx, depth+1)
		if err != nil && depth > 0 {
			return err
		}
		if err != nil {
			return fmt.Errorf("the dependency %s of %s: %w", wanted.Name, c.Name(), err)
		}
		c.AddDependency(loaded)
	}
	return nil
}

// sourceOf says where to get a dependency of c.
func (s Source) sourceOf(c *helmchart.Chart, wanted *helmchart.Dependency) (Source, error) {
	if path, local := strings.CutPrefix(wanted.Repository, "file://"); local {
		return Source{Ref: source.Join(s.Ref, path), Version: wanted.Version, Access: s.Access, Cache: s.Cache}, nil
	}
	if wanted.Repository == "" {
		return Source{}, fmt.Errorf("the dependency %s of %s is not in its charts/, and names no repository", wanted.Name, c.Name())
	}
	from := Source{Ref: wanted.Name, Repository: wanted.Repository, Version: wanted.Version, Cache: s.Cache}
	from.Access = s.accessTo(wanted.Repository)
	if !s.UpdateDependencies {
		from.Version = cmp.Or(lockedVersion(c, wanted), wanted.Version)
	}
	return from, nil
}

// lockedVersion is empty if Chart.lock has nothing that Chart.yaml still allows.
func lockedVersion(c *helmchart.Chart, wanted *helmchart.Dependency) string {
	if c.Lock != nil {
		for _, locked := range c.Lock.Dependencies {
			if locked != nil && locked.Name == wanted.Name && locked.Repository == wanted.Repository && matches(wanted.Version, locked.Version) {
				return locked.Version
			}
		}
	}
	return ""
}

// accessTo leaves the login out for another host than the chart's own.
func (s Source) accessTo(address string) Access {
	access := s.Access
	own, errOwn := url.Parse(s.Repository)
	other, errOther := url.Parse(address)
	if !s.PassCredentials && (errOwn != nil || errOther != nil || own.Host != other.Host) {
		access.Username, access.Password = "", ""
	}
	return access
}

// clone copies all that rendering changes: Helm drops and renames dependencies in place.
func clone(c *helmchart.Chart) *helmchart.Chart {
	copied, metadata := *c, *c.Metadata
	copied.Metadata, metadata.Dependencies = &metadata, slices.Clone(metadata.Dependencies)
	for i, dependency := range metadata.Dependencies {
		metadata.Dependencies[i] = new(*dependency)
	}
	copied.SetDependencies()
	for _, dependency := range c.Dependencies() {
		copied.AddDependency(clone(dependency))
	}
	return &copied
}

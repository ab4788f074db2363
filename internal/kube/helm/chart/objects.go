package chart

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/sync/errgroup"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"

	"github.com/runner/runner/internal/concurrent/once"
	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/manifest"
)

// parsedTexts spares a second render the parsing, which is most of the time of a chart with large CRDs.
type parsedTexts = once.Map[string, []*kube.Object]

// document is one YAML document of a file.
type document struct{ file, text string }

// documentsOf divides a file where Helm does: at each line that starts with three dashes. Helm's own search for them takes
// a tenth of the time of a chart with large CRDs.
func documentsOf(file, text string) (documents []document) {
	text = strings.TrimLeftFunc(strings.TrimPrefix(text, "\ufeff"), unicode.IsSpace)
	// Helm ends each document with a newline, which a block of text at the end of a template then holds.
	for part := range strings.SplitSeq("\n"+strings.TrimSuffix(text, "\n"), "\n---") {
		if content := strings.TrimLeftFunc(part, unicode.IsSpace); content != "" {
			documents = append(documents, document{file, content + "\n"})
		}
	}
	return documents
}

// parse returns the objects of each document.
func (c *Configured) parse(documents []document) ([][]*kube.Object, error) {
	objects, errs := make([][]*kube.Object, len(documents)), make([]error, len(documents))
	var parsing errgroup.Group
	parsing.SetLimit(runtime.GOMAXPROCS(0))
	for i, d := range documents {
		parsing.Go(func() (err error) {
			objects[i], err = c.parsed.Get(d.text, func() ([]*kube.Object, error) { return parseDocument(d.text) })
			if err != nil {
				errs[i] = fmt.Errorf("%s does not give a valid manifest: %w", d.file, err)
			}
			return nil
		})
	}
	_ = parsing.Wait()
	return objects, errors.Join(errs...)
}

// parseDocument drops test hooks first, since they often have only a generateName.
func parseDocument(text string) ([]*kube.Object, error) {
	return manifest.ParseRendered([]byte(text), func(o *kube.Object) bool {
		_, isHook := o.GetAnnotations()[hookAnnotation]
		return isHook && !(Hook{o}).everRuns()
	})
}

// crds keeps the first of two that have one name, as when a dependency has two aliases.
func (c *Configured) crds(r *Rendered) ([]*kube.Object, error) {
	var documents []document
	for _, crd := range c.chart.CRDObjects() {
		documents = append(documents, documentsOf(crd.Filename, string(crd.File.Data))...)
	}
	parsed, err := c.parse(documents)
	r.noteOrigins(documents, parsed)
	seen := map[kube.Ref]bool{}
	return slices.DeleteFunc(slices.Concat(parsed...), func(o *kube.Object) bool {
		again := seen[kube.RefOf(o)]
		seen[kube.RefOf(o)] = true
		return again
	}), err
}

// sortOut parses the rendered files, and tells hooks from the release's own objects.
func (c *Configured) sortOut(files map[string]string, r *Rendered) error {
	var documents []document
	for _, file := range slices.Sorted(maps.Keys(files)) {
		if !strings.HasSuffix(file, "NOTES.txt") {
			documents = append(documents, documentsOf(file, files[file])...)
		}
	}
	r.Notes = files[path.Join(c.chart.Name(), "templates", "NOTES.txt")]
	parsed, err := c.parse(documents)
	r.noteOrigins(documents, parsed)
	for i, d := range documents {
		if len(parsed[i]) == 0 && testHook.MatchString(d.text) {
			r.tests = append(r.tests, d)
		}
	}
	objects := Distinct(slices.Concat(parsed...), r.namespace)
	slices.SortStableFunc(objects, func(a, b *kube.Object) int { return installRank(a) - installRank(b) })
	for _, o := range objects {
		if _, isHook := o.GetAnnotations()[hookAnnotation]; isHook {
			r.Hooks = append(r.Hooks, Hook{o})
			continue
		}
		r.Objects = append(r.Objects, o)
		r.CRDs = slices.DeleteFunc(r.CRDs, func(crd *kube.Object) bool { return kube.RefOf(crd) == kube.RefOf(o) })
	}
	sortHooks(r.Hooks)
	return err
}

func installRank(o *kube.Object) int {
	if rank := slices.Index(releaseutil.InstallOrder, o.GetKind()); rank >= 0 {
		return rank
	}
	return len(releaseutil.InstallOrder)
}

var testHook = regexp.MustCompile(`helm\.sh/hook"?: *["']?test`)

// Distinct leaves out an object that is just the same as an earlier one, as when two dependencies bring it.
func Distinct(objects []*kube.Object, namespace string) (distinct []*kube.Object) {
	seen := map[kube.Ref]*kube.Object{}
	for _, o := range objects {
		placed := manifest.InNamespace(o, namespace)
		if !reflect.DeepEqual(seen[kube.RefOf(placed)], placed) {
			distinct = append(distinct, o)
		}
		seen[kube.RefOf(placed)] = placed
	}
	return distinct
}

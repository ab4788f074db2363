package chart

import (
	"crypto/sha256"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	helmrelease "helm.sh/helm/v4/pkg/release/v1"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/manifest"
)

// Helm stores a revision's objects and hooks as YAML text. This file goes from a render to that text, and back.

// origin is the document that an object was read from.
type origin struct {
	document
	object *kube.Object
}

func (r *Rendered) noteOrigins(documents []document, parsed [][]*kube.Object) {
	for i, d := range documents {
		if len(parsed[i]) == 1 {
			o := manifest.InNamespace(parsed[i][0], r.namespace)
			r.origins[kube.RefOf(o)] = origin{d, o}
		}
	}
}

// documentOf returns the template's own text, unless a patch or the registry has changed the object since.
func (r *Rendered) documentOf(o *kube.Object) document {
	from, known := r.origins[kube.RefOf(o)]
	if known && reflect.DeepEqual(from.object.Object, o.Object) {
		return from.document
	}
	text, _ := kube.Marshal(o) // it was read from YAML
	return document{from.file, strings.TrimPrefix(string(text), "---\n")}
}

// Manifest writes objects as Helm stores them.
func (r *Rendered) Manifest(objects []*kube.Object) string {
	var out strings.Builder
	for _, o := range objects {
		d := r.documentOf(o)
		out.WriteString("---\n")
		if d.file != "" {
			out.WriteString("# Source: " + d.file + "\n")
		}
		out.WriteString(d.text)
	}
	return out.String()
}

// Digest is equal for two renders that gave the same objects and hooks.
func (r *Rendered) Digest() string {
	sum := sha256.New()
	for _, o := range r.All() {
		_, _ = io.WriteString(sum, r.documentOf(o).text)
		_, _ = io.WriteString(sum, "---\n")
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// StoredHooks returns the hooks as Helm stores them, with the tests that only it runs.
func (r *Rendered) StoredHooks() (hooks []*helmrelease.Hook) {
	documents := slices.Clone(r.tests)
	for _, hook := range r.Hooks {
		documents = append(documents, r.documentOf(hook.Object))
	}
	for _, d := range documents {
		found, _, _ := releaseutil.SortManifests(map[string]string{d.file: d.text}, nil, releaseutil.InstallOrder)
		hooks = append(hooks, found...)
	}
	return hooks
}

// ObjectsOf reads a stored manifest, as far as it can.
func ObjectsOf(stored, namespace string) []*kube.Object {
	parsed, _ := new(Configured).parse(documentsOf("", stored))
	objects := slices.Concat(parsed...)
	for i, o := range objects {
		objects[i] = manifest.InNamespace(o, namespace)
	}
	return objects
}

// HooksOf reads stored hooks, and puts them in the order in which they run.
func HooksOf(stored []*helmrelease.Hook, namespace string) (hooks []Hook) {
	for _, hook := range stored {
		for _, o := range ObjectsOf(hook.Manifest, namespace) {
			hooks = append(hooks, Hook{o})
		}
	}
	sortHooks(hooks)
	return hooks
}

package kube

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A record is an ApplySet parent: a ConfigMap that also lists its members, so that finding orphans needs no search.
const (
	partOfLabel   = "applyset.kubernetes.io/part-of"
	setIDLabel    = "applyset.kubernetes.io/id"
	recordVersion = "1"
)

var plainName = regexp.MustCompile(`^[a-z0-9]([-a-z0-9]{0,60}[a-z0-9])?$`)

func (in *Install) recordRef() Ref {
	name := "runner-" + in.Role
	if in.ID != in.Role {
		name += "." + in.ID
	}
	if !plainName.MatchString(in.Role) || !plainName.MatchString(in.ID) {
		name = fmt.Sprintf("runner.%.10x", sha256.Sum256([]byte(in.Role+"\x00"+in.ID)))
	}
	return Ref{"v1", "ConfigMap", in.RecordNamespace, name}
}

func (in *Install) setID() string {
	ref := in.recordRef()
	sum := sha256.Sum256([]byte(ref.Name + "." + ref.Namespace + ".ConfigMap."))
	return "applyset-" + base64.RawURLEncoding.EncodeToString(sum[:]) + "-v1"
}

func decodeRecord(o *Object) ([]Ref, error) {
	if version := textAt(o.Object, "data", "version"); version != recordVersion {
		return nil, fmt.Errorf("the record %s has format %q, and this runner reads format %s. Use a newer runner",
			RefOf(o), version, recordVersion)
	}
	refs := []Ref{}
	if err := json.Unmarshal([]byte(textAt(o.Object, "data", "objects")), &refs); err != nil {
		return nil, fmt.Errorf("the record %s is damaged: %w. Delete it, and the next run writes it anew", RefOf(o), err)
	}
	return refs, nil
}

// readRecord returns nil when there is none.
func (c *Client) readRecord(ctx context.Context, in *Install) ([]Ref, error) {
	o, err := c.Get(ctx, in.recordRef())
	if o == nil || err != nil {
		return nil, err
	}
	return decodeRecord(o)
}

func tidy(refs []Ref) []Ref {
	refs = slices.Clone(refs)
	slices.SortStableFunc(refs, func(a, b Ref) int { return strings.Compare(a.Identity(), b.Identity()) })
	return slices.CompactFunc(refs, func(a, b Ref) bool { return a.Identity() == b.Identity() })
}

// updateRecord needs the lease.
func (c *Client) updateRecord(ctx context.Context, in *Install, update func([]Ref) []Ref) error {
	in.preflight.Lock()
	defer in.preflight.Unlock()
	recorded, err := c.readRecord(ctx, in)
	if err != nil {
		return err
	}
	refs := tidy(update(recorded))
	if slices.Equal(refs, recorded) {
		return nil
	}
	var lines, kinds, namespaces []string
	for _, ref := range refs {
		line, _ := json.Marshal(ref)
		lines = append(lines, string(line))
		kinds = append(kinds, ref.groupKind().String())
		if ref.Namespace != "" && ref.Namespace != in.RecordNamespace {
			namespaces = append(namespaces, ref.Namespace)
		}
	}
	list := func(names []string) string {
		return strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), ",")
	}
	api, ref, err := c.locate(ctx, in.recordRef())
	if err != nil {
		return err
	}
	record := &Object{Object: map[string]any{
		"apiVersion": ref.APIVersion, "kind": ref.Kind,
		"metadata": map[string]any{
			"name": ref.Name, "namespace": ref.Namespace, "labels": map[string]any{setIDLabel: in.setID()},
			"annotations": map[string]any{
				"applyset.kubernetes.io/tooling": "runner/v1", "applyset.kubernetes.io/contains-group-kinds": list(kinds),
				"applyset.kubernetes.io/additional-namespaces": list(namespaces),
			},
		},
		"data": map[string]any{
			"version": recordVersion, "role": in.Role, "id": in.ID, "objects": "[\n" + strings.Join(lines, ",\n") + "\n]\n",
		},
	}}
	_, err = retry(ctx, c, ref, func(ctx context.Context) (*Object, error) {
		return api.Apply(ctx, ref.Name, record, metav1.ApplyOptions{FieldManager: fieldManager, Force: true})
	})
	return err
}

func (c *Client) deleteRecord(ctx context.Context, in *Install) error {
	changes, err := c.PlanDelete(ctx, []Ref{in.recordRef()})
	if err != nil {
		return err
	}
	return c.Delete(ctx, changes, false)
}

func (c *Client) recordedElsewhere(ctx context.Context, in *Install, ref Ref) (bool, error) {
	records, err := c.List(ctx, Ref{APIVersion: "v1", Kind: "ConfigMap", Namespace: in.RecordNamespace},
		setIDLabel+","+setIDLabel+"!="+in.setID(), "")
	return slices.ContainsFunc(records, func(record *Object) bool {
		refs, _ := decodeRecord(record)
		return slices.Contains(refs, ref)
	}), err
}

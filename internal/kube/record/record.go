package kube

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

// A record is an ApplySet parent: a ConfigMap that also lists its members, so that finding orphans needs no search.
const (
	partOfLabel = "applyset.kubernetes.io/part-of"
	setIDLabel  = "applyset.kubernetes.io/id"
)

// Version 2 differs only in that the list is compressed. It is written only where version 1 might not fit into a ConfigMap.
const (
	plainRecord, compressedRecord = "1", "2"
	maxPlainRecord                = 768 << 10
)

var plainName = regexp.MustCompile(`^[a-z0-9]([-a-z0-9]{0,60}[a-z0-9])?$`)

func (set *ApplySet) recordRef() Ref {
	name := "runner-" + set.Name
	if set.ID != set.Name {
		name += "." + set.ID
	}
	if set.Release {
		// A role's record has one dot at most.
		name = "runner-release." + set.ID + "." + set.Name
	} else if !plainName.MatchString(set.Name) || !plainName.MatchString(set.ID) {
		name = fmt.Sprintf("runner.%.10x", sha256.Sum256([]byte(set.Name+"\x00"+set.ID)))
	}
	return Ref{"v1", "ConfigMap", set.Namespace, name}
}

func (set *ApplySet) setID() string {
	if set == nil {
		return ""
	}
	ref := set.recordRef()
	sum := sha256.Sum256([]byte(ref.Name + "." + ref.Namespace + ".ConfigMap."))
	return "applyset-" + base64.RawURLEncoding.EncodeToString(sum[:]) + "-v1"
}

func decodeRecord(o *Object) ([]Ref, error) {
	var text io.Reader = strings.NewReader(textAt(o.Object, "data", "objects"))
	var err error
	switch version := textAt(o.Object, "data", "version"); version {
	case plainRecord:
	case compressedRecord:
		text, err = gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(textAt(o.Object, "binaryData", "objects.gz"))))
	default:
		return nil, fmt.Errorf("the record %s has format %q, and this runner reads formats 1 and 2. Use a newer runner", RefOf(o), version)
	}
	refs := []Ref{}
	if err == nil {
		err = json.NewDecoder(io.LimitReader(text, 64*maxPlainRecord)).Decode(&refs)
	}
	if err != nil {
		return nil, fmt.Errorf("the record %s is damaged: %w. Delete it, and the next run writes it anew", RefOf(o), err)
	}
	return refs, nil
}

// readRecord returns nil when there is none.
func (c *Client) readRecord(ctx context.Context, set *ApplySet) (*Object, []Ref, error) {
	o, err := c.Get(ctx, set.recordRef())
	if o == nil || err != nil {
		return nil, nil, err
	}
	refs, err := decodeRecord(o)
	return o, refs, err
}

func sortedRefs(refs []Ref) []Ref {
	refs = slices.Clone(refs)
	slices.SortStableFunc(refs, func(a, b Ref) int { return strings.Compare(a.Identity(), b.Identity()) })
	return slices.CompactFunc(refs, func(a, b Ref) bool { return a.Identity() == b.Identity() })
}

// updateRecord adds and drops entries. It starts from the record as it is now, also where the lease could not be taken.
func (c *Client) updateRecord(ctx context.Context, set *ApplySet, add []Ref, drop map[string]bool) error {
	api, ref, err := c.locate(ctx, set.recordRef())
	if err != nil {
		return err
	}
	h := c.history(ref)
	h.writing.Lock()
	defer h.writing.Unlock()
	_, err = retry(ctx, c, ref, func(ctx context.Context) (*Object, error) {
		live, recorded, err := c.readRecord(ctx, set)
		if err != nil {
			return nil, err
		}
		refs := sortedRefs(slices.Concat(add, slices.DeleteFunc(slices.Clone(recorded), func(ref Ref) bool { return drop[ref.Identity()] })))
		if slices.Equal(refs, recorded) {
			return nil, nil
		}
		change := &Change{Ref: ref, api: api, desired: set.encodeRecord(refs), manager: fieldManager}
		if c.Predictions != nil {
			if live != nil {
				change.desired.SetUID(live.GetUID())
			}
			c.predict(prediction{ref: ref, object: change.desired})
			return nil, nil
		}
		if err := c.lease.check(); err != nil {
			return nil, err
		}
		if live != nil {
			change.desired.SetResourceVersion(live.GetResourceVersion())
		}
		return c.send(ctx, change, nil)
	})
	return err
}

func (set *ApplySet) encodeRecord(refs []Ref) *Object {
	var lines, kinds, namespaces []string
	for _, ref := range refs {
		line, _ := json.Marshal(ref)
		lines = append(lines, string(line))
		kinds = append(kinds, ref.groupKind().String())
		if ref.Namespace != "" && ref.Namespace != set.Namespace {
			namespaces = append(namespaces, ref.Namespace)
		}
	}
	list := func(names []string) string {
		return strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), ",")
	}
	ref, data := set.recordRef(), map[string]any{"version": plainRecord, "role": set.Name, "id": set.ID}
	record := &Object{Object: map[string]any{
		"apiVersion": ref.APIVersion, "kind": ref.Kind, "data": data,
		"metadata": map[string]any{
			"name": ref.Name, "namespace": ref.Namespace, "labels": map[string]any{setIDLabel: set.setID()},
			"annotations": map[string]any{
				"applyset.kubernetes.io/tooling": "runner/v1", "applyset.kubernetes.io/contains-group-kinds": list(kinds),
				"applyset.kubernetes.io/additional-namespaces": list(namespaces),
			},
		},
	}}
	text := "[\n" + strings.Join(lines, ",\n") + "\n]\n"
	if len(text) <= maxPlainRecord {
		data["objects"] = text
		return record
	}
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, _ = io.WriteString(packer, text)
	_ = packer.Close()
	data["version"], record.Object["binaryData"] = compressedRecord, map[string]any{"objects.gz": base64.StdEncoding.EncodeToString(packed.Bytes())}
	return record
}

func (c *Client) deleteRecord(ctx context.Context, set *ApplySet) error {
	changes, err := c.PlanDelete(ctx, []Ref{set.recordRef()})
	if err != nil {
		return err
	}
	return c.Delete(ctx, changes, false)
}

func (c *Client) recordedElsewhere(ctx context.Context, set *ApplySet, ref Ref) (found bool, err error) {
	records := Ref{APIVersion: "v1", Kind: "ConfigMap", Namespace: set.Namespace}
	err = c.eachPredicted(ctx, records, setIDLabel+","+setIDLabel+"!="+set.setID(), "", func(record *Object, _ bool) {
		refs, _ := decodeRecord(record)
		found = found || slices.ContainsFunc(refs, func(other Ref) bool { return other.Identity() == ref.Identity() })
	})
	return found, err
}

// Package record keeps, in the cluster, the list of the objects that a role has applied.
package record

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

	"k8s.io/client-go/dynamic"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/client"
)

// A record is an ApplySet parent: a ConfigMap that also lists its members, so that finding orphans needs no search.
const (
	// PartOfLabel is on each member, and holds its record's SetID.
	PartOfLabel = "applyset.kubernetes.io/part-of"
	setIDLabel  = "applyset.kubernetes.io/id"
)

// Version 2 differs only in that the list is compressed. It is written only where version 1 might not fit into a ConfigMap.
const (
	plainRecord, compressedRecord = "1", "2"
	maxPlainRecord                = 768 << 10
)

// Key names a record.
type Key struct {
	// Name and ID are a role's name and id, or a release's name and namespace.
	Name, ID string
	// Release marks a release's key. Its record is only read, to move a release of format 1 to Helm's storage.
	Release bool
	// Namespace holds the record.
	Namespace string
}

var plainName = regexp.MustCompile(`^[a-z0-9]([-a-z0-9]{0,60}[a-z0-9])?$`)

// Ref names the ConfigMap.
func (key Key) Ref() kube.Ref {
	name := "runner-" + key.Name
	if key.ID != key.Name {
		name += "." + key.ID
	}
	if key.Release {
		// A role's record has one dot at most.
		name = "runner-release." + key.ID + "." + key.Name
	} else if !plainName.MatchString(key.Name) || !plainName.MatchString(key.ID) {
		name = fmt.Sprintf("runner.%.10x", sha256.Sum256([]byte(key.Name+"\x00"+key.ID)))
	}
	return kube.Ref{APIVersion: "v1", Kind: "ConfigMap", Namespace: key.Namespace, Name: name}
}

// SetID is the id that the ApplySet convention gives the record.
func (key Key) SetID() string {
	ref := key.Ref()
	sum := sha256.Sum256([]byte(ref.Name + "." + ref.Namespace + ".ConfigMap."))
	return "applyset-" + base64.RawURLEncoding.EncodeToString(sum[:]) + "-v1"
}

func decodeList(o *kube.Object) ([]kube.Ref, error) {
	var text io.Reader = strings.NewReader(kube.TextAt(o.Object, "data", "objects"))
	var err error
	switch version := kube.TextAt(o.Object, "data", "version"); version {
	case plainRecord:
	case compressedRecord:
		text, err = gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(kube.TextAt(o.Object, "binaryData", "objects.gz"))))
	default:
		return nil, fmt.Errorf("the record %s has format %q, and this runner reads formats 1 and 2. Use a newer runner", kube.RefOf(o), version)
	}
	refs := []kube.Ref{}
	if err == nil {
		err = json.NewDecoder(io.LimitReader(text, 64*maxPlainRecord)).Decode(&refs)
	}
	if err != nil {
		return nil, fmt.Errorf("the record %s is damaged: %w. Delete it, and the next run writes it anew", kube.RefOf(o), err)
	}
	return refs, nil
}

// Read returns nil when there is none.
func Read(ctx context.Context, c *client.Client, key Key) (*kube.Object, []kube.Ref, error) {
	o, err := c.Get(ctx, key.Ref())
	if o == nil || err != nil {
		return nil, nil, err
	}
	refs, err := decodeList(o)
	return o, refs, err
}

// Update adds entries, and drops some by their identity. It starts from the record as it is now, also where the lease could not be taken.
func Update(ctx context.Context, c *client.Client, key Key, add []kube.Ref, drop map[string]bool) error {
	api, ref, err := c.Locate(ctx, key.Ref())
	if err != nil {
		return err
	}
	h := c.History(ref)
	h.Writing.Lock()
	defer h.Writing.Unlock()
	_, err = client.Retry(ctx, c, ref, func(ctx context.Context) (*kube.Object, error) {
		live, recorded, err := Read(ctx, c, key)
		if err != nil {
			return nil, err
		}
		kept := slices.DeleteFunc(slices.Clone(recorded), func(ref kube.Ref) bool { return drop[ref.Identity()] })
		refs := kube.SortedRefs(slices.Concat(add, kept))
		if slices.Equal(refs, recorded) {
			return nil, nil
		}
		return write(ctx, c, api, key.encode(refs), live)
	})
	return err
}

// write fails with a conflict if the record is no longer live.
func write(ctx context.Context, c *client.Client, api dynamic.ResourceInterface, record, live *kube.Object) (*kube.Object, error) {
	if c.InCheckMode() {
		if live != nil {
			record.SetUID(live.GetUID())
		}
		c.Predict(client.Prediction{Ref: kube.RefOf(record), Object: record})
		return nil, nil
	}
	if err := c.CheckLease(); err != nil {
		return nil, err
	}
	if live != nil {
		record.SetResourceVersion(live.GetResourceVersion())
	}
	return client.ServerSideApply(ctx, api, record, client.FieldManager, nil)
}

func (key Key) encode(refs []kube.Ref) *kube.Object {
	var lines, kinds, namespaces []string
	for _, ref := range refs {
		line, _ := json.Marshal(ref)
		lines = append(lines, string(line))
		kinds = append(kinds, ref.GroupKind().String())
		if ref.Namespace != "" && ref.Namespace != key.Namespace {
			namespaces = append(namespaces, ref.Namespace)
		}
	}
	list := func(names []string) string {
		return strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), ",")
	}
	ref := key.Ref()
	data := map[string]any{"version": plainRecord, "role": key.Name, "id": key.ID}
	record := &kube.Object{Object: map[string]any{
		"apiVersion": ref.APIVersion, "kind": ref.Kind, "data": data,
		"metadata": map[string]any{
			"name": ref.Name, "namespace": ref.Namespace, "labels": map[string]any{setIDLabel: key.SetID()},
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
	data["version"] = compressedRecord
	record.Object["binaryData"] = map[string]any{"objects.gz": base64.StdEncoding.EncodeToString(packed.Bytes())}
	return record
}

// HasElsewhere reports whether another record than key's lists ref.
func HasElsewhere(ctx context.Context, c *client.Client, key Key, ref kube.Ref) (found bool, err error) {
	records := kube.Ref{APIVersion: "v1", Kind: "ConfigMap", Namespace: key.Namespace}
	err = c.EachPredicted(ctx, records, setIDLabel+","+setIDLabel+"!="+key.SetID(), "", func(record *kube.Object, _ bool) {
		refs, _ := decodeList(record)
		found = found || slices.ContainsFunc(refs, func(other kube.Ref) bool { return other.Identity() == ref.Identity() })
	})
	return found, err
}

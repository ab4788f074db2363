package apply

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/merge"
	"sigs.k8s.io/structured-merge-diff/v6/typed"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/client"
)

// transfer names the fields that become ours just before an apply, which then removes those that the manifest does not set.
type transfer struct {
	// managers give up all their fields.
	managers []string
	fields   *fieldpath.Set
}

func (t transfer) isEmpty() bool { return len(t.managers) == 0 && t.fields == nil }

// owners returns who owns which of live's fields after the transfer. Others go by their place in live's managed fields.
func (t transfer) owners(live *kube.Object, manager string) (fieldpath.ManagedFields, error) {
	version := fieldpath.APIVersion(live.GetAPIVersion())
	owners, moved := fieldpath.ManagedFields{}, fieldpath.NewSet()
	if t.fields != nil {
		moved = t.fields
	}
	ours := moved
	for i, entry := range live.GetManagedFields() {
		owned := fieldpath.NewSet()
		if entry.FieldsV1 != nil {
			if err := owned.FromJSON(bytes.NewReader(entry.FieldsV1.GetRawBytes())); err != nil {
				return nil, err
			}
		}
		if isManager(manager)(entry) || entry.Subresource == "" && slices.Contains(t.managers, entry.Manager) {
			ours = ours.Union(owned)
		} else {
			applied := entry.Operation == metav1.ManagedFieldsOperationApply
			owners[strconv.Itoa(i)] = fieldpath.NewVersionedSet(owned.RecursiveDifference(moved), version, applied)
		}
	}
	owners[manager] = fieldpath.NewVersionedSet(ours, version, true)
	return owners, nil
}

func managedFieldsOf(owners fieldpath.ManagedFields, live *kube.Object, manager string) (entries []metav1.ManagedFieldsEntry, err error) {
	add := func(entry metav1.ManagedFieldsEntry, owned fieldpath.VersionedSet) {
		if owned != nil && !owned.Set().Empty() && err == nil {
			var text []byte
			text, err = owned.Set().ToJSON()
			entry.FieldsType, entry.FieldsV1 = "FieldsV1", metav1.NewFieldsV1(string(text))
			entries = append(entries, entry)
		}
	}
	add(metav1.ManagedFieldsEntry{Manager: manager, Operation: metav1.ManagedFieldsOperationApply, APIVersion: live.GetAPIVersion()},
		owners[manager])
	for i, entry := range live.GetManagedFields() {
		add(entry, owners[strconv.Itoa(i)])
	}
	return entries, err
}

// transferFields changes nothing but the managed fields. If the run dies before the apply, the next one finds them ours to drop.
func (c *Applier) transferFields(ctx context.Context, change *objectChange) error {
	_, err := client.Retry(ctx, c.Client, change.Ref, func(ctx context.Context) (*kube.Object, error) {
		live, err := change.api.Get(ctx, change.Ref.Name, metav1.GetOptions{})
		if err != nil {
			return nil, err
		}
		owners, err := change.transfer.owners(live, change.manager)
		if err != nil {
			return nil, err
		}
		entries, err := managedFieldsOf(owners, live, change.manager)
		if err != nil {
			return nil, err
		}
		patch, err := json.Marshal(map[string]any{
			"metadata": map[string]any{"managedFields": entries, "resourceVersion": live.GetResourceVersion()},
		})
		if err != nil {
			return nil, err
		}
		return change.api.Patch(ctx, change.Ref.Name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: client.FieldManager})
	})
	return err
}

// oneVersion is a merge.Converter for managers that all count as using the manifest's API version.
type oneVersion struct{}

func (oneVersion) Convert(o *typed.TypedValue, _ fieldpath.APIVersion) (*typed.TypedValue, error) {
	return o, nil
}
func (oneVersion) IsMissingVersionError(error) bool { return false }

// applyLocally is the server's own merge, without its defaults and admission. It stands in where a dry run
// cannot: the server sees neither a transfer that is still to come, nor what a check has only predicted.
func applyLocally(schema typed.ParseableType, change *objectChange) (*kube.Object, error) {
	live := change.Live
	if live == nil {
		live = &kube.Object{Object: map[string]any{"apiVersion": change.Ref.APIVersion}}
	}
	owners, err := change.transfer.owners(live, change.manager)
	if err != nil {
		return nil, err
	}
	base := live.DeepCopy()
	base.SetManagedFields(nil)
	before, err := schema.FromUnstructured(base.Object, typed.AllowDuplicates)
	if err != nil {
		return nil, err
	}
	applied, err := schema.FromUnstructured(change.body().Object)
	if err != nil {
		return nil, err
	}
	version := fieldpath.APIVersion(change.Ref.APIVersion)
	updater := (&merge.UpdaterBuilder{Converter: oneVersion{}, ReturnInputOnNoop: true}).BuildUpdater()
	merged, owners, err := updater.Apply(before, applied, version, owners, change.manager, true)
	if err != nil {
		return nil, err
	}
	if ours := owners[change.manager]; ours != nil {
		path := fieldpath.MakePathOrDie
		unowned := fieldpath.NewSet(path("apiVersion"), path("kind"), path("metadata"), path("metadata", "name"), path("metadata", "namespace"))
		owners[change.manager] = fieldpath.NewVersionedSet(ours.Set().Difference(unowned), version, true)
	}
	after := &kube.Object{Object: kube.MapAt(merged.AsValue().Unstructured())}
	entries, err := managedFieldsOf(owners, live, change.manager)
	after.SetManagedFields(entries)
	return after, err
}

package record

import (
	"context"
	"slices"
	"strings"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/client"
	"github.com/runner/runner/internal/kube/wait"
)

// Health is how the objects in the record of one role or release are doing.
type Health struct {
	Name, ID string
	Objects  int
	// Problems has a line for each object that is missing or not ready.
	Problems []string
}

// Examine judges every record in the record namespace, by the rule that a role waits for.
func Examine(ctx context.Context, c *client.Client) (all []Health, err error) {
	var records []*kube.Object
	err = c.Each(ctx, kube.Ref{APIVersion: "v1", Kind: "ConfigMap", Namespace: c.RecordNamespace}, setIDLabel, "", func(o *kube.Object) {
		if strings.HasPrefix(o.GetAnnotations()["applyset.kubernetes.io/tooling"], "runner/") {
			records = append(records, o)
		}
	})
	if err != nil {
		return nil, err
	}
	for _, record := range records {
		health, err := examine(ctx, c, record)
		if err != nil {
			return nil, err
		}
		all = append(all, health)
	}
	return all, nil
}

func examine(ctx context.Context, c *client.Client, record *kube.Object) (Health, error) {
	refs, damage := decodeList(record)
	problems, err := Troubles(ctx, c, refs, func(kube.Ref) bool { return false })
	if damage != nil {
		problems = append(problems, damage.Error())
	}
	return Health{
		Name: kube.TextAt(record.Object, "data", "role"), ID: kube.TextAt(record.Object, "data", "id"), Objects: len(refs),
		Problems: problems,
	}, err
}

// Troubles has a line for each object that is not ready, or is missing and may not be.
func Troubles(ctx context.Context, c *client.Client, refs []kube.Ref, mayBeMissing func(kube.Ref) bool) ([]string, error) {
	troubles := make([]string, len(refs))
	err := client.InParallel(refs, func(i int, ref kube.Ref) error {
		o, err := c.Get(ctx, ref)
		if o != nil || !mayBeMissing(ref) {
			troubles[i] = wait.Trouble(ref, o)
		}
		return err
	})
	return slices.DeleteFunc(troubles, func(trouble string) bool { return trouble == "" }), err
}

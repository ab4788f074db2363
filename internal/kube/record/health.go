package kube

import (
	"context"
	"slices"
	"strings"
)

// RecordHealth is how the objects in the record of one role or release are doing.
type RecordHealth struct {
	Name, ID string
	Objects  int
	// Problems has a line for each object that is missing or not ready.
	Problems []string
}

// Health judges every record in the record namespace, by the rule that a role waits for.
func (c *Client) Health(ctx context.Context) (all []RecordHealth, err error) {
	var records []*Object
	err = c.Each(ctx, Ref{APIVersion: "v1", Kind: "ConfigMap", Namespace: c.RecordNamespace}, setIDLabel, "", func(o *Object) {
		if strings.HasPrefix(o.GetAnnotations()["applyset.kubernetes.io/tooling"], "runner/") {
			records = append(records, o)
		}
	})
	for _, record := range records {
		refs, damage := decodeRecord(record)
		problems := make([]string, len(refs))
		if err := each(refs, func(i int, ref Ref) error {
			o, err := c.Get(ctx, ref)
			if ready, reason, failure := (Goal{}).reached(o); failure != nil {
				problems[i] = failure.Error()
			} else if !ready {
				problems[i] = ref.String() + ": " + reason
			}
			return err
		}); err != nil {
			return nil, err
		}
		if damage != nil {
			problems = append(problems, damage.Error())
		}
		all = append(all, RecordHealth{
			Name: textAt(record.Object, "data", "role"), ID: textAt(record.Object, "data", "id"), Objects: len(refs),
			Problems: slices.DeleteFunc(problems, func(problem string) bool { return problem == "" }),
		})
	}
	return all, err
}

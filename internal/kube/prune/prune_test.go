package prune

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/kube"
)

func TestTheFateOfARecordedObject(t *testing.T) {
	report, prune, uninstall := Pruning{}, Pruning{Delete: true}, Pruning{Uninstall: true}
	for name, c := range map[string]struct {
		object leftover
		needed Need
		want   [3]kube.Action
	}{
		"an orphan": {leftover{}, Need{}, [3]kube.Action{kube.Orphaned, kube.Deleted, kube.Deleted}},
		"by another address": {
			leftover{appliedBySet: true, appliedByAnyone: true}, Need{}, [3]kube.Action{kube.Unchanged, kube.Unchanged, kube.Deleted},
		},
		"applied once":            {leftover{once: true}, Need{}, [3]kube.Action{kube.Unchanged, kube.Unchanged, kube.Deleted}},
		"applied by another task": {leftover{appliedByAnyone: true}, Need{}, [3]kube.Action{kube.Kept, kube.Kept, kube.Deleted}},
		"needed later":            {leftover{}, Need{Reason: "a later task applies it"}, [3]kube.Action{kube.Kept, kube.Kept, kube.Deleted}},
		"a handler's":             {leftover{}, Need{Own: true}, [3]kube.Action{kube.Unchanged, kube.Unchanged, kube.Deleted}},
		"a volume claim":          {leftover{spared: true}, Need{}, [3]kube.Action{kube.Spared, kube.Spared, kube.Spared}},
		"on its way out":          {leftover{deleting: true}, Need{}, [3]kube.Action{kube.Unchanged, kube.Deleted, kube.Deleted}},
	} {
		for i, pruning := range []Pruning{report, prune, uninstall} {
			action, reason := pruning.fate(c.object, func() Need { return c.needed })
			require.Equal(t, c.want[i], action, "%s, %+v", name, pruning)
			require.Equal(t, action == kube.Kept, reason != "", name)
		}
	}
}

package execute

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/secret"
	"github.com/runner/runner/internal/value"
)

func TestALoopLooksAheadAtEachItemOnce(t *testing.T) {
	for _, most := range []int{0, 1, 7, 100, 1000} {
		items := make([]value.Value, 100)
		for i := range items {
			items[i] = value.Int(i)
		}
		var ahead lookAhead
		var seen []string
		asked := 0
		// Each item finds nothing ready, twice, as when every guess is wrong.
		for i := range 2 * len(items) {
			ahead.items = items[i/2+1:]
			if next, ok := ahead.next(most); ok {
				seen, asked = append(seen, value.List(next...).Texts()...), asked+1
			}
		}
		assert.Equal(t, (len(items)+most)/(most+1), asked, most)
		assert.Len(t, slices.Compact(slices.Sorted(slices.Values(seen))), len(seen), most)
		assert.Equal(t, len(items), asked+len(seen), most)
	}
}

func TestADiffHidesTheLineThatMakesWayForASecret(t *testing.T) {
	var secrets secret.Set
	secrets.Add("new-secret")
	diff := unified([]module.Diff{{Name: "f", Before: "a\npass=old-secret\n", After: "a\npass=new-secret\n"}}, &secrets)
	assert.Equal(t, "--- f\n+++ f\n@@ -1,2 +1,2 @@\n a\n-********\n+pass=********\n", diff)
}

package value

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestConcatSharesItemsAndLeavesEarlierListsAlone(t *testing.T) {
	grown, arrays := List(), map[*Value]bool{}
	for i := range 4000 {
		grown = Concat(grown, List(Int(i)))
		arrays[&grown.Items()[0]] = true
	}
	assert.Less(t, len(arrays), 2*minSharedList)

	one := Concat(grown, List(String("one").MarkSecret()))
	other := Concat(grown, List(Unknown()))
	assert.Equal(t, 4000, grown.Len())
	assert.Equal(t, "one", one.Items()[4000].AsString())
	assert.False(t, other.Items()[4000].IsKnown())
	for _, v := range []Value{grown, one, other} {
		copied := List(v.Items()...)
		assert.Equal(t, copied.Size(), v.Size())
		assert.Equal(t, copied.marks, v.marks)
	}
}

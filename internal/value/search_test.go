package value

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestIndexOfString(t *testing.T) {
	var names []string
	for i := range 2 * minIndexedList {
		names = append(names, fmt.Sprint(i%100))
	}
	long := Strings(names)
	for name, c := range map[string]struct {
		list, item Value
		at         int
		ok         bool
	}{
		"the first of two":     {long, String("7"), 7, true},
		"not there":            {long, String("x"), -1, true},
		"a number":             {long, Int(7), 0, false},
		"a short list":         {Strings(names[:3]), String("1"), 0, false},
		"a list with unknowns": {List(append(long.Items(), Unknown())...), String("x"), -1, false},
	} {
		at, ok := c.list.IndexOfString(c.item)
		assert.Equal(t, []any{c.at, c.ok}, []any{at, ok}, name)
	}
}

func TestSame(t *testing.T) {
	table := Object(map[string]Value{"a": Int(1)})
	assert.True(t, Same(table, table))
	assert.True(t, Same(Strings([]string{"a"}), Strings([]string{"a"})))
	assert.False(t, Same(Strings([]string{"a"}), Strings([]string{"b"})))
	assert.False(t, Same(Int(1), Float(1)))
	assert.False(t, Same(String("a"), String("a").MarkSecret()))
	assert.False(t, Same(table, Object(map[string]Value{"a": Int(2)})))
}

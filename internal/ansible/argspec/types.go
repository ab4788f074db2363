package argspec

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/value"
)

func (v *validator) checkType(name string, option, own value.Value, path []string) value.Value {
	wanted := cmp.Or(option.Field("type").AsString(), "str")
	foundIn := ""
	if path != nil {
		foundIn = fmt.Sprintf(" found in '%s'", strings.Join(path, " -> "))
	}
	converted, err := convert(own, wanted)
	if err != nil {
		v.failf("argument '%s' is of type %s%s and we were unable to convert to %s: %s", name, python.TypeName(own), foundIn, wanted, err)
		return own
	}
	elements := option.Field("elements").AsString()
	if elements == "" {
		return converted
	}
	if wanted != "list" {
		v.failf("Invalid type %s for option '%s'%s, elements value check is supported only with 'list' type", wanted, name, foundIn)
		return converted
	}
	return converted.MapItems(func(_, item value.Value) value.Value {
		one, err := convert(item, elements)
		if err != nil {
			v.failf("Elements value for option '%s'%s is of type %s and we were unable to convert to %s: %s",
				name, foundIn, python.TypeName(item), elements, err)
			return item
		}
		return one
	})
}

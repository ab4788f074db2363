package module

import (
	"fmt"

	"github.com/runner/runner/internal/ansible/argspec"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/internal/value/schema"
)

// coerce makes the conversions that Ansible makes and Conform does not. What neither can convert is left for Conform to refuse.
func (a Arg) coerce(v value.Value) value.Value {
	switch {
	case !v.IsWhollyKnown():
		return v
	case a.MayBeEmpty && v.IsString() && v.AsString() == "":
		return value.Null()
	case a.Octal && v.Kind() == value.IntKind:
		// YAML has already read 0644 as octal.
		return v.Like(value.String(fmt.Sprintf("%04o", v.AsBigInt())))
	case v.Kind() == value.BoolKind && len(a.Choices) > 0:
		// An unquoted yes or no stands for the choice that is spelt so.
		for _, choice := range a.Choices {
			if yes, err := value.String(choice).ToBool(); err == nil && yes == v.IsTrue() {
				return v.Like(value.String(choice))
			}
		}
	}
	return coerceTo(a.Type, v)
}

func coerceTo(t schema.Type, v value.Value) value.Value {
	converted, err := convertTo(t.Kind, v)
	if err != nil {
		return v
	}
	hasItems := t.Kind == schema.ListKind && converted.IsList() || t.Kind == schema.MapKind && converted.IsMap()
	if !hasItems {
		return converted
	}
	return converted.MapItems(func(_, item value.Value) value.Value { return coerceTo(t.Elements[0], item) })
}

func convertTo(kind schema.Kind, v value.Value) (value.Value, error) {
	switch {
	case v.IsNull():
	case kind == schema.StringKind:
		return argspec.ToText(v)
	case kind == schema.ListKind && v.IsString() && v.AsString() == "":
		// Ansible makes [""] of this, which its modules then take for no item.
		return v.Like(value.List()), nil
	case kind == schema.ListKind && v.IsString():
		return argspec.ToList(v)
	case kind == schema.MapKind:
		return argspec.ToMap(v)
	}
	return v, nil
}

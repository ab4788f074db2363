package module

import (
	"fmt"
	"slices"
	"strings"

	"github.com/runner/runner/internal/lang/python"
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
	switch {
	case t.Kind == schema.StringKind && !v.IsString():
		if text, err := python.Str(v); err == nil && v.HasSecret() {
			return v.Like(value.String(text)).MarkSecret()
		} else if err == nil && !v.IsNull() {
			return v.Like(value.String(text))
		}
	case t.Kind == schema.ListKind && v.IsString() && v.AsString() == "":
		return v.Like(value.List())
	case t.Kind == schema.ListKind && v.IsString():
		return v.Like(value.Strings(strings.Split(v.AsString(), ",")))
	case t.Kind == schema.MapKind && v.IsString():
		if parsed, ok := mapInText(v.AsString()); ok {
			return coerceTo(t, v.Like(parsed))
		}
	case t.Kind == schema.ListKind && v.IsList(), t.Kind == schema.MapKind && v.IsMap():
		return v.MapItems(func(_, item value.Value) value.Value { return coerceTo(t.Elements[0], item) })
	}
	return v
}

// mapInText reads a map that is written as JSON, as Python prints it, or as key=value pairs between spaces or commas.
func mapInText(text string) (value.Value, bool) {
	if strings.HasPrefix(text, "{") {
		if parsed, err := value.FromJSON(text); err == nil {
			return parsed, true
		}
		node, problems := value.ParseYAML("", []byte(text))
		if problems.Err() != nil {
			return value.Null(), false
		}
		return node.Raw(), true
	}
	var pairs value.MapBuilder
	for _, field := range splitPairs(text) {
		key, item, ok := strings.Cut(field, "=")
		if !ok {
			return value.Null(), false
		}
		pairs.Set(key, value.String(item))
	}
	parsed := pairs.Value()
	return parsed, parsed.Len() > 0
}

func splitPairs(text string) (fields []string) {
	var field strings.Builder
	var quote rune
	escaped := false
	for _, r := range strings.TrimSpace(text) {
		switch {
		case escaped:
			field.WriteRune(r)
			escaped = false
		case r == '\\':
			escaped = true
		case r == quote:
			quote = 0
		case quote == 0 && (r == '\'' || r == '"'):
			quote = r
		case quote == 0 && (r == ',' || r == ' '):
			fields = append(fields, field.String())
			field.Reset()
		default:
			field.WriteRune(r)
		}
	}
	return slices.DeleteFunc(append(fields, field.String()), func(field string) bool { return field == "" })
}

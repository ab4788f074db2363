package argspec

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strings"

	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/value"
)

func (v *validator) checkType(name string, option, own value.Value, path []string) value.Value {
	wanted, foundIn := cmp.Or(option.Field("type").AsString(), "str"), ""
	if path != nil {
		foundIn = fmt.Sprintf(" found in '%s'", strings.Join(path, " -> "))
	}
	converted, why := convert(own, wanted)
	if why != "" {
		v.failf("argument '%s' is of type %s%s and we were unable to convert to %s: %s", name, python.TypeName(own), foundIn, wanted, why)
		return own
	}
	elements := option.Field("elements").AsString()
	if elements == "" {
		return converted
	} else if wanted != "list" {
		v.failf("Invalid type %s for option '%s'%s, elements value check is supported only with 'list' type", wanted, name, foundIn)
		return converted
	}
	return converted.MapItems(func(_, item value.Value) value.Value {
		one, why := convert(item, elements)
		if why != "" {
			v.failf("Elements value for option '%s'%s is of type %s and we were unable to convert to %s: %s",
				name, foundIn, python.TypeName(item), elements, why)
		}
		return one
	})
}

var size = regexp.MustCompile(`(?i)^\s*(\d+\.?\d*|\.\d+)\s*([BKMGTPEZY]\w*)?\s*$`)

// convert returns the value as one of Ansible's types or, with the value as it was, why it is none.
func convert(v value.Value, wanted string) (_ value.Value, why string) {
	number, errNumber := v.ToNumber()
	if v.Kind() == value.BoolKind {
		number, errNumber = v, nil
	}
	switch wanted {
	case "raw":
		return v, ""
	case "str", "path":
		if v.IsNull() {
			return value.String(""), ""
		}
		spelt, _ := python.Str(v)
		return v.Like(value.String(spelt)), ""
	case "bool":
		if yes, err := v.ToBool(); err == nil {
			return value.Bool(yes), ""
		} else if v.IsScalar() {
			return v, fmt.Sprintf("The value '%s' is not a valid boolean.", text(v))
		}
	case "int", "float":
		if errNumber == nil && (wanted == "float" || number.AsFloat() == math.Trunc(number.AsFloat())) {
			return number, ""
		}
	case "list":
		if v.IsScalar() {
			return value.Strings(strings.Split(text(v), ",")), ""
		} else if v.IsList() {
			return v, ""
		}
	case "dict":
		return asMap(v)
	case "json", "jsonarg":
		if v.IsString() || v.IsList() || v.IsMap() {
			return v, ""
		}
	case "bytes", "bits":
		if v.IsScalar() && size.MatchString(v.Text()) {
			return v, ""
		}
	default:
		return v, "there is no such type"
	}
	article := map[string]string{"int": "an int"}[wanted]
	return v, fmt.Sprintf("%s cannot be converted to %s", python.TypeName(v), cmp.Or(article, "a "+wanted))
}

func asMap(v value.Value) (_ value.Value, why string) {
	if v.IsMap() {
		return v, ""
	} else if !v.IsString() {
		return v, python.TypeName(v) + " cannot be converted to a dict"
	} else if strings.HasPrefix(v.AsString(), "{") {
		if node, problems := value.ParseYAML("", []byte(v.AsString())); problems.Err() == nil {
			return node.Raw(), ""
		}
		return v, "unable to evaluate string as dictionary"
	} else if !strings.Contains(v.AsString(), "=") {
		return v, "dictionary requested, could not parse JSON or key=value"
	}
	var pairs value.MapBuilder
	for pair := range strings.FieldsSeq(strings.ReplaceAll(v.AsString(), ",", " ")) {
		key, item, _ := strings.Cut(pair, "=")
		pairs.Set(key, v.Like(value.String(item)))
	}
	return pairs.Value(), ""
}

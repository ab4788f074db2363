package argspec

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/runner/runner/internal/ansible/literal"
	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/value"
)

var size = regexp.MustCompile(`(?i)^\s*(\d+\.?\d*|\.\d+)\s*([BKMGTPEZY]\w*)?\s*$`)

// convert returns a value as one of Ansible's types.
func convert(v value.Value, wanted string) (value.Value, error) {
	switch wanted {
	case "raw":
		return v, nil
	case "str", "path":
		return ToText(v)
	case "bool":
		return toBool(v)
	case "int", "float":
		return toNumber(v, wanted)
	case "list":
		return ToList(v)
	case "dict":
		return ToMap(v)
	case "json", "jsonarg":
		if v.IsString() || v.IsList() || v.IsMap() {
			return v, nil
		}
	case "bytes", "bits":
		if v.IsScalar() && size.MatchString(v.Text()) {
			return v, nil
		}
	default:
		return v, errors.New("there is no such type")
	}
	return v, cannotConvert(v, "a "+wanted)
}

func cannotConvert(v value.Value, wanted string) error {
	return fmt.Errorf("%s cannot be converted to %s", python.TypeName(v), wanted)
}

// ToText spells a value as Python does, and null as nothing.
func ToText(v value.Value) (value.Value, error) {
	if v.IsString() {
		return v, nil
	}
	if v.IsNull() {
		return value.String(""), nil
	}
	spelt, err := python.Str(v)
	if err != nil {
		return v, err
	}
	converted := v.Like(value.String(spelt))
	if v.HasSecret() {
		return converted.MarkSecret(), nil
	}
	return converted, nil
}

func toBool(v value.Value) (value.Value, error) {
	if !v.IsScalar() {
		return v, cannotConvert(v, "a bool")
	}
	yes, err := v.ToBool()
	if err != nil {
		return v, fmt.Errorf("The value '%s' is not a valid boolean.", text(v))
	}
	return value.Bool(yes), nil
}

func toNumber(v value.Value, wanted string) (value.Value, error) {
	if v.Kind() == value.BoolKind {
		return v, nil
	}
	number, err := v.ToNumber()
	isWhole := err == nil && number.AsFloat() == math.Trunc(number.AsFloat())
	switch {
	case wanted == "int" && !isWhole:
		return v, cannotConvert(v, "an int")
	case err != nil:
		return v, cannotConvert(v, "a float")
	}
	return number, nil
}

// ToList splits a text at its commas. A number becomes a list of one text.
func ToList(v value.Value) (value.Value, error) {
	if v.IsList() {
		return v, nil
	}
	if !v.IsScalar() {
		return v, cannotConvert(v, "a list")
	}
	spelt, err := python.Str(v)
	return v.Like(value.Strings(strings.Split(spelt, ","))), err
}

// ToMap reads a map that is written as JSON, as Python prints it, or as key=value pairs between spaces or commas.
func ToMap(v value.Value) (value.Value, error) {
	written := v.AsString()
	switch {
	case v.IsMap():
		return v, nil
	case !v.IsString():
		return v, cannotConvert(v, "a dict")
	case strings.HasPrefix(written, "{"):
		if parsed, err := value.FromJSON(written); err == nil {
			return v.Like(parsed), nil
		}
		if parsed, ok := literal.Parse(written); ok && parsed.IsMap() {
			return v.Like(parsed), nil
		}
		return v, errors.New("unable to evaluate string as dictionary")
	case !strings.Contains(written, "="):
		return v, errors.New("dictionary requested, could not parse JSON or key=value")
	}
	var pairs value.MapBuilder
	for _, field := range fields(written) {
		key, item, isPair := strings.Cut(field, "=")
		if !isPair {
			return v, errors.New(`unable to evaluate string in the "key=value" format as dictionary`)
		}
		pairs.Set(key, value.String(item))
	}
	return v.Like(pairs.Value()), nil
}

// fields splits at commas and spaces, and drops all quotes and backslashes. Ansible's rule for a line of arguments is another.
func fields(written string) (all []string) {
	var field strings.Builder
	var quote rune
	escaped := false
	for _, r := range strings.TrimSpace(written) {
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
			all = append(all, field.String())
			field.Reset()
		default:
			field.WriteRune(r)
		}
	}
	return slices.DeleteFunc(append(all, field.String()), func(field string) bool { return field == "" })
}

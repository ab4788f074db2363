package value

import (
	"encoding/base64"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// yamlForms are YAML 1.1's spellings of the unquoted scalars that start with a digit, a sign or a dot.
var yamlForms = sync.OnceValue(func() (forms struct{ integer, float, time *regexp.Regexp }) {
	const sixties = `(:[0-5]?[0-9])+`
	forms.integer = regexp.MustCompile(`^[-+]?(0b[01_]+|0[0-7_]+|0|[1-9][0-9_]*(` + sixties + `)?|0x[0-9a-fA-F_]+)$`)
	forms.float = regexp.MustCompile(`^(([-+]?[0-9][0-9_]*\.[0-9_]*|\.[0-9][0-9_]*)([eE][-+][0-9]+)?|[-+]?[0-9][0-9_]*` + sixties +
		`\.[0-9_]*|[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$`)
	forms.time = regexp.MustCompile(`^(\d{4})-(\d\d?)-(\d\d?)` +
		`(?:(?:[Tt]|[ \t]+)(\d\d?):(\d\d):(\d\d)(?:\.(\d*))?(?:[ \t]*(Z|([-+]\d\d?)(?::(\d\d))?))?)?$`)
	return forms
})

// plainScalar resolves an unquoted scalar by YAML 1.1, which the library does not speak. It is false for a string.
func plainScalar(text string) (Value, bool) {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return Null(), true
	case "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON":
		return Bool(true), true
	case "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF":
		return Bool(false), true
	}
	if strings.IndexByte("+-.0123456789", text[0]) < 0 || len(text) > 4300 || strings.Count(text, ".") > 1 {
		return Value{}, false
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil && (text[0] > '0' || text == "0") {
		return Int(n), true
	}
	digits := strings.ReplaceAll(text, "_", "")
	switch {
	case yamlForms().integer.MatchString(text):
		return yamlInteger(digits)
	case yamlForms().float.MatchString(text):
		return Float(yamlFloat(digits)), true
	}
	return yamlTime(text)
}

func yamlInteger(digits string) (Value, bool) {
	first, sixties, _ := strings.Cut(digits, ":")
	n, ok := new(big.Int).SetString(first, 0)
	if !ok {
		return Value{}, false
	}
	for part := range strings.FieldsFuncSeq(sixties, func(r rune) bool { return r == ':' }) {
		more, _ := strconv.ParseInt(part, 10, 64)
		n.Add(n.Mul(n, big.NewInt(60)), big.NewInt(more*int64(n.Sign())))
	}
	return BigInt(n), true
}

func yamlFloat(digits string) (total float64) {
	unsigned := strings.NewReplacer(".inf", "inf", ".nan", "nan").Replace(strings.ToLower(strings.TrimLeft(digits, "+-")))
	parts := strings.Split(unsigned, ":")
	for i, part := range slices.Backward(parts) {
		f, _ := strconv.ParseFloat(part, 64)
		total += f * math.Pow(60, float64(len(parts)-1-i))
	}
	if digits[0] == '-' {
		return -total
	}
	return total
}

// yamlTime reads a date, which keeps its spelling for all but Jinja.
func yamlTime(text string) (Value, bool) {
	fields := yamlForms().time.FindStringSubmatch(text)
	if fields == nil || fields[4] == "" && len(text) != len(time.DateOnly) {
		return Value{}, false
	}
	fields[7] = (fields[7] + "000000")[:6]
	var n [11]int
	for i, field := range fields {
		n[i], _ = strconv.Atoi(strings.TrimLeft(field, "+-"))
	}
	zone := time.UTC
	if offset := n[9]*3600 + n[10]*60; strings.HasPrefix(fields[9], "-") {
		zone = time.FixedZone("", -offset)
	} else if offset != 0 {
		zone = time.FixedZone("", offset)
	}
	t := Time{time.Date(n[1], time.Month(n[2]), n[3], n[4], n[5], n[6], n[7]*1e3, zone), fields[8] != "", fields[4] == ""}
	// One that no calendar has, such as 2025-13-45, is left a string.
	if t.At.Day() != n[3] || int(t.At.Month()) != n[2] || t.At.Minute() != n[5] {
		return String(text), true
	}
	return Spelled(text, t), true
}

// taggedScalar reads a scalar whose tag names its type.
func taggedScalar(tag, text string) (Value, bool) {
	v, ok := plainScalar(text)
	switch tag {
	case "!!binary":
		data, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(text), ""))
		return String(string(data)), err == nil
	case "!!float":
		if f, err := strconv.ParseFloat(text, 64); err == nil {
			return Float(f), true
		}
		return Float(v.AsFloat()), v.IsNumber()
	case "!!bool":
		v, _ = plainScalar(strings.ToLower(text))
		return v, v.kind == BoolKind
	case "!!int":
		return v, v.kind == IntKind
	case "!!timestamp":
		return v, ok && v.IsString()
	}
	return Null(), true
}

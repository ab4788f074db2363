package python

import (
	"errors"
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/runner/runner/internal/value"
)

// Str is str(v).
func Str(v value.Value) (string, error) {
	if thing, ok := v.Meaning().(fmt.Stringer); ok {
		return thing.String(), nil
	}
	if v.IsString() {
		return v.AsString(), nil
	}
	return Repr(v)
}

// Repr is repr(v).
func Repr(v value.Value) (string, error) {
	v, err := Data(v)
	if err != nil {
		return "", err
	}
	var p printer
	p.print(v)
	return string(p.out), p.err
}

type printer struct {
	out []byte
	err error
}

func (p *printer) add(text string) { p.out = append(p.out, text...) }

func (p *printer) print(v value.Value) {
	switch thing := v.Meaning().(type) {
	case nil, textKind:
	case fmt.GoStringer:
		p.add(thing.GoString())
		return
	case fmt.Stringer:
		p.add(thing.String())
		return
	default:
		p.err = fmt.Errorf("cannot print %s", thing.TypeName())
		return
	}
	switch v.Kind() {
	case value.NullKind:
		p.add("None")
	case value.BoolKind:
		p.add([...]string{"False", "True"}[int(v.AsFloat())])
	case value.IntKind:
		p.add(v.Text())
	case value.FloatKind:
		p.add(value.FormatFloat(v.AsFloat()))
	case value.StringKind:
		p.add(Quote(v.AsString(), false))
	case value.MapKind:
		p.sequence("{", v.Values(), v.Keys(), "}")
	default:
		if !IsTuple(v) {
			p.sequence("[", v.Items(), nil, "]")
		} else if v.Len() == 1 {
			p.sequence("(", v.Items(), nil, ",)")
		} else {
			p.sequence("(", v.Items(), nil, ")")
		}
	}
}

func (p *printer) sequence(opener string, items, keys []value.Value, closer string) {
	p.add(opener)
	for i, item := range items {
		if i > 0 {
			p.add(", ")
		}
		if keys != nil {
			p.print(keys[i])
			p.add(": ")
		}
		p.print(item)
	}
	p.add(closer)
}

// Quote is the repr of a string.
func Quote(text string, asciiOnly bool) string {
	quote := '\''
	if strings.Contains(text, "'") && !strings.Contains(text, `"`) {
		quote = '"'
	}
	out := append(make([]byte, 0, len(text)+2), byte(quote))
	for at, r := range text {
		switch control := strings.IndexRune("\n\r\t", r); {
		case r == quote || r == '\\':
			out = append(out, '\\', byte(r))
		case control >= 0:
			out = append(out, '\\', "nrt"[control])
		case r == utf8.RuneError && !strings.HasPrefix(text[at:], "\uFFFD"):
			out = fmt.Appendf(out, `\udc%02x`, text[at])
		case unicode.IsPrint(r) && (r < utf8.RuneSelf || !asciiOnly):
			out = utf8.AppendRune(out, r)
		case r <= 0xff:
			out = fmt.Appendf(out, `\x%02x`, r)
		case r <= 0xffff:
			out = fmt.Appendf(out, `\u%04x`, r)
		default:
			out = fmt.Appendf(out, `\U%08x`, r)
		}
	}
	return string(append(out, byte(quote)))
}

// ParseInt is int(text, base).
func ParseInt(text string, base int) (value.Value, bool) {
	text = strings.ToLower(strings.TrimFunc(text, IsSpace))
	digits := strings.TrimLeft(text, "+-")
	sign := text[:len(text)-len(digits)]
	for i, prefix := range [...]string{"0b", "0o", "0x"} {
		if own := [...]int{2, 8, 16}[i]; strings.HasPrefix(digits, prefix) && (base == 0 || base == own) {
			base, digits = own, strings.TrimPrefix(digits[2:], "_")
			break
		}
	}
	if base == 0 && (!strings.HasPrefix(digits, "0") || strings.Trim(digits, "0_") == "") {
		base = 10
	}
	if base < 2 || base > 36 || len(digits) > 4300 || strings.Contains("_"+digits+"_", "__") || strings.ContainsAny(digits, "+-") {
		return value.Null(), false
	}
	n, ok := new(big.Int).SetString(sign+strings.ReplaceAll(digits, "_", ""), base)
	if !ok {
		return value.Null(), false
	}
	return value.BigInt(n), true
}

// ParseFloat is float(text).
func ParseFloat(text string) (float64, bool) {
	text = strings.TrimFunc(text, IsSpace)
	isDigit := func(i int) bool { return i >= 0 && i < len(text) && text[i] >= '0' && text[i] <= '9' }
	for i := range len(text) {
		if text[i]|0x20 == 'x' || text[i] == '_' && (!isDigit(i-1) || !isDigit(i+1)) {
			return 0, false
		}
	}
	f, err := strconv.ParseFloat(strings.ReplaceAll(text, "_", ""), 64)
	return f, err == nil || errors.Is(err, strconv.ErrRange)
}

// Truncate is int(f).
func Truncate(f float64) (value.Value, error) {
	if !isFinite(f) {
		return value.Null(), errors.New("infinity and NaN are not whole numbers")
	}
	n, _ := big.NewFloat(f).Int(nil)
	return value.BigInt(n), nil
}

package python

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/runner/runner/internal/value"
)

// JSONOptions are those of json.dumps.
type JSONOptions struct {
	// Indent is nil for all on one line.
	Indent *string
	// Separators go between items and after a key. nil is Python's default.
	Separators      []string
	SortKeys, ASCII bool
	// KeysAsText sorts 10 before 9, as Ansible makes every key a string first.
	KeysAsText bool
}

// JSON is json.dumps.
func JSON(v value.Value, options JSONOptions) (string, error) {
	if options.Separators == nil && options.Indent == nil {
		options.Separators = []string{", ", ": "}
	} else if options.Separators == nil {
		options.Separators = []string{",", ": "}
	}
	p := jsonPrinter{JSONOptions: options}
	p.print(v, 0)
	return string(p.out), p.err
}

type jsonPrinter struct {
	JSONOptions
	printer
}

func (p *jsonPrinter) print(v value.Value, depth int) {
	switch _, isSpan := v.Meaning().(Duration); {
	case p.err != nil:
	case len(p.out) > value.MaxSize:
		p.err = ErrTooLarge
	case v.IsList():
		p.collection("[", v.Items(), "]", depth, func(item value.Value) { p.print(item, depth+1) })
	case v.IsMap():
		pairs := Pairs(v)
		if keys := value.List(v.Keys()...); p.SortKeys {
			if p.KeysAsText {
				keys = keys.MapItems(func(_, key value.Value) value.Value { return value.String(jsonScalar(key)) })
			}
			pairs, p.err = Sorted(pairs, keys.Items(), false)
		}
		p.collection("{", pairs, "}", depth, func(pair value.Value) {
			key := pair.Items()[0]
			if key.IsList() {
				p.err = errors.New("a tuple cannot be a key in JSON")
			}
			p.quote(jsonScalar(key))
			p.add(p.Separators[1])
			p.print(pair.Items()[1], depth+1)
		})
	case isSpan || !v.IsScalar() && !v.IsNull():
		p.err = fmt.Errorf("JSON cannot hold %s", Describe(v))
	case v.IsString():
		p.quote(jsonScalar(v))
	default:
		p.add(jsonScalar(v))
	}
}

func jsonScalar(v value.Value) string {
	if t, ok := v.Meaning().(Time); ok {
		return t.ISO("T", "")
	}
	if v.Kind() == value.FloatKind {
		return strings.Replace(strings.Replace(value.FormatFloat(v.AsFloat()), "inf", "Infinity", 1), "nan", "NaN", 1)
	}
	return v.Text()
}

func (p *jsonPrinter) collection(opener string, items []value.Value, closer string, depth int, print func(value.Value)) {
	p.add(opener)
	for i, item := range items {
		if i > 0 {
			p.add(p.Separators[0])
		}
		p.newline(depth + 1)
		print(item)
	}
	if len(items) > 0 {
		p.newline(depth)
	}
	p.add(closer)
}

func (p *jsonPrinter) newline(depth int) {
	if p.Indent != nil && p.err == nil {
		p.err = Fits(depth, len(*p.Indent))
		if p.err == nil {
			p.add("\n" + strings.Repeat(*p.Indent, depth))
		}
	}
}

func (p *jsonPrinter) quote(text string) {
	p.add(`"`)
	for at := 0; at < len(text); {
		r, size := utf8.DecodeRuneInString(text[at:])
		switch short := strings.IndexRune("\"\\\n\r\t\b\f", r); {
		case short >= 0:
			p.out = append(p.out, '\\', `"\nrtbf`[short])
		case r >= ' ' && (r < 0x7f || !p.ASCII):
			p.add(text[at : at+size])
		case r == utf8.RuneError && size == 1:
			p.out = fmt.Appendf(p.out, `\udc%02x`, text[at])
		default:
			for _, unit := range utf16.AppendRune(nil, r) {
				p.out = fmt.Appendf(p.out, `\u%04x`, unit)
			}
		}
		at += size
	}
	p.add(`"`)
}

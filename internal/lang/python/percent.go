package python

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/runner/runner/internal/value"
)

// Percent is format % args.
func Percent(format string, args value.Value) (string, error) {
	args, err := Data(args)
	if err != nil {
		return "", err
	}
	p := percent{scanner: scanner{format}, whole: args, left: []value.Value{args}}
	if IsTuple(args) {
		p.left = args.Items()
	}
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(p.rest, "%")
		out.WriteString(before)
		p.rest = rest
		if !found {
			break
		}
		text, err := p.field()
		out.WriteString(text)
		if cmp.Or(p.err, err) != nil || out.Len() > value.MaxSize {
			return "", cmp.Or(p.err, err, ErrTooLarge)
		}
	}
	if len(p.left) > 0 && !args.IsMap() && (!args.IsList() || IsTuple(args)) {
		return "", errors.New("the format has fewer places than there are values")
	}
	return out.String(), nil
}

type percent struct {
	scanner
	whole value.Value
	left  []value.Value
	err   error
}

func (p *percent) next() (v value.Value) {
	if len(p.left) == 0 {
		p.err = errors.New("the format has more places than there are values")
		return v
	}
	v, p.left = p.left[0], p.left[1:]
	return v
}

func (p *percent) count() int {
	if p.take("*") == 0 {
		return p.number()
	}
	n, ok := p.next().AsInt()
	if !ok {
		p.err = errors.New("a * in the format needs a whole number")
	}
	return int(max(min(n, value.MaxSize+1), -value.MaxSize-1))
}

func (p *percent) field() (string, error) {
	if p.take("%") != 0 {
		return "%", nil
	}
	if p.take("(") != 0 {
		key, rest, _ := strings.Cut(p.rest, ")")
		found, ok := p.whole.Get(value.String(key))
		if !ok {
			return "", errors.New("the format names a key that the map of values does not have")
		}
		p.rest, p.left = rest, []value.Value{found}
	}
	flags := p.rest[:len(p.rest)-len(strings.TrimLeft(p.rest, "-+ #0"))]
	p.rest = p.rest[len(flags):]
	l := layout{fill: " ", align: '>', alternate: strings.Contains(flags, "#"), width: p.count(), precision: -1}
	if p.take(".") != 0 {
		l.precision = max(p.count(), 0)
	}
	p.take("hlL")
	l.verb = p.take("sracdiuoxXeEfFgG")
	if strings.Contains(flags, "-") || l.width < 0 {
		l.align, l.width = '<', max(l.width, -l.width)
	} else if strings.Contains(flags, "0") && strings.IndexByte("srac", l.verb) < 0 {
		l.align, l.fill = '=', "0"
	}
	if strings.Contains(flags, "+") {
		l.sign = '+'
	} else if strings.Contains(flags, " ") {
		l.sign = ' '
	}
	if l.verb == 0 {
		return "", errors.New("the format has a % with no known letter after it. Write %% for a percent sign")
	}
	return l.percent(p.next())
}

func (l layout) percent(v value.Value) (text string, err error) {
	switch {
	case l.hasVerb("sra") || l.verb == 'c' && utf8.RuneCountInString(v.AsString()) == 1:
		text, err = converted(v, l.verb)
		if err != nil {
			return "", err
		}
		return l.text(text)
	case l.hasVerb("diu") && v.Kind() == value.FloatKind:
		v, err = Truncate(v.AsFloat())
		if err != nil {
			return "", err
		}
		return l.integer(v.AsBigInt())
	case l.hasVerb("cdiuoxX") && IsInteger(v):
		return l.integer(v.AsBigInt())
	case l.hasVerb("eEfFgG") && IsNumber(v):
		return l.float(v.AsFloat())
	}
	return "", fmt.Errorf("%%%c cannot print %s", l.verb, Describe(v))
}

// converted is repr(v) for r, ascii(v) for a, and else str(v).
func converted(v value.Value, letter byte) (string, error) {
	if letter != 'r' && letter != 'a' {
		return Str(v)
	}
	text, err := Repr(v)
	if letter == 'r' {
		return text, err
	}
	var out strings.Builder
	for _, r := range text {
		if r < utf8.RuneSelf {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(Quote(string(r), true), "'"))
		}
	}
	return out.String(), err
}

package python

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/runner/runner/internal/value"
)

// formatter is one call of str.format.
type formatter struct {
	args  []value.Value
	named value.Value
	// next counts the {} so far, and numbered says that there was a {0}. One format cannot have both.
	next     int
	numbered bool
}

func (f *formatter) format(format string, depth int) (string, error) {
	var out strings.Builder
	for {
		at := strings.IndexAny(format, "{}")
		if at < 0 {
			return out.String() + format, nil
		}
		out.WriteString(format[:at])
		format = format[at:]
		if len(format) > 1 && format[1] == format[0] {
			out.WriteByte(format[0])
			format = format[2:]
			continue
		}
		end := closingBrace(format)
		if end < 0 || depth > 1 {
			return "", errors.New("the braces of the format do not match. Write {{ or }} for one of its own")
		}
		text, err := f.field(format[1:end], depth)
		out.WriteString(text)
		if err != nil || out.Len() > value.MaxSize {
			return "", cmp.Or(err, ErrTooLarge)
		}
		format = format[end+1:]
	}
}

func closingBrace(text string) int {
	open := 0
	for i := range len(text) {
		switch text[i] {
		case '{':
			open++
		case '}':
			open--
			if open == 0 {
				return i
			}
			if open < 0 {
				return -1
			}
		}
	}
	return -1
}

func (f *formatter) field(field string, depth int) (string, error) {
	field, spec, _ := strings.Cut(field, ":")
	field, conversion, converts := strings.Cut(field, "!")
	v, err := f.find(field)
	if err != nil {
		return "", err
	}
	if converts && conversion != "r" && conversion != "s" && conversion != "a" {
		return "", errors.New("after ! in a format comes r, s or a")
	}
	if converts {
		text, err := converted(v, conversion[0])
		if err != nil {
			return "", err
		}
		v = value.String(text)
	}
	spec, err = f.format(spec, depth+1)
	if err != nil {
		return "", err
	}
	return Format(v, spec)
}

// find follows a field such as 0, name.key or name[1].
func (f *formatter) find(field string) (value.Value, error) {
	split := func() (part string) {
		end := strings.IndexAny(field+".", ".[")
		part, field = field[:end], field[end:]
		return part
	}
	first := split()
	v, ok := f.named.Get(value.String(first))
	if digitsAt(first) == len(first) {
		v, ok = f.positional(first)
	}
	if !ok {
		return v, errors.New("the format has a place for which there is no value, or mixes {} and {0}")
	}
	for field != "" {
		field = field[1:]
		part, isItem := strings.CutSuffix(split(), "]")
		key := value.String(part)
		if n, err := strconv.Atoi(part); err == nil && isItem && n >= 0 {
			key = value.Int(n)
		}
		v = Item(v, key, func() string { return "a value of the format" })
	}
	return v, Check(v)
}

// positional returns the value of {number}, or of the next {}.
func (f *formatter) positional(number string) (value.Value, bool) {
	index := f.next
	if number == "" {
		f.next++
	} else {
		index, _ = strconv.Atoi(number)
		f.numbered = true
	}
	if mixed := f.numbered && f.next > 0; mixed || index >= len(f.args) {
		return value.Null(), false
	}
	return f.args[index], true
}

// Format is format(v, spec).
func Format(v value.Value, spec string) (string, error) {
	if spec == "" {
		return Str(v)
	}
	if moment, ok := v.Meaning().(Time); ok {
		return Strftime(moment, spec)
	}
	l, zero, ok := parseLayout(spec)
	if zero && l.align == 0 && IsNumber(v) {
		l.align = '='
	}
	switch {
	case !ok:
	case IsText(v) && l.suitsText():
		return l.text(v.AsString())
	case IsInteger(v) && l.suitsInteger():
		return l.integer(v.AsBigInt())
	case IsNumber(v) && l.hasVerb("eEfFgG%"), v.Kind() == value.FloatKind && l.hasVerb(noVerb+"n"):
		return l.float(v.AsFloat())
	}
	return "", fmt.Errorf("what follows the colon in the format cannot print %s", Describe(v))
}

const noVerb = "\x00"

func (l layout) hasVerb(verbs string) bool { return strings.IndexByte(verbs, l.verb) >= 0 }

func (l layout) suitsText() bool {
	return l.hasVerb(noVerb+"s") && l.sign == 0 && l.grouping == 0 && !l.alternate && l.align != '='
}

func (l layout) suitsInteger() bool {
	return l.precision < 0 && (l.hasVerb(noVerb+"dn") || l.hasVerb("bcoxX") && l.grouping != ',')
}

func parseLayout(spec string) (l layout, zero, ok bool) {
	const alignments = "<>^="
	s := scanner{spec}
	if _, size := utf8.DecodeRuneInString(spec); size < len(spec) && strings.IndexByte(alignments, spec[size]) >= 0 {
		l.fill, s.rest = spec[:size], spec[size:]
	}
	l.align = s.take(alignments)
	l.sign = s.take("+- ")
	l.alternate = s.take("#") != 0
	zero = l.fill == "" && s.take("0") != 0
	if zero {
		l.fill = "0"
	}
	l.fill = cmp.Or(l.fill, " ")
	l.width = s.number()
	l.grouping = s.take(",_")
	l.precision = -1
	if s.take(".") != 0 {
		l.precision = s.number()
	}
	l.verb = s.take("sbcdoxXneEfFgG%")
	return l, zero, s.rest == ""
}

package python

import (
	"cmp"
	"errors"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/runner/runner/internal/value"
)

// layout says how one value is printed, by % or by format.
type layout struct {
	fill                  string
	align, sign, grouping byte
	alternate             bool
	width, precision      int
	verb                  byte
}

func (l layout) pad(prefix, body string, usual byte) (string, error) {
	missing := max(l.width-utf8.RuneCountInString(prefix+body), 0)
	if err := Fits(missing, len(l.fill)); err != nil {
		return "", err
	}
	switch cmp.Or(l.align, usual) {
	case '<':
		return prefix + body + strings.Repeat(l.fill, missing), nil
	case '^':
		return strings.Repeat(l.fill, missing/2) + prefix + body + strings.Repeat(l.fill, missing-missing/2), nil
	case '=':
		return prefix + strings.Repeat(l.fill, missing) + body, nil
	}
	return strings.Repeat(l.fill, missing) + prefix + body, nil
}

func (l layout) text(text string) (string, error) {
	if l.precision >= 0 && l.precision < len(text) {
		characters := Characters(text)
		text = strings.Join(characters[:min(l.precision, len(characters))], "")
	}
	return l.pad("", text, '<')
}

func (l layout) number(negative bool, prefix, whole, tail string) (string, error) {
	if negative {
		prefix = "-" + prefix
	} else if l.sign == '+' || l.sign == ' ' {
		prefix = string(l.sign) + prefix
	}
	if l.grouping != 0 && whole != "" {
		size := 3
		if strings.IndexByte("boxX", l.verb) >= 0 {
			size = 4
		}
		if room := l.width - len(prefix) - len(tail); l.fill == "0" && l.align == '=' && room > 0 {
			whole = strings.Repeat("0", max(room-(room-1)/(size+1)-len(whole), 0)) + whole
		}
		var grouped []byte
		for i := range len(whole) {
			if i > 0 && (len(whole)-i)%size == 0 {
				grouped = append(grouped, l.grouping)
			}
			grouped = append(grouped, whole[i])
		}
		whole = string(grouped)
	}
	if l.verb >= 'A' && l.verb <= 'Z' {
		prefix, whole, tail = strings.ToUpper(prefix), strings.ToUpper(whole), strings.ToUpper(tail)
	}
	return l.pad(prefix, whole+tail, '>')
}

func (l layout) integer(n *big.Int) (string, error) {
	if l.verb == 'c' {
		if !n.IsInt64() || n.Sign() < 0 || n.Int64() > unicode.MaxRune {
			return "", errors.New("that is not the code of a character")
		}
		return l.pad("", string(rune(n.Int64())), '>')
	}
	base, prefix := [...]int{10, 2, 8, 16}[strings.IndexByte("box", l.verb|0x20)+1], ""
	if l.alternate && base != 10 {
		prefix = "0" + string(l.verb)
	}
	digits := new(big.Int).Abs(n).Text(base)
	return l.number(n.Sign() < 0, prefix, strings.Repeat("0", max(l.precision-len(digits), 0))+digits, "")
}

func (l layout) float(f float64) (string, error) {
	var text string
	size, precision := math.Abs(f), l.precision
	if precision < 0 {
		precision = 6
	}
	switch verb := l.verb | 0x20; {
	case !isFinite(f) || l.verb == 0 && l.precision < 0:
		text = value.FormatFloat(size)
	case verb == '%':
		text = strconv.FormatFloat(size*100, 'f', precision, 64)
	case verb == 'e' || verb == 'f':
		text = strconv.FormatFloat(size, verb, precision, 64)
	default:
		text = l.general(size, max(precision, 1))
	}
	whole := text[:digitsAt(text)]
	tail := text[len(whole):]
	if l.alternate && whole != "" && !strings.HasPrefix(tail, ".") {
		tail = "." + tail
	}
	if l.verb == '%' {
		tail += "%"
	}
	return l.number(math.Signbit(f) && !math.IsNaN(f), "", whole, tail)
}

// general is %g: a number of significant digits, with an exponent only where it must have one.
func (l layout) general(size float64, digits int) string {
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(size, 'e', digits-1, 64), "e")
	power, _ := strconv.Atoi(exponent)
	exponent = "e" + exponent
	if power >= -4 && power < digits && (l.verb != 0 || power < digits-1) {
		mantissa, exponent = strconv.FormatFloat(size, 'f', digits-1-power, 64), ""
	}
	if !l.alternate && strings.Contains(mantissa, ".") {
		mantissa = strings.TrimSuffix(strings.TrimRight(mantissa, "0"), ".")
	}
	if l.verb == 0 && exponent == "" && !strings.Contains(mantissa, ".") {
		mantissa += ".0"
	}
	return mantissa + exponent
}

func digitsAt(text string) int { return len(text) - len(strings.TrimLeft(text, "0123456789")) }

// scanner reads a format from the left.
type scanner struct{ rest string }

// take moves past the next byte and returns it if it is one of these, and else returns 0.
func (s *scanner) take(oneOf string) (c byte) {
	if s.rest != "" && strings.IndexByte(oneOf, s.rest[0]) >= 0 {
		c, s.rest = s.rest[0], s.rest[1:]
	}
	return c
}

func (s *scanner) number() int {
	count := digitsAt(s.rest)
	n, _ := strconv.Atoi(s.rest[:count])
	s.rest = s.rest[count:]
	return min(n, value.MaxSize+1)
}

package value

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

func isYAMLBreak(r rune) bool {
	return r == '\n' || r == '\r' || r == 0x85 || r == 0x2028 || r == 0x2029
}

func isYAMLPrintable(r rune) bool {
	return r == '\n' || r >= ' ' && r < 0x7f || r >= 0xa0 && r <= 0xfffd && r != 0xfeff
}

// yamlText spells a scalar, and says whether that would be read back as a string.
func (p *yamlPrinter) yamlText(v Value) (text string, isString bool) {
	if t, ok := v.Meaning().(Time); ok {
		return t.String(), false
	} else if !v.IsScalar() && !v.IsNull() || !utf8.ValidString(v.text) {
		p.err = errors.New("YAML can hold only lists, maps, numbers, dates and text that is valid UTF-8")
	}
	if v.kind != FloatKind {
		return v.Text(), v.IsString()
	}
	if text = FormatFloat(v.AsFloat()); !strings.Contains(text, ".") {
		text = strings.NewReplacer("e", ".0e", "inf", ".inf", "nan", ".nan").Replace(text)
	}
	return text, false
}

// canBePlain reports whether a text may go without quotes, whatever it would then mean.
func canBePlain(text string, inFlow bool) bool {
	padded := text + " "
	return text != "" && !strings.ContainsFunc(text, isYAMLBreak) && !strings.ContainsAny(text[:1], " #,[]{}&*!|>'\"%@`") &&
		!slices.ContainsFunc([]string{"---", "...", "- ", "? "}, func(start string) bool { return strings.HasPrefix(padded, start) }) &&
		!strings.HasSuffix(text, " ") && !strings.Contains(padded, ": ") && !strings.Contains(text, " #") &&
		(!inFlow || !strings.ContainsAny(text, ",?[]{}:"))
}

// quoteFor picks a scalar's style: 0 for none, or the sign that it starts with.
func (p *yamlPrinter) quoteFor(text string, isString bool, at yamlPlace) byte {
	var spaceAfterBreak, needsEscapes bool
	previous := 'x'
	for _, r := range text {
		spaceAfterBreak = spaceAfterBreak || r == ' ' && isYAMLBreak(previous)
		needsEscapes = needsEscapes || !isYAMLPrintable(r) || isYAMLBreak(r) && (previous == ' ' || at.isShort)
		previous = r
	}
	switch {
	case p.Quote == '|' && !needsEscapes && text != "" && previous != ' ' && !at.inFlow && !at.isShort:
		return '|'
	case p.Quote == '|' || p.Quote == '"' || needsEscapes || spaceAfterBreak:
		return '"'
	case p.Quote == '\'' || !canBePlain(text, at.inFlow):
		return '\''
	}
	if _, meansMore := plainScalar(text); isString && (meansMore || text == "<<" || text == "=") {
		return '\''
	}
	return 0
}

func (p *yamlPrinter) scalar(v Value, at yamlPlace, margin int) {
	text, isString := p.yamlText(v)
	quote := p.quoteFor(text, isString, at)
	if quote != 0 && !isString {
		p.sign("!")
	}
	if p.keptBreaks = false; quote == '|' {
		p.literal(text, margin)
		return
	}
	mark := strings.Trim(string(quote), "\x00")
	p.sign(mark)
	characters := []rune(text)
	is := func(i int, holds func(rune) bool) bool { return i >= 0 && i < len(characters) && holds(characters[i]) }
	isSpace := func(r rune) bool { return r == ' ' }
	for i, r := range characters {
		folds := r == ' ' && !at.isShort && p.column > p.Width && i > 0 && i < len(characters)-1 && !is(i-1, isSpace)
		switch {
		case folds && !is(i+1, isSpace):
			p.lineAt(margin)
		case folds && quote == '"':
			p.lineAt(margin)
			p.write(`\`)
		case quote == '"':
			p.write(escapeYAML(r))
		case isYAMLBreak(r):
			// One line break alone would be read as a space.
			if r == '\n' && !is(i-1, isYAMLBreak) {
				p.lineBreak("\n")
			}
			if p.lineBreak(string(r)); !is(i+1, isYAMLBreak) {
				p.lineAt(margin)
			}
		case r == '\'' && quote != 0:
			p.write("''")
		default:
			p.write(string(r))
		}
	}
	p.write(mark)
}

func escapeYAML(r rune) string {
	switch i := slices.Index([]rune("\x00\a\b\t\n\v\f\r\x1b\"\\\u0085\u2028\u2029"), r); {
	case i >= 0:
		return `\` + `0abtnvfre"\NLP`[i:i+1]
	case isYAMLPrintable(r):
		return string(r)
	case r <= 0xff:
		return fmt.Sprintf(`\x%02X`, r)
	case r <= 0xffff:
		return fmt.Sprintf(`\u%04X`, r)
	}
	return fmt.Sprintf(`\U%08X`, r)
}

func (p *yamlPrinter) literal(text string, margin int) {
	p.sign("|")
	if first, _ := utf8.DecodeRuneInString(text); first == ' ' || isYAMLBreak(first) {
		p.write(strconv.Itoa(p.Indent))
	}
	body := strings.TrimRightFunc(text, isYAMLBreak)
	if p.keptBreaks = body == "" || utf8.RuneCountInString(text[len(body):]) > 1; p.keptBreaks {
		p.write("+")
	} else if body == text {
		p.write("-")
	}
	p.lineBreak("\n")
	for _, r := range text {
		if p.spaced = true; isYAMLBreak(r) {
			p.lineBreak(string(r))
			continue
		} else if p.column == 0 {
			p.lineAt(margin)
		}
		p.write(string(r))
	}
}

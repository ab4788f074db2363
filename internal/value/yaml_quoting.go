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
	}
	if !v.IsScalar() && !v.IsNull() || !utf8.ValidString(v.text) {
		p.err = errors.New("YAML can hold only lists, maps, numbers, dates and text that is valid UTF-8")
	}
	if v.kind != FloatKind {
		return v.Text(), v.IsString()
	}
	text = FormatFloat(v.AsFloat())
	if !strings.Contains(text, ".") {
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
	spaceAfterBreak, needsEscapes := survey(text, at)
	canBeLiteral := !needsEscapes && text != "" && !strings.HasSuffix(text, " ") && !at.inFlow && !at.isShort
	switch {
	case p.Quote == '|' && canBeLiteral:
		return '|'
	case p.Quote == '|' || p.Quote == '"' || needsEscapes || spaceAfterBreak:
		return '"'
	case p.Quote == '\'' || !canBePlain(text, at.inFlow) || isString && meansMore(text):
		return '\''
	}
	return 0
}

// survey finds what only double quotes can hold.
func survey(text string, at yamlPlace) (spaceAfterBreak, needsEscapes bool) {
	previous := 'x'
	for _, r := range text {
		if r == ' ' && isYAMLBreak(previous) {
			spaceAfterBreak = true
		}
		if !isYAMLPrintable(r) || isYAMLBreak(r) && (previous == ' ' || at.isShort) {
			needsEscapes = true
		}
		previous = r
	}
	return spaceAfterBreak, needsEscapes
}

// meansMore reports whether a text without quotes would be read as something other than a string.
func meansMore(text string) bool {
	_, isTyped := plainScalar(text)
	return isTyped || text == "<<" || text == "="
}

func (p *yamlPrinter) scalar(v Value, at yamlPlace, margin int) {
	text, isString := p.yamlText(v)
	quote := p.quoteFor(text, isString, at)
	if quote != 0 && !isString {
		p.sign("!")
	}
	p.keptBreaks = false
	if quote == '|' {
		p.literal(text, margin)
		return
	}
	mark := strings.Trim(string(quote), "\x00")
	p.sign(mark)
	characters := runes(text)
	for i := range characters {
		if at.isShort || !p.fold(characters, i, quote, margin) {
			p.character(characters, i, quote, margin)
		}
	}
	p.write(mark)
}

type runes []rune

// at is 0 outside the text.
func (r runes) at(i int) rune {
	if i < 0 || i >= len(r) {
		return 0
	}
	return r[i]
}

// fold writes a space as a line end if the line is full, and reports whether it did.
func (p *yamlPrinter) fold(text runes, i int, quote byte, margin int) bool {
	isInner := i > 0 && i < len(text)-1
	if text[i] != ' ' || p.column <= p.Width || !isInner || text[i-1] == ' ' {
		return false
	}
	moreSpaces := text[i+1] == ' '
	if moreSpaces && quote != '"' {
		return false
	}
	p.lineAt(margin)
	if moreSpaces {
		p.write(`\`)
	}
	return true
}

func (p *yamlPrinter) character(text runes, i int, quote byte, margin int) {
	switch r := text[i]; {
	case quote == '"':
		p.write(escapeYAML(r))
	case isYAMLBreak(r):
		// One line break alone would be read as a space.
		if r == '\n' && !isYAMLBreak(text.at(i-1)) {
			p.lineBreak("\n")
		}
		p.lineBreak(string(r))
		if !isYAMLBreak(text.at(i + 1)) {
			p.lineAt(margin)
		}
	case r == '\'' && quote != 0:
		p.write("''")
	default:
		p.write(string(r))
	}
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
	p.keptBreaks = body == "" || utf8.RuneCountInString(text[len(body):]) > 1
	if p.keptBreaks {
		p.write("+")
	} else if body == text {
		p.write("-")
	}
	p.lineBreak("\n")
	for _, r := range text {
		p.spaced = true
		if isYAMLBreak(r) {
			p.lineBreak(string(r))
			continue
		}
		if p.column == 0 {
			p.lineAt(margin)
		}
		p.write(string(r))
	}
}

package syntax

import (
	"math/big"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/runner/runner/internal/value"
)

// scanWords reads the inside of the tag at start, up to its end. For endOfText, the whole text is one expression.
func (l *lexer) scanWords(start int, end tokenKind) {
	closer, brackets := l.VariableEnd, 0
	if end == tagEnd {
		closer = l.BlockEnd
	}
	for {
		l.skipSpace()
		at := l.at
		if end != endOfText && brackets == 0 && l.closes(closer, end == tagEnd) {
			l.emit(end, at, closer)
			return
		}
		if at == len(l.text) {
			if end != endOfText {
				l.fail(start, "this tag has no %s, or a bracket in it is not closed", closer)
			}
			return
		}
		l.words++
		if l.words > maxTokens {
			l.emit(overLimit, at, "")
			l.at = len(l.text)
			return
		}
		brackets = max(brackets+l.word(end == printEnd && l.LiteralBackslashes), 0)
	}
}

// word reads a number, a string, a name or a sign, and returns how it changes the number of open brackets.
func (l *lexer) word(literalBackslashes bool) int {
	at := l.at
	switch first, _ := utf8.DecodeRuneInString(l.text[at:]); {
	case first >= '0' && first <= '9':
		l.number()
	case first == '"' || first == '\'':
		l.quoted(literalBackslashes)
	case first == '_' || unicode.IsLetter(first):
		l.at = len(l.text) - len(strings.TrimLeftFunc(l.text[at:], inName))
		l.emit(nameToken, at, l.text[at:l.at])
	case strings.ContainsRune("+-*/%~[](){}=<>.:|,", first) || strings.HasPrefix(l.text[at:], "!="):
		return l.sign()
	default:
		l.fail(at, "unexpected character %q", first)
	}
	return 0
}

func inName(r rune) bool {
	return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

// sign reads an operator or a bracket, and returns how it changes the number of open brackets.
func (l *lexer) sign() int {
	at := l.at
	l.at++
	switch l.text[at:min(at+2, len(l.text))] {
	case "//", "**", "==", "!=", "<=", ">=":
		l.at++
	}
	sign := l.text[at:l.at]
	l.emit(signToken, at, sign)
	switch sign {
	case "(", "[", "{":
		return 1
	case ")", "]", "}":
		return -1
	}
	return 0
}

func (l *lexer) emitLiteral(at int, literal value.Value) {
	l.tokens = append(l.tokens, token{kind: literalToken, at: At(at), text: l.text[at:l.at], literal: literal})
}

// digits moves past prefix and the digits after it, which may have single underscores between them, if there are any.
func (l *lexer) digits(prefix, allowed string) bool {
	isDigit := func(i int) bool { return i < len(l.text) && strings.IndexByte(allowed, l.text[i]) >= 0 }
	end := l.at + len(prefix)
	if !isDigit(end) || !strings.EqualFold(l.text[l.at:end], prefix) {
		return false
	}
	for isDigit(end) || end < len(l.text) && l.text[end] == '_' && isDigit(end+1) {
		end++
	}
	l.at = end
	return true
}

func (l *lexer) number() {
	const decimal, longest = "0123456789", 4300
	at, isFloat := l.at, false
	if !l.digits("0x", decimal+"abcdefABCDEF") && !l.digits("0o", decimal[:8]) && !l.digits("0b", decimal[:2]) {
		l.digits("", decimal)
		// In list.0.1 there is no fraction.
		if at == 0 || l.text[at-1] != '.' {
			fraction := l.digits(".", decimal)
			isFloat = l.digits("e", decimal) || l.digits("e+", decimal) || l.digits("e-", decimal) || fraction
		}
		if !isFloat && l.text[at] == '0' && strings.Trim(l.text[at:l.at], "0_") != "" {
			l.fail(at, "a number cannot start with 0. Quote it, or write an octal one as 0o644")
		}
	}
	text := strings.ReplaceAll(l.text[at:l.at], "_", "")
	if len(text) > longest {
		l.fail(at, "a number has at most %d digits", longest)
	} else if isFloat {
		f, _ := strconv.ParseFloat(text, 64)
		l.emitLiteral(at, value.Float(f))
		return
	}
	n, _ := new(big.Int).SetString(text, 0)
	l.emitLiteral(at, value.BigInt(n))
}

func (l *lexer) quoted(literalBackslashes bool) {
	at := l.at
	for l.at++; l.at < len(l.text) && l.text[l.at] != l.text[at]; l.at++ {
		if l.text[l.at] == '\\' {
			l.at++
		}
	}
	if l.at >= len(l.text) {
		l.fail(at, "this string has no closing quote")
	}
	text := strings.ReplaceAll(l.text[at+1:l.at], "\n", l.Newline)
	l.at++
	if !literalBackslashes {
		var ok bool
		text, ok = unescape(text)
		if !ok {
			l.fail(at, `this string has a \x, \u, \U or \N that is incomplete or not supported`)
		}
	}
	l.emitLiteral(at, value.String(text))
}

// unescape reads Python's escapes. A backslash that starts none stays.
func unescape(text string) (string, bool) {
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(text, `\`)
		if !found || rest == "" {
			return out.String() + text, true
		}
		meaning, width, ok := escape(rest)
		if !ok {
			return "", false
		}
		out.WriteString(before)
		out.WriteString(meaning)
		text = rest[width:]
	}
}

// escape reads what follows a backslash, and says how many bytes of it belong to the escape.
func escape(text string) (meaning string, width int, ok bool) {
	if simple := strings.IndexByte(`\'"abfnrtv`, text[0]); simple >= 0 {
		return "\\'\"\a\b\f\n\r\t\v"[simple : simple+1], 1, true
	}
	if kind := strings.IndexByte("xuU", text[0]); kind >= 0 {
		width = 1 + 2<<kind
		code, err := strconv.ParseUint(text[1:min(width, len(text))], 16, 31)
		return string(rune(code)), width, err == nil && len(text) >= width && utf8.ValidRune(rune(code))
	}
	if digits := min(len(text)-len(strings.TrimLeft(text, "01234567")), 3); digits > 0 {
		code, _ := strconv.ParseUint(text[:digits], 8, 31)
		return string(rune(code)), digits, true
	}
	if text[0] == '\n' {
		return "", 1, true
	}
	return `\`, 0, text[0] != 'N'
}

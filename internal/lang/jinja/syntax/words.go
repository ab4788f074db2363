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
		if l.words++; l.words > maxTokens {
			l.emit(overLimit, at, "")
			l.at = len(l.text)
			return
		}
		switch first, _ := utf8.DecodeRuneInString(l.text[at:]); {
		case first >= '0' && first <= '9':
			l.number()
		case first == '"' || first == '\'':
			l.quoted(end == printEnd && l.LiteralBackslashes)
		case first == '_' || unicode.IsLetter(first):
			l.at = len(l.text) - len(strings.TrimLeftFunc(l.text[at:], inName))
			l.emit(nameToken, at, l.text[at:l.at])
		case strings.ContainsRune("+-*/%~[](){}=<>.:|,", first) || strings.HasPrefix(l.text[at:], "!="):
			brackets = max(brackets+l.sign(), 0)
		default:
			l.fail(at, "unexpected character %q", first)
		}
	}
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
		if text, ok = unescape(text); !ok {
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
		out.WriteString(before)
		text = rest[1:]
		if simple := strings.IndexByte(`\'"abfnrtv`, rest[0]); simple >= 0 {
			out.WriteByte("\\'\"\a\b\f\n\r\t\v"[simple])
		} else if kind := strings.IndexByte("xuU", rest[0]); kind >= 0 {
			width := 2 << kind
			code, err := strconv.ParseUint(text[:min(width, len(text))], 16, 31)
			if err != nil || len(text) < width || !utf8.ValidRune(rune(code)) {
				return "", false
			}
			out.WriteRune(rune(code))
			text = text[width:]
		} else if width := min(len(rest)-len(strings.TrimLeft(rest, "01234567")), 3); width > 0 {
			code, _ := strconv.ParseUint(rest[:width], 8, 31)
			out.WriteRune(rune(code))
			text = rest[width:]
		} else if rest[0] == 'N' {
			return "", false
		} else if rest[0] != '\n' {
			out.WriteByte('\\')
			text = rest
		}
	}
}

package secret

import (
	"encoding/base64"
	"strings"
)

// encodings returns the characters that a secret alone decides in a longer base64 text, where it starts at one of three offsets.
func encodings(text string) (all []string) {
	for shift, skip := range []int{0, 2, 3} {
		padded := append(make([]byte, shift), text...)
		encoded := base64.RawStdEncoding.EncodeToString(padded)
		if stable := len(padded) * 8 / 6; stable-skip >= minInsideWords {
			all = append(all, encoded[skip:stable])
		}
	}
	return all
}

const (
	// An encoding is found by its first and last edgeLength characters, and by some pieces of innerLength between them.
	edgeLength, innerLength = 4, 8
	// A run of base64 counts as a line of a wrapped text if it has at least minLine characters or is alone on its line.
	minLine, maxLine = 16, 128
)

// wrapped finds the parts of secrets in single lines of wrapped base64.
type wrapped map[string][]anchor

// anchor is a place in an encoding.
type anchor struct {
	encoding string
	at       int
}

func (w wrapped) add(encoding string) {
	// A secret that repeats itself must not make each search long.
	const mostPerKey, long = 64, 4096
	note := func(at, length int) {
		key := encoding[at : at+length]
		if length == edgeLength || len(w[key]) < mostPerKey {
			w[key] = append(w[key], anchor{encoding, at})
		}
	}
	note(0, edgeLength)
	note(len(encoding)-edgeLength, edgeLength)
	stride := innerLength
	if len(encoding) > long {
		stride *= 6
	}
	for at := stride; at+innerLength <= len(encoding); at += stride {
		note(at, innerLength)
	}
}

func isBase64(text string, i int) bool { return inWord(text, i) || text[i] == '+' || text[i] == '/' }

func (w wrapped) find(text string) (found []span) {
	for start := 0; start < len(text); start++ {
		end := start
		for end < len(text) && isBase64(text, end) {
			end++
		}
		if shortest, ok := shortestPart(text, start, end); ok {
			found = append(found, w.findInLine(text, start, end, shortest)...)
			// A diff puts a plus before the line.
			if text[start] == '+' {
				found = append(found, w.findInLine(text, start+1, end, shortest)...)
			}
		}
		start = end
	}
	return found
}

// shortestPart says whether a run may be a wrapped line, and how few characters of a secret count in it.
func shortestPart(text string, start, end int) (int, bool) {
	if end-start < edgeLength || end-start > maxLine {
		return 0, false
	}
	after := strings.TrimLeft(text[end:], "=")
	isPadded := (len(text)-len(after)-start)%4 == 0
	endsLine := after == "" || after[0] == '\n' || after[0] == '\r' || after[0] == '"'
	if isPadded && endsLine {
		return edgeLength, true
	}
	return minInsideWords, end-start >= minLine || endsLine
}

// findInLine takes only a part that goes on to the line's edge or the secret's, on both sides. Other base64 may share any piece of one.
func (w wrapped) findInLine(text string, start, end, shortest int) (found []span) {
	for at := start; at+edgeLength <= end; at++ {
		for _, length := range []int{edgeLength, innerLength} {
			for _, a := range w[text[at:min(at+length, end)]] {
				offset := at - a.at
				from, to := max(start, offset), min(end, offset+len(a.encoding))
				if to-from >= shortest && text[from:to] == a.encoding[from-offset:to-offset] {
					found = append(found, span{from, to})
				}
			}
		}
	}
	return found
}

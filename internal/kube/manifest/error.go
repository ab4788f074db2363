package manifest

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Error is a mistake in a stream of documents.
type Error struct {
	// Line counts from the start of the stream. For a mistake in an object as a whole, it is the object's first.
	Document, Line int
	Cause          string
}

func (e *Error) Error() string {
	return fmt.Sprintf("invalid manifest in document %d, line %d: %s", e.Document, e.Line, e.Cause)
}

func newError(err error, number, linesBefore int, document []byte) *Error {
	line, cause := syntaxError(document, err)
	if line == 0 {
		line = 1 + max(slices.IndexFunc(strings.Split(string(document), "\n"), func(text string) bool {
			text = strings.TrimSpace(text)
			return text != "" && text[0] != '#' && !strings.HasPrefix(text, "---")
		}), 0)
	}
	return &Error{Document: number, Line: linesBefore + line, Cause: cause + quoteLine(document, err)}
}

// syntaxError takes the line, or 0, from the message, which is the only place where the YAML library has it.
func syntaxError(document []byte, err error) (line int, cause string) {
	match := regexp.MustCompile(`(?s)yaml: (?:unmarshal errors:\s+)?line (\d+): (.*)`).FindStringSubmatch(err.Error())
	if match == nil {
		return 0, err.Error()
	}
	line, _ = strconv.Atoi(match[1])
	// The library counts from 0 for the mistakes that its parser finds, and from 1 for those of its scanner.
	if strings.HasPrefix(match[2], "did not find expected") {
		line++
	}
	return min(line, strings.Count(strings.TrimSuffix(string(document), "\n"), "\n")+1), match[2]
}

// quoteLine shows only the key of the line at fault, since its value may be a secret.
func quoteLine(document []byte, err error) string {
	if line, _ := syntaxError(document, err); line > 0 {
		if key, _, ok := strings.Cut(strings.Split(string(document), "\n")[line-1], ":"); ok {
			return fmt.Sprintf(", near %q", strings.TrimSpace(key))
		}
	}
	return ""
}

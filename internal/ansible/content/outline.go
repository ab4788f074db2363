package content

import (
	"bytes"
	"math"
	"sync"

	"github.com/runner/runner/internal/value"
)

// outline is a YAML map that is parsed only as far as it is asked. A runtime.yml may have ten thousand lines,
// of which a run needs three, and parsing them all would take a fifth of a short run.
type outline struct {
	// parse gives the whole map, and entries its keys by their indentation alone. That is nil where only a parser can tell.
	parse   func() (value.Value, error)
	entries func() map[string]*outline
}

func newOutline(file string, text []byte) *outline {
	return &outline{
		parse: sync.OnceValues(func() (value.Value, error) {
			node, problems := value.ParseYAML(file, text)
			if problems.Err() != nil {
				return value.Null(), problems
			}
			return node.Raw(), nil
		}),
		entries: sync.OnceValue(func() map[string]*outline { return splitAtKeys(file, text) }),
	}
}

// at is what lies below some keys, or null.
func (o *outline) at(keys ...string) (value.Value, error) {
	if len(keys) > 0 && o.entries() != nil {
		entry, listed := o.entries()[keys[0]]
		if !listed {
			return value.Null(), nil
		}
		// An alias fails here, since its anchor is elsewhere.
		if found, err := entry.at(keys[1:]...); err == nil {
			return found, nil
		}
	}
	found, err := o.parse()
	for _, key := range keys {
		found = found.Field(key)
	}
	return found, err
}

// notInPlainKey marks quotes, anchors, tags, merges, flow style, lists and unusual encodings.
const notInPlainKey = "'\"&*!?{[<% \t\r\x00\uFEFF"

// splitAtKeys gives each key the text from its colon to the next key. As in a parser, the last of one name counts.
func splitAtKeys(file string, text []byte) map[string]*outline {
	entries := map[string]*outline{}
	outermost, key, start, at := math.MaxInt, "", 0, 0
	for line := range bytes.Lines(text) {
		lineStart := at
		at += len(line)
		indent := len(line) - len(bytes.TrimLeft(line, " "))
		words := bytes.TrimSpace(line)
		if indent > outermost || len(words) == 0 || words[0] == '#' || key == "" && string(words) == "---" {
			continue
		}
		name, _, isKey := bytes.Cut(line[indent:], []byte(":"))
		if !isKey || bytes.ContainsAny(name, notInPlainKey) {
			return nil
		}
		entries[key] = newOutline(file, text[start:lineStart])
		outermost, key, start = indent, string(name), lineStart+indent+len(name)+1
	}
	entries[key] = newOutline(file, text[start:])
	return entries
}

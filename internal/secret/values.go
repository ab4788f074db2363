package secret

import (
	"slices"
	"strings"

	"github.com/runner/runner/internal/value"
)

// A shorter thing made from a secret, such as its length, is masked where it stands alone but not searched for in text.
const minDerived = 4

// Mark registers every string and number inside v, and returns v with the secret mark on them.
func (s *Set) Mark(v value.Value) value.Value {
	s.AddValue(v)
	return v.MarkSecret()
}

// AddValue registers every string and number inside v.
func (s *Set) AddValue(v value.Value) {
	for leaf := range v.Leaves() {
		if leaf.IsString() || leaf.IsNumber() {
			s.Add(leaf.Text())
		}
	}
}

// Recognize marks the strings in v that hold a known secret, as a command's output may.
func (s *Set) Recognize(v value.Value) value.Value {
	if s.isEmpty() {
		return v
	}
	return v.MapLeaves(func(leaf value.Value) value.Value {
		if text := leaf.AsString(); !leaf.HasSecret() && s.Hide(text) != text {
			return leaf.MarkSecret()
		}
		return leaf
	})
}

// Derive passes the secret mark on from the inputs of an operation to its result.
//
// A part of the result that an input had is left as it is, so merging or sorting hides nothing more. A new text in which
// every secret can still be found, as after joining or quoting, is only marked. Any other may spell a secret in a way
// that no search would find, so it becomes a secret itself.
func (s *Set) Derive(result value.Value, inputs ...value.Value) value.Value {
	if !slices.ContainsFunc(inputs, value.Value.HasSecret) {
		return result
	}
	from := s.survey(inputs)
	return from.derive(result)
}

// origin is what went into an operation.
type origin struct {
	set *Set
	// plain and secret hold the texts of the inputs' keys and leaves.
	plain, secret map[string]bool
	// masks is how many masks the inputs would be shown with. findable is false if one of their secrets would get none.
	masks    int
	findable bool
	// direct says that an input is itself a secret, not just a list or map with one in it.
	direct bool
	// open is the marked inputs with their secrets masked, and cursor is where the last search in it has ended.
	open   string
	cursor int
}

func (s *Set) survey(inputs []value.Value) *origin {
	o := &origin{set: s, plain: map[string]bool{}, secret: map[string]bool{}, findable: true}
	for _, input := range inputs {
		o.direct = o.direct || input.IsScalar() && input.HasSecret()
		o.note(input)
	}
	return o
}

func (o *origin) note(v value.Value) {
	switch {
	case v.IsList() || v.IsMap():
		for _, part := range [][]value.Value{v.Items(), v.Keys(), v.Values()} {
			for _, inner := range part {
				o.note(inner)
			}
		}
	case !v.HasSecret():
		o.plain[v.KeyName()] = true
	case v.Text() != "":
		hidden := o.set.Hide(v.Text())
		masks := strings.Count(hidden, Mask)
		if masks > 0 && hidden != Mask {
			o.open += hidden + "\x00"
		}
		o.secret[v.Text()] = true
		o.masks += masks
		o.findable = o.findable && masks > 0
	}
}

func (o *origin) derive(v value.Value) value.Value {
	if v.IsMap() {
		o.addNewKeys(v)
	}
	if v.IsMap() || v.IsList() {
		return v.MapItems(func(_, item value.Value) value.Value { return o.derive(item) })
	}
	if v.HasSecret() || !v.IsString() && (!v.IsNumber() || !o.direct) {
		return v
	}
	text := v.Text()
	switch {
	case o.secret[text]:
	case o.plain[text] || o.seenInInput(text):
		return v
	case o.findable && strings.Count(o.set.Hide(text), Mask) >= o.masks:
	case len(strings.TrimSpace(text)) >= minDerived:
		o.set.Add(text)
	}
	return v.MarkSecret()
}

// addNewKeys registers the keys that may spell a secret anew. A key is not marked, so only a search finds it.
func (o *origin) addNewKeys(v value.Value) {
	for _, key := range v.Keys() {
		if text := key.Text(); len(text) >= minDerived && !o.plain[text] && !o.seenInInput(text) {
			o.set.Add(text)
		}
	}
}

// seenInInput reports whether text stands in the open part of an input that also holds a secret, as the other
// values of a JSON document with a password do.
func (o *origin) seenInInput(text string) bool {
	if len(text) < minDerived {
		return false
	}
	// The parts of a long text come in order, so the search goes on from the last.
	if at := strings.Index(o.open[o.cursor:], text); at >= 0 {
		o.cursor += at
		return true
	}
	return strings.Contains(o.open, text)
}

// HideValue is Hide for every key, string and number inside v. What is marked but cannot be found is masked whole.
func (s *Set) HideValue(v value.Value) value.Value {
	switch {
	case s.isEmpty() && !v.HasSecret():
		return v
	case v.IsMap():
		var hidden value.MapBuilder
		for key, inner := range v.Entries() {
			if name := s.HideKey(key.KeyName()); name != key.KeyName() {
				key = value.String(name)
			} else if key.HasSecret() {
				key = value.String(Mask)
			}
			hidden.Put(key, s.HideValue(inner))
		}
		return hidden.Value()
	case v.IsList():
		return s.hideList(v)
	case !v.IsString() && !v.IsNumber():
		return v
	}
	text := v.Text()
	if hidden := s.Hide(text); hidden != text {
		return value.String(hidden)
	}
	if v.HasSecret() && strings.TrimSpace(text) != "" {
		return value.String(Mask)
	}
	return v
}

func (s *Set) hideList(v value.Value) value.Value {
	const mostWords = 1000
	items := v.Items()
	if len(items) > mostWords || slices.ContainsFunc(items, func(item value.Value) bool { return !item.IsString() }) {
		return v.MapItems(func(_, item value.Value) value.Value { return s.HideValue(item) })
	}
	words := s.hideWords(v.Texts())
	return v.MapItems(func(_, item value.Value) value.Value {
		word := words[0]
		words = words[1:]
		if word != item.AsString() {
			return value.String(s.Hide(word))
		}
		return s.HideValue(item)
	})
}

func (s *Set) isEmpty() bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.known == nil
}

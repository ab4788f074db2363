package value

import (
	"slices"
	"sync"
)

// A shorter list is searched faster than it is indexed.
const minIndexedList = 64

// textIndex lets every host ask whether it is in a long list of hosts, without each going through the list.
type textIndex struct {
	once sync.Once
	// first is nil if the list holds anything but plain strings.
	first map[string]int
}

// IndexOfString finds a string in a long list of strings, and returns -1 if it is not there.
// ok is false for any other list or item, which the caller must compare by its own language's rules.
func (v Value) IndexOfString(item Value) (at int, ok bool) {
	l, _ := v.ref.(*list)
	if l == nil || l.texts == nil || !item.isPlainString() {
		return 0, false
	}
	l.texts.once.Do(func() {
		first := make(map[string]int, len(l.items))
		for i := len(l.items) - 1; i >= 0; i-- {
			if !l.items[i].isPlainString() {
				return
			}
			first[l.items[i].text] = i
		}
		l.texts.first = first
	})
	if at, found := l.texts.first[item.text]; found {
		return at, true
	}
	return -1, l.texts.first != nil
}

func (v Value) isPlainString() bool { return v.kind == StringKind && v.ref == nil }

// Same reports, without going through a long list or map, that two values cannot be told apart. False proves nothing.
func Same(a, b Value) bool {
	if a.kind != b.kind || a.marks != b.marks || a.bits != b.bits || a.text != b.text || a.kind == LazyKind || a.Meaning() != nil {
		return false
	}
	return a.ref == b.ref || a.IsList() && a.Flavor() == b.Flavor() && a.Len() < minIndexedList && slices.EqualFunc(a.Items(), b.Items(), Same)
}

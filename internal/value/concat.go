package value

import "sync/atomic"

// A shorter list is copied.
const minSharedList = 64

// room is an array that several lists have their first items in. Only the longest may add to it.
type room struct {
	items []Value
	taken atomic.Int64
}

// Concat joins the items of two lists. A list that grows in a loop shares its items with what it was before,
// so the time and the memory grow only with its length.
func Concat(first, second Value) Value {
	head, tail := first.ref.(*list), second.Items()
	length := len(head.items) + len(tail)
	if length < minSharedList || head.flavor != PlainList {
		return List(append(append(make([]Value, 0, length), head.items...), tail...)...)
	}
	shared := head.room
	fits := shared != nil && length <= len(shared.items)
	if !fits || !shared.taken.CompareAndSwap(int64(len(head.items)), int64(length)) {
		shared = &room{items: make([]Value, length+length/4)}
		shared.taken.Store(int64(length))
		copy(shared.items, head.items)
	}
	copy(shared.items[len(head.items):], tail)
	l := &list{items: shared.items[:length:length], size: head.size, room: shared}
	if l.items[0].IsString() {
		l.texts = &textIndex{}
	}
	v := Value{kind: ListKind, ref: l, marks: first.marks}
	for _, item := range tail {
		v.marks |= item.marks
		l.size = addSize(l.size, item)
	}
	return v
}

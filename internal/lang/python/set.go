package python

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/runner/runner/internal/value"
)

// OperateOnSets is list(set(a) OPERATOR set(b)) for |, &, - and ^, in the order that CPython gives.
// It is false unless all items are whole numbers, the only ones whose order is the same in every run.
func OperateOnSets(operator byte, a, b []value.Value) ([]value.Value, bool) {
	if slices.ContainsFunc(slices.Concat(a, b), func(v value.Value) bool { return !IsInteger(v) || math.Abs(v.AsFloat()) >= 1<<53 }) {
		return nil, false
	}
	first, second, result := newNumberSet(a), newNumberSet(b), newNumberSet(nil)
	switch {
	case operator == '|':
		return result.merge(first).merge(second).items(), true
	case operator == '^':
		result.merge(second)
		for _, v := range first.items() {
			if slot := result.find(v); slot.state == taken {
				slot.state = vacated
				result.count--
			} else {
				result.add(v)
			}
		}
		return result.items(), true
	case operator == '-' && first.count/4 > second.count:
		return slices.DeleteFunc(result.merge(first).items(), second.has), true
	case operator == '&' && second.count <= first.count:
		first, second = second, first
	}
	return newNumberSet(slices.DeleteFunc(first.items(),
		func(v value.Value) bool { return second.has(v) == (operator == '-') })).items(), true
}

// numberSet is a hash table that places numbers where CPython's does.
type numberSet struct {
	slots []slot
	// count is the slots that are taken, and touched those that ever were.
	count, touched int
}

type slot struct {
	item  value.Value
	state uint8
}

const (
	untouched = iota
	taken
	vacated
)

func newNumberSet(items []value.Value) *numberSet {
	s := &numberSet{slots: make([]slot, 8)}
	for _, v := range items {
		s.add(v)
	}
	return s
}

// find returns the slot that has v, or the one that would get it.
func (s *numberSet) find(v value.Value) (found *slot) {
	n, _ := v.AsInt()
	hash, mask := uint64(n), uint64(len(s.slots)-1)
	if n == -1 {
		hash--
	}
	for start := hash & mask; ; start = (start*5 + 1 + hash) & mask {
		for i := start; i == start || start+9 <= mask && i <= start+9; i++ {
			switch slot := &s.slots[i]; {
			case slot.state == untouched:
				return cmp.Or(found, slot)
			case slot.state == vacated:
				found = slot
			case slot.item.AsFloat() == v.AsFloat():
				return slot
			}
		}
		hash >>= 5
	}
}

func (s *numberSet) has(v value.Value) bool { return s.find(v).state == taken }

func (s *numberSet) add(v value.Value) {
	place := s.find(v)
	if place.state == taken {
		return
	}
	if place.state == untouched {
		s.touched++
	}
	*place = slot{v, taken}
	s.count++
	if s.count > 50000 {
		s.reserve(0, 2)
	} else {
		s.reserve(0, 4)
	}
}

// reserve grows the table by a factor if some more items would crowd it.
func (s *numberSet) reserve(more, factor int) {
	if (s.touched+more)*5 >= (len(s.slots)-1)*3 {
		items := s.items()
		s.slots, s.touched = make([]slot, max(1<<bits.Len(uint((s.count+more)*factor)), 8)), s.count
		for _, v := range items {
			*s.find(v) = slot{v, taken}
		}
	}
}

func (s *numberSet) merge(other *numberSet) *numberSet {
	s.reserve(other.count, 2)
	if s.touched == 0 && len(s.slots) == len(other.slots) {
		s.slots, s.count, s.touched = slices.Clone(other.slots), other.count, other.count
	}
	for _, v := range other.items() {
		s.add(v)
	}
	return s
}

func (s *numberSet) items() (items []value.Value) {
	for _, slot := range s.slots {
		if slot.state == taken {
			items = append(items, slot.item)
		}
	}
	return items
}

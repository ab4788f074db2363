package value

// Address is equal for the copies of one list or map, and for no others: what Python means by "is".
// Jinja keeps under it what a template has changed, since the value itself never changes.
type Address struct{ ref any }

// Address returns the identity of a list or map.
func (v Value) Address() Address {
	if l, ok := v.ref.(*list); ok && l.was.ref != nil {
		return l.was
	}
	if t, ok := v.ref.(*table); ok && t.was.ref != nil {
		return t.was
	}
	return Address{v.ref}
}

// At returns a list or map as the new contents of the one at address.
func (v Value) At(address Address) Value {
	switch inner := v.ref.(type) {
	case *list:
		moved := *inner
		moved.was, v.ref = address, &moved
	case *table:
		moved := *inner
		moved.was, v.ref = address, &moved
	}
	return v
}

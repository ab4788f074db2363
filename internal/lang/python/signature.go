package python

// Signature is the names of the function's arguments, as Define took them.
func (f *Function) Signature() string { return f.signature }

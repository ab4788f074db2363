package python

import (
	"slices"

	"github.com/runner/runner/internal/lang/signature"
	"github.com/runner/runner/internal/value"
)

// Function is something that a template can call: a filter, a test, a method or a lookup.
type Function struct {
	signature            *signature.Signature
	lazy, open, volatile bool
	body                 func(*Args) (value.Value, error)
}

// Table holds functions by name.
type Table map[string]*Function

// Define makes a function whose parameters are written as for signature.Parse.
// The body sees its arguments wholly known, and with no failure or lazy map anywhere inside them.
func Define(parameters string, body func(*Args) (value.Value, error)) *Function {
	return &Function{signature: signature.Parse(parameters), body: body}
}

// Signature is the function's parameters, as Define took them.
func (f *Function) Signature() string { return f.signature.String() }

// DefineLazy is Define for a function that only moves the parts of its arguments about, or checks those that it reads.
// That keeps a list of hosts' variables cheap, and lets an undefined item be filtered out.
func DefineLazy(parameters string, body func(*Args) (value.Value, error)) *Function {
	f := Define(parameters, body)
	f.lazy = true
	return f
}

// DefineOpen is DefineLazy for a function whose named arguments may themselves be unknown or failures.
func DefineOpen(parameters string, body func(*Args) (value.Value, error)) *Function {
	f := DefineLazy(parameters, body)
	f.open = true
	return f
}

// Volatile notes that f may answer the same arguments differently, and returns it.
func (f *Function) Volatile() *Function {
	f.volatile = true
	return f
}

// IsVolatile reports whether Volatile was called.
func (f *Function) IsVolatile() bool { return f.volatile }

// Call runs the function. named is a map, or null.
func (f *Function) Call(args []value.Value, named value.Value) (value.Value, error) {
	result, _, err := f.Trace(args, named)
	return result, err
}

// Trace is Call, and also returns the arguments as the body saw them. A secret in a lazy map shows only there.
func (f *Function) Trace(args []value.Value, named value.Value) (result value.Value, inputs []value.Value, err error) {
	args, named, err = f.prepare(args, named)
	if err == nil {
		result, err = f.run(args, named)
	}
	return result, append(slices.Clip(args), named.Values()...), err
}

func (f *Function) run(args []value.Value, named value.Value) (result value.Value, err error) {
	bound, err := f.signature.Bind(args, named)
	if err != nil {
		return value.Null(), err
	}
	defer signature.Catch(&err)
	return f.body(&Args{bound})
}

func (f *Function) prepare(args []value.Value, named value.Value) ([]value.Value, value.Value, error) {
	isReady := func(v value.Value) bool { return v.IsPlain() && v.IsWhollyKnown() }
	if isReady(named) && !slices.ContainsFunc(args, func(v value.Value) bool { return !isReady(v) }) {
		return args, named, nil
	}
	if f.open {
		return args, named, Check(args...)
	}
	if f.lazy {
		return args, named, Check(slices.Concat(args, named.Values())...)
	}
	all, err := Data(value.List(value.List(args...), named))
	if err != nil {
		return nil, named, err
	}
	return all.Items()[0].Items(), all.Items()[1], nil
}

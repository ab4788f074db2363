package python

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"sync"

	"github.com/runner/runner/internal/value"
)

// Method finds a method that leaves v as it is. It takes v as its first argument.
func Method(v value.Value, name string) *Function {
	switch {
	case IsText(v):
		return TextMethods()[name]
	case v.IsList():
		return ListMethods()[name]
	case IsMapping(v):
		return MapMethods()[name]
	case IsNumber(v):
		return NumberMethods()[name]
	case v.IsString():
		return TimeMethods()[v.Meaning().TypeName()+"."+name]
	}
	return nil
}

// LacksMethod reports whether Python may have a method that Method does not find. Calling one is an error, not an undefined value.
func LacksMethod(v value.Value, name string) bool {
	return v.IsString() && !IsText(v) || v.IsScalar() &&
		slices.Contains([]string{"encode", "translate", "maketrans", "to_bytes", "bit_count", "hex", "as_integer_ratio",
			"conjugate"}, name)
}

// ListMethods returns the methods of a list that do not change it.
var ListMethods = sync.OnceValue(func() Table {
	return Table{
		"copy": DefineLazy("list", func(a *Args) (value.Value, error) { return value.List(a.List("list")...), nil }),
		"count": Define("list item", func(a *Args) (value.Value, error) {
			count := 0
			for _, item := range a.List("list") {
				if Must(Equal(item, a.Value("item"))) {
					count++
				}
			}
			return value.Int(count), nil
		}),
		"index": DefineLazy("list item start? end?", func(a *Args) (value.Value, error) {
			before := Must(sliced(a.List("list"), [3]value.Value{1: a.Or("start", value.Int(0))}))
			within := Must(sliced(a.List("list"), [3]value.Value{a.Value("start"), a.Value("end")}))
			if i := Must(Index(within, a.Value("item"))); i >= 0 {
				return value.Int(len(before) + i), nil
			}
			return value.Null(), fmt.Errorf("%s is not in the list", a.Value("item").Shown())
		}),
	}
})

// MapMethods returns the methods of a dict that do not change it.
var MapMethods = sync.OnceValue(func() Table {
	return Table{
		"keys":   DefineLazy("map", func(a *Args) (value.Value, error) { return value.List(a.Items("map")...), nil }),
		"values": DefineLazy("map", func(a *Args) (value.Value, error) { return value.List(a.Map("map").Values()...), nil }),
		"items":  DefineLazy("map", func(a *Args) (value.Value, error) { return value.List(Pairs(a.Map("map"))...), nil }),
		"copy":   DefineLazy("map", func(a *Args) (value.Value, error) { return a.Map("map").Edit().Value(), nil }),
		"get": DefineLazy("map key default?", func(a *Args) (value.Value, error) {
			if found, ok := Entry(a.Value("map"), a.Value("key")); ok {
				return found, nil
			}
			return a.Value("default"), Hashable(a.Value("key"))
		}),
		"fromkeys": DefineLazy("map keys value?", func(a *Args) (value.Value, error) {
			var entries value.MapBuilder
			for _, key := range a.Items("keys") {
				entries.Put(Must(key, Hashable(key)), a.Value("value"))
			}
			return entries.Value(), nil
		}),
	}
})

// NumberMethods returns the methods of a number. Jinja has no operators for bits, so Ansible allows these.
var NumberMethods = sync.OnceValue(func() Table {
	onBits := func(operate func(z, x, y *big.Int) *big.Int) *Function {
		return Define("number other", func(a *Args) (value.Value, error) {
			x, y := a.Need("number", IsInteger, "a whole number"), a.Need("other", IsInteger, "a whole number")
			return value.BigInt(operate(new(big.Int), x.AsBigInt(), y.AsBigInt())), nil
		})
	}
	shift := func(operator string) *Function {
		return Define("number count", func(a *Args) (value.Value, error) {
			if a.Int("count", 0) < 0 {
				return value.Null(), errors.New("count cannot be negative")
			}
			return Operate(operator, a.Need("number", IsInteger, "a whole number"), Must(Operate("**", value.Int(2), a.Value("count"))))
		})
	}
	return Table{
		"__and__": onBits((*big.Int).And), "__or__": onBits((*big.Int).Or), "__xor__": onBits((*big.Int).Xor),
		"__lshift__": shift("*"), "__rshift__": shift("//"),
		"bit_length": Define("number", func(a *Args) (value.Value, error) {
			return value.Int(a.Need("number", IsInteger, "a whole number").AsBigInt().BitLen()), nil
		}),
		"is_integer": Define("number", func(a *Args) (value.Value, error) { return value.Bool(math.Mod(a.Float("number"), 1) == 0), nil }),
	}
})

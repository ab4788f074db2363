package filters

import (
	"errors"
	"fmt"
	"math/big"
	"net/netip"
	"slices"
	"strings"

	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/lang/signature"
	"github.com/runner/runner/internal/value"
)

// networks are the filters of ansible.utils for addresses.
func networks() python.Table {
	ask := func(parameters string, version int) *python.Function {
		return python.Define(parameters, func(a *python.Args) (value.Value, error) {
			v := a.Need("value", func(v value.Value) bool { return v.IsString() || v.IsList() || python.IsInteger(v) },
				"an address or a list")
			question := ""
			if a.Has("query") {
				question = a.Str("query")
			}
			if version == 0 {
				return ipaddr(v, question, a.Int("version", 0)), nil
			}
			return ipaddr(v, question, version), nil
		})
	}
	return python.Table{
		"ipaddr": ask("value query? version? alias?", 0), "ipv4": ask("value query?", 4), "ipv6": ask("value query?", 6),
		"ipwrap": python.Define("value", func(a *python.Args) (value.Value, error) {
			a.Need("value", func(v value.Value) bool { return v.IsScalar() || v.IsList() }, "an address or a list")
			wrap := func(v, address value.Value) value.Value {
				wrapped := ipaddr(address, "wrap", 0)
				return either(wrapped.IsString(), wrapped, v)
			}
			if v := a.Value("value"); !v.IsList() {
				return wrap(v, ipaddr(v, "", 0)), nil
			}
			return a.Value("value").MapLeaves(func(v value.Value) value.Value { return wrap(v, v) }), nil
		}),
		"ipmath": python.Define("value amount", func(a *python.Args) (value.Value, error) {
			moved := offset(networkArgument(a, "value").Addr(), wholeArgument(a, "amount"))
			if !moved.IsValid() {
				return value.Null(), errors.New("the result is not an address")
			}
			return printed("%s", moved), nil
		}),
		"nthhost": ofNetwork("query", func(n network, a *python.Args) value.Value {
			address := n.nth(wholeArgument(a, "query"))
			return either(address.IsValid(), printed("%s", address), value.Bool(false))
		}),
		"next_nth_usable": usableAt(1), "previous_nth_usable": usableAt(-1),
		"ipsubnet": ofNetwork("query? index?", subnet),
		"network_in_network": python.Define("value test", func(a *python.Args) (value.Value, error) {
			return value.Bool(networkArgument(a, "value").covers(networkArgument(a, "test"))), nil
		}),
		"network_in_usable": python.Define("value test", func(a *python.Args) (value.Value, error) {
			outer, inner := networkArgument(a, "value"), networkArgument(a, "test")
			return value.Bool(outer.Masked() == inner.Masked() && outer.hostBits() == 0 || outer.isUsable(inner.first()) &&
				outer.isUsable(inner.last())), nil
		}),
		"reduce_on_network": python.Define("value network", func(a *python.Args) (value.Value, error) {
			outer := networkArgument(a, "network")
			return value.List(slices.DeleteFunc(slices.Clone(a.List("value")), func(item value.Value) bool {
				n, ok := parseNetwork(item, 0)
				return !ok || !outer.covers(n)
			})...), nil
		}),
	}
}

// ofNetwork defines a filter that is false of what is no address.
func ofNetwork(parameters string, answer func(network, *python.Args) value.Value) *python.Function {
	return python.Define("value "+parameters, func(a *python.Args) (value.Value, error) {
		if n, ok := parseNetwork(a.Value("value"), 0); ok {
			return answer(n, a), nil
		}
		return value.Bool(false), nil
	})
}

func networkArgument(a *python.Args, name string) network {
	n, ok := parseNetwork(a.Value(name), 0)
	if !ok {
		signature.Refuse(fmt.Errorf("%s is not an address or a network", a.Value(name).Shown()))
	}
	return n
}

func wholeArgument(a *python.Args, name string) *big.Int {
	n, ok := python.ParseInt(a.Str(name), 10)
	a.Need(name, func(value.Value) bool { return ok }, "a whole number")
	return n.AsBigInt()
}

func usableAt(direction int64) *python.Function {
	return ofNetwork("offset", func(n network, a *python.Args) value.Value {
		address := offset(n.Addr(), new(big.Int).Mul(wholeArgument(a, "offset"), big.NewInt(direction)))
		return onlyIf(n.isUsable(address), printed("%s", address))
	})
}

// subnet counts or picks the subnets of a network, finds the networks around an address, or says which subnet of another it is.
func subnet(n network, a *python.Args) value.Value {
	if !a.Has("query") || a.Str("query") == "" {
		return printed("%s", n.Masked())
	}
	if !isDigits(a.Str("query")) {
		outer := networkArgument(a, "query")
		if !outer.covers(n) {
			signature.Refuse(errors.New("the address is not in that network"))
		}
		place := new(big.Int).Sub(numberOf(n.first()), numberOf(outer.first()))
		return printed("%d", place.Rsh(place, uint(n.hostBits())).Add(place, big.NewInt(1)))
	}
	bits, index := int(min(whole(a.Str("query")).AsFloat(), 1000)), new(big.Int)
	if a.Has("index") {
		index = wholeArgument(a, "index")
	}
	switch {
	case bits > n.width():
		return value.Bool(false)
	case n.hostBits() == 0:
		i, ok := python.Position(value.BigInt(index), n.width()-bits)
		return either(ok, printed("%s", netip.PrefixFrom(n.Addr(), bits+i).Masked()), value.Bool(false))
	case bits < n.Bits():
		signature.Refuse(errors.New("a subnet cannot be larger than its network"))
	case !a.Has("index"):
		return printed("%d", powerOfTwo(bits-n.Bits()))
	}
	start := n.nth(new(big.Int).Lsh(index, uint(n.width()-bits)))
	return either(start.IsValid(), printed("%s/%d", start, bits), value.Bool(false))
}

// networkTests are those of ansible.utils, which take neither a number nor, for a network, one with a host's bits.
func networkTests() python.Table {
	test := func(parameters string, holds func(network, *python.Args) bool) *python.Function {
		return python.Define("ip "+parameters, func(a *python.Args) (value.Value, error) {
			n, ok := parseNetwork(a.Value("ip"), 0)
			return value.Bool(ok && strings.ContainsAny(a.Value("ip").AsString(), ".:") && n.Addr() == n.first() && holds(n, a)), nil
		})
	}
	is := func(version int, prefixAllowed bool) *python.Function {
		return test("", func(n network, _ *python.Args) bool {
			return (version == 0 || version == n.version()) && (prefixAllowed || !n.hasPrefix)
		})
	}
	inside := func(n network, other value.Value) bool {
		outer, ok := parseNetwork(other, 0)
		return ok && outer.Addr() == outer.first() && outer.covers(n)
	}
	return python.Table{
		"ip": is(0, true), "ipv4": is(4, true), "ipv6": is(6, true),
		"ip_address": is(0, false), "ipv4_address": is(4, false), "ipv6_address": is(6, false),
		"in_network subnet_of": test("network", func(n network, a *python.Args) bool { return inside(n, a.Value("network")) }),
		"in_any_network": test("networks", func(n network, a *python.Args) bool {
			return slices.ContainsFunc(a.List("networks"), func(other value.Value) bool { return inside(n, other) })
		}),
	}
}

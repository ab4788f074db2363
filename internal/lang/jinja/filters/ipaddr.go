package filters

import (
	"errors"
	"fmt"
	"math/big"
	"net/netip"
	"slices"

	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/lang/signature"
	"github.com/runner/runner/internal/value"
)

// ipaddr answers a query about an address, or about each of a list, leaving out those that have no answer.
// What is no address is false, and an address that has no answer is mostly null.
func ipaddr(v value.Value, question string, version int) value.Value {
	if v.IsList() {
		answers := v.MapItems(func(_, item value.Value) value.Value { return ipaddr(item, question, version) })
		return value.List(slices.DeleteFunc(slices.Clone(answers.Items()), func(answer value.Value) bool {
			return !python.Must(python.Truth(answer))
		})...)
	}
	n, ok := parseNetwork(v, version)
	if !ok || version != 0 && version != n.version() {
		return value.Bool(false)
	}
	for _, kind := range []func(string) (value.Value, bool){n.spelling, n.property, n.hostForm, n.class, n.neighbour, n.conversion} {
		if answer, ok := kind(question); ok {
			return answer
		}
	}
	if index, ok := new(big.Int).SetString(question, 10); ok {
		if n.hostBits() == 0 {
			return ipaddr(v, "", version)
		}
		address := n.nth(index)
		return either(address.IsValid(), printed("%s/%d", address, n.Bits()), value.Bool(false))
	}
	outer, ok := parseNetwork(value.String(question), 0)
	if !ok {
		signature.Refuse(errors.New("the query is not one that it knows, nor a number or a network"))
	}
	return onlyIf(outer.covers(n), n.given)
}

func printed(format string, args ...any) value.Value {
	return value.String(fmt.Sprintf(format, args...))
}

func onlyIf(holds bool, answer value.Value) value.Value {
	if !holds {
		return value.Null()
	}
	return answer
}

func either(holds bool, answer, otherwise value.Value) value.Value {
	if !holds {
		return otherwise
	}
	return answer
}

func (n network) spelling(question string) (value.Value, bool) {
	switch question {
	case "":
		return either(n.hasPrefix, printed("%s", n.Prefix), printed("%s", n.Addr())), true
	case "cidr":
		return printed("%s", n.Prefix), true
	case "int":
		return either(n.hasPrefix, printed("%d/%d", numberOf(n.Addr()), n.Bits()), value.BigInt(numberOf(n.Addr()))), true
	case "revdns":
		return value.String(n.reverseName()), true
	case "wrap":
		return either(n.Addr().Is4(), n.given, either(n.hasPrefix, printed("[%s]/%d", n.Addr(), n.Bits()),
			printed("[%s]", n.Addr()))), true
	}
	return value.Null(), false
}

func (n network) property(question string) (value.Value, bool) {
	switch question {
	case "bool":
		return value.Bool(true), true
	case "version":
		return value.Int(n.version()), true
	case "type":
		return either(n.isNetwork(), value.String("network"), value.String("address")), true
	case "prefix":
		return value.Int(n.Bits()), true
	case "size":
		return value.BigInt(n.size()), true
	case "size_usable":
		return either(n.hostBits() > 1, value.BigInt(new(big.Int).Sub(n.size(), big.NewInt(2))), value.Int(2*n.hostBits())), true
	case "netmask":
		return printed("%s", n.netmask()), true
	case "hostmask", "wildcard":
		return printed("%s", n.hostmask()), true
	case "network", "network_id":
		return printed("%s", n.first()), true
	case "subnet", "network/prefix":
		return printed("%s", n.Masked()), true
	case "net":
		return onlyIf(n.isNetwork(), printed("%s", n.Prefix)), true
	case "network_netmask":
		return printed("%s %s", n.first(), n.netmask()), true
	case "network_wildcard":
		return printed("%s %s", n.first(), n.hostmask()), true
	case "broadcast":
		return onlyIf(n.hostBits() > 1, printed("%s", n.last())), true
	}
	return value.Null(), false
}

// hostForm has the queries that answer only for an address which a host may have.
func (n network) hostForm(question string) (value.Value, bool) {
	isHost := !n.isNetwork() || n.hostBits() == 1
	switch question {
	case "address", "ip":
		return onlyIf(isHost || n.Addr().Is6(), printed("%s", n.Addr())), true
	case "host":
		return onlyIf(isHost, printed("%s", n.Prefix)), true
	case "ip/prefix":
		return onlyIf(isHost && n.hostBits() > 0, printed("%s", n.Prefix)), true
	case "ip_netmask":
		return onlyIf(isHost && n.hostBits() > 0, printed("%s %s", n.Addr(), n.netmask())), true
	case "address/prefix", "host/prefix", "gateway", "gw", "hostnet", "router":
		return either(n.hostBits() == 0 || n.isUsable(n.Addr()), printed("%s", n.Prefix), value.Bool(false)), true
	}
	return value.Null(), false
}

func (n network) class(question string) (value.Value, bool) {
	i := slices.Index([]string{"lo", "loopback", "link-local", "multicast", "unicast", "private", "public"}, question)
	if i < 0 {
		return value.Null(), false
	}
	loopback, multicast := n.within("127.0.0.0/8 ::1/128"), n.within("224.0.0.0/4 ff00::/8")
	return onlyIf([...]bool{loopback, loopback, n.within("169.254.0.0/16 fe80::/10"), multicast, !multicast, !n.isGlobal(),
		n.isPublic()}[i], n.given), true
}

func (n network) neighbour(question string) (value.Value, bool) {
	i := slices.Index([]string{"first_usable", "last_usable", "next_usable", "previous_usable", "range_usable", "peer"}, question)
	if i < 0 {
		return value.Null(), false
	}
	if !n.hasPrefix {
		signature.Refuse(fmt.Errorf("%s needs an address with a prefix", question))
	}
	first, last := n.usable()
	switch {
	case question == "range_usable":
		return onlyIf(n.hostBits() > 0, printed("%s-%s", first, last)), true
	case question != "peer":
		address := [...]netip.Addr{first, last, n.Addr().Next(), n.Addr().Prev()}[i]
		return onlyIf(n.isUsable(address), printed("%s", address)), true
	case n.hostBits() > 2 || !n.isUsable(n.Addr()):
		signature.Refuse(errors.New("only a host in a network of two hosts has a peer"))
	}
	return either(n.Addr() == first, printed("%s", last), printed("%s", first)), true
}

func (n network) conversion(question string) (value.Value, bool) {
	no, address := value.Bool(false), n.Addr()
	switch question {
	case "ipv4", "v4":
		low := address.As16()
		holdsIPv4 := n.Bits() >= 96 && n.within("::ffff:0:0/96 ::/96")
		return either(address.Is4(), n.given, either(holdsIPv4, printed("%s/%d", netip.AddrFrom4([4]byte(low[12:])), n.Bits()-96),
			no)), true
	case "ipv6", "v6":
		return either(address.Is6(), n.given, printed("%s/%d", netip.AddrFrom16(address.As16()), n.Bits()+96)), true
	case "6to4":
		if b := address.AsSlice(); address.Is4() {
			return either(!n.isNetwork() && (n.isPublic() || !n.isGlobal()), printed("2002:%x:%x::1/48", b[:2], b[2:]), no), true
		}
		return either(n.within("2002::/16") && (!n.hasPrefix || address != n.first()), n.given, no), true
	}
	return no, false
}

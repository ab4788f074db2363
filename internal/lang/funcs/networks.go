package funcs

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strings"

	"github.com/apparentlymart/go-cidr/cidr"

	"github.com/runner/runner/internal/value"
)

func networks() map[string]value.Func {
	return map[string]value.Func{
		"cidrhost": withNetwork("number", func(a Args, network *net.IPNet) (value.Value, error) {
			ip, err := cidr.Host(network, a.IntOr("number", 0))
			return value.String(ip.String()), err
		}),
		"cidrnetmask": withNetwork("", func(_ Args, network *net.IPNet) (value.Value, error) {
			if len(network.Mask) != net.IPv4len {
				return value.Null(), errors.New("only IPv4 networks have a netmask")
			}
			return value.String(net.IP(network.Mask).String()), nil
		}),
		"cidrsubnet": withNetwork("newbits number", func(a Args, network *net.IPNet) (value.Value, error) {
			subnet, err := cidr.Subnet(network, a.IntOr("newbits", 0), a.IntOr("number", 0))
			return value.String(subnet.String()), err
		}),
		"cidrsubnets": withNetwork("*newbits", subnets),
		"cidrcontains": withNetwork("address", func(a Args, network *net.IPNet) (value.Value, error) {
			first, last, err := bounds(a.Text("address"))
			return value.Bool(network.Contains(first.AsSlice()) && network.Contains(last.AsSlice())), err
		}),
		"iprange": Define("text", func(a Args) (value.Value, error) {
			first, last, err := bounds(a.Text("text"))
			return value.FromGo(map[string]any{
				"first": first.String(), "last": last.String(), "ipv6": first.Is6(), "backwards": last.Less(first),
			}), err
		}),
		"ipoverlap": Define("a b", func(a Args) (value.Value, error) {
			firstA, lastA, errA := bounds(a.Text("a"))
			firstB, lastB, errB := bounds(a.Text("b"))
			return value.Bool(!lastA.Less(firstB) && !lastB.Less(firstA)), errors.Join(errA, errB)
		}),
		"ipwrap": onText(func(text string) string {
			if address, err := netip.ParseAddr(text); err == nil && address.Is6() {
				return "[" + text + "]"
			}
			return text
		}),
	}
}

func withNetwork(more string, body func(Args, *net.IPNet) (value.Value, error)) value.Func {
	return Define("prefix "+more, func(a Args) (value.Value, error) {
		_, network, err := net.ParseCIDR(a.Text("prefix"))
		if err != nil {
			return value.Null(), err
		}
		return body(a, network)
	})
}

func subnets(a Args, network *net.IPNet) (value.Value, error) {
	var found []string
	var current *net.IPNet
	ones, bits := network.Mask.Size()
	for _, arg := range a.Rest {
		extra, err := arg.ToInt()
		if err != nil || extra < 1 || ones+extra > bits {
			return value.Null(), fmt.Errorf("%s cannot be extended by %s bits", network, arg.Text())
		}
		if current == nil {
			current, _ = cidr.PreviousSubnet(network, ones+extra)
		}
		current, _ = cidr.NextSubnet(current, ones+extra)
		if !network.Contains(current.IP) {
			return value.Null(), fmt.Errorf("%s has no room for these subnets", network)
		}
		found = append(found, current.String())
	}
	return value.Strings(found), nil
}

// bounds reads an address, a CIDR or "first-last".
func bounds(text string) (first, last netip.Addr, err error) {
	if _, network, err := net.ParseCIDR(strings.TrimSpace(text)); err == nil {
		low, high := cidr.AddressRange(network)
		first, _ = netip.AddrFromSlice(low)
		last, _ = netip.AddrFromSlice(high)
		return first.Unmap(), last.Unmap(), nil
	}
	from, to, isRange := strings.Cut(text, "-")
	if !isRange {
		to = from
	}
	first, errFirst := netip.ParseAddr(strings.TrimSpace(from))
	last, errLast := netip.ParseAddr(strings.TrimSpace(to))
	if errFirst != nil || errLast != nil || first.Is4() != last.Is4() {
		return first, last, fmt.Errorf("%q is not an address, a CIDR or a range of one family", text)
	}
	return first, last, nil
}

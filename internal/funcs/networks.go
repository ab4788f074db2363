package funcs

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strings"

	"github.com/apparentlymart/go-cidr/cidr"
	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/value"
)

func networks() map[string]Func {
	return map[string]Func{
		"cidrhost": withNetwork("number", func(a Args, network *net.IPNet) (cty.Value, error) {
			ip, err := cidr.Host(network, a.IntOr("number", 0))
			return cty.StringVal(ip.String()), err
		}),
		"cidrnetmask": withNetwork("", func(_ Args, network *net.IPNet) (cty.Value, error) {
			if len(network.Mask) != net.IPv4len {
				return cty.NilVal, errors.New("only IPv4 networks have a netmask")
			}
			return cty.StringVal(net.IP(network.Mask).String()), nil
		}),
		"cidrsubnet": withNetwork("newbits number", func(a Args, network *net.IPNet) (cty.Value, error) {
			subnet, err := cidr.Subnet(network, a.IntOr("newbits", 0), a.IntOr("number", 0))
			return cty.StringVal(subnet.String()), err
		}),
		"cidrsubnets": withNetwork("newbits...", subnets),
		"cidrcontains": withNetwork("address", func(a Args, network *net.IPNet) (cty.Value, error) {
			first, last, err := bounds(a.Text("address"))
			return cty.BoolVal(network.Contains(first.AsSlice()) && network.Contains(last.AsSlice())), err
		}),
		"iprange": Define("text", func(a Args) (cty.Value, error) {
			first, last, err := bounds(a.Text("text"))
			return value.FromGo(map[string]any{
				"first": first.String(), "last": last.String(), "ipv6": first.Is6(), "backwards": last.Less(first),
			}), err
		}),
		"ipoverlap": Define("a b", func(a Args) (cty.Value, error) {
			firstA, lastA, errA := bounds(a.Text("a"))
			firstB, lastB, errB := bounds(a.Text("b"))
			return cty.BoolVal(!lastA.Less(firstB) && !lastB.Less(firstA)), errors.Join(errA, errB)
		}),
		"ipwrap": onText(func(text string) string {
			if address, err := netip.ParseAddr(text); err == nil && address.Is6() {
				return "[" + text + "]"
			}
			return text
		}),
	}
}

func withNetwork(more string, body func(Args, *net.IPNet) (cty.Value, error)) Func {
	return Define("prefix "+more, func(a Args) (cty.Value, error) {
		_, network, err := net.ParseCIDR(a.Text("prefix"))
		if err != nil {
			return cty.NilVal, err
		}
		return body(a, network)
	})
}

func subnets(a Args, network *net.IPNet) (cty.Value, error) {
	var found []string
	var current *net.IPNet
	ones, bits := network.Mask.Size()
	for _, arg := range a.rest {
		extra, err := value.Whole(arg)
		if err != nil || extra < 1 || ones+extra > bits {
			return cty.NilVal, fmt.Errorf("%s cannot be extended by %s bits", network, value.Text(arg))
		}
		if current == nil {
			current, _ = cidr.PreviousSubnet(network, ones+extra)
		}
		current, _ = cidr.NextSubnet(current, ones+extra)
		if !network.Contains(current.IP) {
			return cty.NilVal, fmt.Errorf("%s has no room for these subnets", network)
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

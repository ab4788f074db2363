package filters

import (
	"encoding/hex"
	"fmt"
	"math/big"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/value"
)

// network is an address together with the length of its prefix, as the ipaddr filters see it.
type network struct {
	netip.Prefix
	// given is what was written, and hasPrefix whether that had a slash.
	given     value.Value
	hasPrefix bool
}

// parseNetwork reads "10.0.0.1", "10.0.0.1/24", "10.0.0.1/255.255.255.0",
// or a number for the address. version 6 makes a small number IPv6.
func parseNetwork(v value.Value, version int) (n network, ok bool) {
	if !v.IsString() && (v.Kind() != value.IntKind || v.AsFloat() <= 0) {
		return n, false
	}
	text, mask, hasPrefix := strings.Cut(v.Text(), "/")
	address, err := netip.ParseAddr(text)
	number, isNumber := new(big.Int).SetString(text, 10)
	isNumber = isNumber && isDigits(text)
	if isNumber {
		address = addressOf(number, 32)
		if !address.IsValid() || version == 6 && !hasPrefix {
			address = addressOf(number, 128)
		}
	} else if err != nil || address.Zone() != "" {
		return n, false
	}
	bits := address.BitLen()
	if hasPrefix {
		bits = prefixLength(mask, address.BitLen())
	}
	n = network{netip.PrefixFrom(address, bits), v, hasPrefix}
	if isNumber {
		n.given = value.String(n.String())
	}
	return n, n.IsValid()
}

// prefixLength reads a number, a netmask or a host mask. It is -1 for anything else.
func prefixLength(mask string, width int) int {
	if n, err := strconv.Atoi(mask); err == nil {
		return n
	}
	address, err := netip.ParseAddr(mask)
	if err != nil || address.BitLen() != width {
		return -1
	}
	for _, spell := range []func(network) netip.Addr{network.netmask, network.hostmask} {
		for bits := range width + 1 {
			if spell(network{Prefix: netip.PrefixFrom(address, bits)}) == address {
				return bits
			}
		}
	}
	return -1
}

func numberOf(address netip.Addr) *big.Int { return new(big.Int).SetBytes(address.AsSlice()) }

// addressOf is invalid for a number that does not fit.
func addressOf(n *big.Int, width int) (address netip.Addr) {
	if n.Sign() >= 0 && n.BitLen() <= width {
		address, _ = netip.AddrFromSlice(n.FillBytes(make([]byte, width/8)))
	}
	return address
}

func offset(address netip.Addr, by *big.Int) netip.Addr {
	return addressOf(new(big.Int).Add(numberOf(address), by), address.BitLen())
}

func powerOfTwo(exponent int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(exponent)) }

func (n network) width() int     { return n.Addr().BitLen() }
func (n network) hostBits() int  { return n.width() - n.Bits() }
func (n network) size() *big.Int { return powerOfTwo(n.hostBits()) }

func (n network) version() int {
	if n.Addr().Is4() {
		return 4
	}
	return 6
}

func (n network) hostmask() netip.Addr {
	return addressOf(new(big.Int).Sub(n.size(), big.NewInt(1)), n.width())
}
func (n network) netmask() netip.Addr {
	return addressOf(new(big.Int).Sub(powerOfTwo(n.width()), n.size()), n.width())
}
func (n network) first() netip.Addr { return n.Masked().Addr() }
func (n network) last() netip.Addr  { return offset(n.first(), numberOf(n.hostmask())) }

// isNetwork is true of 10.0.0.0/24, and false of 10.0.0.1/24 and 10.0.0.0/32.
func (n network) isNetwork() bool { return n.hostBits() > 0 && n.Addr() == n.first() }

// usable returns the first and last address that a host may have. Both addresses of a /31 are.
func (n network) usable() (first, last netip.Addr) {
	if n.hostBits() <= 1 {
		return n.first(), n.last()
	}
	return n.first().Next(), n.last().Prev()
}

func (n network) isUsable(address netip.Addr) bool {
	first, last := n.usable()
	return n.hostBits() > 0 && address.IsValid() && first.Compare(address) <= 0 && address.Compare(last) <= 0
}

// nth counts from the start of the network, or below zero from its end. It is invalid past either.
func (n network) nth(index *big.Int) netip.Addr {
	if index.Sign() < 0 {
		index = new(big.Int).Add(index, n.size())
	}
	if address := offset(n.first(), index); n.Contains(address) {
		return address
	}
	return netip.Addr{}
}

func (n network) covers(other network) bool {
	return n.Bits() <= other.Bits() && n.Contains(other.Addr())
}

func (n network) within(prefixes string) bool {
	return slices.ContainsFunc(strings.Fields(prefixes), func(prefix string) bool {
		return netip.MustParsePrefix(prefix).Contains(n.Addr())
	})
}

// isGlobal follows IANA's registries of special addresses.
func (n network) isGlobal() bool {
	return !n.within(`0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24 192.168.0.0/16
		198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 240.0.0.0/4
		::/127 ::ffff:0:0/96 64:ff9b:1::/48 100::/64 2001::/23 2001:db8::/32 2002::/16 fc00::/7 fe80::/10`) ||
		n.within(`192.0.0.9/32 192.0.0.10/32 2001:1::1/128 2001:1::2/128 2001:3::/32 2001:4:112::/48 2001:20::/28 2001:30::/28`)
}

func (n network) isPublic() bool {
	return n.isGlobal() && !n.Addr().IsMulticast() && prefixLength(n.Addr().String(), n.width()) < 0
}

func (n network) reverseName() string {
	if n.Addr().Is4() {
		b := n.Addr().As4()
		return fmt.Sprintf("%d.%d.%d.%d.in-addr.arpa.", b[3], b[2], b[1], b[0])
	}
	return strings.Join(python.Characters(python.Reverse(hex.EncodeToString(n.Addr().AsSlice()))), ".") + ".ip6.arpa."
}

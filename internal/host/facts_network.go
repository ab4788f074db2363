package host

import (
	"cmp"
	"maps"
	"net"
	"net/netip"
	"path"
	"slices"
	"strconv"
	"strings"
)

// address is a line of "ip -o addr".
type address struct {
	device, label, broadcast, scope string
	prefix                          netip.Prefix
}

func parseAddresses(text string) (addresses []address) {
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, `\`)
		fields := strings.Fields(line)
		if len(fields) < 4 {
			continue
		}
		written := fields[3]
		if _, bits, _ := strings.Cut(wordAfter(fields, "peer"), "/"); !strings.Contains(written, "/") {
			written += "/" + map[string]string{"inet": "32", "inet6": cmp.Or(bits, "128")}[fields[2]]
		}
		if prefix, err := netip.ParsePrefix(written); err == nil {
			addresses = append(addresses, address{fields[1], fields[len(fields)-1], wordAfter(fields, "brd"), wordAfter(fields, "scope"),
				prefix})
		}
	}
	return addresses
}

func (a address) fields() factMap {
	fields := factMap{"address": a.prefix.Addr().String(), "prefix": strconv.Itoa(a.prefix.Bits())}
	if a.prefix.Addr().Is6() {
		fields["scope"] = a.scope
		return fields
	}
	fields["broadcast"], fields["network"] = a.broadcast, a.prefix.Masked().Addr().String()
	fields["netmask"] = net.IP(net.CIDRMask(a.prefix.Bits(), 32)).String()
	return fields
}

func describeInterface(a answer, name string) factMap {
	const promiscuous = 0x100
	file := func(below string) string { return a.files[name+"/"+below] }
	flags, _ := strconv.ParseUint(file("flags"), 0, 64)
	device := factMap{
		"device": name, "mtu": number(file("mtu")), "active": file("operstate") != "down", "promisc": flags&promiscuous != 0,
		"type": cmp.Or(map[string]string{"1": "ether", "32": "infiniband", "512": "ppp", "772": "loopback",
			"65534": "tunnel"}[file("type")], "unknown"),
	}
	if file("address") != "00:00:00:00:00:00" {
		setIfAny(device, "macaddress", file("address"))
	}
	setIfAny(device, "perm_macaddress", file("bonding_slave/perm_hwaddr"))
	for field, link := range map[string]string{"pciid": "/device", "module": "/device/driver/module"} {
		if target, found := a.links[name+link]; found {
			device[field] = path.Base(target)
		}
	}
	if file("speed") != "" {
		device["speed"] = number(file("speed"))
	}
	if id := file("bridge/bridge_id"); id != "" {
		device["type"], device["id"], device["stp"], device["interfaces"] = "bridge", id, file("bridge/stp_state") == "1",
			a.within(name+"/brif")
	}
	if file("bonding/mode") != "" {
		device["type"], device["slaves"] = "bonding", strings.Fields(file("bonding/slaves"))
		for _, field := range []string{"mode", "miimon", "lacp_rate"} {
			device[field] = words(file("bonding/"+field), 1)[0]
		}
		if primary := file("bonding/primary"); primary != "" {
			device["primary"], device["all_slaves_active"] = primary, file("bonding/all_slaves_active") == "1"
		}
	}
	return device
}

func appendTo(fields factMap, name string, item any) {
	list, _ := fields[name].([]any)
	fields[name] = append(list, item)
}

func networkFacts(a answer, facts factMap) {
	devices, addresses := map[string]factMap{}, parseAddresses(a.sections["addresses"])
	for file := range a.files {
		if name, isMTU := strings.CutSuffix(file, "/mtu"); isMTU {
			devices[name] = describeInterface(a, name)
		}
	}
	facts["all_ipv4_addresses"], facts["all_ipv6_addresses"] = []any{}, []any{}
	for _, one := range addresses {
		family, owner := "ipv4", one.label // An address with a label of its own counts as an interface.
		if one.prefix.Addr().Is6() {
			family, owner = "ipv6", one.device
		}
		if devices[owner] == nil {
			devices[owner] = factMap{}
		}
		switch device := devices[owner]; {
		case family == "ipv6":
			appendTo(device, family, one.fields())
		case device[family] == nil:
			device[family] = one.fields()
		default:
			appendTo(device, "ipv4_secondaries", one.fields())
		}
		if !one.prefix.Addr().IsLoopback() {
			appendTo(facts, "all_"+family+"_addresses", one.prefix.Addr().String())
		}
	}
	facts["default_ipv4"] = defaultRoute(a.sections["route4"], addresses, devices)
	facts["default_ipv6"] = defaultRoute(a.sections["route6"], addresses, devices)
	facts["locally_reachable_ips"] = localRoutes(a.sections["local"])
	var names []string
	for _, name := range slices.Sorted(maps.Keys(devices)) {
		names = append(names, strings.ReplaceAll(name, ":", "_"))
		if key := strings.NewReplacer(":", "_", "-", "_").Replace(name); facts[key] == nil && key != "interfaces" {
			facts[key] = devices[name]
		}
	}
	facts["interfaces"] = names
}

func defaultRoute(text string, addresses []address, devices map[string]factMap) factMap {
	route, chosen := strings.Fields(text), factMap{}
	if _, err := netip.ParseAddr(words(text, 1)[0]); err != nil {
		return chosen
	}
	for field, key := range map[string]string{"interface": "dev", "address": "src", "gateway": "via"} {
		setIfAny(chosen, field, wordAfter(route, key))
	}
	for _, one := range addresses {
		if device := devices[one.device]; one.prefix.Addr().String() == chosen["address"] {
			maps.Copy(chosen, one.fields())
			mac, _ := device["macaddress"].(string)
			chosen["macaddress"], chosen["mtu"], chosen["type"] = mac, device["mtu"], device["type"]
			if one.prefix.Addr().Is4() {
				chosen["alias"] = one.label
			}
		}
	}
	return chosen
}

func localRoutes(text string) factMap {
	found := map[string][]string{"ipv4": {}, "ipv6": {}}
	for line := range strings.Lines(text) {
		route := words(line, 2)
		family := "ipv4"
		if strings.Contains(route[1], ":") {
			family = "ipv6"
		}
		if route[0] == "local" && !slices.Contains(found[family], route[1]) {
			found[family] = append(found[family], route[1])
		}
	}
	return factMap{"ipv4": found["ipv4"], "ipv6": found["ipv6"]}
}

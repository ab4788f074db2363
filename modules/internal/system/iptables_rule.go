package system

import (
	"slices"
	"strings"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

// ruleOptions pairs each argument that is one option of iptables with that option.
func ruleOptions() [][2]string {
	return [][2]string{
		{"protocol", "-p"}, {"source", "-s"}, {"destination", "-d"}, {"jump", "-j"}, {"goto", "-g"}, {"gateway", "--gateway"},
		{"in_interface", "-i"}, {"out_interface", "-o"}, {"fragment", "-f"}, {"set_counters", "-c"},
		{"source_port", "--source-port"}, {"destination_port", "--destination-port"},
		{"to_source", "--to-source"}, {"to_destination", "--to-destination"}, {"to_ports", "--to-ports"},
		{"log_prefix", "--log-prefix"}, {"log_level", "--log-level"},
		{"set_dscp_mark", "--set-dscp"}, {"set_dscp_mark_class", "--set-dscp-class"},
		{"src_range", "--src-range"}, {"dst_range", "--dst-range"}, {"match_set", "--match-set"},
		{"limit", "--limit"}, {"limit_burst", "--limit-burst"}, {"uid_owner", "--uid-owner"}, {"gid_owner", "--gid-owner"},
		{"reject_with", "--reject-with"}, {"icmp_type", "--icmp-type"}, {"comment", "--comment"},
	}
}

func ruleArgs() []module.Arg {
	args := []module.Arg{
		module.CommaList("match", "Extensions to load, as with -m."),
		module.CommaList("ctstate", "The states of the connection."),
		module.CommaList("destination_ports", "Several ports or ranges."),
		module.Anything("tcp_flags", "A map of two lists: flags, to look at, and flags_set, which must be set."),
		module.Choice("syn", "Whether the rule is for packets that open a connection.", "ignore", "match", "negate"),
		module.Choice("match_set_flags", "What match_set looks up.", "src", "dst", "src,dst", "dst,src", "src,src", "dst,dst").WithoutDefault(),
	}
	for _, option := range ruleOptions() {
		args = append(args, module.Text(option[0], "As "+option[1]+" of iptables. A leading ! negates it.").OrEmpty())
	}
	return args
}

func logs(a module.Args) bool { return a.Has("log_prefix") || a.Has("log_level") }

// rule collects the words of one.
type rule struct {
	args  module.Args
	words []string
}

// ruleWords has Ansible's order. iptables finds a rule again only if its extensions come in the same order.
func ruleWords(a module.Args, jump string, isIPv6 bool) []string {
	r := &rule{args: a}
	r.options("protocol", "source", "destination")
	for _, extension := range a.Strings("match") {
		r.add("-m", extension)
	}
	if flags := a["tcp_flags"]; !flags.Field("flags").IsNull() && !flags.Field("flags_set").IsNull() {
		r.words = append(r.words, "--tcp-flags", withCommas(flags.Field("flags")), withCommas(flags.Field("flags_set")))
	}
	r.add("-j", jump)
	r.options(module.Only(strings.EqualFold(jump, "TEE"), "gateway")...)
	r.options("log_prefix", "log_level", "to_destination")
	r.load("multiport", "destination_ports")
	r.add("--dports", withCommas(a["destination_ports"]))
	r.options("to_source", "goto", "in_interface", "out_interface", "fragment", "set_counters", "source_port", "destination_port",
		"to_ports", "set_dscp_mark", "set_dscp_mark_class")
	r.words = slices.Concat(r.words, module.Only(a.String("syn") == "negate", "!"), module.Only(a.String("syn") != "ignore", "--syn"))
	r.addStates()
	r.addExtensions()
	if jump == "" && a.Has("reject_with") {
		r.add("-j", "REJECT")
	}
	r.options("reject_with")
	if isIPv6 {
		r.add("--icmpv6-type", a.String("icmp_type"))
	} else {
		r.options("icmp_type")
	}
	r.load("comment", "comment")
	r.options("comment")
	return r.words
}

func withCommas(list value.Value) string {
	if list.IsString() {
		return list.AsString()
	}
	return strings.Join(list.Texts(), ",")
}

func (r *rule) add(option, text string) {
	if negated, isNegated := strings.CutPrefix(text, "!"); isNegated {
		r.words = append(r.words, "!", option, negated)
	} else if text != "" {
		r.words = append(r.words, option, text)
	}
}

func (r *rule) options(names ...string) {
	all := ruleOptions()
	for _, name := range names {
		at := slices.IndexFunc(all, func(option [2]string) bool { return option[0] == name })
		r.add(all[at][1], r.args.String(name))
	}
}

// load adds an extension if one of its arguments is given.
func (r *rule) load(extension string, names ...string) {
	if slices.ContainsFunc(names, func(name string) bool { return withCommas(r.args[name]) != "" }) {
		r.add("-m", extension)
	}
}

func (r *rule) names(extension string) bool {
	return slices.Contains(r.args.Strings("match"), extension)
}

func (r *rule) addStates() {
	states := withCommas(r.args["ctstate"])
	switch {
	case r.names("conntrack"):
		r.add("--ctstate", states)
	case r.names("state"):
		r.add("--state", states)
	default:
		r.load("conntrack", "ctstate")
		r.add("--ctstate", states)
	}
}

func (r *rule) addExtensions() {
	if !r.names("iprange") {
		r.load("iprange", "src_range", "dst_range")
	}
	r.options("src_range", "dst_range")
	if !r.names("set") {
		r.load("set", "match_set")
	}
	r.options("match_set")
	if r.args.Has("match_set") && r.args.Has("match_set_flags") {
		r.words = append(r.words, r.args.String("match_set_flags"))
	}
	r.load("limit", "limit", "limit_burst")
	r.options("limit", "limit_burst")
	for _, owner := range []string{"uid_owner", "gid_owner"} {
		r.load("owner", owner)
		r.options(owner)
	}
}

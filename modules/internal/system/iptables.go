package system

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/runner/runner/internal/module"
)

func iptablesModule() *module.Module {
	return &module.Module{
		Name:    "iptables",
		Summary: "Keeps a rule, a chain or a policy in the running kernel's packet filter. It saves nothing for the next boot.",
		Args: append([]module.Arg{
			module.Choice("table", "The table.", "filter", "nat", "mangle", "raw", "security"),
			module.Word("chain", "The chain. Only flush may go without."),
			module.Choice("state", "Whether the rule or chain should be there.", "present", "absent"),
			module.Choice("action", "Where a new rule goes.", "append", "insert"),
			module.Word("rule_num", "With insert, its place in the chain.").OrEmpty(),
			module.Choice("ip_version", "Whether iptables or ip6tables runs.", "ipv4", "ipv6", "both"),
			module.Word("wait", "How many seconds to wait for the lock.").OrEmpty(),
			module.Flag("flush", false, "Delete all rules of the chain, or of the table. It is always a change."),
			module.Choice("policy", "The policy of a built-in chain.", "ACCEPT", "DROP", "QUEUE", "RETURN").WithoutDefault(),
			module.Flag("chain_management", false, "With no rule, make or delete the chain."),
			module.Ignored("numeric", "no names are looked up."),
		}, ruleArgs()...),
		Results: []string{"ip_version", "table", "chain", "flush", "rule", "state", "chain_management", "wait"},
		Check:   checkIptables,
		Plan:    planIptables,
	}
}

func checkIptables(c *module.Call) error {
	a := c.Args
	switch jump := a.String("jump"); {
	case !a.Has("chain") && !a.Bool("flush"):
		return errors.New("flush is False but all of the following are missing: chain")
	case a.Bool("flush") && a.Has("policy"):
		return errors.New("parameters are mutually exclusive: flush|policy")
	case strings.EqualFold(jump, "TEE") && !a.Has("gateway"):
		return errors.New("jump is TEE but all of the following are missing: gateway")
	case (a.Has("set_dscp_mark") || a.Has("set_dscp_mark_class")) && !strings.EqualFold(jump, "DSCP"):
		return errors.New("set_dscp_mark and set_dscp_mark_class need jump: DSCP")
	case logs(a) && jump != "" && jump != "LOG":
		return errors.New("Logging options can only be used with the LOG jump target") //nolint:staticcheck // These are Ansible's words.
	}
	return a.AtMostOne("set_dscp_mark", "set_dscp_mark_class")
}

func planIptables(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	a := c.Args
	for _, name := range []string{"ip_version", "table", "chain", "flush", "state", "chain_management", "wait"} {
		plan.Set(name, a[name])
	}
	version := a.String("ip_version")
	plan.SetText("rule", strings.Join(ruleWords(a, a.String("jump"), version == "ipv6"), " "))
	var commands []module.Command
	for _, program := range append(module.Only(version != "ipv6", "iptables"), module.Only(version != "ipv4", "ip6tables")...) {
		differs, words, err := packetFilter{c, program}.decide(ctx)
		if err != nil {
			return plan, err
		}
		if differs {
			plan.Changed = true
		}
		if differs && words != nil {
			commands = append(commands, module.Argv(words...))
		}
	}
	return c.Running(plan, commands), nil
}

// packetFilter is the task for one of iptables and ip6tables.
type packetFilter struct {
	*module.Call
	program string
}

func (f packetFilter) words(verb string, rest ...string) []string {
	a := f.Args
	return slices.Concat([]string{f.program, "-t", a.String("table")}, module.Only(a.Has("wait"), "-w", a.String("wait")),
		[]string{verb}, module.Only(a.Has("chain"), a.String("chain")), rest)
}

// decide returns whether the host differs, and the command that would mend that.
func (f packetFilter) decide(ctx context.Context) (differs bool, command []string, err error) {
	a := f.Args
	jump := a.String("jump")
	if logs(a) {
		jump = "LOG"
	}
	rule := ruleWords(a, jump, f.program == "ip6tables")
	switch {
	case a.Bool("flush"):
		return true, f.words("-F"), nil
	case a.Has("policy"):
		return f.decidePolicy(ctx)
	case len(rule) == 0:
		return f.decideChain(ctx)
	}
	has, err := f.has(ctx, f.words("-C", rule...))
	switch {
	case a.String("state") == "absent":
		return has, f.words("-D", rule...), err
	case a.String("action") == "insert":
		return !has, f.words("-I", append(module.Only(a.Has("rule_num"), a.String("rule_num")), rule...)...), err
	}
	return !has, f.words("-A", rule...), err
}

// has does not take a lock that is held, or a lack of rights, for a rule that is not there.
func (f packetFilter) has(ctx context.Context, question []string) (bool, error) {
	const badRule = 2
	found, err := f.Host.Look(ctx, module.Query(question...))
	if err == nil && found.Status > badRule {
		_, err = f.Ask(ctx, module.Query(question...))
	}
	return found.Status == 0, err
}

var chainPolicy = regexp.MustCompile(`^Chain \S+ \(policy ([A-Z]+)`)

func (f packetFilter) decidePolicy(ctx context.Context) (differs bool, command []string, err error) {
	listing, err := f.Ask(ctx, module.Query(f.words("-L", "-n")...))
	if err != nil {
		return false, nil, err
	}
	have := chainPolicy.FindStringSubmatch(listing)
	if have == nil {
		return false, nil, fmt.Errorf("the chain %s has no policy, as it is not a built-in one", f.Args.String("chain"))
	}
	return have[1] != f.Args.String("policy"), f.words("-P", f.Args.String("policy")), nil
}

// decideChain has no command without chain_management. As in Ansible, the task then only tells whether the chain differs.
func (f packetFilter) decideChain(ctx context.Context) (differs bool, command []string, err error) {
	has, err := f.has(ctx, f.words("-L", "-n"))
	manages := f.Args.Bool("chain_management")
	if f.Args.String("state") == "absent" {
		return has, module.Only(manages, f.words("-X")...), err
	}
	return !has, module.Only(manages, f.words("-N")...), err
}

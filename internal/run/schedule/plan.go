package schedule

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/runner/runner/internal/inventory"
	"github.com/runner/runner/internal/lang/eval"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/run/vars"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// Plan is a play's own attributes, evaluated.
type Plan struct {
	Play *playbook.Play
	// Pattern matches the hosts in Matched. Unmatched lists its terms that name nothing.
	Pattern            string
	Matched, Unmatched []string
	// Serial holds the size of each batch; the last one repeats. Without it there is one batch.
	Serial []int
	Free   bool
	// MaxFailPercentage is -1 when there is none.
	MaxFailPercentage          int
	GatherFacts, ForceHandlers bool
}

// Match evaluates which hosts a play is for. Its attributes see no host's variables.
func Match(env *eval.Env, store *vars.Store, play *playbook.Play) (*Plan, error) {
	plan := &Plan{Play: play, Free: play.Free, MaxFailPercentage: -1}
	pattern, err := play.Hosts.Eval(playScope(env, store, play))
	if err != nil || !pattern.IsWhollyKnown() {
		return plan, err
	}
	patterns := []string{pattern.Text()}
	if pattern.IsList() {
		patterns = pattern.Texts()
	}
	plan.Pattern = strings.Join(patterns, ",")
	terms := inventory.Terms(plan.Pattern)
	if play.Dialect.Hosts.AnsibleTerms {
		terms = inventory.AnsibleTerms(patterns...)
	}
	plan.Matched, plan.Unmatched, err = store.Inventory().MatchTerms(terms)
	return plan, source.At(play.Hosts.Where(), err).Err()
}

func playScope(env *eval.Env, store *vars.Store, play *playbook.Play) *eval.Scope {
	return env.Scope(&vars.Resolver{Host: store.NoHost(), Step: play.Step, Play: play, PlayHosts: noHosts{}})
}

type noHosts struct{}

func (noHosts) AllHosts() value.Value    { return value.List() }
func (noHosts) ActiveHosts() value.Value { return value.List() }
func (noHosts) BatchHosts() value.Value  { return value.List() }

// plan also returns the hosts that the play counts, in its order.
func (s *Scheduler) plan(ctx context.Context, play *playbook.Play) (plan *Plan, hosts []*hostState, err error) {
	if err := s.Vars.StartPlay(ctx, play); err != nil {
		return nil, nil, err
	}
	plan, err = Match(s.Env, s.Vars, play)
	if err != nil {
		return nil, nil, err
	}
	for _, name := range plan.Matched {
		if s.Selects(name) && (play.Dialect.Hosts.AsMatched || !s.host(name).isOut()) {
			hosts = append(hosts, s.host(name))
		}
	}
	if plan.Pattern == "" {
		return plan, hosts, nil
	}
	scope := playScope(s.Env, s.Vars, play)
	plan.GatherFacts = play.Gathering != nil
	plan.ForceHandlers = s.ForceHandlers
	err = cmp.Or(
		setting(scope, play.Order, &hosts, func(v value.Value) ([]*hostState, error) { return ordered(hosts, v.Text()) }),
		setting(scope, play.MaxFailPercentage, &plan.MaxFailPercentage, value.Value.ToInt),
		setting(scope, play.Serial, &plan.Serial, func(v value.Value) ([]int, error) { return batchSizes(v, len(hosts)) }),
		setting(scope, play.GatherFacts, &plan.GatherFacts, value.Value.ToBool),
		setting(scope, play.ForceHandlers, &plan.ForceHandlers, value.Value.ToBool))
	return plan, hosts, err
}

// setting evaluates one of a play's attributes. One that is left out, or null, leaves into as it is.
func setting[T any](scope *eval.Scope, e value.Expression, into *T, convert func(value.Value) (T, error)) error {
	if e == nil {
		return nil
	}
	result, err := eval.As(scope, e, func(v value.Value) (T, error) {
		if v.IsNull() {
			return *into, nil
		}
		return convert(v)
	})
	if err == nil {
		*into = result
	}
	return err
}

func ordered(hosts []*hostState, order string) ([]*hostState, error) {
	switch order {
	case "inventory", "reverse_inventory":
	case "sorted", "reverse_sorted":
		slices.SortFunc(hosts, func(a, b *hostState) int { return cmp.Compare(a.Name, b.Name) })
	case "shuffle":
		rand.Shuffle(len(hosts), func(i, j int) { hosts[i], hosts[j] = hosts[j], hosts[i] })
	default:
		return nil, fmt.Errorf("unknown order %q. Choose inventory, reverse_inventory, sorted, reverse_sorted or shuffle", order)
	}
	if strings.HasPrefix(order, "reverse_") {
		slices.Reverse(hosts)
	}
	return hosts, nil
}

func batchSizes(serial value.Value, total int) (sizes []int, err error) {
	items := []value.Value{serial}
	if serial.IsList() && serial.Len() > 0 {
		items = serial.Items()
	}
	for _, item := range items {
		text, isShare := strings.CutSuffix(item.Text(), "%")
		size, err := strconv.Atoi(text)
		switch {
		case err != nil || size < 0:
			return nil, fmt.Errorf(`serial must be a number, a share such as "25%%", or a list of those, not %s`, item.Shown())
		case isShare:
			size = max(1, size*total/100)
		case size == 0:
			size = total
		}
		sizes = append(sizes, size)
	}
	return sizes, nil
}

func (p *Plan) batches(hosts []*hostState) (batches [][]*hostState) {
	for len(hosts) > 0 {
		size := len(hosts)
		if len(p.Serial) > 0 {
			size = min(size, p.Serial[min(len(batches), len(p.Serial)-1)])
		}
		batches, hosts = append(batches, hosts[:size]), hosts[size:]
	}
	return batches
}

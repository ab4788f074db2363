package vars

import (
	"cmp"
	"slices"
	"strings"

	"github.com/runner/runner/internal/inventory"
	"github.com/runner/runner/internal/lang/eval"
	"github.com/runner/runner/internal/lang/jinja"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// Resolver finds the definitions that one host sees at one step, with Ansible's precedence. It implements eval.Source.
type Resolver struct {
	Host *Host
	// Step is nil for a host that is seen through hostvars, which has no play, role or task variables.
	Step *playbook.Step
	// Play is nil outside any play.
	Play      *playbook.Play
	PlayHosts PlayHosts
	// Facts gives a host's facts. Without it, they are unknown.
	Facts    func(*Host) (value.Value, error)
	Observer Observer
	// Offline says that evaluation must have no effect, since the step is not being run.
	Offline bool
	// other says that another host is looking in through hostvars.
	other bool
	// templating is that of the step from which hostvars is read.
	templating jinja.Dialect
}

// PlayHosts gives the magic variables that list a play's hosts.
type PlayHosts interface {
	// AllHosts has them all. ActiveHosts leaves out those that have failed, and BatchHosts also those of other batches.
	AllHosts() value.Value
	ActiveHosts() value.Value
	BatchHosts() value.Value
}

// Observer hears what evaluation touches. It is optional.
type Observer interface {
	// UsedImage is a call to image().
	UsedImage(original, rewritten string)
	// Read is a look at a variable: the host's own, or another's through hostvars.
	Read(name string, ofOtherHost bool)
	// Volatile is a value that may be another in the real run, and CannotRun the use of a plug-in that we do not have.
	Volatile()
	CannotRun(source.Problems)
}

// IsAnsible reports whether the step's templates and errors are Jinja's.
func (r *Resolver) IsAnsible() bool { return r.Step != nil && r.Step.Dialect.Values.Jinja }

// Templating is the dialect of Jinja that the step has.
func (r *Resolver) Templating() jinja.Dialect {
	if r.Step == nil {
		return r.templating
	}
	return r.Step.Dialect.Values.Templating
}

func (r *Resolver) hasAllMagic() bool { return r.Step != nil && r.Step.Dialect.Values.AllMagic }

// Volatile tells the observer.
func (r *Resolver) Volatile() {
	if r.Observer != nil {
		r.Observer.Volatile()
	}
}

// CannotRun tells the observer.
func (r *Resolver) CannotRun(problems source.Problems) {
	if r.Observer != nil {
		r.Observer.CannotRun(problems)
	}
}

// Hostname is the host's inventory name.
func (r *Resolver) Hostname() string { return r.Host.Name }

// IsOffline reports whether evaluation must have no effect.
func (r *Resolver) IsOffline() bool { return r.Offline }

// Hosts lists the keys of hostvars.
func (r *Resolver) Hosts() []string { return r.Host.store.Inventory().Hosts() }

// Match returns the hosts of some patterns.
func (r *Resolver) Match(patterns []string) (value.Value, error) {
	if r.Host.store.GroupsUnknown() {
		return value.Unknown(), nil
	}
	hosts, _, err := r.Host.store.Inventory().MatchTerms(inventory.AnsibleTerms(patterns...))
	return value.Strings(hosts), err
}

// Other is hostvars[name].
func (r *Resolver) Other(name string) eval.Source {
	store := r.Host.store
	if _, ok := store.Inventory().Host(name); !ok {
		return nil
	}
	other := *r
	other.templating = r.Templating()
	other.Host, other.Step, other.other = store.Host(name), nil, r.other || name != r.Host.Name
	return &other
}

// Definition returns the definition that wins, or nil.
func (r *Resolver) Definition(name string) (*value.Node, error) {
	if err := r.checkShard(name); err != nil {
		return nil, err
	}
	if node := r.written(name); node != nil {
		return node, nil
	}
	if v, ok := r.magic(name); ok {
		return value.Const(v), nil
	}
	if r.Observer != nil {
		r.Observer.Read(name, r.other)
	}
	if node := strongest(r.aboveFacts, name); node != nil {
		return r.merged(name, node)
	}
	node := strongest(r.belowFacts, name)
	if node == nil {
		return r.byDefault(name)
	}
	if r.factOverrides(name) {
		fact, err := r.fact(name)
		if err != nil {
			return nil, err
		}
		node = cmp.Or(fact, node)
	}
	return r.merged(name, node)
}

func strongest(layers func(yield func(value.Vars) bool) bool, name string) (node *value.Node) {
	layers(func(layer value.Vars) bool {
		node = layer[name]
		return node == nil
	})
	return node
}

// factOverrides reports whether a name is that of a fact which overrides the inventory and a role's defaults.
func (r *Resolver) factOverrides(name string) bool {
	return r.gathersAtStart() && (isGathered(name) || r.Host.factState().returned[name] != nil)
}

// byDefault gives a name that no layer of variables has.
func (r *Resolver) byDefault(name string) (*value.Node, error) {
	for variables := range r.declarations {
		if declared := variables.Get(name); declared != nil && declared.Default != nil {
			return declared.Default, nil
		}
	}
	if node := r.connectionDefault(name); node != nil {
		return node, nil
	}
	fact, err := r.fact(name)
	if fact != nil || err != nil || !r.IsAnsible() {
		return fact, err
	}
	if r.Host.factState().anyPending && !strings.HasPrefix(name, "ansible_") && !jinja.IsGlobal(name) {
		return value.Const(value.Unknown()), nil
	}
	return nil, nil
}

// Definitions lists every definition of a name, starting with the one that wins.
func (r *Resolver) Definitions(name string) (nodes []*value.Node) {
	if v, ok := r.magic(name); ok {
		nodes = append(nodes, value.Const(v))
	}
	for layer := range r.layers {
		nodes = append(nodes, layer[name])
	}
	for variables := range r.declarations {
		if declared := variables.Get(name); declared != nil && !slices.Contains(nodes, declared.Default) {
			nodes = append(nodes, declared.Default)
		}
	}
	return slices.DeleteFunc(nodes, func(node *value.Node) bool { return node == nil })
}

// declarations yields the sets of variable blocks, from the nearest to the farthest.
func (r *Resolver) declarations(yield func(*playbook.Variables) bool) {
	book := r.Host.store.inputs.Playbook
	if book == nil {
		return
	}
	for s := r.Step; s != nil; s = s.Parent {
		if s.Kind == playbook.RoleStep && !yield(s.Role.Variables) {
			return
		}
	}
	if !yield(book.Variables) {
		return
	}
	for i := 0; r.Play != nil && i < len(r.Play.Roles); i++ {
		if !yield(r.Play.Roles[len(r.Play.Roles)-1-i].Variables) {
			return
		}
	}
	yield(book.Common)
}

// Declaration returns the nearest variable block for a name, or nil.
func (r *Resolver) Declaration(name string) *eval.Variable {
	for variables := range r.declarations {
		if declared := variables.Get(name); declared != nil {
			return declared
		}
	}
	return nil
}

type dirsKey struct {
	step            *playbook.Step
	kind, inventory string
}

// Dirs lists where to look for "templates" or "files".
func (r *Resolver) Dirs(kind string) []string {
	key := dirsKey{r.Step, kind, r.Host.Entry().Dir}
	if r.Step == nil && r.Play == nil {
		return []string{".", key.inventory}
	}
	if r.Step == nil {
		key.step = r.Play.Step
	}
	dirs, _ := r.Host.store.dirs.Get(key, func() ([]string, error) {
		if kind == "files" && key.inventory != "" && !key.step.Dialect.Values.SearchPathOnly {
			return slices.Clip(append(key.step.Dirs(kind), key.inventory)), nil
		}
		return slices.Clip(key.step.Dirs(kind)), nil
	})
	return dirs
}

// Locals is what the step's templates read as local.NAME.
func (r *Resolver) Locals() value.Vars {
	if r.Step == nil {
		return nil
	}
	return r.Step.Locals
}

// UseImage tells the observer of a call to image().
func (r *Resolver) UseImage(original, rewritten string) {
	if r.Observer != nil && r.Step != nil {
		r.Observer.UsedImage(original, rewritten)
	}
}

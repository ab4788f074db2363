package vars

import (
	"maps"
	"slices"
	"strings"

	"github.com/runner/runner/internal/ansible/factcache"
	"github.com/runner/runner/internal/host"
	"github.com/runner/runner/internal/value"
)

// hostFacts is what a host has of facts, besides those that the executor gathers. Its maps are replaced, never changed.
type hostFacts struct {
	// returned holds the facts that modules have returned, as they spell them.
	returned value.Vars
	// gathered says that a play has gathered facts. Until one has, a play in YAML sees none, as in Ansible.
	gathered bool
	// gatheredSome says that a play has gathered, if only a subset, which is then among the returned.
	gatheredSome bool
	// pending says that a module has been passed over that may return any.
	pending bool
	// anyPending says the same of variables.
	anyPending bool
	// changed says that this run has gathered, added or cleared any.
	changed bool
}

func (s *Store) cachedFacts(name string) hostFacts {
	if s.inputs.Cached == nil {
		return hostFacts{}
	}
	entry := s.inputs.Cached(name)
	if len(entry.Facts) == 0 {
		return hostFacts{gathered: entry.Gathered}
	}
	return hostFacts{returned: value.Consts(entry.Facts), gathered: entry.Gathered}
}

// FactsToCache returns what the next run is to start with, and whether this run has touched it.
func (h *Host) FactsToCache() (entry factcache.Entry, changed bool) {
	facts := h.factState()
	entry = factcache.Entry{Gathered: h.HasGathered(), Facts: map[string]value.Value{}}
	for name, node := range facts.returned {
		entry.Facts[name] = node.Value
	}
	return entry, facts.changed
}

func (h *Host) factState() hostFacts {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.facts
}

func (h *Host) changeFacts(change func(*hostFacts)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	change(&h.facts)
	h.facts.changed = true
}

// AddFacts takes the facts that a module has returned.
func (h *Host) AddFacts(facts map[string]value.Value) {
	if len(facts) == 0 {
		return
	}
	h.changeFacts(func(f *hostFacts) {
		all := value.Vars{}
		maps.Copy(all, f.returned)
		maps.Copy(all, value.Consts(facts))
		f.returned = all
	})
}

// GatherFacts follows the gathering of facts, which take the place of those that setup has returned.
func (h *Host) GatherFacts() {
	h.changeFacts(func(f *hostFacts) {
		f.gathered, f.returned = true, maps.Clone(f.returned)
		maps.DeleteFunc(f.returned, func(name string, _ *value.Node) bool { return isGathered(name) })
	})
}

// HasGathered reports whether a play, or the module gather_facts, has gathered the host's facts.
// As in Ansible, a task with setup does not count.
func (h *Host) HasGathered() bool {
	facts := h.factState()
	return facts.gathered || facts.gatheredSome
}

// NoteGathering says that a play has gathered the facts that it asks for.
func (h *Host) NoteGathering() { h.changeFacts(func(f *hostFacts) { f.gatheredSome = true }) }

// ExpectFacts makes the facts unknown that a module might have returned, had it run.
func (h *Host) ExpectFacts() { h.changeFacts(func(f *hostFacts) { f.pending = true }) }

// ExpectVariables makes every name unknown that has no definition, after a check has passed over steps that might give it one.
func (h *Host) ExpectVariables() { h.changeFacts(func(f *hostFacts) { f.anyPending = true }) }

// ClearFacts is meta's clear_facts.
func (h *Host) ClearFacts() { h.changeFacts(func(f *hostFacts) { *f = hostFacts{} }) }

func isGathered(name string) bool {
	fact, ok := strings.CutPrefix(name, "ansible_")
	return ok && host.IsFact(fact)
}

// isReturned reports whether a variable is named like a fact that one of our own modules returns.
func isReturned(name string) bool {
	return name == "packages" || name == "services" || strings.HasPrefix(name, "getent_") || isGathered(name)
}

// seesGathered reports whether the facts that the executor gathers are there to be read.
func (r *Resolver) seesGathered(facts hostFacts) bool {
	return facts.gathered || !r.gathersAtStart() || r.Host.store.inputs.Playbook.FactsCached
}

func (r *Resolver) gathersAtStart() bool { return r.Play != nil && r.Play.Dialect.Facts.AtPlayStart }

// fact gives a variable that is a fact.
func (r *Resolver) fact(name string) (*value.Node, error) {
	if r.Host.store.inputs.Flags.HidesFactVariables && name != "ansible_facts" && name != "ansible_local" {
		return nil, nil
	}
	facts := r.Host.factState()
	seesGathered := r.seesGathered(facts)
	if name == "ansible_facts" && (len(facts.returned) > 0 || facts.pending || !seesGathered) {
		return value.Const(value.LazyMap(allFacts{r, facts})), nil
	}
	if facts.returned[name] != nil && !isConnectionSetting(name) {
		return facts.returned[name], nil
	}
	short, prefixed := strings.CutPrefix(name, "ansible_")
	if prefixed && (seesGathered || !host.IsFact(short)) {
		return r.fallback(short)
	}
	if facts.pending && isReturned(name) {
		return value.Const(value.Unknown()), nil
	}
	return nil, nil
}

// isConnectionSetting reports whether a name says how to reach a host, which no host may decide by returning a fact.
func isConnectionSetting(name string) bool {
	short, prefixed := strings.CutPrefix(name, "ansible_")
	switch first, _, _ := strings.Cut(short, "_"); {
	case !prefixed:
		return name == "kubeconfig" || name == "kube_context" || strings.HasPrefix(name, "runner_")
	case host.IsFact(short) || strings.HasPrefix(short, "ssh_host_key_") && strings.Contains(short, "_public"):
		return false
	default:
		return strings.HasSuffix(short, "_interpreter") || slices.Contains([]string{
			"become", "connection", "host", "password", "port", "private", "shell", "ssh", "sudo", "timeout", "user",
		}, first)
	}
}

// allFacts is ansible_facts with what modules have returned on top.
type allFacts struct {
	*Resolver
	hostFacts
}

func (a allFacts) gatheredMap() (value.Value, error) {
	if !a.seesGathered(a.hostFacts) {
		return value.Object(nil), nil
	}
	node, err := a.fallback("facts")
	if node == nil {
		return value.Object(nil), err
	}
	return node.Value, err
}

func (a allFacts) Keys() (keys []string) {
	for name := range a.returned {
		keys = append(keys, factKey(name))
	}
	gathered, _ := a.gatheredMap()
	if lazy, ok := gathered.AsLazy(); ok {
		keys = append(keys, lazy.Keys()...)
	}
	for _, key := range gathered.Keys() {
		keys = append(keys, key.Text())
	}
	return slices.Compact(slices.Sorted(slices.Values(keys)))
}

func factKey(name string) string {
	if name == "ansible_local" {
		return name
	}
	return strings.TrimPrefix(name, "ansible_")
}

func (a allFacts) Get(key string) (value.Value, error) {
	for _, name := range []string{"ansible_" + key, key} {
		if node := a.returned[name]; node != nil && factKey(name) == key {
			return node.Value, nil
		}
	}
	gathered, err := a.gatheredMap()
	if err != nil {
		return gathered, err
	}
	v, err := gathered.Step(value.String(key), "ansible_facts")
	if a.pending && value.IsUndefined(err) {
		return value.Unknown(), nil
	}
	return v, err
}

package project

import (
	"errors"

	"github.com/runner/runner/internal/ansible/factcache"
	"github.com/runner/runner/internal/run/event"
	"github.com/runner/runner/internal/run/vars"
	"github.com/runner/runner/internal/value"
)

func (p *Project) hasFactCache() bool { return p.settings != nil && p.settings.FactCache != nil }

func (p *Project) cachedFacts(host string) factcache.Entry {
	if !p.hasFactCache() || p.options.FlushCache && p.inLimit(host) {
		return factcache.Entry{}
	}
	return p.settings.FactCache.Read(host)
}

// cachedNames is cachedFacts for the walk. The run may replace any of them before it is read, so their values are unknown.
func (p *Project) cachedNames(host string) factcache.Entry {
	entry := p.cachedFacts(host)
	for name := range entry.Facts {
		entry.Facts[name] = value.Unknown()
	}
	return entry
}

// saveFacts writes nothing in a check.
func (p *Project) saveFacts(store *vars.Store, log *event.Log) {
	if !p.hasFactCache() || p.options.Check {
		return
	}
	var errs []error
	for _, name := range store.Inventory().Hosts() {
		entry, changed := store.Host(name).FactsToCache()
		if changed || p.options.FlushCache && p.inLimit(name) {
			errs = append(errs, p.settings.FactCache.Write(name, entry))
		}
	}
	if err := errors.Join(errs...); err != nil {
		log.Emit(event.Event{Kind: event.Warning, Msg: "Warning: Facts were not cached: " + err.Error() + "\n"})
	}
}

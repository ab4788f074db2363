package host

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/text/shlex"
	"github.com/runner/runner/internal/value"
)

//go:embed facts.sh
var factsScript string

// basics is the part of the script that costs little, and is asked for with the first fact.
const basics = "basics"

// Ask answers a probe for Facts.
type Ask func(transport.Probe) (transport.Finding, error)

// Prefetcher is a host that can be asked afresh.
type Prefetcher interface {
	Looker
	Prefetch(context.Context, ...transport.Probe) error
}

// AskAfresh takes no earlier answer to the same question, which would be no gathering.
func AskAfresh(ctx context.Context, host Prefetcher) Ask {
	return func(probe transport.Probe) (transport.Finding, error) {
		if err := host.Prefetch(ctx, probe); err != nil {
			return transport.Finding{}, err
		}
		return host.Look(ctx, probe)
	}
}

// Facts is what has been gathered of one host. The zero value is ready, and has nothing yet.
type Facts struct {
	// Python is the host's interpreter, if one is set. LocalFolder and Timeout are setup's fact_path and gather_timeout.
	Python, LocalFolder string
	Timeout             time.Duration
	// Environment is that of the task which gathers.
	Environment map[string]string

	mu sync.Mutex
	// byTopic has an entry for each topic that was gathered.
	byTopic map[*factTopic]map[string]value.Value
	// wasRead holds the topics that Renewed keeps, once one of their facts has been read.
	wasRead map[*factTopic]bool
}

// Gather gathers some facts, and those that cost little, in one round trip.
func (f *Facts) Gather(ask Ask, wanted *FactSet) error {
	_, err := f.gather(ask, func(topic *factTopic) bool { return topic.part == basics || wanted.has(topic) })
	return err
}

// Renewed returns facts that are to be gathered anew, but for a time or a user that has been read: a name may be made from those.
func (f *Facts) Renewed() *Facts {
	f.mu.Lock()
	defer f.mu.Unlock()
	renewed := &Facts{Python: f.Python, byTopic: map[*factTopic]map[string]value.Value{}, wasRead: maps.Clone(f.wasRead)}
	for topic := range f.wasRead {
		if facts, gathered := f.byTopic[topic]; gathered {
			renewed.byTopic[topic] = facts
		}
	}
	return renewed
}

// gather returns the facts of the wanted topics, and asks once for those that it lacks. With no ask, they are unknown.
func (f *Facts) gather(ask Ask, wanted func(*factTopic) bool) (map[string]value.Value, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if parts := f.missingParts(wanted); parts != nil {
		if ask == nil {
			return nil, value.ErrUnknown
		}
		found, err := ask(f.probe(parts))
		if err != nil {
			return nil, err
		}
		f.read(parts, string(found.Output))
	}
	facts := map[string]value.Value{}
	// An interface never hides a fact of its name.
	for _, topic := range slices.Backward(factTopics()) {
		if wanted(topic) {
			maps.Copy(facts, f.byTopic[topic])
		}
	}
	return facts, nil
}

func (f *Facts) missingParts(wanted func(*factTopic) bool) (parts []string) {
	for _, topic := range factTopics() {
		_, have := f.byTopic[topic]
		if !have && wanted(topic) && !slices.Contains(parts, topic.part) {
			parts = append(parts, topic.part)
		}
	}
	return parts
}

func (f *Facts) probe(parts []string) transport.Probe {
	pieces := strings.Split(factsScript, "\n## ")
	var script strings.Builder
	script.WriteString(pieces[0])
	for _, name := range slices.Sorted(maps.Keys(f.Environment)) {
		fmt.Fprintf(&script, "command export %s\n", shlex.Quote(name+"="+f.Environment[name]))
	}
	var codes []string
	for _, piece := range pieces[1:] {
		if name, code, _ := strings.Cut(piece, "\n"); slices.Contains(parts, name) {
			codes = append(codes, fmt.Sprintf("section 'part %s'\n(%s%s) </dev/null\n", name, f.settings(name), code))
		}
	}
	return query("eval", script.String()+sideBySide(codes))
}

// sideBySide deals pieces of shell code out to the stages of a pipeline. Each stage passes on what the one before it has printed
// only when it has finished itself, so no output is mixed.
func sideBySide(codes []string) string {
	const mostStages = 3
	stages := make([]string, min(len(codes), mostStages))
	for i, code := range codes {
		stages[i%len(stages)] += code
	}
	pipeline := "{\n" + stages[0] + "}"
	for _, stage := range stages[1:] {
		pipeline += " | {\n" + stage + "cat\n}"
	}
	return pipeline
}

func (f *Facts) localFolder() string { return cmp.Or(f.LocalFolder, "/etc/ansible/facts.d") }

// settings sets the variables that a part of the script reads.
func (f *Facts) settings(part string) string {
	switch part {
	case "python":
		if !strings.HasPrefix(f.Python, "auto") {
			return "python=" + shlex.Quote(strings.TrimPrefix(f.Python, "/usr/bin/env ")) + "\n"
		}
		return "python=\n"
	case "local":
		return "folder=" + shlex.Quote(f.localFolder()) + "\n"
	case "mounts":
		return fmt.Sprintf("seconds=%.0f\n", cmp.Or(f.Timeout, 10*time.Second).Seconds())
	}
	return ""
}

func (f *Facts) read(parts []string, output string) {
	if f.byTopic == nil {
		f.byTopic = map[*factTopic]map[string]value.Value{}
	}
	answers := parseAnswers(output)
	for _, topic := range factTopics() {
		_, have := f.byTopic[topic]
		if !have && slices.Contains(parts, topic.part) {
			seen, facts := answers[topic.part], factMap{}
			seen.localFolder = f.localFolder()
			topic.read(seen, facts)
			f.byTopic[topic] = value.FromGo(facts).Fields()
		}
	}
}

// Map is ansible_facts. Reading an entry gathers its topic, and listing them gathers all. With no ask, what is missing is unknown.
func (f *Facts) Map(ask Ask) value.Value { return value.LazyMap(&lazyFacts{facts: f, ask: ask}) }

type lazyFacts struct {
	facts *Facts
	ask   Ask
}

func (l *lazyFacts) Keys() []string {
	facts, err := l.facts.gather(l.ask, func(*factTopic) bool { return true })
	if err != nil {
		// Each entry then gives the error, without asking again.
		l.ask = func(transport.Probe) (transport.Finding, error) { return transport.Finding{}, err }
		return FactNames()
	}
	return slices.Sorted(maps.Keys(facts))
}

func (l *lazyFacts) Get(name string) (value.Value, error) {
	topic := topicOf(name)
	fact, found, err := l.facts.one(l.ask, topic, name)
	switch {
	case err != nil && l.ask == nil:
		return value.Unknown(), nil
	case err != nil || found:
		return fact, err
	}
	return fact, &value.Undefined{
		Message: fmt.Sprintf("unknown key %q in ansible_facts", name), Hint: func() string { return source.Suggest(name, FactNames()) },
	}
}

func (f *Facts) one(ask Ask, topic *factTopic, name string) (fact value.Value, found bool, err error) {
	f.mu.Lock()
	facts, have := f.byTopic[topic]
	if ask != nil && topic.staysOnceRead() {
		if f.wasRead == nil {
			f.wasRead = map[*factTopic]bool{}
		}
		f.wasRead[topic] = true
	}
	f.mu.Unlock()
	if !have {
		facts, err = f.gather(ask, func(other *factTopic) bool { return other == topic })
	}
	fact, found = facts[name]
	return fact, found, err
}

package host

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// FactSet is the facts that some texts may read. The zero value and nil hold none.
type FactSet struct {
	all    bool
	topics map[*factTopic]bool
}

// AddAll is for a text that cannot be seen.
func (s *FactSet) AddAll() { s.all = true }

// IsAll reports whether no more can be added.
func (s *FactSet) IsAll() bool { return s.all }

func (s *FactSet) has(topic *factTopic) bool { return s != nil && (s.all || s.topics[topic]) }

func (s *FactSet) add(topic *factTopic) {
	if s.topics == nil {
		s.topics = map[*factTopic]bool{}
	}
	s.topics[topic] = true
}

type readPatterns struct{ name, key, joined, hostKey, allVariables *regexp.Regexp }

var patterns = sync.OnceValue(func() readPatterns {
	return readPatterns{
		name:    regexp.MustCompile(`ansible_(\w*)`),
		key:     regexp.MustCompile(`^\\?['"]?\]?(?:\.get\(\s*['"](\w+)['"]\s*[,)]|\.(\w+)(?:[^\w(]|$)|\[\s*\\?['"](\w+)\\?['"]\s*\])`),
		joined:  regexp.MustCompile(`^(?:[{%]|['"]\s*[~+])`),
		hostKey: regexp.MustCompile(`^(?:\[|\.get\(|\.\w+(?:[^\w(]|$))`),
		allVariables: regexp.MustCompile(
			`varnames|(?m)(?:\{\{-?|\bin|\bvar[:=]|[(,])\s*['"]?vars\s*(?:-?[}%]\}|[|)]|['"]?$|\.(?:items|values|keys)\()`),
	}
})

// AddReadBy adds what a playbook, a file of variables or a template may read. It errs towards too much:
// a text that takes the facts or a host's variables whole, or that puts a fact's name together, may read them all.
func (s *FactSet) AddReadBy(text string) {
	if s.all {
		return
	}
	if takesVariablesWhole(text) {
		s.AddAll()
		return
	}
	for _, match := range patterns().name.FindAllStringSubmatchIndex(text, -1) {
		name, rest := text[match[2]:match[3]], text[match[1]:]
		if name == "facts" {
			s.addKey(rest)
		} else {
			s.addName(name, patterns().joined.MatchString(rest))
		}
	}
}

// addKey is given the text that follows ansible_facts.
func (s *FactSet) addKey(rest string) {
	key := patterns().key.FindStringSubmatch(rest)
	if key == nil {
		s.AddAll()
		return
	}
	s.add(topicOf(key[1] + key[2] + key[3]))
}

// addName is given what follows "ansible_". With isPrefix, that is only the start of a name.
func (s *FactSet) addName(name string, isPrefix bool) {
	if name == "" {
		s.AddAll()
		return
	}
	if IsFact(name) || isPrefix {
		s.add(topicOf(name))
	}
	if !isPrefix {
		return
	}
	for fact, topic := range topicByName() {
		if strings.HasPrefix(fact, name) {
			s.add(topic)
		}
	}
}

func takesVariablesWhole(text string) bool {
	if !strings.Contains(text, "var") {
		return false
	}
	for _, rest := range strings.Split(text, "hostvars")[1:] {
		if !picksOneVariable(rest) {
			return true
		}
	}
	return patterns().allVariables.MatchString(text)
}

// picksOneVariable is given the text that follows hostvars.
func picksOneVariable(rest string) bool {
	// As in map('extract', hostvars, 'name').
	if strings.HasPrefix(rest, ",") {
		return true
	}
	if host, dotted := strings.CutPrefix(rest, "."); dotted {
		return patterns().hostKey.MatchString(strings.TrimLeftFunc(host, isInName))
	}
	if !strings.HasPrefix(rest, "[") {
		return false
	}
	depth := 0
	for i, r := range rest {
		switch r {
		case '[':
			depth++
		case ']':
			depth--
		}
		if depth == 0 {
			return patterns().hostKey.MatchString(rest[i+1:])
		}
	}
	return false
}

func isInName(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

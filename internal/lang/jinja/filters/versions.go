package filters

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/lang/signature"
	"github.com/runner/runner/internal/value"
)

// versionTests compare versions. Each scheme turns one into a list that Python's order puts in the right place.
func versionTests(dialect Dialect) python.Table {
	schemes := sync.OnceValue(versionSchemes)
	return python.Table{"version version_compare": python.Define("value version operator? strict? version_type?",
		func(a *python.Args) (value.Value, error) {
			if a.Has("strict") && a.Has("version_type") {
				return value.Null(), errors.New("give strict or version_type, not both")
			}
			scheme := choice(a, "version_type", "loose", "strict", "semver", "semantic", "pep440")
			if a.Flag("strict") {
				scheme = "strict"
			}
			key := func(name string) value.Value {
				text := a.Str(name)
				if dialect == Native {
					text = strings.TrimPrefix(text, "v")
					if scheme == "loose" {
						return value.List(ranked(runs(text, isLetter, isDigit), true)...)
					}
				}
				if !a.Flag(name) {
					signature.Refuse(errors.New("a version cannot be empty"))
				}
				key := schemes()[scheme](text)
				if key == nil {
					signature.Refuse(fmt.Errorf("%s is not a %s version", a.Value(name).Shown(), scheme))
				}
				return value.List(key...)
			}
			spellings := []string{"eq", "==", "=", "ne", "!=", "<>", "lt", "<", "<", "le", "<=", "<=", "gt", ">", ">", "ge", ">=", ">="}
			operator := spellings[slices.Index(spellings, choice(a, "operator", spellings...))/3*3+1]
			order, err := python.Order(key("value"), key("version"))
			if err != nil {
				return value.Null(), fmt.Errorf("cannot compare %s with %s: one has a number where the other has letters",
					a.Value("value").Shown(), a.Value("version").Shown())
			}
			holds, err := python.Compare(operator, value.Int(order), value.Int(0))
			return value.Bool(holds), err
		})}
}

func versionSchemes() map[string]func(string) []value.Value {
	const number, word = `(0|[1-9]\d*)`, `(?:0|[1-9]\d*|\d*[a-zA-Z-][0-9a-zA-Z-]*)`
	scheme := func(pattern string, key func(groups []string) []value.Value) func(string) []value.Value {
		compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
		return func(text string) []value.Value {
			if groups := compiled().FindStringSubmatch(text); groups != nil {
				return key(groups[1:])
			}
			return nil
		}
	}
	const core = number + `\.` + number + `\.` + number
	semantic := scheme(`^`+core+`(?:-(`+word+`(?:\.`+word+`)*))?(?:\+[0-9a-zA-Z-]+(?:\.[0-9a-zA-Z-]+)*)?\n?$`, semanticKey)
	return map[string]func(string) []value.Value{
		"loose": looseKey, "semver": semantic, "semantic": semantic,
		"strict": scheme(`^(\d+)\.(\d+)(?:\.(\d+))?(?:([ab])(\d+))?\n?$`, func(g []string) []value.Value {
			return []value.Value{whole(g[0]), whole(g[1]), whole(g[2]), value.String(cmp.Or(g[3], "final")), whole(g[4])}
		}),
		"pep440": scheme(`(?i)^\s*v?(?:(\d+)!)?(\d+(?:\.\d+)*)(?:[-_.]?(alpha|a|beta|b|preview|pre|c|rc)[-_.]?(\d*))?`+
			`(-\d+|[-_.]?(?:post|rev|r)[-_.]?\d*)?([-_.]?dev[-_.]?\d*)?(?:\+([a-z0-9]+(?:[-_.][a-z0-9]+)*))?\s*$`, pep440Key),
	}
}

// whole reads the digits that a text ends with; 0 if there are none.
func whole(text string) value.Value {
	n, _ := python.ParseInt("0"+text[len(strings.TrimRight(text, "0123456789")):], 10)
	return n
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

func isDigit(c byte) bool  { return c >= '0' && c <= '9' }
func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }

// runs returns the stretches of a text whose bytes are of one class, the first that fits. The rest is left out.
func runs(text string, classes ...func(byte) bool) (found []string) {
	class := func(c byte) int { return slices.IndexFunc(classes, func(has func(byte) bool) bool { return has(c) }) }
	for start, end := 0, 1; end <= len(text); end++ {
		if end < len(text) && class(text[end]) == class(text[start]) {
			continue
		}
		if class(text[start]) >= 0 {
			found = append(found, text[start:end])
		}
		start = end
	}
	return found
}

// looseKey cuts a version into runs of digits, of small letters, and of anything else but dots.
func looseKey(text string) []value.Value {
	key := []value.Value{}
	for _, part := range runs(text, isDigit, func(c byte) bool { return c >= 'a' && c <= 'z' }, func(c byte) bool { return c != '.' }) {
		key = append(key, either(isDigits(part), whole(part), value.String(part)))
	}
	return key
}

// ranked makes numbers and words comparable with each other.
func ranked(parts []string, numbersFirst bool) (key []value.Value) {
	for _, part := range parts {
		if isDigits(part) {
			key = append(key, value.Bool(!numbersFirst), whole(part))
		} else {
			key = append(key, value.Bool(numbersFirst), value.String(part))
		}
	}
	return key
}

func semanticKey(g []string) []value.Value {
	return append([]value.Value{whole(g[0]), whole(g[1]), whole(g[2]), value.Bool(g[3] == "")}, ranked(strings.Split(g[3], "."), true)...)
}

func pep440Key(g []string) []value.Value {
	epoch, release, phase, phaseNumber, post, dev, local := g[0], strings.Split(g[1], "."), strings.ToLower(g[2]), g[3], g[4], g[5], g[6]
	for len(release) > 0 && strings.Trim(release[len(release)-1], "0") == "" {
		release = release[:len(release)-1]
	}
	switch {
	case phase == "" && post == "" && dev != "":
	case phase == "":
		phase = "final"
	case phase[0] > 'b':
		phase = "c"
	default:
		phase = phase[:1]
	}
	return append([]value.Value{
		whole(epoch), value.List(ranked(release, true)...), value.String(phase), whole(phaseNumber),
		value.Bool(post != ""), whole(post), value.Bool(dev == ""), whole(dev),
	}, ranked(strings.FieldsFunc(strings.ToLower(local), func(r rune) bool { return strings.ContainsRune("-_.", r) }), false)...)
}

package hclexpr

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/runner/runner/internal/value"
)

// habit is a way of writing that comes from Ansible or a shell. Its advice may use the pattern's groups.
type habit struct{ pattern, advice string }

const operand = `([\w.]+(?:\[[^\]]*\][\w.]*)*|"…"|…)`

// expressionHabits is matched against a line whose strings are emptied. Where two overlap, the earlier counts.
func expressionHabits() []habit {
	return []habit{
		{`^\s*(?:- )?(\w+):(?: |$)`, `HCL has no colon here: write $1 = ….`},
		{operand + ` is (?:not defined|undefined|none)\b`, `Write !defined($1).`},
		{operand + ` is (?:defined|not none)\b`, `Write defined($1).`},
		{operand + ` is (?:succeeded|success)\b`, `Write !$1.failed.`},
		{operand + ` is not (changed|failed|skipped)\b`, `Write !$1.$2.`},
		{operand + ` is (changed|failed|skipped)\b`, `Write $1.$2.`},
		{operand + ` is (?:not )?\w+`, `HCL has no tests with "is": call a function instead. runner doc functions lists them.`},
		{operand + ` *\| *(?:default|d)\(omit\)`, `Write try($1, null).`},
		{operand + ` *\| *(?:default|d)\(([^()]*)\)`, `Write try($1, $2).`},
		{operand + ` *\| *bool\b`, `Leave out "| bool": a condition takes "yes" and "true" as they are.`},
		{operand + ` *\| *(?:int|float)\b`, `Write tonumber($1).`},
		{operand + ` *\| *string\b`, `Write tostring($1).`},
		{operand + ` *\| *join\(([^()]*)\)`, `Write join($2, $1).`},
		{operand + ` *\| *to_(json|yaml)\b`, `Write ${2}encode($1).`},
		{operand + ` *\| *(length|upper|lower|flatten|sort)\b`, `Write $2($1).`},
		{`[^|]\| *[a-z]\w*`, `HCL has no filters: call a function, as in upper(x). runner doc functions lists them.`},
		{operand + ` if ` + operand + ` else ` + operand, `Write $2 ? $1 : $3.`},
		{` if .* else `, `Write condition ? a : b.`},
		{`\bfor \w+(?:, *\w+)? in `, ``},
		{operand + ` not in ` + operand, `Write !contains($2, $1) for a list, or !strcontains($2, $1) for a string.`},
		{operand + ` in ` + operand, `Write contains($2, $1) for a list, or strcontains($2, $1) for a string.`},
		{` and `, `Write && for "and".`},
		{` or `, `Write || for "or".`},
		{`\bnot `, `Write ! for "not".`},
		{` ~ `, `To join strings, write "$${a}$${b}".`},
		{`([\w.]+)\.split\(([^()]*)\)`, `Write split($2, $1).`},
		{`\w\.\w+\(`, `HCL has no methods: call a function, as in upper(x). runner doc functions lists them.`},
	}
}

// spelling says how HCL writes each habit that a piece of code shows. The advice quotes no string, which might be a secret.
func spelling(code string) string {
	code = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'[^']*'`).ReplaceAllLiteralString(code, `"…"`)
	code, _, _ = strings.Cut(code, "#")
	var advice []string
	for _, h := range expressionHabits() {
		pattern := regexp.MustCompile(h.pattern)
		for _, at := range pattern.FindAllStringSubmatchIndex(code, -1) {
			advice = append(advice, string(pattern.ExpandString(nil, h.advice, code, at)))
		}
		code = pattern.ReplaceAllLiteralString(code, " … ")
	}
	return strings.TrimSpace(strings.Join(slices.Compact(advice), " "))
}

// adviceOnLine is for a line with a syntax error. It is "" when no habit explains it.
func adviceOnLine(line string, column int) string {
	if match := regexp.MustCompile(`^[^"]*\{\{(.*)\}\}`).FindStringSubmatch(line); match != nil {
		return strings.TrimSpace(`HCL has no {{ x }}: write x on its own, or "${x}" inside a string. ` + spelling(match[1]))
	}
	for _, at := range regexp.MustCompile(`([$%])\{([^}]*)\}?`).FindAllStringSubmatchIndex(line, -1) {
		if column <= at[0] || column > at[1]+1 {
			continue
		}
		if advice := spelling(line[at[4]:at[5]]); advice != "" {
			return advice
		}
		return strings.ReplaceAll("In a string, HCL reads ${…} itself. If it is meant for a shell or another program, write $${…}.",
			"$", line[at[2]:at[3]])
	}
	return spelling(line)
}

// adviceOnName is for a name that turns out to be no variable, since it is a word of YAML's or Python's.
func adviceOnName(name string) string {
	switch name {
	case "True", "yes", "on":
		return "In HCL, write true."
	case "False", "no", "off":
		return "In HCL, write false."
	case "None", "none":
		return "In HCL, write null."
	case "all", "localhost":
		return `Text needs quotes: "` + name + `".`
	}
	return ""
}

func isSetInScript(script, name string) bool {
	name = regexp.QuoteMeta(name)
	return regexp.MustCompile(`\bfor ` + name + ` in |\bread (-r )?` + name + `\b|(?m:^\s*|"|[;&] *)` + name + `=[^$]|\b` + name + `=\$\(`).
		MatchString(script)
}

// advise adds to the error of a variable that does not exist.
func (n *name) advise(undefined *value.Undefined) error {
	advised := *undefined
	advised.Hint = func() string {
		switch advice := adviceOnName(n.name); {
		case advice != "":
			return advice
		case isSetInScript(string(n.within), n.name):
			return "For the shell's variable, write $" + n.name + " or $${" + n.name + "}."
		case bytes.ContainsRune(n.within, ' ') && n.name != strings.ToUpper(n.name):
			return undefined.Advice() + " If it is a shell's variable, write $${" + n.name + "}."
		case n.isValue && !strings.Contains(n.name, "_"):
			return undefined.Advice() + ` If it is text, write "` + n.name + `".`
		}
		return undefined.Advice()
	}
	return &advised
}

// bareName returns the name that a node is, with no key after it, or nil.
func bareName(n node) *name {
	if p, ok := n.(*path); ok && len(p.steps) == 0 {
		found, _ := p.start.(*name)
		return found
	}
	return nil
}

// adviceOnLookup is for Ansible's lookup("env", …). Here lookup is Terraform's, and takes a map.
func adviceOnLookup(first string) string {
	return map[string]string{`"env"`: "Write env(name).", `"file"`: "Write file(path).", `"template"`: "Write templatefile(path)."}[first]
}

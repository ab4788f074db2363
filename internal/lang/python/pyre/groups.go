package pyre

import (
	"strconv"
	"strings"
)

func (t *translator) group() string {
	t.depth++
	if t.depth > 100 {
		return t.fail("groups are nested too deeply")
	}
	defer func(outer Flags) { t.depth, t.flags = t.depth-1, outer }(t.flags)
	opener := "("
	switch {
	case !t.skip("?"):
		t.groups++
	case t.skip("P<"), !strings.HasPrefix(t.rest, "<=") && !strings.HasPrefix(t.rest, "<!") && t.skip("<"):
		t.name(t.until(">"))
	case t.skip("P="):
		return `\k<` + t.reference(t.until(")")) + ">"
	case t.skip("("):
		opener = "(?(" + t.reference(t.until(")")) + ")"
	case t.skip("<"):
		opener = "(?<" + string(t.next())
	case leading(t.rest, ":=!>") > 0:
		opener = "(?" + string(t.next())
	default:
		return t.flagGroup()
	}
	return opener + t.inner() + ")"
}

func (t *translator) flagGroup() string {
	letters := t.rest[:leading(t.rest, flagLetters+"-")]
	on, off, _ := strings.Cut(letters, "-")
	if t.flags&LateFlags != 0 && on != "" && t.skip(on+")") {
		t.late |= flagsOf(on)
		return "(?:)"
	}
	if letters == "" || strings.Contains(off, "-") || !t.skip(letters+":") {
		return t.fail("an unknown (? group, or flags that are not at the start")
	}
	t.flags = (t.flags | flagsOf(on)) &^ flagsOf(off)
	return t.withFlags(t.inner())
}

func (t *translator) inner() string {
	text := t.sequence()
	if !t.skip(")") {
		return t.fail("missing )")
	}
	return text
}

func (t *translator) name(name string) {
	t.groups++
	if _, twice := t.names[name]; twice || name == "" || leading(name, decimal) > 0 || strings.ContainsAny(name, " -.") {
		t.fail("a group's name is invalid or used twice")
	} else if t.names == nil {
		t.names = map[string]int{name: t.groups}
	} else {
		t.names[name] = t.groups
	}
}

func (t *translator) reference(name string) string {
	n, known := t.names[name]
	if !known {
		n, _ = strconv.Atoi(name)
		if n < 1 || n > t.groups {
			return t.fail("there is no group %s", name)
		}
	}
	return strconv.Itoa(n)
}

package source

import (
	"regexp"
	"slices"
	"strings"
)

// templateLine is a line of a template, in either language, that prints something.
type templateLine struct {
	number int
	// texts is what it prints as it stands, with a tag between each two.
	texts []string
}

func printingLines(template string) (lines []templateLine) {
	// A tag may span lines. Those stay, but hold nothing.
	marked := regexp.MustCompile(`(?s)\{\{.*?\}\}|\{%.*?%\}|\{#.*?#\}`).ReplaceAllStringFunc(template, func(tag string) string {
		mark := "\x00"
		if tag[1] == '{' || strings.HasPrefix(strings.TrimLeft(tag, "{%-+ "), "include") {
			mark = "\x01"
		}
		return mark + strings.Repeat("\n\x00", strings.Count(tag, "\n"))
	})
	for i, line := range strings.Split(marked, "\n") {
		if strings.Trim(line, "\x00 \t") != "" {
			lines = append(lines, templateLine{i + 1, strings.Split(strings.ReplaceAll(line, "\x01", "\x00"), "\x00")})
		}
	}
	return lines
}

// likeness is higher the more of a rendered line stands in the template's line, indented alike. It is -1 if nothing does.
func (l templateLine) likeness(rendered string) (likeness int) {
	if len(l.texts) == 1 && strings.TrimRight(l.texts[0], " \t") != rendered {
		return -1
	}
	const most = 4
	inPlace := strings.HasPrefix(rendered, l.texts[0])
	for i, text := range l.texts {
		text = strings.TrimSpace(text)
		before, after, found := strings.Cut(rendered, text)
		if i == 0 && (!found || strings.TrimSpace(before) != "") {
			return -1
		}
		if found {
			rendered = after
			likeness += len(text)
		}
	}
	if !inPlace {
		return min(likeness, most/2)
	}
	return min(likeness, most)
}

// TemplateLine returns the line of a template that printed a line of the rendered text, or 0.
//
// It needs no help from the template's language. Of all the ways to pair the rendered lines nearby with lines of the template, it
// takes that in which most text agrees, and which jumps least: a condition jumps forward, a loop back, and a long value stays.
func TemplateLine(template, rendered string, line int) int {
	const nearby = 40
	lines, printed := printingLines(template), strings.Split(rendered, "\n")
	if len(lines) == 0 || line < 1 || line > len(printed) {
		return 0
	}
	ways := make([]way, len(lines))
	for at := max(line-nearby, 1); at <= min(line+nearby, len(printed)); at++ {
		text := strings.TrimRight(printed[at-1], " \t")
		if text == "" && at != line {
			continue
		}
		ways = extend(ways, lines, text)
		if at == line {
			for i := range ways {
				ways[i].found = lines[i].number
			}
		}
	}
	return slices.MaxFunc(ways, way.compare).found
}

// way is the best pairing that ends at one line of the template. found is what it has paired the wanted line with.
type way struct{ score, found int }

func (w way) compare(other way) int { return w.score - other.score }

// extend pairs one more rendered line with each line of the template.
func extend(ways []way, lines []templateLine, text string) []way {
	const jumpCost, stayCost, mismatchCost = 2, 1, 30
	best := slices.MaxFunc(ways, way.compare)
	next := make([]way, len(lines))
	for i, l := range lines {
		next[i] = way{best.score - jumpCost, best.found}
		if i > 0 && ways[i-1].score >= next[i].score {
			next[i] = ways[i-1]
		}
		if likeness := l.likeness(text); likeness >= 0 {
			next[i].score += likeness
		} else {
			next[i].score -= mismatchCost
		}
		staying := way{ways[i].score - stayCost, ways[i].found}
		if len(l.texts) > 1 && staying.score >= next[i].score {
			next[i] = staying
		}
	}
	return next
}

package eval

import (
	"regexp"
	"slices"
	"strings"

	"github.com/runner/runner/internal/lang/jinja"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// Before 2.19, Ansible rendered some values a second time. Here that goes only for the tags that the user has written.

var tag = regexp.MustCompile(`(?s)\{\{.*?\}\}|\{%.*?%\}|\{#.*?#\}`)

// renderOnce evaluates a text. To Ansible, one that has used a lookup is unsafe as a whole, so none of its tags is rendered again.
func (s *Scope) renderOnce(leaf *value.Node) (value.Value, error) {
	t := s.trail
	draws, unrendered, hasTagParts := t.draws, t.unrendered, t.hasTagParts
	v, err := s.env.jinja.Value(leaf.Value.AsString(), leaf.Where, s)
	if t.draws != draws {
		t.unrendered = unrendered
		t.hasTagParts = hasTagParts
	}
	return v, err
}

// Unrendered hears of a text with Jinja that the user has written, and that has gone into a value as it is.
func (s *Scope) Unrendered(text string) {
	// Whoever needs this value next must hear of it too, so it is not shared.
	s.trail.varies = true
	s.trail.volatiles++
	rest := tag.ReplaceAllStringFunc(text, func(found string) string {
		if !s.isWholeTag(found) {
			return found
		}
		if !slices.Contains(s.trail.unrendered, found) {
			s.trail.unrendered = append(s.trail.unrendered, found)
		}
		return " "
	})
	s.trail.hasTagParts = s.trail.hasTagParts || jinja.HasOpeningTag(rest)
}

func (s *Scope) isWholeTag(found string) bool {
	inside := strings.Trim(found[2:len(found)-2], "-+")
	switch found[1] {
	case '{':
		return s.env.jinja.IsExpression(inside)
	case '%':
		return strings.Count(inside, "'")%2 == 0 && strings.Count(inside, `"`)%2 == 0
	}
	return true
}

// Apart returns a scope that has heard of no tags, so that those of one fact are not rendered in another.
func (s *Scope) Apart() *Scope {
	if s.trail.hasHeardTags() {
		return s.Again()
	}
	return s
}

func (t *trail) hasHeardTags() bool { return len(t.unrendered) > 0 || t.hasTagParts }

// RenderAgain renders the Jinja that is left in a fact, an item of a loop or a term of a lookup.
// It takes only the tags that Unrendered has heard of, so nothing that a host has returned is ever evaluated.
func (s *Scope) RenderAgain(v value.Value, where source.Position) (_ value.Value, err error) {
	if !s.trail.hasHeardTags() {
		return v, nil
	}
	v = v.MapLeaves(func(leaf value.Value) value.Value {
		if err == nil && jinja.HasOpeningTag(leaf.AsString()) {
			leaf, err = s.renderTags(leaf, where)
		}
		return leaf
	})
	return v, err
}

func (s *Scope) renderTags(v value.Value, where source.Position) (value.Value, error) {
	var template strings.Builder
	hasTags := false
	for rest := v.AsString(); rest != ""; {
		before, found := s.nextUnrendered(rest)
		if s.trail.hasTagParts && slices.ContainsFunc(tag.FindAllString(before, -1), s.isCode) {
			return v, source.Errorf(where, "This puts a tag of Jinja together from parts",
				"Ansible before 2.19 may render that once more. runner does not, as a part may come from a host. "+
					"To read a variable by a name that is computed, use lookup('vars', NAME). To keep the braces, use !unsafe.")
		}
		template.WriteString(asPlainText(before) + found)
		rest = rest[len(before)+len(found):]
		hasTags = hasTags || found != ""
	}
	if !hasTags {
		return v, nil
	}
	rendered, err := s.rawLeaf(value.TextNode(template.String(), where))
	if err != nil && v.HasSecret() {
		return v, errWithSecret
	}
	return s.Derive(rendered, v), err
}

// nextUnrendered cuts a text at the first tag that has been heard of. Without one, before is all of it.
func (s *Scope) nextUnrendered(text string) (before, found string) {
	before = text
	for _, heard := range s.trail.unrendered {
		if at := strings.Index(text, heard); at >= 0 && at < len(before) {
			before, found = text[:at], heard
		}
	}
	return before, found
}

func (s *Scope) isCode(found string) bool { return found[1] != '#' && s.isWholeTag(found) }

// asPlainText keeps Jinja from reading anything in a text, also together with a tag that follows it.
func asPlainText(text string) string {
	if !jinja.HasOpeningTag(text) && !strings.HasSuffix(text, "{") && !strings.HasPrefix(text, "#jinja2") {
		return text
	}
	return strings.NewReplacer("{", "{{ '{' }}", "#", "{{ '#' }}").Replace(text)
}

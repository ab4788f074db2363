package hclexpr

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// A string never equals a number or a boolean, as in Terraform and Jinja. But some facts, and all that -e k=v gives, are strings.

// warner is a scope that takes warnings.
type warner interface{ Warn(*source.Problem) }

// comparison is where two values are compared, and how each was written.
type comparison struct {
	where   source.Position
	written [2]string
}

func (p *Parser) comparison(whole, left, right hclsyntax.Expression) comparison {
	return comparison{Position(whole.Range()), [2]string{p.written(left.Range()), p.written(right.Range())}}
}

// warning is about the side that is a string.
func (c comparison) warning(side int, other, convert string) *source.Problem {
	advice := fmt.Sprintf("%s is a string, even where it looks like %s. Write %s(%[1]s).", c.written[side], other, convert)
	if strings.HasPrefix(c.written[side], `"`) {
		advice = fmt.Sprintf("%s is %s. Leave out the quotes.", c.written[1-side], other)
	}
	return source.Warnf(c.where, "A string is compared with "+other+", and they are never equal", "%s", advice)
}

// check warns if only their types keep two values from ever being equal.
func (c comparison) check(scope value.Scope, left, right value.Value) {
	if left.IsString() == right.IsString() {
		return
	}
	side, text, other := 0, left, right
	if right.IsString() {
		side, text, other = 1, right, left
	}
	listener, ok := scope.(warner)
	if _, err := text.ToNumber(); ok && err == nil && other.IsNumber() {
		listener.Warn(c.warning(side, "a number", "tonumber"))
	} else if ok && other.Kind() == value.BoolKind && slices.Contains([]string{"true", "false"}, strings.ToLower(text.AsString())) {
		listener.Warn(c.warning(side, "a boolean", "tobool"))
	}
}

// checkContains is check for contains(list, item), where no item of the list has the type of the one sought.
func (c comparison) checkContains(scope value.Scope, list, sought value.Value) {
	items := list.Items()
	alike := func(item value.Value) bool { return !item.IsKnown() || item.IsString() == sought.IsString() }
	listener, ok := scope.(warner)
	if !ok || len(items) == 0 || slices.ContainsFunc(items, alike) {
		return
	}
	if sought.IsString() {
		c.check(scope, items[0], sought)
	} else if _, err := items[0].ToNumber(); err == nil && sought.IsNumber() {
		listener.Warn(source.Warnf(c.where, "A number is sought among strings, and never found", "Write tostring(%s).", c.written[1]))
	}
}

// checkFacts warns before any connection, for the facts that are strings of digits.
func (p *Parser) checkFacts(c comparison, sides ...hclsyntax.Expression) {
	for side, e := range sides {
		number, isLiteral := sides[1-side].(*hclsyntax.LiteralValueExpr)
		if !isLiteral || number.Val.Type() != cty.Number {
			continue
		}
		fact := strings.NewReplacer(`["`, ".", `"]`, "").Replace(p.Source(e))
		fact, isFact := strings.CutPrefix(strings.Replace(fact, "ansible_facts.", "ansible_", 1), "ansible_")
		if isFact && (fact == "distribution_major_version" || fact == "distribution_version" || strings.HasPrefix(fact, "date_time.")) {
			p.Problems = append(p.Problems, c.warning(side, "a number", "tonumber"))
		}
	}
}

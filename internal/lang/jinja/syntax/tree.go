// Package syntax owns Jinja's grammar: it turns the text of a template into a tree with positions, and evaluates nothing.
package syntax

import "github.com/runner/runner/internal/value"

// Template is a parsed text. It is never changed, so many renderings can share it.
type Template struct {
	// Source is the text that every At counts into.
	Source string
	Body   []Statement
	Blocks map[string]*Block
	// Guarded holds the names that the text checks with default or defined, and so expects to be missing.
	Guarded map[string]bool
	// Plugins lists the filters and tests that the text names, and the lookups whose names are written out.
	Plugins []Plugin
	// Mutates says that the text may call a method such as append.
	Mutates bool
	// Newlines is how many the text ends with. Ansible gives the output at least as many.
	Newlines int
	// Newline is the option as it was given, and HeaderNewline as a #jinja2 line has left it.
	Newline, HeaderNewline string
	// Inherited are the options for the templates that this one includes.
	Inherited Options
}

// Plugin is one use of a "filter", a "test" or a "lookup".
type Plugin struct {
	At
	Kind, Name string
}

// At is where a node starts, in bytes.
type At int

// Offset lets every node that embeds At say where it is.
func (a At) Offset() At { return a }

// Expr is an expression.
type Expr interface{ Offset() At }

// Statement is a stretch of text or a tag, with all that it encloses.
type Statement interface{ Offset() At }

// The expressions.
type (
	// Const is a string, a number, true, false or none.
	Const struct {
		At
		Value value.Value
	}
	// Name is a variable or a global.
	Name struct {
		At
		Name string
	}
	// List is [a, b], or (a, b) when it is a Tuple.
	List struct {
		At
		Items []Expr
		Tuple bool
	}
	// Dict is {k: v}.
	Dict struct {
		At
		Keys, Values []Expr
	}
	// Attribute is Of.Name.
	Attribute struct {
		At
		Of   Expr
		Name string
		// IsMapMethod says that a map has a method of that name.
		IsMapMethod bool
	}
	// Item is Of[Key].
	Item struct {
		At
		Of, Key Expr
	}
	// Slice is Of[start:stop:step]. A bound that is left out is nil.
	Slice struct {
		At
		Of     Expr
		Bounds [3]Expr
	}
	// Unary is not, - or +.
	Unary struct {
		At
		Operator string
		Operand  Expr
	}
	// Binary is arithmetic, ~, and or or.
	Binary struct {
		At
		Operator    string
		Left, Right Expr
	}
	// Compare is a chain such as a < b <= c, with one operand more than operators.
	Compare struct {
		At
		Operators []string
		Operands  []Expr
	}
	// Conditional is Then if Test else Else. Else may be nil.
	Conditional struct {
		At
		Test, Then, Else Expr
	}
	// Call is Of(Arguments).
	Call struct {
		At
		Of Expr
		Arguments
	}
	// Filter is Of | Name(Arguments), or Of is Name(Arguments) when it is a Test.
	Filter struct {
		At
		Of   Expr
		Name string
		Test bool
		Arguments
	}
	// Capture is what a body prints, as in {% set x %} and {% filter %}.
	Capture struct {
		At
		Body []Statement
	}
)

// Arguments is what stands in the brackets of a call.
type Arguments struct {
	Positional []Expr
	Names      []string
	Named      []Expr
	// Star is *list and StarStar is **map, or nil.
	Star, StarStar Expr
}

package syntax

// The statements.
type (
	// Text is printed as it is.
	Text struct {
		At
		Text string
	}
	// Print is {{ Value }}.
	Print struct {
		At
		Value Expr
	}
	// If has an elif as the one statement of its Else.
	If struct {
		At
		Test       Expr
		Then, Else []Statement
	}
	// For is a loop. Test may be nil.
	For struct {
		At
		Target, Items, Test Expr
		Recursive           bool
		Body, Else          []Statement
	}
	// Jump is continue, or break.
	Jump struct {
		At
		Break bool
	}
	// Set assigns to a Name, a List of targets or a namespace's Attribute. For {% do %}, Target is nil.
	Set struct {
		At
		Target, Value Expr
	}
	// With runs Body with names of its own.
	With struct {
		At
		Targets, Values []Expr
		Body            []Statement
	}
	// Macro defines a macro. Defaults has a nil for each parameter that has none.
	Macro struct {
		At
		Name       string
		Parameters []string
		Defaults   []Expr
		Body       []Statement
		// A macro takes extra arguments only if its body names them.
		Varargs, Kwargs, Caller bool
	}
	// CallBlock is {% call %}: Call, with Caller as its argument caller.
	CallBlock struct {
		At
		Call   *Call
		Caller *Macro
	}
	// Include prints another template.
	Include struct {
		At
		Template               Expr
		IgnoreMissing, Context bool
	}
	// Import binds another template to As, or its Names to their Aliases.
	Import struct {
		At
		Template       Expr
		As             string
		Names, Aliases []string
		Context        bool
	}
	// Extends names the parent template.
	Extends struct {
		At
		Template Expr
	}
	// Block is a part that a child template may replace.
	Block struct {
		At
		Name             string
		Scoped, Required bool
		Body             []Statement
	}
)

package modules

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/funcs"
	"github.com/runner/runner/internal/value"
)

func text(name, doc string) Arg { return Arg{Name: name, Type: cty.String, Doc: doc} }

func flag(name string, byDefault bool, doc string) Arg {
	return Arg{Name: name, Type: cty.Bool, Default: cty.BoolVal(byDefault), Doc: doc}
}

func optionalFlag(name, doc string) Arg { return Arg{Name: name, Type: cty.Bool, Doc: doc} }

func number(name, doc string) Arg {
	return Arg{Name: name, Type: cty.Number, Doc: doc}.checked(func(v cty.Value) error { _, err := value.Whole(v); return err })
}

func list(name, doc string) Arg { return Arg{Name: name, Type: cty.List(cty.String), Doc: doc} }

func textMap(name, doc string) Arg { return Arg{Name: name, Type: cty.Map(cty.String), Doc: doc} }

func anything(name, doc string) Arg { return Arg{Name: name, Type: cty.DynamicPseudoType, Doc: doc} }

// choice has its first choice as the default.
func choice(name, doc string, choices ...string) Arg {
	return Arg{Name: name, Type: cty.String, Default: cty.StringVal(choices[0]), Choices: choices, Doc: doc}
}

func duration(name, doc string) Arg {
	return text(name, doc).checked(func(v cty.Value) error { _, err := value.Duration(v); return err })
}

func pattern(name, doc string) Arg {
	return text(name, doc).checked(func(v cty.Value) error { _, err := funcs.Pattern(v.AsString()); return err })
}

// pathArg refuses the empty string, which would mean the working folder.
func pathArg(name, doc string) Arg {
	return text(name, doc).checked(func(v cty.Value) error {
		if v.AsString() == "" {
			return errors.New("it is empty")
		}
		return nil
	})
}

// word is for a name that goes into a line of a system file, or onto a command line.
func word(name, doc string) Arg {
	return text(name, doc).checked(func(v cty.Value) error { return checkWord(v.AsString()) })
}

func checkWord(text string) error {
	if text == "" || text[0] == '-' || strings.ContainsFunc(text, unicode.IsSpace) {
		return fmt.Errorf("%q must be one word that does not start with a dash", text)
	}
	return nil
}

func line(name, doc string) Arg {
	return text(name, doc).checked(func(v cty.Value) error {
		if strings.ContainsAny(v.AsString(), "\r\n") {
			return errors.New("it must be a single line")
		}
		return nil
	})
}

func (a Arg) required() Arg { a.Required = true; return a }

func (a Arg) secret() Arg { a.Secret = true; return a }

func (a Arg) or(byDefault string) Arg { a.Default = cty.StringVal(byDefault); return a }

func (a Arg) noDefault() Arg { a.Default = cty.NilVal; return a }

func (a Arg) alias(names ...string) Arg { a.Aliases = names; return a }

func (a Arg) checked(check func(cty.Value) error) Arg { a.Check = check; return a }

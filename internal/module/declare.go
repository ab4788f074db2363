package module

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/internal/value/schema"
)

// Text declares a string.
func Text(name, doc string) Arg { return Arg{Name: name, Type: schema.String(), Doc: doc} }

// Flag declares true or false, with a default.
func Flag(name string, byDefault bool, doc string) Arg {
	return Arg{Name: name, Type: schema.Bool(), Default: value.Bool(byDefault), Doc: doc}
}

// OptionalFlag declares true or false, where leaving it out means neither.
func OptionalFlag(name, doc string) Arg { return Arg{Name: name, Type: schema.Bool(), Doc: doc} }

// Number declares a whole number.
func Number(name, doc string) Arg {
	return Arg{Name: name, Type: schema.Number(), Doc: doc}.WithCheck(func(v value.Value) error { _, err := v.ToInt(); return err })
}

// TextList declares a list of strings.
func TextList(name, doc string) Arg {
	return Arg{Name: name, Type: schema.ListOf(schema.String()), Doc: doc}
}

// CommaList is TextList for a list that may also be written as one string with commas.
func CommaList(name, doc string) Arg {
	return Arg{Name: name, Type: schema.ListOf(schema.String()), Commas: true, Doc: doc}
}

// Unsupported declares arguments of Ansible's that are refused, unless they are false or empty.
func Unsupported(advice string, names ...string) (args []Arg) {
	for _, name := range names {
		args = append(args, Arg{Name: name, Unsupported: true, Doc: advice})
	}
	return args
}

// Ignored declares an argument of Ansible's that makes no difference here.
func Ignored(name, why string) Arg { return Anything(name, "No effect: "+why) }

// TextMap declares a map of strings.
func TextMap(name, doc string) Arg {
	return Arg{Name: name, Type: schema.MapOf(schema.String()), Doc: doc}
}

// Anything declares a value of any type.
func Anything(name, doc string) Arg { return Arg{Name: name, Type: schema.Any(), Doc: doc} }

// Choice has its first choice as the default.
func Choice(name, doc string, choices ...string) Arg {
	return Arg{Name: name, Type: schema.String(), Default: value.String(choices[0]), Choices: choices, Doc: doc}
}

// Duration declares a number of seconds, or a text such as "6m".
func Duration(name, doc string) Arg {
	return Text(name, doc).WithCheck(func(v value.Value) error { _, err := v.ToDuration(); return err })
}

// Path refuses the empty string, which would mean the working folder.
func Path(name, doc string) Arg {
	return Arg{Name: name, Type: schema.String(), Doc: doc, isPath: true}.WithCheck(func(v value.Value) error {
		if v.AsString() == "" {
			return errors.New("it is empty")
		}
		return nil
	})
}

// Word is for a name that goes into a line of a system file, or onto a command line.
func Word(name, doc string) Arg {
	return Text(name, doc).WithCheck(func(v value.Value) error { return CheckWord(v.AsString()) })
}

// CheckWord refuses what Word would.
func CheckWord(text string) error {
	if text == "" || text[0] == '-' || strings.ContainsFunc(text, unicode.IsSpace) {
		return fmt.Errorf("%q must be one word that does not start with a dash", text)
	}
	return nil
}

// Line declares a string with no line end in it.
func Line(name, doc string) Arg {
	return Text(name, doc).WithCheck(func(v value.Value) error {
		if strings.ContainsAny(v.AsString(), "\r\n") {
			return errors.New("it must be a single line")
		}
		return nil
	})
}

// AsRequired makes the argument required.
func (a Arg) AsRequired() Arg { a.Required = true; return a }

// AsSecret hides the value in all output.
func (a Arg) AsSecret() Arg { a.Secret = true; return a }

// WithDefault gives the argument a default.
func (a Arg) WithDefault(byDefault string) Arg { a.Default = value.String(byDefault); return a }

// WithAnsibleDefault gives it another default in a task that was written for Ansible.
func (a Arg) WithAnsibleDefault(byDefault value.Value) Arg { a.AnsibleDefault = byDefault; return a }

// OrEmpty lets a task that was written for Ansible give "" in place of nothing.
func (a Arg) OrEmpty() Arg { a.MayBeEmpty = true; return a }

// OrNull lets null be its value.
func (a Arg) OrNull() Arg { a.KeepsNull = true; return a }

// WithoutDefault takes its default away.
func (a Arg) WithoutDefault() Arg { a.Default = value.Null(); return a }

// WithAlias gives it other names.
func (a Arg) WithAlias(names ...string) Arg { a.Aliases = names; return a }

// WithCheck refuses the values for which check has an error.
func (a Arg) WithCheck(check func(value.Value) error) Arg { a.Check = check; return a }

// AsBare says that YAML writes the argument with no {{ }} around it.
func (a Arg) AsBare(kind Bare) Arg {
	a.Bare = kind
	return a
}

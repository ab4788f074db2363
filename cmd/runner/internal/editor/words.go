package editor

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/runner/runner/cmd/runner/internal/reference"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value/schema"
)

// Kind is the sort of a Word.
type Kind int

// The kinds of Word.
const (
	Keyword Kind = iota
	Module
	Role
	Argument
	Function
	Variable
	Choice
)

// Word is something that may stand at the cursor, with what runner doc says of it.
type Word struct {
	reference.Item
	Kind Kind
}

func wordsOf(kind Kind, lists ...[]reference.Item) (words []Word) {
	for _, item := range slices.Concat(lists...) {
		words = append(words, Word{item, kind})
	}
	return words
}

// vocabulary is what one file can name.
type vocabulary struct {
	library *reference.Library
	places  map[string][]source.Position
}

// libraryLife is how long the roles on disk count as unchanged, unless the editor saves a file. A large project takes long to read.
const libraryLife = 30 * time.Second

// keptLibrary is the modules, and the roles of the project in root.
type keptLibrary struct {
	*reference.Library
	root string
	read time.Time
}

// vocabulary needs the lock asking.
func (w *Workspace) vocabulary(file string) vocabulary {
	root := w.targetOf(file).root
	if w.library.root != root || time.Since(w.library.read) > libraryLife {
		rolesPath := append([]string{filepath.Join(root, "roles")}, w.Settings.RolesPath...)
		w.library = keptLibrary{reference.New(w.Modules(), rolesPath), root, time.Now()}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	return vocabulary{w.library.Library, w.places[file]}
}

// Saved says that a file on disk has changed.
func (w *Workspace) Saved() {
	w.asking.Lock()
	defer w.asking.Unlock()
	w.library = keptLibrary{}
}

func (v vocabulary) at(s spot) []Word {
	switch s.expected {
	case hclStatement:
		if outer := s.innermost(1); outer == "task" || outer == "handler" {
			return v.arguments(s.innermost(0))
		}
		return v.withModules(s.innermost(0), reference.Attributes(s.innermost(0)), reference.Blocks(s.innermost(0)))
	case yamlKey:
		return v.yamlKeys(s)
	case valueKey:
		return v.valueKeys(s.within)
	case choice:
		return v.choices(s.innermost(0), s.attribute)
	case roleName:
		return v.entries(Role, v.library.Roles())
	case expression:
		return append(v.variables(), wordsOf(Function, reference.Functions())...)
	case jinjaExpression:
		return v.variables()
	case jinjaFilter:
		return wordsOf(Function, reference.Filters())
	case jinjaTest:
		return wordsOf(Function, reference.Tests())
	case lookupName:
		return wordsOf(Function, reference.Lookups())
	}
	return nil
}

func (v vocabulary) yamlKeys(s spot) []Word {
	switch parent := s.innermost(0); parent {
	case "":
		return wordsOf(Keyword, reference.KeywordsInYAML("play"))
	case "roles":
		return wordsOf(Keyword, reference.KeywordsInYAML("role"))
	case "handlers":
		return v.withModules("handler", reference.KeywordsInYAML("handler"))
	case "tasks", "pre_tasks", "post_tasks", "block", "rescue", "always":
		return v.withModules("task", reference.KeywordsInYAML("task"), reference.KeywordsInYAML("block"))
	default:
		return v.arguments(parent)
	}
}

func (v vocabulary) withModules(in string, keywords ...[]reference.Item) []Word {
	if in == "task" || in == "handler" {
		return append(v.entries(Module, v.library.Modules()), wordsOf(Keyword, keywords...)...)
	}
	return wordsOf(Keyword, keywords...)
}

func (v vocabulary) entries(kind Kind, names []string) (words []Word) {
	for _, name := range names {
		entry, _ := v.library.Entry(name)
		words = append(words, Word{reference.Item{Name: name, Doc: entry.Summary}, kind})
	}
	return words
}

func (v vocabulary) arguments(moduleName string) []Word {
	if v.library.Module(moduleName) == nil {
		return nil
	}
	entry, _ := v.library.Entry(moduleName)
	return wordsOf(Argument, entry.Items)
}

func (v vocabulary) choices(moduleName, argument string) (words []Word) {
	if m := v.library.Module(moduleName); m != nil {
		arg, _ := m.Arg(argument)
		for _, name := range arg.Choices {
			words = append(words, Word{reference.Item{Name: name, Doc: arg.Doc}, Choice})
		}
	}
	return words
}

func (v vocabulary) variables() []Word {
	words := append(v.valueKeys(nil), wordsOf(Variable, reference.SpecialVariables(), reference.Facts())...)
	for _, name := range slices.Sorted(maps.Keys(v.places)) {
		if own := slices.DeleteFunc(slices.Clone(v.places[name]), isBuiltin); len(own) > 0 {
			words = append(words, Word{reference.Item{Name: name, Doc: "Set in " + own[0].String() + "."}, Variable})
		}
	}
	return words
}

func isBuiltin(at source.Position) bool { return source.IsBuiltin(at.File) }

// valueKeys lists the roles' variables or, below one of them, the keys that its type has there.
func (v vocabulary) valueKeys(path []string) (words []Word) {
	for _, declared := range v.library.Variables() {
		if len(path) == 0 {
			words = append(words, Word{reference.VariableItem(declared), Variable})
		} else if declared.Name == path[0] {
			return keysOf(declared.Type, path[1:])
		}
	}
	return words
}

func keysOf(t schema.Type, path []string) (words []Word) {
	switch {
	case t.Kind == schema.ListKind || t.Kind == schema.SetKind:
		return keysOf(t.Elements[0], path)
	case len(path) > 0 && t.Kind == schema.MapKind:
		return keysOf(t.Elements[0], path[1:])
	case len(path) > 0:
		return keysOf(t.Attributes[path[0]].Type, path[1:])
	}
	for _, name := range slices.Sorted(maps.Keys(t.Attributes)) {
		attribute := t.Attributes[name]
		kind, _, _ := strings.Cut(attribute.Type.String(), "({")
		item := reference.Item{Name: name, Type: kind + strings.Repeat(")", strings.Count(kind, "(")-strings.Count(kind, ")"))}
		if !attribute.Default.IsNull() {
			item.Default = attribute.Default.JSON()
		} else if !attribute.Optional {
			item.Default = "required"
		}
		words = append(words, Word{item, Argument})
	}
	return words
}

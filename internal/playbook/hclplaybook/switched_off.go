package hclplaybook

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/runner/runner/internal/lang/eval"
	"github.com/runner/runner/internal/lang/hclexpr"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// Most roles of cluster.hcl are switched off in any one run. Where all files are shipped ones, only the inventory and -e can
// switch a role on, so the loader knows which are off. It leaves their steps unread, and reads each variable on first use.

// shortcut is the state of such a load.
type shortcut struct {
	// whole loads the playbook in full.
	whole func() *Loader
	// texts holds the shipped files that have been read, and unread the variables of the roles that are off, by their folder.
	texts  map[string]string
	unread map[string]*playbook.Variables
	// isTaken says that a role was left unread, and isBarred that the playbook has a file which is not shipped.
	isTaken, isBarred bool
}

// Load reads a playbook. It returns all mistakes at once.
func (l *Loader) Load(ctx context.Context, name string, later ...string) (*playbook.Playbook, source.Problems) {
	if l.Given == nil {
		return l.load(ctx, name, later)
	}
	whole := &Loader{Env: l.Env, Modules: l.Modules, RolesPath: l.RolesPath, Catalog: l.Catalog, NewYAML: l.NewYAML}
	loadWhole := sync.OnceValues(func() (*playbook.Playbook, source.Problems) { return whole.load(ctx, name, later) })
	l.shortcut = &shortcut{texts: map[string]string{}, unread: map[string]*playbook.Variables{}}
	l.shortcut.whole = func() *Loader {
		_, _ = loadWhole() // Shipped files have no mistakes.
		return whole
	}
	book, problems := l.load(ctx, name, later)
	if l.shortcut.isTaken && l.shortcut.isBarred {
		return loadWhole()
	}
	return book, problems
}

func (l *Loader) mayTakeShortcut() bool { return l.shortcut != nil && !l.shortcut.isBarred }

func (l *Loader) barShortcut() {
	if l.shortcut != nil {
		l.shortcut.isBarred = true
	}
}

// noteFile bars the shortcut unless a file is shipped, or does nothing but import others.
func (l *Loader) noteFile(name string, text []byte, body *hclsyntax.Body) {
	onlyImports := !slices.ContainsFunc(body.Blocks, func(block *hclsyntax.Block) bool { return block.Type != "import" })
	if l.mayTakeShortcut() && !onlyImports && !l.isShipped(name, text) {
		l.barShortcut()
	}
}

// shippedText is "" for a file that bars the shortcut.
func (l *Loader) shippedText(name string) string {
	if known, ok := l.shortcut.texts[name]; ok {
		return known
	}
	text, err := l.Env.Files.Text(name)
	if err != nil || !l.isShipped(name, text) {
		l.barShortcut()
		return ""
	}
	l.shortcut.texts[name] = string(text)
	return l.shortcut.texts[name]
}

// isSwitchedOff reports whether a role block's condition is a variable of the role's own, which is false for every host.
func (l *Loader) isSwitchedOff(block *hclsyntax.Block, dir string) bool {
	when := block.Body.Attributes["when"]
	if when == nil || !l.mayTakeShortcut() {
		return false
	}
	variable, isVariable := when.Expr.(*hclsyntax.ScopeTraversalExpr)
	if !isVariable || len(variable.Traversal) != 1 {
		return false
	}
	name := variable.Traversal.RootName()
	if slices.ContainsFunc(l.Given(name), mayBeTrue) {
		return false
	}
	variables := l.unreadVariables(l.variablesDir(block.Labels[0], dir))
	declared := variables.Get(name)
	return declared != nil && declared.DefaultText == "false" && l.mayTakeShortcut()
}

func mayBeTrue(given *value.Node) bool {
	yes, err := given.Value.ToBool()
	return given.Form != value.LiteralForm || yes || err != nil
}

// leaveUnread gives the step of a role all that shows while the role is off.
func (l *Loader) leaveUnread(s *playbook.Step) {
	role := s.Role
	l.shortcut.isTaken = true
	role.IsUnread = true
	role.Variables = l.unreadVariables(l.variablesDir(role.Name, role.Dir))
	s.Play.Roles = append(s.Play.Roles, role)
	steps := outlineOf(l.shippedText(source.Join(role.Dir, "main.hcl")))
	for _, name := range steps.blockTypes {
		if m := l.module(name); m != nil && m.Keeper != nil && !slices.Contains(role.Keepers, m.Keeper) {
			role.Keepers = append(role.Keepers, m.Keeper)
		}
	}
	s.Registers = steps.registers
	for _, name := range steps.roles {
		inner := &playbook.Step{Kind: playbook.RoleStep, Name: name, Parent: s, Play: s.Play}
		inner.Role = &playbook.Role{Name: name, Step: inner, Dir: l.roleDir(l.roleDirsOf(s.Play), name)}
		l.leaveUnread(inner)
		s.Registers = append(s.Registers, inner.Registers...)
	}
	for _, name := range s.Registers {
		l.book.Runtime[name] = true
		l.book.Defined[name] = true
	}
}

// unreadVariables is RoleVariables for a role that is off.
func (l *Loader) unreadVariables(dir string) *playbook.Variables {
	if known := l.shortcut.unread[dir]; known != nil {
		return known
	}
	variables := &playbook.Variables{ByName: map[string]*eval.Variable{}, Unread: map[string]func() *eval.Variable{}}
	for _, file := range variableFiles(l.Env.Files, dir) {
		for _, block := range variableTexts(file, l.shippedText(file)) {
			read := sync.OnceValue(func() *eval.Variable { return l.readVariable(dir, block) })
			declared := &eval.Variable{Name: block.name, Where: block.where}
			// What the user has given for a secret is hidden from the start.
			if block.has("sensitive") && len(l.Given(block.name)) > 0 {
				declared = read()
			}
			variables.List = append(variables.List, declared)
			variables.ByName[block.name] = declared
			variables.Unread[block.name] = read
			if block.has("default") {
				l.book.Defined[block.name] = true
			}
		}
	}
	l.shortcut.unread[dir] = variables
	return variables
}

// readVariable may be called during the run, from any goroutine. A block that needs a local or a named type takes the whole playbook.
func (l *Loader) readVariable(dir string, block variableText) *eval.Variable {
	inPlace := strings.Repeat("\n", block.where.Line-1) + block.text
	body, parser := hclexpr.Parse(block.where.File, []byte(inPlace), l.Env.FunctionNames())
	alone := &playbook.Variables{}
	if body != nil && !strings.Contains(block.text, value.LocalsName+".") {
		f := &file{Loader: &Loader{Env: l.Env}, Parser: parser, types: hclexpr.Types{}}
		f.variable(body.Blocks[0], alone)
	}
	if len(alone.List) == 0 || len(parser.Problems) > 0 {
		return l.shortcut.whole().variables[dir].Get(block.name)
	}
	return alone.List[0]
}

package design

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// hiddenStatements finds the headers of if and switch that do more than declare a name. No linter has this rule.
func hiddenStatements(files *token.FileSet, file *ast.File) (places []string) {
	ast.Inspect(file, func(node ast.Node) bool {
		var header ast.Stmt
		switch node := node.(type) {
		case *ast.IfStmt:
			header = node.Init
		case *ast.SwitchStmt:
			header = node.Init
		}
		assignment, isAssignment := header.(*ast.AssignStmt)
		if header != nil && (!isAssignment || assignment.Tok != token.DEFINE) {
			places = append(places, files.Position(header.Pos()).String())
		}
		return true
	})
	return places
}

func TestNoHeaderHidesAStatement(t *testing.T) {
	files := token.NewFileSet()
	sample, err := parser.ParseFile(files, "sample.go", "package p; func f() { if a := g(); a {}; if a = g(); a {}; if g(); a {} }", 0)
	require.NoError(t, err)
	require.Len(t, hiddenStatements(files, sample), 2)

	const format = `{{range .GoFiles}}{{$.Dir}}/{{.}} {{end}}{{range .TestGoFiles}}{{$.Dir}}/{{.}} {{end}}` +
		`{{range .XTestGoFiles}}{{$.Dir}}/{{.}} {{end}}{{range .IgnoredGoFiles}}{{$.Dir}}/{{.}} {{end}}`
	names, err := exec.Command("go", "list", "-tags", "vm,live,system,cluster", "-f", format, "../../...").Output()
	require.NoError(t, err)
	for name := range strings.FieldsSeq(string(names)) {
		file, err := parser.ParseFile(files, name, nil, parser.SkipObjectResolution)
		require.NoError(t, err)
		assert.Empty(t, hiddenStatements(files, file))
	}
}

package engine_test

import (
	"context"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/engine"
	"github.com/runner/runner/modules"
)

// exported lists what a package exports, one line for each function, field, method and constant.
// With names, it lists only those types.
func exported(t *testing.T, dir string, names ...string) (lines []string) {
	add := func(owner, name, kind string) {
		if ast.IsExported(name) && (owner == "" || ast.IsExported(owner)) && (names == nil || slices.Contains(names, owner)) {
			lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %s %s", filepath.Base(dir), strings.TrimPrefix(owner+"."+name, "."), kind)))
		}
	}
	files, _ := filepath.Glob(filepath.Join(dir, "*.go"))
	for _, name := range slices.DeleteFunc(files, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		require.NoError(t, err)
		ast.Inspect(file, func(node ast.Node) bool { return describe(node, add) })
	}
	return slices.Sorted(slices.Values(lines))
}

func describe(node ast.Node, add func(owner, name, kind string)) (enter bool) {
	switch node := node.(type) {
	case *ast.FuncDecl:
		owner := ""
		if node.Recv != nil {
			owner = strings.TrimPrefix(types.ExprString(node.Recv.List[0].Type), "*")
		}
		add(owner, node.Name.Name, signature(node.Type))
	case *ast.ValueSpec:
		for i, name := range node.Names[:min(len(node.Names), len(node.Values))] {
			add("", name.Name, types.ExprString(node.Values[i]))
		}
	case *ast.TypeSpec:
		var members []*ast.Field
		switch declared := node.Type.(type) {
		case *ast.StructType:
			members = declared.Fields.List
		case *ast.InterfaceType:
			members = declared.Methods.List
			// Another method would break those who implement it.
			add("", node.Name.Name, fmt.Sprint("interface of ", len(members)))
		default:
			add("", node.Name.Name, signature(declared))
		}
		for _, member := range members {
			if member.Names == nil {
				add(node.Name.Name, types.ExprString(member.Type), "embedded")
			}
			for _, name := range member.Names {
				add(node.Name.Name, name.Name, signature(member.Type))
			}
		}
	default:
		return true
	}
	return false
}

// signature leaves out the names of parameters.
func signature(e ast.Expr) string {
	function, ok := e.(*ast.FuncType)
	if !ok {
		return types.ExprString(e)
	}
	list := func(fields *ast.FieldList) (kinds []string) {
		for i := 0; fields != nil && i < len(fields.List); i++ {
			kinds = append(kinds, slices.Repeat([]string{signature(fields.List[i].Type)}, max(len(fields.List[i].Names), 1))...)
		}
		return kinds
	}
	return fmt.Sprint("func", list(function.Params), list(function.Results))
}

// testdata/version1.api is what exported gave for the first release, less Runner.Inspect, which no other program can call.
func TestTheReleasedAPIIsStillThere(t *testing.T) {
	released, err := os.ReadFile("testdata/version1.api")
	require.NoError(t, err)
	assert.Subset(t, api(t, ".."), strings.Split(strings.TrimSpace(string(released)), "\n"))
}

func api(t *testing.T, root string) []string {
	return slices.Concat(exported(t, root+"/engine"), exported(t, root+"/modules"),
		exported(t, root+"/internal/transport", "Probe", "Finding", "Info", "Command", "Output", "Change"))
}

func TestAProgramsModuleMayHandItsCallToABuiltInOne(t *testing.T) {
	all := modules.Builtin()
	copying := all[slices.IndexFunc(all, func(m *modules.Module) bool { return m.Name == "copy" })]
	shouting := *copying
	shouting.Name, shouting.Results = "shout", []string{"loud", "size"}
	shouting.Plan = func(ctx context.Context, c *modules.Call) (modules.Plan, error) {
		c.Args["content"] = cty.StringVal(strings.ToUpper(c.Args.String("content")))
		plan, err := copying.Plan(ctx, c)
		plan.Set("loud", cty.True)
		return plan, err
	}
	file := filepath.Join(t.TempDir(), "out")
	playbook := fmt.Sprintf("play \"p\" {\nhosts = \"a\"\ntask \"t\" {\nregister = \"r\"\nshout {\ncontent = \"hi\"\ndest = %q\n}\n}\n"+
		"task \"u\" {\ndebug { msg = [r.loud, r.size] }\n}\n}\n", file)
	for _, status := range []string{"changed ", "ok "} {
		messages, err := run(t, engine.Options{Modules: []*modules.Module{&shouting}}, playbook)
		require.NoError(t, err)
		assert.Equal(t, []string{status, "ok [true,2]"}, messages)
	}
	written, _ := os.ReadFile(file)
	assert.Equal(t, "HI", string(written))
}

func TestMistakesAreARefusal(t *testing.T) {
	_, err := run(t, engine.Options{}, "play \"p\" {\nhosts = \"a\"\ntask \"t\" {\ndebug { msg = typo }\n}\n}\n")
	refusal := new(engine.Refusal)
	require.ErrorAs(t, err, &refusal)
	assert.Contains(t, refusal.Error(), `Unknown variable "typo"`)
}

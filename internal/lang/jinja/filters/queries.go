package filters

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jmespath-community/go-jmespath/pkg/parsing"

	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/value"
)

// queries has json_query. The library reads the query, and the walk is here: the library's own needs Go maps, which lose the order
// of keys and whole numbers, and would have to compute every variable of every host in hostvars.
func queries() python.Table {
	return python.Table{"json_query": python.DefineLazy("data expr", func(a *python.Args) (value.Value, error) {
		tree, err := parsing.NewParser().Parse(quoteBareLiterals(a.Text("expr")))
		if err != nil && a.Value("expr").HasSecret() {
			return value.Null(), errors.New("invalid query")
		}
		if err != nil {
			return value.Null(), fmt.Errorf("invalid query: %w", err)
		}
		return query(tree, a.Value("data")), nil
	})}
}

// quoteBareLiterals turns `word` into `"word"`. Python's library takes the older form, and playbooks use it.
func quoteBareLiterals(expression string) string {
	var out strings.Builder
	for {
		start := strings.IndexAny(expression, "`'\"")
		end := start + 1
		for ; start >= 0 && end < len(expression) && expression[end] != expression[start]; end++ {
			if expression[end] == '\\' {
				end++
			}
		}
		if start < 0 || end >= len(expression) {
			return out.String() + expression
		}
		inside := expression[start+1 : end]
		if expression[start] == '`' && !json.Valid([]byte(strings.ReplaceAll(inside, "\\`", "`"))) {
			inside = `"` + strings.TrimLeft(inside, " \t\n") + `"`
		}
		out.WriteString(expression[:start+1] + inside + expression[end:end+1])
		expression = expression[end+1:]
	}
}

func query(node parsing.ASTNode, v value.Value) value.Value {
	child := func(i int) value.Value { return query(node.Children[i], v) }
	switch node.NodeType {
	case parsing.ASTIdentity, parsing.ASTCurrentNode:
		return v
	case parsing.ASTLiteral:
		return python.Must(value.FromJSON(string(python.Must(json.Marshal(node.Value)))))
	case parsing.ASTField:
		return queryField(node.Value.(string), v)
	case parsing.ASTIndex:
		return queryIndex(node.Value.(int), v)
	case parsing.ASTSlice:
		return querySlice(node.Value.([]*int), v)
	case parsing.ASTSubexpression, parsing.ASTIndexExpression, parsing.ASTPipe:
		return query(node.Children[1], child(0))
	case parsing.ASTFlatten:
		return queryFlatten(child(0))
	case parsing.ASTProjection, parsing.ASTFilterProjection, parsing.ASTValueProjection:
		return project(node, child(0))
	case parsing.ASTMultiSelectList, parsing.ASTMultiSelectHash:
		return selectSeveral(node, v)
	case parsing.ASTOrExpression, parsing.ASTAndExpression:
		if left := child(0); matches(left) == (node.NodeType == parsing.ASTOrExpression) {
			return left
		}
		return child(1)
	case parsing.ASTNotExpression:
		return value.Bool(!matches(child(0)))
	case parsing.ASTComparator:
		return queryCompare(node.Value.(parsing.TokType), child(0), child(1))
	case parsing.ASTFunctionExpression:
		return queryFunction(node.Value.(string), node.Children, v)
	}
	return python.Must(value.Null(), errors.New("the query has arithmetic, a variable or an & that JMESPath does not allow there"))
}

// nothingIn is the null that JMESPath gives for what v does not have, unless v is a failure or unknown.
func nothingIn(v value.Value) value.Value { return python.Must(value.Null(), python.Check(v)) }

func queryField(name string, v value.Value) value.Value {
	if found, ok := python.Entry(v, value.String(name)); ok {
		return python.Must(found, python.Check(found))
	}
	return nothingIn(v)
}

func queryIndex(index int, v value.Value) value.Value {
	if i, ok := python.Position(value.Int(index), len(v.Items())); ok {
		return v.Items()[i]
	}
	return nothingIn(v)
}

func queryFlatten(v value.Value) value.Value {
	if !v.IsList() {
		return nothingIn(v)
	}
	return value.List(flatten(nil, v.Items(), 1, false)...)
}

// matches is JMESPath's truth, in which 0 is true.
func matches(v value.Value) bool { return v.IsNumber() || python.Must(python.Truth(v)) }

func querySlice(parts []*int, v value.Value) value.Value {
	if !v.IsList() {
		return value.Null()
	}
	var bounds [3]value.Value
	for i, part := range parts {
		if part != nil {
			bounds[i] = value.Int(*part)
		}
	}
	return python.Must(python.Slice(v, bounds))
}

func project(node parsing.ASTNode, over value.Value) value.Value {
	items := over.Items()
	if ofValues := node.NodeType == parsing.ASTValueProjection; ofValues && python.IsMapping(over) {
		items = python.Shallow(over).Values()
	} else if ofValues || !over.IsList() {
		return nothingIn(over)
	}
	var found collector
	for _, item := range items {
		if node.NodeType == parsing.ASTFilterProjection && !matches(query(node.Children[2], item)) {
			continue
		}
		if result := query(node.Children[1], item); !result.IsNull() {
			found.add(result)
		}
	}
	return value.List(found.items...)
}

func selectSeveral(node parsing.ASTNode, v value.Value) value.Value {
	var items collector
	var entries value.MapBuilder
	if v.IsNull() {
		return v
	}
	for i, child := range node.Children {
		if child.NodeType != parsing.ASTKeyValPair {
			items.add(query(child, v))
			continue
		}
		items.add(query(child.Children[0], v))
		entries.Set(child.Value.(string), items.items[i])
	}
	if node.NodeType == parsing.ASTMultiSelectHash {
		return entries.Value()
	}
	return value.List(items.items...)
}

func queryCompare(operator parsing.TokType, a, b value.Value) value.Value {
	if operator == parsing.TOKEQ || operator == parsing.TOKNE {
		return value.Bool((python.Must(python.Equal(a, b)) && a.IsNumber() == b.IsNumber()) == (operator == parsing.TOKEQ))
	}
	if !a.IsNumber() && !a.IsString() || !b.IsNumber() && !b.IsString() {
		return python.Must(value.Null(), python.Check(a, b))
	}
	i := slices.Index([]parsing.TokType{parsing.TOKLT, parsing.TOKLTE, parsing.TOKGT, parsing.TOKGTE}, operator)
	return value.Bool(python.Must(python.Compare([...]string{"<", "<=", ">", ">="}[i], a, b)))
}

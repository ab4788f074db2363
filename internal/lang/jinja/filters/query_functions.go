package filters

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/jmespath-community/go-jmespath/pkg/parsing"

	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/lang/signature"
	"github.com/runner/runner/internal/value"
)

// queryFunction calls one of JMESPath's functions. An argument such as &name is applied to each item of the other.
func queryFunction(name string, written []parsing.ASTNode, v value.Value) value.Value {
	var args []value.Value
	var perItem *parsing.ASTNode
	for _, node := range written {
		if node.NodeType == parsing.ASTExpRef {
			perItem = &node.Children[0]
		} else {
			args = append(args, query(node, v))
		}
	}
	function := queryFunctions()[name]
	if function == nil || (perItem != nil) != (name == "map" || strings.HasSuffix(name, "_by")) {
		signature.Refuse(fmt.Errorf("JMESPath has no function %s with those arguments", name))
	} else if perItem != nil && len(args) == 1 {
		args = append(args, args[0].MapItems(func(_, item value.Value) value.Value { return query(*perItem, item) }))
	}
	result, err := function.Call(args, value.Null())
	if err != nil {
		signature.Refuse(fmt.Errorf("%s: %w", name, err))
	}
	// The caller passes the mark on only from what it can see, which is nothing inside a lazy map.
	if result.IsScalar() && value.List(args...).HasSecret() {
		return result.MarkSecret()
	}
	return result
}

var queryFunctions = sync.OnceValue(func() python.Table {
	of := func(parameters string, body func(a *python.Args) value.Value) *python.Function {
		return python.Define(parameters, func(a *python.Args) (value.Value, error) { return body(a), nil })
	}
	rounded := func(round func(float64) float64) *python.Function {
		return of("x", func(a *python.Args) value.Value { return python.Must(python.Truncate(round(a.Float("x")))) })
	}
	total := func(a *python.Args) value.Value {
		return python.Must(lists()["sum"].Call([]value.Value{value.List(a.List("list")...)}, value.Null()))
	}
	ordered := func(parameters string, reverse, firstOnly bool) *python.Function {
		return of(parameters, func(a *python.Args) value.Value {
			keys := a.List(a.Names()[len(a.Names())-1])
			if slices.ContainsFunc(keys, func(key value.Value) bool { return !key.IsNumber() && !key.IsString() }) {
				signature.Refuse(errors.New("it can order only numbers or strings"))
			}
			sorted := python.Must(python.Sorted(a.List("list"), keys, reverse))
			if firstOnly {
				return append(sorted, value.Null())[0]
			}
			return value.List(sorted...)
		})
	}
	return python.Table{
		"abs": numbers()["abs"], "ceil": rounded(math.Ceil), "floor": rounded(math.Floor), "sum": of("list", total),
		"length": lists()["length count"], "reverse": lists()["reverse"], "contains": comparisonTests()["contains"],
		"join": python.TextMethods()["join"], "starts_with": python.TextMethods()["startswith"],
		"ends_with": python.TextMethods()["endswith"],
		"sort":      ordered("list", false, false), "min": ordered("list", false, true), "max": ordered("list", true, true),
		"sort_by": ordered("list keys", false, false), "min_by": ordered("list keys", false, true),
		"max_by": ordered("list keys", true, true),
		"map":    of("list results", func(a *python.Args) value.Value { return value.List(a.List("results")...) }),
		"keys":   of("map", func(a *python.Args) value.Value { return value.List(a.Map("map").Keys()...) }),
		"values": python.MapMethods()["values"],
		"merge":  mappings()["combine"],
		"avg": of("list", func(a *python.Args) value.Value {
			mean, err := python.Operate("/", total(a), value.Int(len(a.List("list"))))
			if err != nil {
				return value.Null()
			}
			return mean
		}),
		"not_null": of("*values", func(a *python.Args) value.Value {
			return append(slices.DeleteFunc(slices.Clone(a.Rest), value.Value.IsNull), value.Null())[0]
		}),
		"type": of("x", func(a *python.Args) value.Value {
			return value.String([...]string{"null", "boolean", "number", "number", "string", "array",
				"object"}[min(a.Value("x").Kind(), value.MapKind)])
		}),
		"to_array": of("x", func(a *python.Args) value.Value {
			return value.List(flatten(nil, []value.Value{a.Value("x")}, 1, false)...)
		}),
		"to_string": of("x", func(a *python.Args) value.Value {
			if a.Value("x").IsString() {
				return a.Value("x")
			}
			return python.Must(python.Text(python.JSON(a.Value("x"), python.JSONOptions{Separators: []string{",", ":"}, ASCII: true})))
		}),
		"to_number": of("x", func(a *python.Args) value.Value {
			if n, ok := python.ParseInt(a.Value("x").AsString(), 10); ok {
				return n
			}
			if f, ok := python.ParseFloat(a.Value("x").AsString()); ok {
				return value.Float(f)
			}
			if a.Value("x").IsNumber() {
				return a.Value("x")
			}
			return value.Null()
		}),
	}
})

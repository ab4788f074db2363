package filters

import (
	"math"
	"slices"
	"strings"

	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/value"
)

func ofValue(holds func(value.Value) bool) *python.Function {
	return python.DefineLazy("value", func(a *python.Args) (value.Value, error) { return value.Bool(holds(a.Value("value"))), nil })
}

func ofKind(kind value.Kind) *python.Function {
	return ofValue(func(v value.Value) bool { return v.Kind() == kind })
}

func typeTests() python.Table {
	return python.Table{
		"none": ofKind(value.NullKind), "boolean": ofKind(value.BoolKind), "integer": ofKind(value.IntKind),
		"float":  ofKind(value.FloatKind),
		"number": ofValue(python.IsNumber), "string": ofValue(python.IsText), "mapping": ofValue(python.IsMapping),
		"escaped":           ofValue(python.IsMarkup),
		"sequence iterable": ofValue(func(v value.Value) bool { return python.IsText(v) || v.IsList() || python.IsMapping(v) }),
		"true":              ofValue(value.Value.IsTrue),
		"false":             ofValue(func(v value.Value) bool { return v.Kind() == value.BoolKind && !v.IsTrue() }),
		"nan isnan":         ofValue(func(v value.Value) bool { return math.IsNaN(v.AsFloat()) }),
		"lower":             ofValue(func(v value.Value) bool { return python.IsLower(python.Must(python.Str(v))) }),
		"upper":             ofValue(func(v value.Value) bool { return python.IsUpper(python.Must(python.Str(v))) }),
		"truthy":            truthTest(true), "falsy": truthTest(false),
		"all": ofValue(func(v value.Value) bool { return !hasItemThatIs(false, v) }),
		"any": ofValue(func(v value.Value) bool { return hasItemThatIs(true, v) }),
		"uri": urlTest(func(value.Value) bool { return true }),
		"url": urlTest(func(parts value.Value) bool {
			return parts.Field("netloc").Text() != "" || parts.Field("scheme").Text() == "file"
		}),
		"urn": urlTest(func(parts value.Value) bool { return parts.Field("scheme").Text() == "urn" }),
	}
}

func hasItemThatIs(truth bool, list value.Value) bool {
	return slices.ContainsFunc(python.Must(python.Iterate(list)), func(item value.Value) bool {
		return python.Must(python.Truth(item)) == truth
	})
}

func truthTest(wanted bool) *python.Function {
	return python.DefineLazy("value convert_bool?", func(a *python.Args) (value.Value, error) {
		word := strings.ToLower(strings.TrimSpace(a.Value("value").AsString()))
		isNo := a.Flag("convert_bool") && slices.Contains([]string{"n", "no", "off", "0", "false", "f"}, word)
		return value.Bool((a.Flag("value") && !isNo) == wanted), nil
	})
}

func urlTest(holds func(parts value.Value) bool) *python.Function {
	return python.Define("value schemes?", func(a *python.Args) (value.Value, error) {
		parts, _ := splitURL(a.Value("value").AsString())
		return value.Bool(a.Value("value").IsString() && parts.IsMap() && holds(parts) &&
			(!a.Flag("schemes") || python.Must(python.Contains(a.Value("schemes"), parts.Field("scheme"))))), nil
	})
}

func relation(parameters string, holds func(a, b value.Value) (bool, error)) *python.Function {
	first, second, _ := strings.Cut(parameters, " ")
	return python.DefineLazy(parameters, func(a *python.Args) (value.Value, error) {
		result, err := holds(a.Value(first), a.Value(second))
		return value.Bool(result), err
	})
}

func comparisonTests() python.Table {
	operator := func(sign string) *python.Function {
		return relation("value seq", func(a, b value.Value) (bool, error) { return python.Compare(sign, a, b) })
	}
	leaves := func(v, divisor value.Value, rest int) bool {
		return python.Must(python.Equal(python.Must(python.Operate("%", v, divisor)), value.Int(rest)))
	}
	return python.Table{
		"== eq equalto": operator("=="), "!= ne": operator("!="), "< lt lessthan": operator("<"), "<= le": operator("<="),
		"> gt greaterthan": operator(">"), ">= ge": operator(">="), "in": operator("in"),
		"contains":    relation("seq value", python.Contains),
		"odd":         ofValue(func(v value.Value) bool { return leaves(v, value.Int(2), 1) }),
		"even":        ofValue(func(v value.Value) bool { return leaves(v, value.Int(2), 0) }),
		"divisibleby": relation("value num", func(a, b value.Value) (bool, error) { return leaves(a, b, 0), nil }),
		"sameas": relation("value other", func(a, b value.Value) (bool, error) {
			if a.IsList() || a.IsMap() {
				return a.Address() == b.Address(), nil
			}
			same, err := python.Equal(a, b)
			return same && a.Kind() == b.Kind(), err
		}),
		"subset issubset":     relation("a b", isSubset),
		"superset issuperset": relation("a b", func(a, b value.Value) (bool, error) { return isSubset(b, a) }),
	}
}

func isSubset(part, whole value.Value) (bool, error) {
	all := setOf(python.Must(python.Iterate(whole)))
	return !slices.ContainsFunc(python.Must(python.Iterate(part)), func(item value.Value) bool { return !all[identity(item)] }), nil
}

// resultTests are about a task's registered result.
func resultTests() python.Table {
	has := func(result value.Value, key string) bool { return python.Must(python.Truth(result.Field(key))) }
	test := func(holds func(result value.Value) bool) *python.Function {
		return python.DefineLazy("result", func(a *python.Args) (value.Value, error) {
			return value.Bool(holds(a.Need("result", value.Value.IsMap, "a registered result"))), nil
		})
	}
	flag := func(key string, wanted bool) *python.Function {
		return test(func(result value.Value) bool { return has(result, key) == wanted })
	}
	// A task that is not asynchronous has neither key, and counts as both.
	stage := func(key string) *python.Function {
		return test(func(result value.Value) bool { return result.Field(key).IsNull() || has(result, key) })
	}
	return python.Table{
		"failed failure": flag("failed", true), "succeeded success successful": flag("failed", false),
		"skipped skip": flag("skipped", true),
		"unreachable":  flag("unreachable", true), "reachable": flag("unreachable", false),
		"started": stage("started"), "finished": stage("finished"),
		"timedout": test(func(result value.Value) bool { return has(result.Field("timedout"), "period") }),
		"changed change": test(func(result value.Value) bool {
			if _, own := result.Lookup("changed"); own {
				return has(result, "changed")
			}
			return slices.ContainsFunc(result.Field("results").Items(), func(item value.Value) bool { return has(item, "changed") })
		}),
	}
}

package render

import (
	"maps"
	"strings"

	"github.com/nikolalohinski/gonja/v2/exec"

	"github.com/runner/runner/internal/value"
)

func (j *jinjaRun) isUndefined(in *exec.Value) bool {
	return in.IsError() && value.IsUndefined(j.cause(in.Error()))
}

// defaultFilter replaces only what is undefined; gonja's own also swallows null and every error.
func defaultFilter(e *exec.Evaluator, in *exec.Value, args *exec.VarArgs) *exec.Value {
	alsoFalse := len(args.Args) > 1 && args.Args[1].IsTrue() || args.GetKeywordArgument("boolean", false).IsTrue()
	if !runOf(e).isUndefined(in) && (in.IsError() || !alsoFalse || in.IsTrue()) {
		return in
	}
	if deferred, ok := args.First().Interface().(exec.ValuesList); ok {
		return append(deferred, exec.AsValue(""))[0]
	}
	return args.First()
}

// testFilter runs a test so that an error in its subject stays an error.
func testFilter(e *exec.Evaluator, in *exec.Value, args *exec.VarArgs) *exec.Value {
	name := args.First().String()
	if undefined := runOf(e).isUndefined(in); (name == "defined" || name == "undefined") && (undefined || !in.IsError()) {
		return exec.AsValue(undefined == (name == "undefined"))
	}
	if in.IsError() {
		return in
	}
	return e.ExecuteTestByName(name, in, &exec.VarArgs{Args: args.Args[1:], KwArgs: args.KwArgs})
}

// mapFilter fails on a missing attribute, where gonja's own drops the item.
func mapFilter(e *exec.Evaluator, in *exec.Value, args *exec.VarArgs) *exec.Value {
	if in.IsError() {
		return in
	}
	mapped := exec.ValuesList{}
	in.Iterate(func(_, _ int, item, _ *exec.Value) bool {
		item = exec.ToValue(item.Interface())
		if len(args.Args) > 0 {
			name := args.First().String()
			item = e.ExecuteFilterByName(name[strings.LastIndex(name, ".")+1:], item, &exec.VarArgs{
				Args: args.Args[1:], KwArgs: maps.Clone(args.KwArgs),
			})
		} else {
			item = attributeOf(e, item, args.GetKeywordArgument("attribute", "").String())
			if fallback, ok := args.KwArgs["default"]; ok && runOf(e).isUndefined(item) {
				item = fallback
			}
		}
		mapped = append(mapped, item)
		return true
	}, func() {})
	return runOf(e).result(runOf(e).toValue(exec.AsValue(mapped)))
}

func attributeOf(e *exec.Evaluator, item *exec.Value, path string) *exec.Value {
	for key := range strings.SplitSeq(path, ".") {
		if !item.IsError() {
			item = itemOf(e, &exec.VarArgs{Args: []*exec.Value{item, exec.AsValue(key), exec.AsValue("an item")}})
		}
	}
	return item
}

// attributeFilter is selectattr or rejectattr, telling a null attribute from a missing one.
func attributeFilter(keep bool) exec.FilterFunction {
	return func(e *exec.Evaluator, in *exec.Value, args *exec.VarArgs) *exec.Value {
		if in.IsError() {
			return in
		}
		kept, failure := exec.ValuesList{}, exec.AsValue(nil)
		in.Iterate(func(_, _ int, item, _ *exec.Value) bool {
			item = exec.ToValue(item.Interface())
			verdict := attributeOf(e, item, args.First().String())
			if len(args.Args) > 1 {
				verdict = testFilter(e, verdict, &exec.VarArgs{Args: args.Args[1:], KwArgs: args.KwArgs})
			}
			if verdict.IsError() {
				failure = verdict
			} else if verdict.IsTrue() == keep {
				kept = append(kept, item)
			}
			return !verdict.IsError()
		}, func() {})
		if failure.IsError() {
			return failure
		}
		return runOf(e).result(runOf(e).toValue(exec.AsValue(kept)))
	}
}

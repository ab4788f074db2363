package render

import (
	"github.com/nikolalohinski/gonja/v2/exec"

	"github.com/runner/runner/internal/value"
)

// meterGlobals are the functions through which a rewritten template reports its work.
func meterGlobals() *exec.Context {
	return exec.NewContext(map[string]any{
		"_enter": func(e *exec.Evaluator, _ *exec.VarArgs) *exec.Value {
			return runOf(e).unless(runOf(e).enter(), exec.AsValue(""))
		},
		// _leave(ignored, result) follows _enter.
		"_leave": func(e *exec.Evaluator, args *exec.VarArgs) *exec.Value {
			runOf(e).leave()
			return args.Args[1]
		},
		"_included": func(e *exec.Evaluator, _ *exec.VarArgs) *exec.Value {
			run := runOf(e)
			run.leave()
			run.loader.chain = run.loader.chain[:max(len(run.loader.chain)-1, 0)]
			return exec.AsValue("")
		},
		"_over": func(e *exec.Evaluator, args *exec.VarArgs) *exec.Value {
			items := 0
			if over := args.First(); over.IsIterable() {
				items = over.Len()
			}
			return runOf(e).unless(runOf(e).loop(items), args.First())
		},
		"_plain": func(e *exec.Evaluator, args *exec.VarArgs) *exec.Value {
			return runOf(e).unless(runOf(e).print(args.First().Integer()), exec.AsValue(""))
		},
		"_term": measureTerm,
	})
}

func (j *jinjaRun) unless(err error, v *exec.Value) *exec.Value {
	if err != nil {
		return j.fail(err)
	}
	return v
}

// measureTerm is _term(operand, the operator before it). It refuses a text or a list before gonja builds it.
func measureTerm(e *exec.Evaluator, args *exec.VarArgs) *exec.Value {
	run := runOf(e)
	term := args.First()
	size := 0
	if term.IsString() {
		size = len(term.String())
	} else if term.IsList() {
		size = term.Len() * (value.MaxSize / value.MaxValues)
	}
	switch args.Args[1].String() {
	case "~", "+":
		run.earlierTerms += run.lastTerm
		run.lastTerm = size
	case "*":
		run.lastTerm *= min(max(term.Integer(), 0), value.MaxSize+1)
	default:
		run.earlierTerms, run.lastTerm = 0, size
	}
	if run.earlierTerms+run.lastTerm > value.MaxSize {
		return run.fail(value.ErrTooLarge)
	}
	return term
}

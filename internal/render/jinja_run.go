package render

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/nikolalohinski/gonja/v2/exec"
	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// jinjaRun is the state of one rendering. gonja flattens errors to text, so ours travel through it as numbered tags.
type jinjaRun struct {
	scope    Scope
	library  *jinjaLibrary
	failures []error
	printed  []cty.Value
	loader   *jinjaLoader
	meter
	// earlierTerms and lastTerm are the sizes of the operands of the sum that is being worked out.
	earlierTerms, lastTerm int
}

func (j *jinjaRun) fail(err error) *exec.Value {
	j.failures = append(j.failures, err)
	return exec.AsValue(fmt.Errorf("<failure %d>", len(j.failures)-1))
}

func (j *jinjaRun) cause(message string) error {
	if tags := failureTag.FindAllStringSubmatch(message, -1); tags != nil {
		if i, _ := strconv.Atoi(tags[len(tags)-1][1]); i < len(j.failures) {
			return j.failures[i]
		}
	}
	// What comes before the cause quotes the rewritten text, which would only confuse.
	if at := strings.LastIndex(message, "invalid call to "); at >= 0 {
		return errors.New(strings.ReplaceAll(message[at:], "invalid call to ", ""))
	}
	return errors.New(message[strings.LastIndex(": "+message, ": "):])
}

func (j *jinjaRun) result(v cty.Value, err error) *exec.Value {
	if err != nil {
		return j.fail(err)
	}
	if isLazy(v) {
		return exec.AsValue(lazyMap{v})
	}
	if holdsLazy(v) {
		var items exec.ValuesList
		for _, item := range v.Elements() {
			items = append(items, j.result(item, nil))
		}
		return exec.AsValue(items)
	}
	if !v.IsWhollyKnown() {
		return j.fail(value.ErrUnknown)
	}
	return exec.AsValue(value.ToGo(v))
}

type lazyMap struct{ value cty.Value }

func isLazy(v cty.Value) bool {
	_, lazy := value.AsLazy(v)
	return lazy
}

// holdsLazy is true of a list of hosts' variables, as the filter extract makes it.
func holdsLazy(v cty.Value) bool {
	return value.IsList(v) && v.Type().IsTupleType() && slices.ContainsFunc(v.Type().TupleElementTypes(), cty.Type.IsCapsuleType)
}

// force is value.Force, also for the items of such a list.
func force(v cty.Value) cty.Value {
	if !holdsLazy(v) {
		return value.Force(v)
	}
	items := v.AsValueSlice()
	for i, item := range items {
		items[i] = value.Force(item)
	}
	return cty.TupleVal(items)
}

// box holds a list or map that a template changes in place.
type box struct{ value cty.Value }

func (r *Renderer) runJinja(t *jinjaTemplate, dirs []string, scope Scope) ([]byte, []cty.Value, error) {
	run := &jinjaRun{scope: scope, library: r.jinja()}
	context := run.library.globals.Inherit()
	context.Set("_run", run)
	missing := map[string]error{}
	bind := func(names map[string]bool) {
		for _, name := range slices.Sorted(maps.Keys(names)) {
			v, err := scope.Variable(name)
			var undefined *value.Undefined
			if errors.As(err, &undefined) && undefined.Variable == name {
				if context.Has(name) {
					continue
				} else if names[name] {
					missing[name] = err
				}
			}
			context.Set(name, run.result(v, err))
		}
	}
	bind(t.names)
	out := source.Buffer{Limit: value.MaxSize}
	loader := &jinjaLoader{renderer: r, root: t, dirs: dirs, found: bind}
	run.loader = loader
	err := exec.NewRenderer(run.library.environment(context.Inherit()), &out, t.config, loader, t.parsed).Execute()
	if err == nil {
		text := out.Bytes()
		have := len(text) - len(bytes.TrimRight(text, "\n"))
		return append(text, strings.Repeat("\n", max(t.newlines-have, 0))...), run.printed, nil
	}
	cause, which := run.cause(err.Error()), -1
	if len(loader.chain) > 0 {
		which = 0
	}
	switch {
	case loader.err != nil:
		cause = loader.err
	case len(loader.chain) >= maxDepth:
		cause = tooManyIncludes(loader.chain)
	case errors.Is(cause, value.ErrUnknown) && len(missing) > 0 && t.file != "":
		var problems source.Problems
		for _, name := range slices.Sorted(maps.Keys(missing)) {
			problems = append(problems, source.At(source.Line(t.file, t.firstUse(name)), missing[name])...)
		}
		return nil, nil, Uncertain{problems}
	case errors.Is(cause, value.ErrUnknown):
		return nil, nil, cause
	}
	return nil, nil, source.At(source.Line(t.file, lineIn(outerPlaces(err.Error()), which)), cause)
}

var gonjaStep = regexp.MustCompile(`(?:expression|condition|controlStructure) at line \d+`)

func outerPlaces(message string) string {
	return strings.Join(gonjaStep.FindAllString(message, -1), " ")
}

func (t *jinjaTemplate) firstUse(name string) int {
	pieces, _ := split(t.file, t.rewritten)
	for _, p := range pieces {
		if slices.Contains(p.tokens, token{nameToken, name}) {
			return p.line
		}
	}
	return 1
}

package walk

import (
	"fmt"
	"path/filepath"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// checkPossibleTemplates follows a task whose template only the run can name. If every file that the name may stand for needs
// something unsupported, the task cannot run. If only some do, each is named in a warning.
func (j *job) checkPossibleTemplates(call *module.Call) {
	name := j.Step.Module.TemplateArg
	written := j.Step.Args[name]
	if written == nil || written.Form != value.TemplateForm || call.Args[name].IsKnown() {
		return
	}
	found, _ := j.walker.possibleTemplates.Get(j.Step, func() (source.Problems, error) { return j.unsupportedIn(written), nil })
	for _, problem := range found {
		if problem.Warning {
			j.walker.add(problem.Where, problem, true)
		} else {
			j.report(problem)
		}
	}
}

func (j *job) unsupportedIn(name *value.Node) (problems source.Problems) {
	env := j.walker.tasks.Env
	// A reader of its own keeps these files from counting as the run's inputs.
	files := env.Files.Sibling()
	anyCanRun := false
	for _, dir := range j.task.Scope.Dirs("templates") {
		matches, _ := filepath.Glob(source.Join(dir, playbook.AsGlob(name.Value.AsString())))
		for _, file := range matches {
			text, err := files.Text(file)
			if err != nil {
				continue
			}
			missing := env.MissingPlugins(value.TextNode(string(text), source.Line(file, 1)), false)
			anyCanRun = anyCanRun || len(missing) == 0
			problems = append(problems, missing...)
		}
	}
	if anyCanRun {
		for i, problem := range problems {
			problems[i] = withNote(problem, fmt.Sprintf("The task at %s may render this file.", j.Step.Where))
		}
	}
	return problems
}

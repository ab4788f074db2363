package commands

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
	"github.com/runner/runner/internal/value"
)

// process is how command, shell, script and raw differ.
type process struct {
	// run completes a command that has its folder and input, and runs it.
	run func(context.Context, *module.Call, module.Command) (module.Output, error)
	// describe adds to a result what was to be run.
	describe func(module.Args, *module.Result)
	// heldBack gives the result of a task that creates or removes holds back.
	heldBack func(*module.Call, guard) module.Result
}

// guard is the argument that holds a task back, with its path, and whether that "exists" or "does not exist".
type guard struct{ name, path, state string }

// declare adds the arguments and the plan that command, shell and script share.
func (p process) declare(m *module.Module) *module.Module {
	m.Args = append(m.Args,
		module.Path("chdir", "The folder to run in.").OrEmpty(),
		module.Path("creates", "Do nothing if this path or glob exists.").OrEmpty(),
		module.Path("removes", "Do nothing unless this path or glob exists.").OrEmpty(),
		module.Text("stdin", "Standard input; without it, there is none."),
		module.Flag("stdin_add_newline", true, "End stdin with a newline."),
		module.Flag("assume_success", false, "In check mode, report a command that creates or removes lets through as changed, "+
			`with rc 0 and no output, and not as "cannot predict".`).WithAnsibleDefault(value.Bool(true)))
	m.Results = processResults()
	m.ShowsOutput = true
	m.Probes = fileplan.GuardProbes
	m.Plan = p.planGuarded
	return m
}

func stripEmptyEnds() module.Arg {
	return module.Flag("strip_empty_ends", true, "Take trailing newlines off stdout and stderr.")
}

func processResults() []string {
	return []string{"rc", "stdout", "stderr", "stdout_lines", "stderr_lines", "cmd", "start", "end", "delta"}
}

func (p process) planGuarded(ctx context.Context, c *module.Call) (module.Plan, error) {
	held, err := findGuard(ctx, c)
	if err != nil {
		return module.Plan{}, err
	}
	if held != nil {
		plan := module.Plan{Result: p.heldBack(c, *held)}
		p.describe(c.Args, &plan.Result)
		return plan, nil
	}
	plan := p.plan(c)
	if c.CheckMode {
		plan.SetOutput(module.Output{}, false)
		p.describe(c.Args, &plan.Result)
		plan.Msg = "Command would have run if not in check mode"
		isGuarded := c.Args.Has("creates") || c.Args.Has("removes")
		plan.Unpredictable = !isGuarded || !c.Args.Bool("assume_success")
	}
	return plan, nil
}

// findGuard asks about one guard at a time, so as to know which it is that holds the task back.
func findGuard(ctx context.Context, c *module.Call) (*guard, error) {
	for _, g := range []guard{{name: "creates", state: "exists"}, {name: "removes", state: "does not exist"}} {
		if !c.Args.Has(g.name) {
			continue
		}
		alone := *c
		alone.Args = module.Args{g.name: c.Args[g.name], "chdir": c.Args["chdir"]}
		reason, err := fileplan.Guarded(ctx, &alone)
		if err != nil {
			return nil, err
		}
		if reason != "" {
			g.path = c.Args.String(g.name)
			return &g, nil
		}
	}
	return nil, nil
}

func didNotRun(c *module.Call, g guard) module.Result {
	verb := "Did"
	if c.CheckMode {
		verb = "Would"
	}
	result := module.Result{Msg: fmt.Sprintf("%s not run command since '%s' %s", verb, g.path, g.state)}
	result.SetOutput(module.Output{Stdout: fmt.Appendf(nil, "skipped, since %s %s", g.path, g.state)}, false)
	result.Output = ""
	result.SetAll(map[string]value.Value{"start": value.Null(), "end": value.Null(), "delta": value.Null()})
	return result
}

func describeText(a module.Args, result *module.Result) { result.SetText("cmd", a.String("cmd")) }

func (p process) plan(c *module.Call) module.Plan {
	act := func(ctx context.Context, result *module.Result) error { return p.act(ctx, c, result) }
	return module.Plan{Result: module.Result{Changed: true}, Unpredictable: true, Act: act}
}

func (p process) act(ctx context.Context, c *module.Call, result *module.Result) error {
	start := time.Now()
	out, err := p.start(ctx, c)
	setTimes(result, start, time.Now())
	p.describe(c.Args, result)
	strip := c.Args.Bool("strip_empty_ends")
	if err == nil {
		result.SetExit(out, strip)
		return nil
	}
	var program notStarted
	if errors.As(err, &program) {
		result.SetOutput(module.Output{Status: int(program.errno)}, strip)
		result.Changed, result.Failed, result.Msg = false, true, err.Error()
		return nil
	}
	out.Status = -1
	result.SetOutput(out, strip)
	if errors.Is(err, transport.ErrNoFolder) {
		result.Changed, result.Failed, result.Msg = false, true, err.Error()
		return nil
	}
	result.Changed = !errors.Is(err, transport.ErrBecome) && !errors.Is(err, fs.ErrNotExist)
	return err
}

func (p process) start(ctx context.Context, c *module.Call) (module.Output, error) {
	dir, err := c.Host.Expand(ctx, c.Args.String("chdir"))
	if err != nil {
		return module.Output{}, err
	}
	command := module.Command{Dir: dir, Stdin: []byte(c.Args.String("stdin")), LoginPath: true}
	if len(command.Stdin) > 0 && c.Args.Bool("stdin_add_newline") {
		command.Stdin = append(command.Stdin, '\n')
	}
	return p.run(ctx, c, command)
}

// setTimes goes by the control machine's clock.
func setTimes(r *module.Result, start, end time.Time) {
	const layout = time.DateTime + ".000000"
	took := end.Sub(start)
	r.SetText("start", start.Format(layout))
	r.SetText("end", end.Format(layout))
	r.SetText("delta", fmt.Sprintf("%d:%02d:%09.6f", int(took.Hours()), int(took.Minutes())%60, (took%time.Minute).Seconds()))
}

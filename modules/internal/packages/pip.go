package packages

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/text/shlex"
	"github.com/runner/runner/internal/value"
)

func pipModule() *module.Module {
	return &module.Module{
		Name:    "pip",
		Summary: "Installs or removes Python packages with the host's pip, and makes a virtual environment for them.",
		Args: []module.Arg{
			module.TextList("name", "The packages, as pip takes them: a name with or without versions, a path or a URL."),
			module.Text("version", "The version of the one package."),
			module.Text("requirements", "A requirements file on the host."),
			module.Choice("state", "What should hold for them.", "present", "absent", "latest", "forcereinstall"),
			module.Path("virtualenv", "A virtual environment, which is made if it is missing.").OrEmpty(),
			module.Flag("virtualenv_site_packages", false, "A new environment also sees the system's packages."),
			module.Path("virtualenv_command", `What makes it, such as "python3 -m venv".`).WithDefault("virtualenv"),
			module.Text("virtualenv_python", "The Python of a new environment. It does not go with venv.").OrEmpty(),
			module.Text("extra_args", "More arguments for pip.").OrEmpty(),
			module.Flag("editable", false, "Install with -e."),
			module.Path("chdir", "The folder to run in; by default the temporary folder.").OrEmpty(),
			module.Path("executable", "The pip program; by default that of the host's Python.").OrEmpty(),
			module.Umask(),
			module.Flag("break_system_packages", false, "Let pip change a Python that the system's packages manage."),
		},
		OneOf:   []string{"name", "requirements"},
		Results: []string{"cmd", "name", "version", "state", "requirements", "virtualenv", "stdout", "stderr", "stdout_lines", "stderr_lines"},
		Check:   checkPip,
		Plan:    planPip,
	}
}

func checkPip(c *module.Call) error {
	a := c.Args
	if a.Has("version") && a.String("state") == "latest" {
		return errors.New("version is incompatible with state=latest")
	}
	_, errNames := pipRequirements(a)
	_, errArgs := shlex.Split(a.String("extra_args"))
	return cmp.Or(a.AtMostOne("executable", "virtualenv"), errNames, errArgs)
}

// pipTask is one task, with its paths filled in.
type pipTask struct {
	*module.Call
	dir, virtualenv string
	wanted          []string
	env             map[string]string
	// create makes the virtual environment, if that is missing. pip is the command, once it is known.
	create, pip []string
}

func newPipTask(ctx context.Context, c *module.Call) (*pipTask, error) {
	variables, errVariables := c.Environment(ctx)
	dir, errDir := c.Host.Expand(ctx, c.Args.String("chdir"))
	virtualenv, errEnv := c.Host.Expand(ctx, c.Args.String("virtualenv"))
	t := &pipTask{Call: c, dir: cmp.Or(dir, variables["TMPDIR"], "/tmp"), virtualenv: virtualenv, env: map[string]string{}}
	t.wanted, _ = pipRequirements(c.Args) // Check has refused what is wrong.
	if virtualenv != "" && !path.IsAbs(virtualenv) {
		t.virtualenv = path.Join(t.dir, virtualenv)
	}
	if virtualenv != "" {
		t.env["PATH"] = t.virtualenv + "/bin:" + variables["PATH"]
	}
	if c.Args.Bool("break_system_packages") {
		t.env["PIP_BREAK_SYSTEM_PACKAGES"] = "1"
	}
	return t, cmp.Or(errVariables, errDir, errEnv)
}

func planPip(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	t, err := newPipTask(ctx, c)
	if err != nil {
		return plan, err
	}
	if err := t.planVirtualenv(ctx); err != nil {
		return plan, err
	}
	for _, name := range []string{"name", "version", "state", "requirements"} {
		plan.Set(name, c.Args[name])
	}
	plan.Set("virtualenv", value.Null())
	if t.virtualenv != "" {
		plan.SetText("virtualenv", t.virtualenv)
	}
	setPipOutput(&plan.Result, module.Output{})
	if t.create != nil {
		plan.Changed = true
		plan.Act = t.act
		return plan, nil
	}
	if !t.hasWork() {
		plan.Warnings = append(plan.Warnings, "No valid name or requirements file found.")
		return plan, nil
	}
	if err := t.findPip(ctx); err != nil {
		return plan, err
	}
	plan.Set("cmd", value.Strings(t.words()))
	err = t.predict(ctx, &plan)
	return plan, err
}

func (t *pipTask) hasWork() bool { return len(t.wanted) > 0 || t.Args.String("requirements") != "" }

func (t *pipTask) command(words ...string) module.Command {
	return t.Args.WithUmask(module.Command{Argv: words, Dir: t.dir, Env: t.env})
}

func (t *pipTask) words() []string {
	verbs := map[string]string{
		"present": "install", "absent": "uninstall -y", "latest": "install -U", "forcereinstall": "install -U --force-reinstall",
	}
	extra, _ := shlex.Split(t.Args.String("extra_args")) // Check has refused what cannot be split.
	return slices.Concat(t.pip, strings.Fields(verbs[t.Args.String("state")]), extra,
		module.Only(t.Args.Bool("editable") && !slices.Contains(extra, "-e"), "-e"), t.wanted,
		module.Only(t.Args.Has("requirements"), "-r", t.Args.String("requirements")))
}

func setPipOutput(result *module.Result, out module.Output) {
	result.SetOutput(out, false)
	result.Output = ""
	delete(result.Values, "rc")
}

func pipFailure(out module.Output) error {
	return fmt.Errorf("stdout: %s\n:stderr: %s", out.Stdout, out.Stderr)
}

func (t *pipTask) act(ctx context.Context, result *module.Result) error {
	result.Changed = false
	if t.create == nil {
		return t.runPip(ctx, result)
	}
	result.Set("cmd", value.Strings(t.create))
	out, err := t.Host.Run(ctx, t.command(t.create...))
	if err != nil || out.Status != 0 {
		return cmp.Or(err, pipFailure(out))
	}
	result.Changed = true
	setPipOutput(result, out)
	if !t.hasWork() {
		return nil
	}
	if err := t.findPip(ctx); err != nil {
		return err
	}
	return t.runPip(ctx, result)
}

func (t *pipTask) runPip(ctx context.Context, result *module.Result) (err error) {
	// pip installs from a repository anew each time, so there only the list of packages tells of a change.
	goesByList := t.Args.Has("requirements") || slices.ContainsFunc(t.wanted, fromRepository.MatchString)
	var before string
	if goesByList {
		before, err = t.installed(ctx)
	}
	if err != nil {
		return err
	}
	result.Set("cmd", value.Strings(t.words()))
	out, err := t.Host.Run(ctx, t.command(t.words()...))
	setPipOutput(result, out)
	said := string(out.Stdout) + string(out.Stderr)
	wasAbsent := out.Status == 1 && t.Args.String("state") == "absent" && strings.Contains(said, "not installed")
	if err != nil || out.Status != 0 && !wasAbsent {
		return cmp.Or(err, pipFailure(out))
	}
	changed := strings.Contains(said, "Successfully installed") || strings.Contains(said, "Successfully uninstalled")
	if goesByList {
		var after string
		after, err = t.installed(ctx)
		changed = before != after
	}
	if changed {
		result.Changed = true
	}
	return err
}

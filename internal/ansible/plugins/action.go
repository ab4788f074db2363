package plugins

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/user"

	"github.com/runner/runner/internal/ansible/content"
	"github.com/runner/runner/internal/ansible/external"
	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/lang/eval"
	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// Action is an action plug-in that a task names.
type Action struct {
	// Task is the name in the task, and Name that of the plug-in. They differ where several modules share one.
	Task, Name string
	// File is where the content index has seen it, or "".
	File string
	// Module finds a module that the plug-in calls. It passes over action plug-ins.
	Module func(name string) (*module.Module, error)
}

// Action loads an action plug-in, and returns it as a module. Its error says why it cannot run.
func (p *Python) Action(from Action) (*module.Module, error) {
	found, err := p.find(content.Action, from.Name, from.File)
	if err != nil {
		return nil, err
	}
	if found == nil {
		return nil, module.NotSupportedf("%s needs the action plug-in %s, which ansible-core does not find", from.Task, from.Name)
	}
	p.used.Store(true)
	a := &action{Action: from, plugin: found}
	return &module.Module{
		Name: from.Task, Summary: "Runs " + found.file + " on the control machine.", OpenArgs: true, OpenResults: true,
		ReturnsFacts: true, WritesHere: true, NoAsync: true, RunsOnce: found.runsOnce, Plan: a.plan,
	}, nil
}

type action struct {
	Action
	plugin *plugin
}

// plan has to run the plug-in in check mode, as Ansible does, since only the plug-in knows what it would do.
func (a *action) plan(ctx context.Context, c *module.Call) (module.Plan, error) {
	return external.PlanOf(ctx, c, c.CheckMode, a.run)
}

func (a *action) run(ctx context.Context, c *module.Call) (module.Result, error) {
	c.Env.Notice(fmt.Sprintf("%s is not built in: %s runs here, on Python", a.Task, a.plugin.file))
	scope := c.Env.(interface{ Scope() *eval.Scope }).Scope()
	args := maps.Clone(c.Args)
	maps.DeleteFunc(args, func(_ string, v value.Value) bool { return v.IsOmitted() })
	environment := map[string]value.Value{}
	for name, text := range c.Host.Environment() {
		environment[name] = value.String(text)
	}
	route, err := c.Env.Route()
	if err != nil {
		return module.Result{}, err
	}
	running := &call{plugin: a.plugin, onHost: func(question string, body value.Value) (value.Value, error) {
		return a.answer(ctx, c, question, body)
	}}
	answer, err := running.run(ctx, map[string]value.Value{
		"task": value.String(a.Task), "args": value.Object(args), "variables": value.LazyMap(variables{scope}), "dir": playbookDir(scope),
		"check_mode": value.Bool(c.CheckMode), "diff": value.Bool(c.Diff), "environment": value.Object(environment),
		"host": value.String(c.Hostname), "delegated": value.Bool(c.Hostname != c.InventoryHostname), "local": value.Bool(c.Env.IsLocal()),
		"become": value.Bool(route.Become.User != ""), "become_user": value.String(route.Become.User),
		"become_method": value.String(route.Become.Method.String()), "other_user": value.Bool(becomesOtherUser(route)),
	})
	if transport.IsUnreachable(err) || errors.Is(err, value.ErrUnknown) {
		return module.Result{}, err
	}
	if err != nil {
		return module.Result{}, source.At(c.Where, err)
	}
	return a.resultOf(c, answer)
}

func becomesOtherUser(route module.Route) bool {
	login := route.User
	if me, err := user.Current(); err == nil && (route.Local || login == "") {
		login = me.Username
	}
	return route.Become.User != "" && route.Become.User != login
}

func (a *action) resultOf(c *module.Call, answer value.Value) (module.Result, error) {
	answer, err := python.Force(answer)
	if err != nil {
		return module.Result{}, err
	}
	if !answer.Field("add_host").IsNull() || !answer.Field("add_group").IsNull() {
		return module.Result{}, a.unsupported("changes the inventory")
	}
	result := external.ResultOf(answer)
	result.Show = answer.Field("_ansible_verbose_always").IsTrue()
	if !c.Diff {
		result.Diffs = nil
	}
	return result, nil
}

func (a *action) unsupported(what string) error {
	return module.NotSupportedf("%s %s, which runner does not support", a.plugin, what)
}

// answer does what the plug-in asks of its connection.
func (a *action) answer(ctx context.Context, c *module.Call, question string, body value.Value) (value.Value, error) {
	here, there := body.Field("here").AsString(), body.Field("there").AsString()
	switch question {
	case "module":
		return a.callModule(ctx, *c, body)
	case "run":
		out, err := c.Host.Run(ctx, module.Command{
			Argv: []string{"sh", "-c", body.Field("command").AsString()}, Stdin: []byte(body.Field("input").AsString()), LoginPath: true,
		})
		return value.Object(map[string]value.Value{
			"status": value.Int(out.Status), "stdout": value.String(string(out.Stdout)), "stderr": value.String(string(out.Stderr)),
		}), err
	case "put":
		return value.Null(), put(ctx, c, here, there)
	case "fetch":
		return value.Null(), fetch(ctx, c, there, here)
	case "reset":
		c.Host.Reconnect()
		return value.Null(), nil
	}
	return value.Null(), a.unsupported(body.Field("what").AsString())
}

func put(ctx context.Context, c *module.Call, here, there string) error {
	data, err := os.ReadFile(here)
	if err != nil {
		return err
	}
	out, err := c.Host.Run(ctx, module.Command{Argv: []string{"sh", "-c", `umask 077; cat >"$1"`, "sh", there}, Stdin: data})
	if err == nil && out.Status != 0 {
		return fmt.Errorf("%s could not be written: %s", there, c.LastWords(out))
	}
	return err
}

// fetch leaves the file that is here as it is, unless all of the new one has come.
func fetch(ctx context.Context, c *module.Call, there, here string) error {
	var data bytes.Buffer
	if err := c.Host.Download(ctx, there, &data); err != nil {
		return err
	}
	return os.WriteFile(here, data.Bytes(), 0o600)
}

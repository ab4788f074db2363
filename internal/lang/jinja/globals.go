package jinja

import (
	"errors"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/runner/runner/internal/lang/jinja/syntax"
	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/value"
)

const maxRange = 100_000

// global finds a name that every template has, unless a variable hides it.
func (r *run) global(name string, f *frame) (value.Value, bool) {
	switch name {
	case "omit":
		return r.omit(), true
	case "vars":
		return value.LazyMap(allVariables{r}), true
	case "self":
		return value.Wrap(&blocks{r, f.top().page}), true
	case "lookup", "query", "q":
		return function(name, func(at syntax.At, args []value.Value, named value.Value) value.Value {
			return r.lookup(at, name != "lookup", args, named)
		}), true
	case "template_host", "template_uid", "template_mtime", "template_run_date":
		if r.root.isFile {
			return r.aboutTemplate(name)
		}
	case "template_path":
		return value.String(r.scope.TemplateName()), r.root.isFile
	case "template_fullpath":
		path, err := filepath.Abs(r.root.where.File)
		return value.String(path), r.root.isFile && err == nil
	}
	if fn := r.globalFunction(name); fn != nil {
		return r.builtin(name, fn), true
	}
	return value.Null(), false
}

// aboutTemplate gives what Ansible tells a template of its file, and of the moment.
func (r *run) aboutTemplate(name string) (value.Value, bool) {
	const layout = "2006-01-02 15:04:05.000000"
	info, err := r.scope.Files().Stat(r.root.where.File)
	switch {
	case name == "template_host":
		host, err := os.Hostname()
		return value.String(host), err == nil
	case name == "template_run_date":
		r.scope.Volatile()
		return value.String(time.Now().Format(layout)), true
	case err != nil:
		return value.Null(), false
	case name == "template_mtime":
		return value.String(info.ModTime().Format(layout)), true
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok {
		return value.Null(), false
	}
	if owner, err := user.LookupId(fmt.Sprint(stat.Uid)); err == nil {
		return value.String(owner.Username), true
	}
	return value.Int(stat.Uid), true
}

// IsGlobal reports whether a template has a name even if no variable does.
func IsGlobal(name string) bool {
	switch name {
	case "template_host", "template_uid", "template_mtime", "template_run_date", "template_path", "template_fullpath", "template_destpath":
		return true
	}
	_, ok := (&run{root: &template{isFile: true}}).global(name, &frame{page: &page{}})
	return ok
}

func (r *run) globalFunction(name string) *python.Function {
	switch name {
	case "range":
		return python.Define("start stop? step?", numberRange)
	case "dict":
		return python.DefineLazy("*from **entries", func(a *python.Args) (value.Value, error) {
			var entries value.MapBuilder
			err := updateFrom(&entries, a)
			return entries.Value(), err
		})
	case "namespace":
		return python.DefineOpen("*from **entries", func(a *python.Args) (value.Value, error) {
			space := &namespace{}
			return value.Wrap(space), updateFrom(&space.entries, a)
		})
	case "cycler":
		return python.DefineLazy("first *more", func(a *python.Args) (value.Value, error) {
			return value.Wrap(&cycler{run: r, items: append([]value.Value{a.Value("first")}, a.Rest...)}), nil
		})
	case "joiner":
		return python.Define("sep?", func(a *python.Args) (value.Value, error) {
			next := value.String("")
			return function(name, func(syntax.At, []value.Value, value.Value) (now value.Value) {
				now, next = next, a.Or("sep", value.String(", "))
				return now
			}), nil
		})
	case "now":
		return python.Define("utc? fmt?", func(a *python.Args) (value.Value, error) {
			if a.Flag("fmt") {
				return python.Text(python.Strftime(python.Now(a.Flag("utc")), a.Text("fmt")))
			}
			return python.Now(a.Flag("utc")).Value(), nil
		}).Volatile()
	case "undef":
		return python.Define("hint?", func(a *python.Args) (value.Value, error) {
			return undefined("%s", strings.Trim(a.Or("hint",
				value.String("a mandatory variable has not been given a value")).Shown(), `"`)), nil
		})
	}
	return nil
}

func numberRange(a *python.Args) (value.Value, error) {
	start, stop, step := a.Int("start", 0), a.Int("stop", 0), a.Int("step", 1)
	a.Need("start", python.IsInteger, "a whole number")
	if !a.Has("stop") {
		start, stop = 0, start
	}
	if step == 0 {
		return value.Null(), errors.New("the step cannot be 0")
	}
	var items []value.Value
	for n := start; step > 0 && n < stop || step < 0 && n > stop; n += step {
		items = append(items, value.Int(n))
		if len(items) > maxRange {
			return value.Null(), errors.New("a range holds at most 100,000 numbers")
		}
	}
	return value.List(items...), nil
}

// namespace is the one thing that a loop can assign to for the code after it.
type namespace struct{ entries value.MapBuilder }

func (*namespace) TypeName() string { return "a namespace" }

func (n *namespace) Attribute(name string) (value.Value, bool) {
	return n.entries.Get(value.String(name))
}

type cycler struct {
	run   *run
	items []value.Value
	index int
}

func (*cycler) TypeName() string { return "a cycler" }

func (c *cycler) Attribute(name string) (value.Value, bool) {
	if name != "next" && name != "reset" {
		return c.items[c.index], name == "current"
	}
	return function(name, func(syntax.At, []value.Value, value.Value) value.Value {
		if name == "reset" {
			c.index = 0
			return value.Null()
		}
		item := c.items[c.index]
		c.index = (c.index + 1) % len(c.items)
		return item
	}), true
}

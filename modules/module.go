// Package modules lets a Go program add modules of its own. The built-in modules are in the folders below, grouped by subject.
//
// A module looks, decides, and returns the difference as a Plan. The engine carries the plan out,
// or in check mode does not, so no module has a check mode of its own that could disagree.
//
// The contract is that of the built-in modules. Only the arguments differ: they are declared and passed as cty values.
package modules

import (
	"context"

	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/internal/value/ctyvalue"
)

type (
	// Plan is what a task would do: its Result, the Files to change, and an Act that does the rest.
	Plan = module.Plan
	// Result is what a task reports.
	Result = module.Result
	// Diff is something before and after, as text.
	Diff = module.Diff
	// Host is the machine that a task runs on. Look belongs in Module.Plan, and Run and Apply in Plan.Act.
	Host = module.Host
	// Probe is a question about a host. See Stat, Read and Query.
	Probe = module.Probe
	// Finding answers a Probe.
	Finding = module.Finding
	// Command is a program to run; no shell reads its arguments.
	Command = module.Command
	// Output is how a Command ended.
	Output = module.Output
	// FileChange is a change to a host's files. PlanFile makes them.
	FileChange = module.FileChange
	// Value is an entry of a result, a fact or a variable. ValueOf makes one.
	Value = value.Value
)

// Module is one kind of task.
type Module struct {
	Name    string
	Summary string
	Args    []Arg
	// OneOf lists arguments of which exactly one must be given.
	OneOf []string
	// OpenArgs allows arguments of any other name too.
	OpenArgs bool
	// Results names the keys of a registered result, besides changed, failed, skipped and msg.
	Results []string
	// ReturnsFacts marks a module whose result may have HostFacts.
	ReturnsFacts bool
	// WritesHere marks a module that makes files on the control machine, which later tasks may read.
	WritesHere bool

	// Check, if set, finds mistakes in the arguments. It is called before the run, with no Host, and again before Plan.
	Check func(*Call) error
	// Probes, if set, lists what Plan will look at, so that several tasks can share a round trip. It has no Host.
	Probes func(*Call) []Probe
	// Plan looks and decides. It must change nothing.
	Plan func(context.Context, *Call) (Plan, error)
}

// Arg declares one argument. One whose name ends in "mode" takes YAML's 0644 as octal.
type Arg struct {
	Name    string
	Aliases []string
	// Type is what the value is brought to. A list of strings also takes a single string.
	Type     cty.Type
	Required bool
	Default  cty.Value
	Choices  []string
	Doc      string
	// Secret hides the value in all output.
	Secret bool
	// Check, if set, refuses a value of the right type.
	Check func(cty.Value) error
}

// Call is one task on one host. It has all that a built-in module's call has, such as Hostname, Host, Env and RunAll.
type Call struct {
	*module.Call
	// Args hides Call.Args, which has the same arguments with their exact bytes, and with maps in their own order.
	Args Args
}

// PlanFile plans for a file on the host to hold data. mode may be empty, to keep the file's own.
func (c *Call) PlanFile(ctx context.Context, path string, data []byte, mode string) (Plan, error) {
	return fileplan.PlanFile(ctx, c.Call, path, data, mode)
}

// Stat asks about a path, without following a link. The answer is in Finding.Info.
func Stat(path string) Probe { return module.Stat(path) }

// Read asks for a file's content, which is empty if the file is missing. The answer is in Finding.Output.
func Read(path string) Probe { return module.Read(path) }

// Query runs a command that changes nothing. It may be run ahead of its task, or more than once.
func Query(argv ...string) Probe { return module.Query(argv...) }

// ValueOf converts a cty value, for a result.
func ValueOf(v cty.Value) Value { return ctyvalue.From(v) }

// Args is a call's arguments, converted to their types and with their defaults. An absent one reads as its zero value.
type Args map[string]cty.Value

func (a Args) one(name string) module.Args { return module.Args{name: ValueOf(a[name])} }

// Has reports whether an argument was given or has a default.
func (a Args) Has(name string) bool { return !a[name].IsNull() }

// String returns an argument as text.
func (a Args) String(name string) string { return a.one(name).String(name) }

// Bool returns true or false.
func (a Args) Bool(name string) bool { return a.one(name).Bool(name) }

// Int returns a whole number.
func (a Args) Int(name string) int { return a.one(name).Int(name) }

// Strings returns a list of strings.
func (a Args) Strings(name string) []string { return a.one(name).Strings(name) }

// StringMap returns a map of strings.
func (a Args) StringMap(name string) map[string]string { return a.one(name).StringMap(name) }

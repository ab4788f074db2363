// Package modules is the public contract of a module. The built-in modules are in the folders below, grouped by subject.
//
// A module looks, decides, and returns the difference as a Plan. The engine carries the plan out,
// or in a check does not, so no module has a check mode of its own that could disagree.
package modules

import (
	"context"
	"io"
	"io/fs"
	"net"

	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/host/transport"
)

// Module is one kind of task. Validation and the reference both come from its declaration.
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
	// Offline marks a module whose only effect is on variables or the inventory. It also runs
	// in the walk before the run, where its arguments may be unknown values.
	Offline bool
	// WritesHere marks a module that makes files on the control machine, which later tasks may read.
	WritesHere bool

	// Check, if set, finds mistakes in arguments that are all known. It is called in the walk before
	// the run, with no Host, and again before Plan.
	Check func(*Call) error
	// Probes, if set, lists what Plan will look at, so that several tasks can share a round trip. It has no Host.
	Probes func(*Call) []Probe
	// Plan looks and decides. It must change nothing.
	Plan func(context.Context, *Call) (Plan, error)
	// Keeper is set by a module that holds state for the length of a run.
	Keeper Keeper
}

// Keeper follows a module's tasks across a run.
type Keeper interface {
	// Review returns warnings once Check has seen every task.
	Review() []string
	// FinishRole follows a role that ran whole, or stands in for one with state "absent".
	// A plan with no message and nothing to do is not reported.
	FinishRole(context.Context, *Call) (Plan, error)
	// Close ends the run.
	Close()
}

// Call is one task on one host.
type Call struct {
	Args Args
	// Hostname is the inventory name of the host that the task runs on.
	Hostname string
	Host     Host
	Env      Env
	// Role is nil outside a role.
	Role *Role
	// Diff asks for Result.Diffs.
	Diff bool
}

// Role is one role block.
type Role struct {
	Name, ID string
	// Block tells two blocks of the same role apart.
	Block string
	// Host is the host that the role runs for, even where a task is delegated.
	Host string
	// Certain is false, during Check, for a task that the run may skip.
	Certain bool
	// Absent and Prune say what FinishRole is to delete: everything, or the orphans.
	Absent, Prune bool
}

// Env is the playbook's side of a call.
type Env interface {
	// Variable returns a variable as the task sees it. It is null when undefined.
	Variable(name string) (cty.Value, error)
	// Template renders a template file.
	Template(name string) ([]byte, error)
	// FindFile finds a file on the control machine, for ReadFile, which decrypts a vault.
	FindFile(name string) (string, error)
	ReadFile(path string) ([]byte, error)
	// Secrets takes the values that must not be shown.
	Secrets() Secrets
	// Progress says what the task is waiting for.
	Progress(message string)
}

// Host is the machine that a task runs on, as the task's user. Run and Apply belong in Plan.Act.
type Host interface {
	Look(context.Context, Probe) (Finding, error)
	Prefetch(context.Context, ...Probe) error
	Expand(ctx context.Context, path string) (string, error)
	Identity(context.Context) (home string, umask fs.FileMode, err error)
	Environment() map[string]string
	ReadPrivileged(ctx context.Context, path string) ([]byte, error)
	Download(ctx context.Context, path string, to io.Writer) error
	Dial(ctx context.Context, network, address string) (net.Conn, error)
	Run(context.Context, Command) (Output, error)
	Apply(context.Context, ...FileChange) error
	Reconnect()
}

type (
	// Probe is a question about a host. See Stat, Read and Query.
	Probe = transport.Probe
	// Finding answers a Probe.
	Finding = transport.Finding
	// Command is a program to run; no shell reads its arguments.
	Command = transport.Command
	// Output is how a Command ended.
	Output = transport.Output
	// FileChange is a change to a host's files. PlanFile makes them.
	FileChange = transport.Change
)

// Secrets registers secrets, and hides them in text.
type Secrets interface {
	Add(text string)
	Hide(text string) string
}

// Plan is what a task would do. An error that wraps fs.ErrNotExist is reported in a check as
// "cannot predict" if an earlier task, which the check skipped, might have made the missing thing.
type Plan struct {
	Result
	// Files are changed first. A check remembers them, so that later tasks see them.
	Files []FileChange
	// Act does everything else, and corrects the result to what really happened.
	Act func(context.Context, *Result) error
	// Rehearse, if set, is what a check calls instead of Act. Without it, the check cannot foresee Act's effects.
	Rehearse func(context.Context) error
	// Unpredictable says that only Act can tell the result.
	Unpredictable bool
}

// Result is what a task reports.
type Result struct {
	Changed, Failed bool
	Msg             string
	Values          map[string]cty.Value
	Diffs           []Diff
	// Show asks for Msg to be printed even when nothing changed.
	Show bool
	// Facts become variables of the host, and AddHosts changes the inventory.
	Facts    map[string]cty.Value
	AddHosts []NewHost
}

// NewHost is a host to add, or to put in more groups.
type NewHost struct {
	Name   string
	Groups []string
	Vars   map[string]cty.Value
}

// Diff is something before and after, as text.
type Diff struct {
	Name, Before, After string
	// Masked says that the module has hidden the secrets on the old side itself.
	Masked bool
}

// Set adds one key to the result.
func (r *Result) Set(key string, v cty.Value) {
	if r.Values == nil {
		r.Values = map[string]cty.Value{}
	}
	r.Values[key] = v
}

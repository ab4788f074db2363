package module

import (
	"context"
	"io"
	"io/fs"
	"net"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/run/inspect"
	"github.com/runner/runner/internal/secret"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// Call is one task on one host.
type Call struct {
	Args Args
	// Hostname is the inventory name of the host that the task runs on.
	Hostname string
	// InventoryHostname is the task's own host, which differs under delegate_to.
	InventoryHostname string
	Host              Host
	Env               Env
	// Role is nil outside a role.
	Role *Role
	// Diff asks for Result.Diffs.
	Diff bool
	// Handler says that the task is a handler. CheckRun says that the whole run is a check, and that this task obeys it.
	Handler, CheckRun bool
	// CheckMode says that the plan will not be carried out, in a check or under check_mode.
	CheckMode bool
	// Prune is --prune.
	Prune bool
	// Uncertain says, in the walk, that the run may skip the task.
	Uncertain bool
	// Where is the task's place in the playbook.
	Where source.Position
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
	Variable(name string) (value.Value, error)
	// Template renders a template file.
	Template(name string) ([]byte, error)
	// TemplateWith is Template with Jinja's settings, by the names that Ansible has for them.
	TemplateWith(name string, settings map[string]string) ([]byte, error)
	FindTemplate(name string) (string, error)
	// FindFile finds a file on the control machine, for ReadFile, which decrypts a vault.
	FindFile(name string) (string, error)
	ReadFile(path string) ([]byte, error)
	// Files reads on the control machine, built-in roles included.
	Files() *source.Files
	// Secrets takes the values that must not be shown.
	Secrets() *secret.Set
	// Image is the function image().
	Image(reference string) (string, error)
	// Cluster returns --kubeconfig and --context.
	Cluster() (kubeconfig, context string)
	// IsLocal reports whether the host is the control machine.
	IsLocal() bool
	Route() (Route, error)
	// Interpreter is the Python that ansible.cfg names for the hosts, or "".
	Interpreter() string
	Run
}

// Run is the part of Env that differs between the walk and the real run.
type Run interface {
	// Progress says what the task is waiting for.
	Progress(message string)
	// Notice is shown once for the whole run.
	Notice(message string)
	// Reaches says which cluster the task works on, so that a plan made for one is not applied to another.
	Reaches(cluster string)
	// Manifest hands runner render a task's objects, during Check.
	Manifest(inspect.Manifest)
	// UsedImage hands runner images an image, during Check, by its name before and after image_registry.
	UsedImage(original, rewritten string)
	// Unrendered says, during Check, that the task has a manifest which only a run can tell.
	Unrendered()
	// Epoch differs between two calls if anything may have changed in between.
	Epoch() int64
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
	// Consult runs a command that changes nothing, for a look that needs the task's environment or a folder.
	Consult(context.Context, Command) (Output, error)
	Serve(context.Context, Service) (stderr string, err error)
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
	// Service is a program on the host that talks to one on the control machine.
	Service = transport.Service
	// Output is how a Command ended.
	Output = transport.Output
	// FileChange is a change to a host's files. PlanFile makes them.
	FileChange = transport.Change
)

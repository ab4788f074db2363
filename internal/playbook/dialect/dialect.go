// Package dialect holds every decision in which the engine treats the languages of playbooks differently.
// A front end gives each step a Dialect. The engine asks for one decision at a time, and never for the language.
package dialect

import "github.com/runner/runner/internal/lang/jinja"

// Dialect is the decisions for one step. The zero value is HCL's.
type Dialect struct {
	Values   Values
	Results  Results
	Hosts    Hosts
	Roles    Roles
	Handlers Handlers
	Facts    Facts
	Walk     Walk
}

// Values is how variables, keywords and arguments are evaluated.
type Values struct {
	// Jinja makes every template file Jinja, renders the names that set_fact sets, and words errors as Ansible does.
	Jinja bool
	// Templating is whose rules Jinja, conditions, omit and set_fact follow.
	Templating jinja.Dialect
	// LooseKeywords takes "yes" for true in a keyword, and null or omit for its default.
	LooseKeywords bool
	// OmitStopsDefaults keeps module_defaults from filling in an argument that is omit.
	OmitStopsDefaults bool
	// AllMagic defines the magic variables that only Ansible has, such as ansible_loop_var and role_names.
	AllMagic bool
	// SearchPathOnly looks for files in the step's SearchPath and nowhere else.
	SearchPathOnly bool
	// ConnectionPerTask reads the connection variables anew for each task.
	ConnectionPerTask bool
}

// Results is what a task reports and registers.
type Results struct {
	// Sparse leaves out the keys that do not apply, as playbooks ask whether they are defined.
	// Without it, a result always has changed, failed, skipped and msg.
	Sparse bool
	// AnsibleRetries counts attempts as Ansible does, and does not try again after a mistake in the playbook.
	AnsibleRetries bool
	// LastItemDecides lets the last item that failed say whether a loop's failure is ignored, and shows each item the result before it.
	LastItemDecides bool
	// BookkeepingChanges reports add_host, group_by and the start of a background job as changes, though no host differs.
	BookkeepingChanges bool
	// RunOnceForBatch shares what a task with run_once sets with the whole batch, and not only with the hosts that reach it.
	RunOnceForBatch bool
	// CheckModeSkips gives a command with check_mode, in a real run, a known result: skipped.
	CheckModeSkips bool
}

// Hosts is which hosts a play counts.
type Hosts struct {
	// AsMatched counts the hosts that failed in earlier plays too: in ansible_play_hosts_all, in the batches of serial and in
	// max_fail_percentage. It also lists the play's hosts in the inventory's order, whatever order says.
	AsMatched bool
	// UnreachableIsNoFailure leaves the unreachable hosts out of max_fail_percentage.
	UnreachableIsNoFailure bool
	// IgnoredIsNeverFatal keeps any_errors_fatal from a task with ignore_errors, also where a host is unreachable.
	IgnoredIsNeverFatal bool
	// ResumeOnceCleared has clear_host_errors take an unreachable host through the rest of the running play.
	ResumeOnceCleared bool
	// AnsibleTerms splits patterns exactly as Ansible does, and each item of a list by itself.
	AnsibleTerms bool
}

// Roles is what a call of a role means.
type Roles struct {
	// Inline makes a role only its tasks: each has the conditions around it, and the role keeps no record of its objects.
	// Without it, a host enters a role once, and has its variables validated there.
	Inline bool
}

// Handlers is how handlers are found and run.
type Handlers struct {
	// ByName takes the copies of a handler that several calls of a role bring for one handler.
	ByName bool
	// OncePerFlush leaves a handler that a later one notifies to the next flush. Without it, the flush goes round again.
	OncePerFlush bool
	// FlushObeysTags lets --tags leave out a flush.
	FlushObeysTags bool
	// NotesOptional goes on where the note of a due handler cannot be read or written.
	NotesOptional bool
}

// Facts is when a play's facts are gathered.
type Facts struct {
	// AtPlayStart gathers them before the first task, and has them override the inventory. A play that gathers none sees the
	// last that were gathered. Without it, each is gathered on first use, and any variable overrides it.
	AtPlayStart bool
}

// Walk is what the walk before the run refuses.
type Walk struct {
	// OnlySureFailures refuses a mistake only where the run is sure to fail on it, since the playbook may work as it is.
	OnlySureFailures bool
}

// Ansible is the dialect of ansible-core. Its versions differ in their templating.
func Ansible(templating jinja.Dialect) Dialect {
	return Dialect{
		Values: Values{
			Jinja: true, Templating: templating,
			LooseKeywords: true, OmitStopsDefaults: true, AllMagic: true, SearchPathOnly: true, ConnectionPerTask: true,
		},
		Results: Results{
			Sparse: true, AnsibleRetries: true, LastItemDecides: true, BookkeepingChanges: true, RunOnceForBatch: true, CheckModeSkips: true,
		},
		Hosts:    Hosts{AsMatched: true, UnreachableIsNoFailure: true, IgnoredIsNeverFatal: true, ResumeOnceCleared: true, AnsibleTerms: true},
		Roles:    Roles{Inline: true},
		Handlers: Handlers{ByName: true, OncePerFlush: true, FlushObeysTags: true, NotesOptional: true},
		Facts:    Facts{AtPlayStart: true},
		Walk:     Walk{OnlySureFailures: true},
	}
}

package keyword

import (
	"slices"
	"strings"
)

const (
	tasks = " task handler "
	// inside is what runs within a play, and all adds the play itself.
	inside = tasks + "block role "
	all    = inside + "play import_playbook "
	// hclSteps is HCL's steps, and hclAll adds the play.
	hclIncludes = " include_tasks include_role "
	hclSteps    = inside + "phase hook flush_handlers meta" + hclIncludes
	hclAll      = hclSteps + "play "
)

// All returns the keywords in the order of their names.
func All() []Keyword {
	keywords := slices.Concat(ofPlays(), inherited(), ofTasks())
	slices.SortFunc(keywords, func(a, b Keyword) int { return strings.Compare(a.Name, b.Name) })
	return keywords
}

func ofPlays() []Keyword {
	return []Keyword{
		declare("hosts", "play", "play", "The pattern of the hosts that the play is for."),
		declare("serial", "play", "play", "How many hosts take the play at a time: a number, a share, or a list of those."),
		declare("strategy", "play", "play", "linear keeps the hosts in step, and free lets each go at its own pace.").
			refusing("debug, and the strategies of plug-ins"),
		declare("order", "play", "play", "The order of the hosts: inventory, reverse_inventory, sorted, reverse_sorted or shuffle."),
		declare("max_fail_percentage", "play", "play", "The playbook stops once more than this share of a batch has failed."),
		declare("force_handlers", "play", "play", "Runs the notified handlers on hosts that have failed, too."),
		declare("gather_facts", "play", "play", "In YAML, whether the play gathers facts at its start."),
		declare("gather_subset", "play", "", "Gathers only these facts, with setup.").instead("a task with setup"),
		declare("gather_timeout", "play", "", "How long gathering facts may take.").instead("a task with setup"),
		declare("fact_path", "play", "", "The folder of the host's local facts.").instead("a task with setup"),
		declare("vars_files", "play", "play", "Files of variables. Of a list in the list, the first that exists is read."),
		declare("vars_prompt", "play", "play", "Variables to ask for before the run, unless -e gives them."),
		declare("validate_argspec", "play", "", "Checks the play's variables against the playbook's .meta.yml file.").
			instead("variable blocks"),
		declare("roles", "play", "", "The roles that run after pre_tasks.").instead("role blocks"),
		declare("pre_tasks", "play", "", "Tasks that run first, followed by their handlers.").instead("tasks, and then flush_handlers {}"),
		declare("tasks", "play", "", "Tasks that run after the roles.").instead("task blocks"),
		declare("post_tasks", "play", "", "Tasks that run last, after the handlers of the others.").
			instead("flush_handlers {}, and then tasks"),
		declare("handlers", "play", "", "Tasks that run when they are notified.").instead("handler blocks"),
		declare("import_playbook", "import_playbook", "", "Puts the plays of another file in place.").instead("an import block"),
		declare("block", "block", "", "Tasks that share keywords, a rescue or an always.").instead("a block block"),
		declare("parallel", "", "block", "Starts the block's steps together on each host."),
		declare("needs", "", "task block role", "In a parallel block, the labels of the steps that must end before this one starts."),
		declare("rescue", "block", "", "Tasks that run when one of the block has failed.").instead("a rescue block"),
		declare("always", "block", "", "Tasks that run whether or not the block has failed.").instead("an always block"),
	}
}

func inherited() []Keyword {
	return []Keyword{
		declare("name", all+"include", "", "What the output calls it. In YAML it may have variables.").instead("the block's label"),
		declare("vars", all+"include", hclAll, "Variables for it and for all that is in it."),
		declare("tags", all+"include", hclAll, "Names by which --tags and --skip-tags choose tasks."),
		declare("when", inside+"include import_playbook", hclSteps, "A condition. The step is skipped unless it holds."),
		declare("collections", inside+"play include", "", "Collections in which to look for short names.").instead("a role's full name"),
		declare("module_defaults", all, "play block role", "Arguments for every use of a module, by the module's name."),
		declare("environment", all, hclAll, "Environment variables for what runs on the host."),
		declare("become", all, hclAll, "Runs as another user, through sudo."),
		declare("become_user", all, hclAll, "The user to become. It is root by default."),
		declare("become_method", all, "", "How to become another user.").refusing("any but sudo, su and doas"),
		declare("become_exe", all, "", "The program for become."),
		declare("become_flags", all, "", "Options for that program."),
		declare("connection", all, hclAll, "ssh or local. The variable ansible_connection wins over it.").refusing("any other connection"),
		declare("remote_user", all, hclAll, "The user to log in as. The variable ansible_user wins over it."),
		declare("port", all, hclAll, "The port of SSH. The variable ansible_port wins over it."),
		declare("any_errors_fatal", all, tasks+"play", "A failure on one host stops all of them."),
		declare("check_mode", all, tasks, "true only predicts, and false runs even with --check."),
		declare("diff", all, tasks, "Whether the task shows what it changes, whatever --diff says."),
		declare("ignore_errors", all+"include", tasks, "The host goes on after a failure."),
		declare("ignore_unreachable", all, tasks, "The host goes on even if it cannot be reached."),
		declare("no_log", all+"include", tasks, "Hides the result."),
		declare("run_once", all+"include", tasks, "Runs on the batch's first host, and gives all hosts the result."),
		declare("throttle", all, tasks, "How many hosts may run the task at a time."),
		declare("timeout", all+"include", tasks, "Seconds after which the task fails."),
		declare("debugger", all+"include", "", "When Ansible's debugger starts.").
			refusing("any but never gives a warning, as there is no debugger"),
		declare("delegate_to", inside, tasks, "The host to run on instead."),
		declare("delegate_facts", inside, tasks, "Gives the task's facts to the host that it is delegated to."),
		declare("notify", tasks+"block", tasks, "The handlers to run if the task changes something."),
	}
}

func ofTasks() []Keyword {
	return []Keyword{
		declare("action", tasks+"include", "", "The module and its arguments, as one text.").instead("the module's block"),
		declare("local_action", tasks, "", "action, on the control machine.").instead(`delegate_to = "localhost"`),
		declare("args", tasks+"include", "", "More arguments for the module.").instead("the module's block"),
		declare("register", tasks+"include", tasks, "The variable that takes the result."),
		declare("loop", tasks+"include", tasks+hclIncludes,
			"A list. The task runs once for each item. In YAML, with_NAME loops over a lookup."),
		declare("loop_control", tasks+"include", tasks+hclIncludes,
			"A map of loop_var, index_var, label, pause, extended, extended_allitems and break_when."),
		declare("until", tasks, tasks, "The task is tried again until this holds."),
		declare("retries", tasks, tasks, "How often it is tried again. It is 3 by default."),
		declare("delay", tasks, tasks, "Seconds between two tries. It is 5 by default."),
		declare("changed_when", tasks, tasks, "Whether the task has changed something, whatever the module says."),
		declare("failed_when", tasks, tasks, "Whether the task has failed, whatever the module says."),
		declare("async", tasks, tasks, "Seconds for which the task may run."),
		declare("poll", tasks, tasks, "With async, 0 leaves a command running while the play goes on. async_status asks after it."),
		declare("listen", "handler", "handler", "More names by which the handler is notified."),
	}
}

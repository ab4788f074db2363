package kubernetes

import (
	"cmp"

	"github.com/runner/runner/internal/kube/client"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// selection is how a task names its cluster. host is set when the kubeconfig is to be read from that host.
type selection struct {
	file, context, host string
	// text is a kubeconfig that the task itself holds.
	text   string
	access client.Access
}

func selectCluster(c *module.Call) (selection, error) {
	if c.Args.Bool("on_host") {
		return selectOnHost(c), nil
	}
	vars := variables{env: c.Env}
	flagFile, flagContext := c.Env.Cluster()
	// A context belongs to its own kubeconfig, so one of a weaker level is not carried over to another file.
	s := selection{file: c.Args.String("kubeconfig"), context: c.Args.String("context")}
	if s.file == "" {
		s.context = cmp.Or(s.context, flagContext)
		if flagFile != "" {
			return selection{file: flagFile, context: s.context}, nil
		}
		s.file = vars.text("kubeconfig")
		s.context = cmp.Or(s.context, vars.text("kube_context"))
	}
	if s.file != "" {
		s.file = source.Join(vars.text("inventory_dir"), s.file)
	} else if !c.Env.IsLocal() {
		s.host = c.Hostname
	}
	return s, vars.err
}

// selectOnHost follows Ansible's rules, in which the variable kubeconfig means nothing.
func selectOnHost(c *module.Call) selection {
	flagFile, flagContext := c.Env.Cluster()
	s := selection{file: setting(c, "kubeconfig", "K8S_AUTH_KUBECONFIG", "KUBECONFIG"), context: setting(c, "context", "K8S_AUTH_CONTEXT")}
	if s.file == "" {
		s.context = cmp.Or(s.context, flagContext)
		if flagFile != "" {
			return selection{file: flagFile, context: s.context}
		}
	}
	if !c.Env.IsLocal() {
		s.host, s.file = c.Hostname, cmp.Or(s.file, "~/.kube/config")
	} else if found, err := c.Env.FindFile(s.file); s.file != "" && err == nil {
		s.file = found
	}
	return s
}

// onHostArg is off in HCL, where all tasks of a host reach the same cluster, unless they name another.
func onHostArg() module.Arg {
	return module.Flag("on_host", false, "Find the cluster as Ansible does: by the task's arguments and environment, or else in the host's "+
		"~/.kube/config. Without it, the cluster is found as for kube. It is on by default in YAML.").WithAnsibleDefault(value.Bool(true))
}

// setting is an argument or, with on_host, the variable of the task's environment that stands for it.
func setting(c *module.Call, arg string, variables ...string) string {
	text := c.Args.String(arg)
	if !c.Args.Bool("on_host") || c.Host == nil {
		return text
	}
	for _, name := range variables {
		text = cmp.Or(text, c.Host.Environment()[name])
	}
	return text
}

// isOnOtherHost reports whether only a task of another host can read the kubeconfig.
func (s selection) isOnOtherHost(c *module.Call) bool { return s.host != "" && s.host != c.Hostname }

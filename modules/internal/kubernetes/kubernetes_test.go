package kubernetes

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/kube/manifest"
	"github.com/runner/runner/internal/kube/prune"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

type texts = map[string]string

// env is a playbook with nothing but variables and flags.
type env struct {
	module.Env
	variables, flags texts
	local            bool
	unrendered       *bool
}

func (e env) Variable(name string) (value.Value, error) { return argsOf(e.variables)[name], nil }
func (e env) Cluster() (string, string)                 { return e.flags["kubeconfig"], e.flags["context"] }
func (e env) IsLocal() bool                             { return e.local }
func (e env) Unrendered()                               { *e.unrendered = true }

func argsOf(given texts) module.Args {
	args := module.Args{}
	for name, text := range given {
		args[name] = value.String(text)
	}
	return args
}

func TestWhichCluster(t *testing.T) {
	inventory := texts{"inventory_dir": "/inv", "kubeconfig": "var", "kube_context": "var"}
	for name, c := range map[string]struct {
		args texts
		env  env
		want selection
	}{
		"the task's own": {
			texts{"kubeconfig": "own"}, env{variables: inventory, flags: texts{"context": "f"}}, selection{file: "/inv/own"},
		},
		"the flag":               {nil, env{variables: inventory, flags: texts{"kubeconfig": "flag"}}, selection{file: "flag"}},
		"the flag's context":     {nil, env{variables: inventory, flags: texts{"context": "f"}}, selection{file: "/inv/var", context: "f"}},
		"the variables":          {nil, env{variables: inventory}, selection{file: "/inv/var", context: "var"}},
		"the control machine's":  {texts{"context": "own"}, env{local: true}, selection{context: "own"}},
		"the host that it is on": {nil, env{}, selection{host: "delegate"}},
	} {
		s, err := selectCluster(&module.Call{Args: argsOf(c.args), Env: c.env, Hostname: "delegate", InventoryHostname: "worker"})
		require.NoError(t, err)
		require.Equal(t, c.want, s, name)
	}
}

func TestMistakesInAKubeTask(t *testing.T) {
	for want, args := range map[string]texts{
		"kind goes with name":      {"kind": "Node", "name": "a", "state": "present"},
		"needs checksum":           {"src": "https://a.example/a.yaml"},
		"checksum goes with a URL": {"src": "a.yaml", "checksum": "sha256:0"},
	} {
		require.ErrorContains(t, newClusters().checkKube(&module.Call{Args: argsOf(args)}), want)
	}
}

func TestTaints(t *testing.T) {
	for taint, valid := range map[string]bool{
		"a=b:NoSchedule": true, "a-b:NoExecute": true, "a-": true, "a:NoSchedule-": true, "a": false, "a=b": false, "a:Never": false,
	} {
		require.Equal(t, valid, checkTaints(value.Strings([]string{taint})) == nil, taint)
	}
}

func TestWhoMayStillNeedAnObject(t *testing.T) {
	objects, err := manifest.Parse([]byte("{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: web}}"))
	require.NoError(t, err)
	own, other := &module.Role{Block: "own"}, &module.Role{Block: "other"}
	for name, c := range map[string]struct {
		call    module.Call
		unknown bool
		want    string
	}{
		"a task of the role that was skipped": {module.Call{Role: own}, false, ""},
		"its handler":                         {module.Call{Role: own, Handler: true}, false, "own"},
		"a task outside it":                   {module.Call{}, false, "the task at site.hcl:3 applies it"},
		"another role":                        {module.Call{Role: other}, false, "the task at site.hcl:3 applies it"},
		"a role that is to be removed":        {module.Call{Role: &module.Role{Block: "other", Absent: true}}, false, ""},
		"a handler that only a run can tell": {
			module.Call{Role: own, Handler: true}, true, "the handler at site.hcl:3 may apply it, and only running that would tell",
		},
		"such a handler of another role": {module.Call{Role: other, Handler: true}, true, ""},
		"such a handler that deletes":    {module.Call{Role: own, Handler: true, Args: argsOf(texts{"state": "absent"})}, true, ""},
	} {
		// The task's host has not been asked for its cluster, which therefore may be the same.
		cs := newClusters()
		c.call.Env, c.call.Hostname, c.call.Where = env{unrendered: new(false)}, "far", source.Line("site.hcl", 3)
		if c.unknown {
			cs.Unchecked(&c.call)
		} else {
			require.NoError(t, cs.expect(&c.call, objects))
		}
		want := prune.Need{Reason: c.want}
		if c.want == "own" {
			want = prune.Need{Own: true}
		}
		require.Equal(t, want, cs.whyNeeded(t.Context(), &module.Call{Role: own, Hostname: "near"}, objects[0]), name)
	}
}

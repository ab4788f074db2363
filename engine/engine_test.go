package engine_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/runner/runner/engine"
	"github.com/runner/runner/modules"
	"github.com/runner/runner/tests/lab"
)

func run(t *testing.T, options engine.Options, playbook string) (messages []string, err error) {
	options.Playbook = filepath.Join(t.TempDir(), "site.hcl")
	require.NoError(t, os.WriteFile(options.Playbook, []byte(playbook), 0o644))
	if options.Inventories == nil {
		options.Inventories = []string{"a,"}
		options.Connection = "local"
	}
	r, err := engine.Load(t.Context(), options)
	if err == nil {
		_, err = r.Run(t.Context(), func(e engine.Event) {
			if e.Kind == engine.TaskEvent {
				messages = append(messages, string(e.Status)+" "+e.Msg)
			}
		})
	}
	return messages, err
}

func TestExpressions(t *testing.T) {
	for expression, want := range map[string]string{
		`[word && true, !off, off ? [1] : { a = 1 }, true ? 1 : "a"]`:                        `[true,true,{"a":1},1]`,
		`[defined(none), can(none), defined(m.q.r), defined(m.a), try(m.q, 2)]`:              `[false,true,false,true,2]`,
		`[keys(m) == ["a"], [for x in [m, m] : x.a][*], false && m.missing]`:                 `[true,[1,1],false]`,
		`[cidrhost("192.0.2.0/24", 5), cidrsubnets("192.0.2.0/24", 1, 2), sha1("")]`:         `["192.0.2.5",["192.0.2.0/25","192.0.2.128/26"],"da39a3ee5e6b4b0d3255bfef95601890afd80709"]`,
		`[image("busybox"), image("quay.io/a/b:1@sha256:${sha256("")}"), image(image("x"))]`: `["r.example/p/library/busybox","r.example/p/a/b:1@sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855","r.example/p/library/x"]`,
		`[hostvars[inventory_hostname].word, yamldecode("a: yes"), merge(m, { b = 2 })]`:     `["yes",{"a":true},{"a":1,"b":2}]`,
	} {
		messages, err := run(t, engine.Options{
			ExtraVars: []string{"word=yes off=False image_registry=r.example/p", `{"none": null, "m": {"a": 1}}`},
		},
			"play \"p\" {\nhosts = \"all\"\ntask \"t\" {\ndebug { msg = "+expression+" }\n}\n}\n")
		require.NoError(t, err)
		assert.Equal(t, []string{"ok " + want}, messages)
	}
}

func TestAVariableMayGatherFromAllHosts(t *testing.T) {
	for expression, want := range map[string]string{
		"groups.all | map('extract', hostvars) | map(attribute='name') | join(' ')":                              "a b",
		"groups.all | map('extract', hostvars) | rejectattr('name', 'eq', 'a') | map(attribute='name') | list":   `["b"]`,
		"(groups.all | map('extract', hostvars) | sort(attribute='name', reverse=true) | first).name":            "b",
		"['name' in ('a' | extract(hostvars)), groups.all | map('extract', hostvars) | map('length') | min > 3]": "[true,true]",
		"hostvars | dict2items | map(attribute='value.name') | list":                                             `["a","b"]`,
	} {
		vars, err := json.Marshal(map[string]string{"name": "{{ inventory_hostname }}", "x": "{{ " + expression + " }}"})
		require.NoError(t, err)
		messages, err := run(t, engine.Options{Inventories: []string{"a,b,"}, ExtraVars: []string{string(vars)}},
			"play \"p\" {\nhosts = \"a\"\ntask \"t\" {\ndebug { msg = x }\n}\n}\n")
		require.NoError(t, err)
		assert.Equal(t, []string{"ok " + want}, messages, expression)
	}
}

func TestExtractEvaluatesOnlyTheAttributeThatIsTaken(t *testing.T) {
	// If it is ever evaluated, sensitive() leaves its trace in the output.
	file := filepath.Join(t.TempDir(), "vars.hcl")
	require.NoError(t, os.WriteFile(file, []byte(`unused = sensitive("marker")`), 0o644))
	for filters, want := range map[string]string{"map(attribute='inventory_hostname')": "ok marker 1", "map('to_json')": "ok ******** 1"} {
		vars := fmt.Sprintf(`{"x": "{{ groups.all | map('extract', hostvars) | %s | length }}"}`, filters)
		messages, err := run(t, engine.Options{ExtraVars: []string{"@" + file, vars}},
			"play \"p\" {\nhosts = \"a\"\ntask \"t\" {\ndebug { msg = \"marker ${x}\" }\n}\n}\n")
		require.NoError(t, err)
		assert.Equal(t, []string{want}, messages)
	}
}

func TestThrottleAndForksBoundTheHostsAtWork(t *testing.T) {
	for attribute, want := range map[string]int64{"throttle = 2": 2, "": 3} {
		var active, most atomic.Int64
		counting := &modules.Module{Name: "count", Plan: func(context.Context, *modules.Call) (modules.Plan, error) {
			now := active.Add(1)
			defer active.Add(-1)
			for deadline := time.Now().Add(200 * time.Millisecond); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
				if now > most.Load() {
					most.Store(now)
				}
			}
			return modules.Plan{}, nil
		}}
		_, err := run(t, engine.Options{Inventories: []string{"h[1:6],"}, Forks: 3, Modules: []*modules.Module{counting}},
			"play \"p\" {\nhosts = \"all\"\nstrategy = \"free\"\ntask \"t\" {\ncount {}\n"+attribute+"\n}\n}\n")
		require.NoError(t, err)
		require.Equal(t, want, most.Load())
	}
}

func TestNoGoroutineOutlivesARun(t *testing.T) {
	dir := t.TempDir()
	server, err := lab.StartSSHD(dir, nil)
	require.NoError(t, err)
	defer server.Stop()
	cluster, err := lab.StartCluster(dir + "/home/.kube")
	require.NoError(t, err)
	defer cluster.Stop()
	hosts, err := server.Inventory(3, dir)
	require.NoError(t, errors.Join(err, os.Rename(cluster.Kubeconfig, dir+"/home/.kube/config"),
		os.WriteFile(dir+"/hosts", []byte(hosts+"[local]\nlocalhost ansible_connection=local\n"), 0o644)))
	t.Setenv("HOME", dir)

	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	messages, err := run(t, engine.Options{Inventories: []string{dir + "/hosts"}, ExtraVars: []string{"kube_wait_ready=false"}}, `
		play "hosts" {
		  hosts = "all"
		  task "slow" {
		    shell { cmd = "sleep 30" }
		    timeout       = 0.5
		    ignore_errors = true
		  }
		}
		play "cluster" {
		  hosts = "fleet"
		  role "metrics-server" {}
		}`)
	require.NoError(t, err)
	require.Contains(t, strings.Join(messages, "\n"), "created Deployment")
	require.NotContains(t, strings.Join(messages, "\n"), "failed")
}

func TestATimeThatWasReadDoesNotMove(t *testing.T) {
	show := "task \"show\" {\ndebug { msg = ansible_date_time.epoch }\n}\n"
	messages, err := run(t, engine.Options{},
		"play \"p\" {\nhosts = \"a\"\n"+show+"task \"wait\" {\ncommand { argv = [\"sleep\", 1] }\n}\n"+show+"}\nplay \"q\" {\nhosts = \"a\"\n"+show+"}\n")
	require.NoError(t, err)
	assert.Equal(t, messages[0], messages[2])
	assert.Equal(t, messages[0], messages[3])
}

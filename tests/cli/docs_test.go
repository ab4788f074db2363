package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
	"github.com/runner/runner/tests/lab/labtest"
)

// example is a fenced block of the manual. One whose first line is "# FILE" is that file.
type example struct{ language, file, text string }

var fencedBlock = regexp.MustCompile("(?s)```(\\w*)\n(?:# (\\S+\\.\\w+)\n)?(.*?)```")

func TestTheExamplesInTheDocsRun(t *testing.T) {
	t.Parallel()
	cluster := labtest.NewProject(t).Cluster(t, "cluster")
	pages, err := filepath.Glob("../../docs/*.md")
	require.NoError(t, err)
	for _, page := range append(pages, "../../README.md") {
		t.Run(filepath.Base(page), func(t *testing.T) {
			text, err := os.ReadFile(page)
			require.NoError(t, err)
			p := labtest.NewProject(t)
			p.Env = append(p.Env, "KUBECONFIG="+cluster.Kubeconfig, "EDITOR=ls", "LC_ALL=C.UTF-8")
			require.NoError(t, os.CopyFS(p.Path("inventory"), os.DirFS("../../inventory")))
			require.NoError(t, os.Remove(p.Path("inventory/group_vars/all/demo.yml")))
			p.Write("inventory/group_vars/all/test.yml",
				"{kube_wait_ready: false, metallb_webhook_failure_policy: Ignore, runner_state_dir: "+p.Path("state")+"}")
			p.Write("cluster.hcl", `import "builtin:cluster.hcl" {}`)
			p.Write("site.hcl", labtest.PlayOf([]labtest.ContractCase{{Name: "ping", Module: "ping {}"}}, ""))
			var examples []example
			for _, match := range fencedBlock.FindAllStringSubmatch(string(text), -1) {
				examples = append(examples, example{match[1], match[2], match[3]})
				if match[2] != "" {
					p.Write(match[2], match[3])
				}
			}
			for _, e := range examples {
				runExample(t, p, e)
			}
		})
	}
}

func runExample(t *testing.T, p *labtest.Project, e example) {
	switch {
	case e.file == "site.hcl":
		require.NotEmpty(t, p.Run("-i", "inventory", e.file).Tasks)
		require.Zero(t, p.Run("-i", "inventory", e.file).Changed)
	case e.file == "site.yml":
		// Ansible's side of a comparison: it must leave nothing for the page's site.hcl to do.
		ansible := &labtest.Project{T: t, Dir: p.Dir, Env: lab.AnsibleEnv(p.Path("home"))}
		require.Regexp(t, "changed=[1-9]", ansible.Must("ansible-playbook", "-i", "inventory/hosts.ini", e.file))
		require.Zero(t, p.Run("-i", "inventory", "site.hcl").Changed)
	case e.file != "":
	case e.language == "yaml":
		checkVariablesExample(t, p, e.text)
	case e.language == "sh":
		runShellExample(t, p, e.text)
	case e.language == "console":
		command, shown, _ := strings.Cut(e.text, "\n")
		out := p.Must("sh", "-c", strings.TrimPrefix(command, "$ "))
		for _, task := range regexp.MustCompile(`\S+ : .*\]`).FindAllString(shown, -1) {
			require.Contains(t, out, task)
		}
	case e.language == "mermaid" || e.language == "text": // a picture, or recorded output that needs a mistake or another cluster
	case e.language == "lua":
		p.Write("example.lua", e.text)
		p.Must("nvim", "--headless", "--clean", "-n", "-l", "example.lua")
	case e.language == "json":
		checkEventsExample(t, p, e.text)
	default:
		t.Errorf("nothing runs this block. If it is a file, name it in its first line:\n%s", e.text)
	}
}

// checkVariablesExample only renders, since the variables may be those that make a node of the host.
func checkVariablesExample(t *testing.T, p *labtest.Project, text string) {
	for _, name := range []string{"calico.yaml", "bin/kubeadm", "bin/kubelet", "bin/kubectl"} {
		p.Write("inventory/files/"+name, "")
	}
	p.Write("example.yml", text)
	args := []string{"-i", "inventory", "cluster.hcl", "-e", "vault_registry_password=secret ip=192.0.2.1"}
	effects := func(more ...string) string {
		return p.Offline("render", append(more, args...)...) + p.Offline("images", append(more, args...)...)
	}
	require.NotEqual(t, effects(), effects("-e", "@example.yml"), "the example has no effect")
	said, _ := p.Command("runner", append([]string{"validate", "-e", "@example.yml"}, args...)...).CombinedOutput()
	require.Equal(t, "cluster.hcl is valid for this inventory.\n", string(said))
}

// shellForExamples tones down the commands that would need the network or real nodes, and that other tests run in full.
const shellForExamples = `set -e
docker() { :; }
go() { :; }
make() { command make --dry-run -C "$REPO" "$@"; }
runner() {
  case "$*" in
    images*--*) command runner "$@" --help ;;
    *"-i mycluster"*builtin:*) for playbook; do :; done; command runner validate -i mycluster "$playbook" ;;
    *"-i mycluster"*) command runner "$@" --help ;;
    *confirm=true*) command runner validate -i nodes.ini "$@" ;;
    *--detailed-exitcode*) command runner "$@" || [ $? = 3 ] ;;
    *) command runner "$@" ;;
  esac
}
`

func runShellExample(t *testing.T, p *labtest.Project, text string) {
	p.Write("nodes.ini", "[kube_node]\nworker3\n")
	p.Write("mycluster/hosts.ini", "[kube_control_plane]\nnode1\n")
	withRepo := &labtest.Project{T: t, Dir: p.Dir, Env: append(slices.Clone(p.Env), "REPO="+lab.Root())}
	withRepo.Must("sh", "-c", shellForExamples+text)
}

func checkEventsExample(t *testing.T, p *labtest.Project, text string) {
	byKind := func(lines string) map[any]map[string]any {
		events := map[any]map[string]any{}
		for line := range strings.Lines(lines) {
			var event map[string]any
			require.NoError(t, json.Unmarshal([]byte(line), &event))
			events[event["event"]] = event
		}
		return events
	}
	printed := byKind(p.Run("-i", "inventory", "site.hcl").Output)
	for kind, shown := range byKind(text) {
		for key, v := range shown {
			require.IsType(t, v, printed[kind][key], key)
		}
	}
}

func TestTheCommandsOfTheExampleWorkflowRun(t *testing.T) {
	t.Parallel()
	workflow, err := os.ReadFile("../../examples/workflow/runner.yml")
	require.NoError(t, err)
	p := labtest.NewProject(t)
	p.Write("inventory/hosts.ini", "localhost ansible_connection=local")
	p.Write("cluster.hcl", "play \"p\" {\nhosts = \"all\"\ntask \"t\" {\ncopy {\ncontent = \"new\"\ndest = \"out\"\n}\n}\n}\n")
	for _, command := range regexp.MustCompile(`run: (runner .*)`).FindAllSubmatch(workflow, -1) {
		p.Must("sh", "-c", string(command[1]))
	}
	require.Equal(t, "new", p.Read("out"))
	require.Contains(t, p.Read("plan.md"), "+new")
	require.NotContains(t, p.Read("drift.md"), "Would change")
}

//go:build system

package twins

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
	"github.com/runner/runner/tests/lab/labtest"
)

// outcome is what one tool made of a playbook.
type outcome struct {
	// answer is what is compared: the exit code, each host's tasks, and each host's files.
	answer string
	// output is all that the tool printed.
	output string
}

func withAnsible(t *testing.T, playbook *txtar.Archive) outcome {
	program, err := lab.AnsiblePlaybookOf(*judge)
	require.NoError(t, err)
	env, err := lab.AnsibleEvents(t.TempDir())
	require.NoError(t, err)
	// A new login in the middle of a run would see what the playbook has changed, so a connection must outlast the slowest run.
	env = append(env, "ANSIBLE_PIPELINING=1", "ANSIBLE_TIMEOUT=120",
		"ANSIBLE_SSH_ARGS=-o ControlMaster=auto -o ControlPersist=30m -o ServerAliveInterval=20")
	return run(t, playbook, program, nil, env...)
}

func withRunner(t *testing.T, version string, playbook *txtar.Archive) outcome {
	return run(t, playbook, labtest.Runner(), []string{"--output", "json", "--ansible-version", version})
}

// run boots fresh hosts, which is quicker than cleaning used ones.
func run(t *testing.T, playbook *txtar.Archive, program string, flags []string, env ...string) outcome {
	// The path of a test's own folder is too long for ssh's control socket.
	dir, err := os.MkdirTemp("", "twins")
	require.NoError(t, err)
	defer func() { assert.NoError(t, os.RemoveAll(dir)) }()
	require.NoError(t, txtar.Write(playbook, dir))

	network, err := lab.StartNetwork()
	require.NoError(t, err)
	defer func() { assert.NoError(t, network.Stop()) }()
	boxes, err := network.Boot(Hosts)
	require.NoError(t, err)
	for _, box := range boxes {
		_, err := box.Run(Prepare)
		require.NoError(t, err)
	}
	inventory, err := network.Inventory(dir + "/home")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(dir+"/hosts", []byte(inventory), 0o644))

	var stdout, stderr strings.Builder
	cmd := network.Command(program, "-i", "hosts", "-i", "groups", "site.yml")
	cmd.Args = append(cmd.Args, flags...)
	cmd.Args = append(cmd.Args, strings.Fields(string(playbook.Comment))...)
	cmd.Dir = dir
	cmd.Env = append([]string{"PATH=" + lab.Path(), "HOME=" + dir + "/home", "LC_ALL=C.UTF-8"}, env...)
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	require.NoError(t, cmd.Start())
	_ = cmd.Wait() // The exit code is part of the answer.

	statuses, err := Statuses(stdout.String())
	require.NoError(t, err)
	// A seed's tags may leave no task, but then the run goes well.
	refused := statuses == "" && !cmd.ProcessState.Success()
	require.False(t, refused, "%s ran no task:\n%s%s\n%s", program, &stdout, &stderr, txtar.Format(playbook))
	answer := fmt.Sprintf("exit code %d\n%s%s", cmd.ProcessState.ExitCode(), statuses, filesOf(t, boxes))
	return outcome{answer: answer, output: stdout.String() + stderr.String()}
}

func filesOf(t *testing.T, boxes []*lab.Box) string {
	var text strings.Builder
	for _, box := range boxes {
		files, err := box.Run(ListFiles)
		require.NoError(t, err)
		fmt.Fprintf(&text, "-- files of %s --\n%s", box.Name, files)
	}
	return text.String()
}

// compare runs runner. If it differs, the playbook's files are printed, and -artifacts keeps what both tools printed.
func compare(t *testing.T, version string, playbook *txtar.Archive, want string) {
	keep(t, "playbook.txtar", string(txtar.Format(playbook)))
	got := withRunner(t, version, playbook)
	keep(t, "runner.log", got.output)
	keep(t, "ansible.txt", want)
	keep(t, "runner.txt", got.answer)
	if got.answer != want {
		t.Errorf("%s\nThe flags and the files, for -playbook:\n%s", differences(want, got.answer), txtar.Format(playbook))
	}
}

// differences goes section by section, since the hosts' lines are so alike that one diff would pair the wrong ones.
func differences(want, got string) string {
	ansible := sections(want)
	runner := sections(got)
	all := maps.Clone(ansible)
	maps.Copy(all, runner)
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(all)) {
		text.Write(diff.Diff("Ansible: "+name, ansible[name], "runner: "+name, runner[name]))
	}
	return text.String()
}

func sections(answer string) map[string][]byte {
	archive := txtar.Parse([]byte(answer))
	byName := map[string][]byte{"exit code": archive.Comment}
	for _, section := range archive.Files {
		byName[section.Name] = section.Data
	}
	return byName
}

func ask(t *testing.T, playbook *txtar.Archive) string {
	got := withAnsible(t, playbook)
	keep(t, "ansible.log", got.output)
	return got.answer
}

func keep(t *testing.T, name, text string) {
	require.NoError(t, os.WriteFile(filepath.Join(t.ArtifactDir(), name), []byte(text), 0o644))
}

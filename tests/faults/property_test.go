package faults

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/runner/runner/tests/lab/labtest"
)

func TestPropertyLookingAheadChangesNoResult(t *testing.T) {
	t.Parallel()
	p := labtest.NewProject(t)
	tasks := []string{
		`file { path = "${root}/X" ; state = "directory" }`, `file { path = "${root}/X" ; state = "absent" }`,
		`file { path = "${root}/X" ; mode = "0600" }`,
		`file { path = "${root}/X" ; src = "Y" ; state = "link" ; force = true }`, `copy { content = "Y" ; dest = "${root}/X" }`,
		`lineinfile { path = "${root}/X" ; line = "Y" ; create = true }`,
		`command { argv = ["touch", "${root}/X"] ; creates = "${root}/X" }`,
		`copy { src = "${root}/Y" ; dest = "${root}/X" ; remote_src = true }`, `stat { path = "${root}/X" }`,
		`shell { cmd = "rm -rf ${root}/X" }` + "\nchanged_when = false",
		`file { path = "${root}/X" ; src = "${root}/Y" ; state = "hard" ; force = true }`,
		`stat { path = "${root}/X" }` + "\nregister = \"r\"\nchanged_when = try(r.stat.nlink > 1 || r.stat.size == 1, false)",
		`find { paths = "${root}/X" }` + "\nregister = \"r\"\nchanged_when = r.matched > 0",
	}
	name := rapid.SampledFrom([]string{"a", "b", "c", "a/b", "b/c"})
	// The hosts are one machine, and two of them share their folder through a link.
	p.Write("hosts", fmt.Sprintf("one root=%[1]s/own\ntwo root=%[1]s/shared\nalias root=%[1]s/link\n", p.Path("root")))
	only := rapid.SampledFrom([]string{"", "", "one", "two", "alias"})
	rapid.Check(t, func(t *rapid.T) {
		p := &labtest.Project{T: t, Dir: p.Dir, Env: p.Env}
		var cases []labtest.ContractCase
		for i, task := range rapid.SliceOfN(rapid.SampledFrom(tasks), 3, 12).Draw(t, "tasks") {
			module := strings.NewReplacer("X", name.Draw(t, "x"), "Y", name.Draw(t, "y")).Replace(task)
			if host := only.Draw(t, "only"); host != "" {
				module += fmt.Sprintf("\nwhen = inventory_hostname == %q", host)
			}
			cases = append(cases, labtest.ContractCase{Name: strconv.Itoa(i), Module: module + "\nignore_errors = true"})
		}
		p.Write("site.hcl", labtest.PlayOf(cases, ""))
		drift := rapid.SampledFrom([]string{"true", "rm -rf a", "echo x >>b", "chmod 640 c", "rm -rf b; ln -s c b"}).Draw(t, "drift")
		outcome := func(flags ...string) (results []any) {
			p.Must("sh", "-c", "rm -rf root; mkdir -p root/own root/shared; ln -s shared root/link")
			for range 3 {
				r := p.Run(append([]string{"-i", "hosts", "-c", "local", "-f", "1", "site.hcl"}, flags...)...)
				results = append(results, r.Statuses(), p.Tree("root"))
				p.Must("sh", "-c", "cd root/shared; "+drift+"; true")
			}
			return results
		}
		require.Equal(t, outcome("--no-look-ahead"), outcome())
	})
}

// A check gives each task the status that the run gives it, and changes no file.
func TestPropertyACheckAgreesWithTheRunOnFiles(t *testing.T) {
	t.Parallel()
	p := labtest.NewProject(t)
	p.Must("sh", "-c", "mkdir -p packed/d; echo packed >packed/d/f; ln packed/d/f packed/a; tar -C packed -cf packed.tar d a")
	tasks := []string{
		`file { path = "ROOT/X" ; state = "directory" }`, `file { path = "ROOT/X" ; state = "absent" }`,
		`file { path = "ROOT/X" ; mode = "0700" }`, `file { path = "ROOT/X" ; state = "directory" ; recurse = true ; mode = "go=" }`,
		`file { path = "ROOT/X" ; src = "Y" ; state = "link" ; force = true }`, `file { path = "ROOT/X" ; src = "ROOT/Y" ; state = "link" }`,
		`file { path = "ROOT/X" ; src = "ROOT/Y" ; state = "hard" ; force = true }`,
		`copy { content = "Y" ; dest = "ROOT/X" }`, `copy { content = "Y" ; dest = "ROOT/X" ; follow = true }`,
		`copy { src = "ROOT/Y" ; dest = "ROOT/X" ; remote_src = true }`, `lineinfile { path = "ROOT/X" ; line = "Y" ; create = true }`,
		`replace { path = "ROOT/X" ; regexp = "old" ; replace = "new" }`, `slurp { src = "ROOT/X" }`,
		`unarchive { src = "packed.tar" ; dest = "ROOT/X" }`,
		`stat { path = "ROOT/X" }` + "\nregister = \"r\"\nchanged_when = try(r.stat.isreg && r.stat.size == 4, false)",
		`find { paths = "ROOT/X" ; recurse = true }` + "\nregister = \"r\"\nchanged_when = r.matched == 1",
	}
	name := rapid.SampledFrom([]string{"a", "d", "l", "n", "d/f", "l/f", "l/n", "n/f"})
	rapid.Check(t, func(t *rapid.T) {
		p := &labtest.Project{T: t, Dir: p.Dir, Env: p.Env}
		var cases []labtest.ContractCase
		for i, task := range rapid.SliceOfN(rapid.SampledFrom(tasks), 8, 20).Draw(t, "tasks") {
			module := strings.NewReplacer("ROOT", p.Path("root"), "X\"", name.Draw(t, "x")+`"`, "Y\"", name.Draw(t, "y")+`"`).Replace(task)
			cases = append(cases, labtest.ContractCase{Name: strconv.Itoa(i), Module: module + "\nignore_errors = true"})
		}
		p.Write("site.hcl", labtest.PlayOf(cases, ""))
		p.Must("sh", "-c", "rm -rf root; mkdir -p root/d; echo old >root/d/f; ln root/d/f root/a; ln -s d root/l")
		before := p.Tree("root")
		checked := p.Run("-i", "h,", "-c", "local", "site.hcl", "--check")
		require.Equal(t, before, p.Tree("root"))
		ran := p.Run("-i", "h,", "-c", "local", "site.hcl")
		for i, task := range ran.Tasks {
			require.Equal(t, task.Status, checked.Tasks[i].Status, "%s\ncheck: %s\nrun: %s\nafter %v", cases[i].Module,
				checked.Tasks[i].Msg, task.Msg, cases[:i])
		}
	})
}

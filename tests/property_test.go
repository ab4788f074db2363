package tests

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestPropertyLookingAheadChangesNoResult(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	tasks := []string{
		`file { path = "${root}/X" ; state = "directory" }`, `file { path = "${root}/X" ; state = "absent" }`,
		`file { path = "${root}/X" ; mode = "0600" }`,
		`file { path = "${root}/X" ; src = "Y" ; state = "link" ; force = true }`, `copy { content = "Y" ; dest = "${root}/X" }`,
		`lineinfile { path = "${root}/X" ; line = "Y" ; create = true }`,
		`command { argv = ["touch", "${root}/X"] ; creates = "${root}/X" }`,
		`copy { src = "${root}/Y" ; dest = "${root}/X" ; remote_src = true }`, `stat { path = "${root}/X" }`,
		`shell { cmd = "rm -rf ${root}/X" }` + "\nchanged_when = false",
	}
	name := rapid.SampledFrom([]string{"a", "b", "c", "a/b"})
	rapid.Check(t, func(t *rapid.T) {
		p := &project{t, p.dir, p.env}
		var cases []contractCase
		for i, task := range rapid.SliceOfN(rapid.SampledFrom(tasks), 3, 12).Draw(t, "tasks") {
			module := strings.NewReplacer("X", name.Draw(t, "x"), "Y", name.Draw(t, "y")).Replace(task)
			cases = append(cases, contractCase{name: strconv.Itoa(i), module: module + "\nignore_errors = true"})
		}
		p.write("site.hcl", playOf(cases, ""))
		drift := rapid.SampledFrom([]string{"true", "rm -rf a", "echo x >>b", "chmod 640 c", "rm -rf b; ln -s c b"}).Draw(t, "drift")
		outcome := func(flags ...string) (results []any) {
			p.must("sh", "-c", "rm -rf root; mkdir root")
			for range 3 {
				r := p.run(append([]string{"-i", "h,", "-c", "local", "site.hcl", "-e", "root=" + p.path("root")}, flags...)...)
				results = append(results, r.statuses(), p.tree("root"))
				p.must("sh", "-c", "cd root; "+drift+"; true")
			}
			return results
		}
		require.Equal(t, outcome("--no-look-ahead"), outcome())
	})
}

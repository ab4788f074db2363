package tests

import (
	"encoding/json"
	"flag"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/runner/runner/tests/lab"
)

func seeded() {
	for name, setting := range map[string]string{"rapid.seed": "1", "rapid.checks": "25", "rapid.nofailfile": "true"} {
		given := false
		flag.Visit(func(f *flag.Flag) { given = given || f.Name == name })
		if !given {
			_ = flag.Set(name, setting)
		}
	}
}

func TestPropertyLookingAheadChangesNoResult(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	tasks := []string{
		`file { path = "${root}/X" ; state = "directory" }`, `file { path = "${root}/X" ; state = "absent" }`, `file { path = "${root}/X" ; mode = "0600" }`,
		`file { path = "${root}/X" ; src = "Y" ; state = "link" ; force = true }`, `copy { content = "Y" ; dest = "${root}/X" }`,
		`lineinfile { path = "${root}/X" ; line = "Y" ; create = true }`, `command { argv = ["touch", "${root}/X"] ; creates = "${root}/X" }`,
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

func awkwardText() *rapid.Generator[string] {
	parts := []string{" ", "'", `"`, "\n", "$(touch pwned)", "`touch pwned`", "{{ x }}", "{% if", "${y}", `\`, `\n`, "%s", "*", "é", ";", "#", ": ", "\t", "on", "\u0085"}
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(parts), 1, 5), func(chosen []string) string { return "-" + strings.Join(chosen, "") + "." })
}

func TestPropertyTextStaysText(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	require.NoError(t, lab.BusyBox(p.path("busybox")))
	p.write("t.j2", "{{ text }}")
	p.write("t.tpl", "{{ text }}")
	p.write("s.sh", `printf %s "$1" >"$2"`)
	p.write("site.hcl", playOf([]contractCase{
		{name: "dir", module: `file { path = text ; state = "directory" }`},
		{name: "copy", module: `copy { content = text ; dest = "${text}/${text}" }`},
		{name: "link", module: `file { src = text ; path = "${text}/link" ; state = "link" }`},
		{name: "remote", module: `copy { src = "${text}/${text}" ; dest = "${text}/remote" ; remote_src = true }`},
		{name: "jinja", module: `template { src = "t.j2" ; dest = "${text}/jinja" }`},
		{name: "pongo", module: `template { src = "t.tpl" ; dest = "${text}/pongo" }`},
		{name: "line", module: `lineinfile { line = text ; path = "${text}/line" ; create = true }`},
		{name: "block", module: `blockinfile { block = text ; path = "${text}/block" ; create = true }`},
		{name: "fetch", module: `fetch { src = "${text}/${text}" ; dest = "${text}/fetched" ; flat = true }`},
		{name: "script", module: `script { src = "s.sh" ; args = [text, "script"] ; chdir = text ; creates = "script" }`},
		{name: "stdin", module: `command { argv = ["tee", "stdin"] ; stdin = text ; stdin_add_newline = false ; chdir = text ; creates = "stdin" }`},
		{name: "shell", module: `shell { cmd = "printf %s ${quote(text)} >quoted; printf %s \"$T\" >env" ; chdir = text ; creates = "env" }`},
	}, "environment = { T = text }\n"))
	rapid.Check(t, func(t *rapid.T) {
		text := awkwardText().Draw(t, "text")
		p := &project{t, p.dir, append(slices.Clone(p.env), rapid.SampledFrom([]string{"A=", "PATH=" + p.path("busybox")}).Draw(t, "shell"))}
		unsafe := map[string]string{"__ansible_unsafe": text}
		vars, _ := json.Marshal(map[string]any{
			"text": unsafe, "metallb_enabled": true, "metallb_loadbalancer_class": unsafe, "kuberay_enabled": true, "shuffle_service_enabled": true,
			"metrics_server_enabled": true, "metrics_server_nodeselector": map[string]any{"k": unsafe},
			"ray_clusters": map[string]any{"r": map[string]any{"config_maps": map[string]any{"c": map[string]any{"k": unsafe}}}},
			"shuffle_service": map[string]any{
				"log4j2": unsafe, "controller": map[string]string{"image": "a"}, "webhook": map[string]string{"image": "a"},
				"coordinator": map[string]string{"image": "a"}, "shuffleServer": map[string]string{"image": "a"},
			},
		})
		p.write("vars.json", string(vars))
		defer os.RemoveAll(p.path(text))
		args := []string{"-i", "h,", "-c", "local", "site.hcl", "-e", "@vars.json"}
		p.run(args...)
		require.Zero(t, p.run(args...).changed)
		for _, name := range []string{text, "link", "remote", "jinja", "pongo", "fetched", "script", "stdin", "quoted", "env"} {
			require.Equal(t, text, p.read(text+"/"+name), name)
		}
		require.Equal(t, text+"\n", p.read(text+"/line"))
		require.NoFileExists(t, p.path("pwned"))
		require.NoFileExists(t, p.path(text+"/pwned"))

		p.write("cp", "[kube_control_plane]\nh\n")
		found := 0
		for _, object := range documents(t, p.must("runner", "render", "-i", "cp", "builtin:cluster.hcl", "-e", "@vars.json")) {
			everyField(object, func(key string, v any) {
				if list, _ := v.([]any); v == text || key == "args" && slices.Contains(list, any("--lb-class="+text)) {
					found++
				}
			})
		}
		require.Equal(t, 5, found)
	})
}

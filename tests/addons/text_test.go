package tests

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/runner/runner/cmd/runner/internal/reference"
	"github.com/runner/runner/internal/kube/kubemodule"
	"github.com/runner/runner/modules/builtin"
	"github.com/runner/runner/tests/lab"
)

func awkwardParts() []string {
	return []string{
		" ", "'", `"`, "\n", "$(touch pwned)", "`touch pwned`", "{{ x }}", "{% if", "${y}", `\`, `\n`,
		"%s", "*", "é", ";", "#", ": ", "\t", "on", "\u0085", "\n---\n",
	}
}

func awkwardText() *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(awkwardParts()), 1, 5), func(chosen []string) string {
		return "-" + strings.Join(chosen, "") + "."
	})
}

// literal marks text in a variables file as no template.
func literal(text string) map[string]string { return map[string]string{"__ansible_unsafe": text} }

func textCases() []contractCase {
	return []contractCase{
		{name: "dir", module: `file { path = text ; state = "directory" }`},
		{name: "copy", module: `copy { content = text ; dest = "${text}/${text}" }`},
		{name: "link", module: `file { src = text ; path = "${text}/link" ; state = "link" }`},
		{name: "remote", module: `copy { src = "${text}/${text}" ; dest = "${text}/remote" ; remote_src = true }`},
		{name: "jinja", module: `template { src = "t.j2" ; dest = "${text}/jinja" }`},
		{name: "pongo", module: `template { src = "t.tpl" ; dest = "${text}/pongo" }`},
		{name: "line", module: `lineinfile { line = text ; path = "${text}/line" ; create = true }`},
		{name: "block", module: `blockinfile { block = text ; path = "${text}/block" ; create = true }`},
		{name: "seed", module: `copy { content = "SEED" ; dest = "${text}/replaced" ; force = false }`},
		{name: "replace", module: `replace { path = "${text}/replaced" ; regexp = "SEED" ; replace = replace(text, "\\", "\\\\") }`},
		{name: "fetch", module: `fetch { src = "${text}/${text}" ; dest = "${text}/fetched" ; flat = true }`},
		{name: "script", module: `script { src = "s.sh" ; args = [text, "script"] ; chdir = text ; creates = "script" }`},
		{
			name: "stdin", module: `command { argv = ["tee", "stdin"] ; stdin = text ; stdin_add_newline = false ; chdir = text ; creates = "stdin" }`,
		},
		{
			name: "shell", module: `shell { cmd = "printf %s ${quote(text)} >quoted; printf %s \"$T\" >env" ; chdir = text ; creates = "env" }`,
		},
		{name: "download", module: `get_url { url = "${url}?${urlencode(text)}" ; dest = "${text}/got" }`},
		{name: "archive", module: `unarchive { src = "a.tar" ; dest = text }`},
		{name: "mount", module: `mount { path = "/${text}" ; src = text ; fstype = "nfs" ; state = "present" ; fstab = "${text}/fstab" }`},
		{name: "cron", module: `cron { name = one_line ; job = one_line ; user = "u" ; cron_file = abspath("${text}/cron") }`},
		{name: "sysctl", module: `sysctl { name = "a.b" ; value = one_line ; sysctl_file = "${text}/sysctl" ; reload = false }`},
		{name: "wait", module: `wait_for { path = "${text}/${text}" ; search_regex = regex_escape(text) ; timeout = 5 }`},
		{name: "stat", module: `stat { path = "${text}/link" }` + "\nregister = \"s\""},
		{name: "slurp", module: `slurp { src = "${text}/${text}" }` + "\nregister = \"read\""},
		{name: "find", module: `find { paths = text ; patterns = "-*" }` + "\nregister = \"found\""},
		{name: "uri", module: `uri { url = "${url}?${urlencode(text)}" ; return_content = true }` + "\nregister = \"answer\""},
		{name: "fact", module: `set_fact { kept = answer.content }`},
		{name: "host", module: `add_host { name = "added" ; given = text }`},
		{name: "same", module: `assert { that = [s.stat.lnk_target == text, base64decode(read.content) == text, found.files[0].path == "${text}/${text}", ` +
			`kept == text, hostvars.added.given == text] }`},
	}
}

func TestPropertyTextStaysTextInModules(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	require.NoError(t, lab.BusyBox(p.path("busybox")))
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		text, _ := url.QueryUnescape(r.URL.RawQuery)
		fmt.Fprint(w, text)
	}))
	defer web.Close()
	p.write("t.j2", "{{ text }}")
	p.write("t.tpl", "{{ text }}")
	p.write("s.sh", `printf %s "$1" >"$2"`)
	p.write("site.hcl", playOf(textCases(), "environment = { T = text }\n"))
	rapid.Check(t, func(t *rapid.T) {
		text := awkwardText().Draw(t, "text")
		oneLine := strings.ReplaceAll(text, "\n", "")
		p := &project{
			t, p.dir, append(slices.Clone(p.env), rapid.SampledFrom([]string{"A=", "PATH=" + p.path("busybox")}).Draw(t, "shell")),
		}
		p.writeJSON("vars.json", map[string]any{"text": literal(text), "one_line": literal(oneLine), "url": web.URL})
		var archive bytes.Buffer
		packer := tar.NewWriter(&archive)
		require.NoError(t,
			errors.Join(packer.AddFS(fstest.MapFS{"unpacked/" + text: {Data: []byte(text), Mode: 0o644},
				"unpacked": {Mode: fs.ModeDir | 0o755}}), packer.Close()))
		p.write("a.tar", archive.String())
		defer os.RemoveAll(p.path(text))

		args := []string{"-i", "h,", "-c", "local", "site.hcl", "-e", "@vars.json"}
		p.run(args...)
		require.Zero(t, p.run(args...).changed)
		for _, name := range []string{text, "link", "remote", "jinja", "pongo", "replaced", "fetched",
			"script", "stdin", "quoted", "env", "got", "unpacked/" + text} {
			require.Equal(t, text, p.read(text+"/"+name), name)
		}
		require.Equal(t, text+"\n", p.read(text+"/line"))
		require.Contains(t, p.read(text+"/block"), "\n"+text+"\n")
		require.Contains(t, p.read(text+"/cron"), " u "+oneLine+"\n")
		require.Equal(t, "a.b="+oneLine+"\n", p.read(text+"/sysctl"))
		require.NoFileExists(t, p.path("pwned"))
		require.NoFileExists(t, p.path(text+"/pwned"))
	})
}

// everyAddOn turns on the roles that render manifests, with text in the free-form parts of their structured variables.
func everyAddOn(p *project, text any) map[string]any {
	p.write("hosts", "[kube_control_plane]\nh\n")
	p.write("c.conf", "current-context: c\ncontexts: [{name: c, context: {cluster: c}}]\nclusters: [{name: c, cluster: {server: 'https://c.example'}}]\n")
	image := map[string]string{"image": "a"}
	return map[string]any{
		"metallb_enabled": true, "metrics_server_enabled": true, "shuffle_service_enabled": true,
		"kuberay_enabled": true, "kosmos_enabled": true,
		"metallb_config": map[string]any{"layer3": map[string]any{"metallb_peers": map[string]any{"p": map[string]any{
			"password": text, "peer_address": "192.0.2.1", "peer_asn": 1, "my_asn": 2, "address_pool": []string{"a"},
		}}}},
		"metrics_server_nodeselector": map[string]any{"k": text},
		"shuffle_service": map[string]any{
			"log4j2": text, "controller": image, "webhook": image, "coordinator": image, "shuffleServer": image,
		},
		"ray_clusters":              map[string]any{"r": map[string]any{"config_maps": map[string]any{"c": map[string]any{"k": text}}}},
		"kosmos_control_kubeconfig": "c.conf",
		"kosmos_clusters":           map[string]any{"a": map[string]any{"kubeconfig": "c.conf", "default_nic": text}},
	}
}

func renderAddOns(p *project, vars map[string]any) *exec.Cmd {
	p.writeJSON("vars.json", vars)
	return p.command("runner", "render", "--show-secrets", "-i", "hosts", "builtin:cluster.hcl", "-e", "@vars.json")
}

func TestPropertyTextStaysTextInRoles(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	rapid.Check(t, func(t *rapid.T) {
		text := awkwardText().Draw(t, "text")
		p := &project{t, p.dir, p.env}
		out, err := renderAddOns(p, everyAddOn(p, literal(text))).CombinedOutput()
		require.NoError(t, err, "%s", out)
		var holders []string
		for _, object := range documents(t, string(out)) {
			everyField(object, func(key string, v any) {
				if v == text {
					holders = append(holders, fmt.Sprint(object["kind"], " ", key))
				}
			})
		}
		require.ElementsMatch(t, []string{
			"BGPPeer password", "Deployment k", "ConfigMap log4j2.xml", "ConfigMap k", "Cluster defaultNICName",
		}, holders)
	})
}

func TestEachTextVariableOfARoleIsRefusedOrStaysText(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	text := "-MARK" + strings.Join(awkwardParts(), "") + "."
	library, arrived := reference.New(builtin.Modules(kubemodule.New()), nil), 0
	for _, role := range []string{"metallb", "metrics-server", "shuffle-service", "kuberay", "kosmos"} {
		entry, err := library.Entry(role)
		require.NoError(t, err)
		for _, variable := range entry.Items {
			given, ok := map[string]any{"string": literal(text), "list(string)": []any{literal(text)},
				"map(string)": map[string]any{"k": literal(text)}}[variable.Type]
			if !ok {
				continue
			}
			vars := everyAddOn(p, "plain")
			vars[variable.Name] = given
			out, err := renderAddOns(p, vars).CombinedOutput()
			if err != nil {
				assert.NotRegexp(t, "(?i)invalid manifest", string(out), variable.Name)
				continue
			}
			for _, object := range documents(t, string(out)) {
				everyField(object, func(_ string, v any) {
					list, _ := v.([]any)
					for _, item := range append(list, v) {
						if found, _ := item.(string); strings.Contains(found, "MARK") {
							arrived++
							assert.Contains(t, found, text, variable.Name)
						}
					}
				})
			}
		}
	}
	require.Greater(t, arrived, 20)
}

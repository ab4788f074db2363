package addons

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
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/runner/runner/tests/lab"
	"github.com/runner/runner/tests/lab/labtest"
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

func textCases() []labtest.ContractCase {
	return []labtest.ContractCase{
		{Name: "dir", Module: `file { path = text ; state = "directory" }`},
		{Name: "copy", Module: `copy { content = text ; dest = "${text}/${text}" }`},
		{Name: "link", Module: `file { src = text ; path = "${text}/link" ; state = "link" }`},
		{Name: "remote", Module: `copy { src = "${text}/${text}" ; dest = "${text}/remote" ; remote_src = true }`},
		{Name: "jinja", Module: `template { src = "t.j2" ; dest = "${text}/jinja" }`},
		{Name: "pongo", Module: `template { src = "t.tpl" ; dest = "${text}/pongo" }`},
		{Name: "line", Module: `lineinfile { line = text ; path = "${text}/line" ; create = true }`},
		{Name: "block", Module: `blockinfile { block = text ; path = "${text}/block" ; create = true }`},
		{Name: "seed", Module: `copy { content = "SEED" ; dest = "${text}/replaced" ; force = false }`},
		{Name: "replace", Module: `replace { path = "${text}/replaced" ; regexp = "SEED" ; replace = replace(text, "\\", "\\\\") }`},
		{Name: "fetch", Module: `fetch { src = "${text}/${text}" ; dest = "${text}/fetched" ; flat = true }`},
		{Name: "script", Module: `script { src = "s.sh" ; args = [text, "script"] ; chdir = text ; creates = "script" }`},
		{
			Name: "stdin", Module: `command { argv = ["tee", "stdin"] ; stdin = text ; stdin_add_newline = false ; chdir = text ; creates = "stdin" }`,
		},
		{
			Name: "shell", Module: `shell { cmd = "printf %s ${quote(text)} >quoted; printf %s \"$T\" >env" ; chdir = text ; creates = "env" }`,
		},
		{Name: "download", Module: `get_url { url = "${url}?${urlencode(text)}" ; dest = "${text}/got" }`},
		{Name: "archive", Module: `unarchive { src = "a.tar" ; dest = text }`},
		{Name: "mount", Module: `mount { path = "/${text}" ; src = text ; fstype = "nfs" ; state = "present" ; fstab = "${text}/fstab" }`},
		{Name: "cron", Module: `cron { name = one_line ; job = one_line ; user = "u" ; cron_file = abspath("${text}/cron") }`},
		{Name: "sysctl", Module: `sysctl { name = "a.b" ; value = one_line ; sysctl_file = "${text}/sysctl" ; reload = false }`},
		{Name: "wait", Module: `wait_for { path = "${text}/${text}" ; search_regex = regex_escape(text) ; timeout = 5 }`},
		{Name: "stat", Module: `stat { path = "${text}/link" }` + "\nregister = \"s\""},
		{Name: "slurp", Module: `slurp { src = "${text}/${text}" }` + "\nregister = \"read\""},
		{Name: "find", Module: `find { paths = text ; patterns = "-*" }` + "\nregister = \"found\""},
		{Name: "uri", Module: `uri { url = "${url}?${urlencode(text)}" ; return_content = true }` + "\nregister = \"answer\""},
		{Name: "fact", Module: `set_fact { kept = answer.content }`},
		{Name: "host", Module: `add_host { name = "added" ; given = text }`},
		{Name: "same", Module: `assert { that = [s.stat.lnk_target == text, base64decode(read.content) == text, found.files[0].path == "${text}/${text}", ` +
			`kept == text, hostvars.added.given == text] }`},
	}
}

func TestPropertyTextStaysTextInModules(t *testing.T) {
	t.Parallel()
	p := labtest.NewProject(t)
	require.NoError(t, lab.BusyBox(p.Path("busybox")))
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		text, _ := url.QueryUnescape(r.URL.RawQuery)
		fmt.Fprint(w, text)
	}))
	defer web.Close()
	p.Write("t.j2", "{{ text }}")
	p.Write("t.tpl", "{{ text }}")
	p.Write("s.sh", `printf %s "$1" >"$2"`)
	p.Write("site.hcl", labtest.PlayOf(textCases(), "environment = { T = text }\n"))
	rapid.Check(t, func(t *rapid.T) {
		text := awkwardText().Draw(t, "text")
		oneLine := strings.ReplaceAll(text, "\n", "")
		p := &labtest.Project{
			T: t, Dir: p.Dir, Env: append(slices.Clone(p.Env), rapid.SampledFrom([]string{"A=", "PATH=" + p.Path("busybox")}).Draw(t, "shell")),
		}
		p.WriteJSON("vars.json", map[string]any{"text": literal(text), "one_line": literal(oneLine), "url": web.URL})
		var archive bytes.Buffer
		packer := tar.NewWriter(&archive)
		require.NoError(t,
			errors.Join(packer.AddFS(fstest.MapFS{"unpacked/" + text: {Data: []byte(text), Mode: 0o644},
				"unpacked": {Mode: fs.ModeDir | 0o755}}), packer.Close()))
		p.Write("a.tar", archive.String())
		defer os.RemoveAll(p.Path(text))

		args := []string{"-i", "h,", "-c", "local", "site.hcl", "-e", "@vars.json"}
		p.Run(args...)
		require.Zero(t, p.Run(args...).Changed)
		for _, name := range []string{text, "link", "remote", "jinja", "pongo", "replaced", "fetched",
			"script", "stdin", "quoted", "env", "got", "unpacked/" + text} {
			require.Equal(t, text, p.Read(text+"/"+name), name)
		}
		require.Equal(t, text+"\n", p.Read(text+"/line"))
		require.Contains(t, p.Read(text+"/block"), "\n"+text+"\n")
		require.Contains(t, p.Read(text+"/cron"), " u "+oneLine+"\n")
		require.Equal(t, "a.b="+oneLine+"\n", p.Read(text+"/sysctl"))
		require.NoFileExists(t, p.Path("pwned"))
		require.NoFileExists(t, p.Path(text+"/pwned"))
	})
}

func renderAddOns(p *labtest.Project, vars map[string]any) *exec.Cmd {
	p.WriteJSON("vars.json", vars)
	return p.Command("runner", "render", "--show-secrets", "-i", "hosts", "builtin:cluster.hcl", "-e", "@vars.json")
}

func TestPropertyTextStaysTextInRoles(t *testing.T) {
	t.Parallel()
	p := labtest.NewProject(t)
	rapid.Check(t, func(t *rapid.T) {
		text := awkwardText().Draw(t, "text")
		p := &labtest.Project{T: t, Dir: p.Dir, Env: p.Env}
		out, err := renderAddOns(p, labtest.EveryAddOn(p, literal(text))).CombinedOutput()
		require.NoError(t, err, "%s", out)
		var holders []string
		for _, object := range labtest.Documents(t, string(out)) {
			labtest.EveryField(object, func(key string, v any) {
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
	p := labtest.NewProject(t)
	text := "-MARK" + strings.Join(awkwardParts(), "") + "."
	arrived := 0
	for _, role := range []string{"metallb", "metrics-server", "shuffle-service", "kuberay", "kosmos"} {
		for _, variable := range declaredVariables(t, role) {
			given, ok := map[string]any{"string": literal(text), "list(string)": []any{literal(text)},
				"map(string)": map[string]any{"k": literal(text)}}[variable.Type]
			if !ok {
				continue
			}
			vars := labtest.EveryAddOn(p, "plain")
			vars[variable.Name] = given
			out, err := renderAddOns(p, vars).CombinedOutput()
			if err != nil {
				assert.NotRegexp(t, "(?i)invalid manifest", string(out), variable.Name)
				continue
			}
			for _, found := range markedTexts(t, string(out)) {
				arrived++
				assert.Contains(t, found, text, variable.Name)
			}
		}
	}
	require.Greater(t, arrived, 20)
}

// markedTexts returns the strings in a manifest that hold MARK.
func markedTexts(t *testing.T, manifest string) (texts []string) {
	for _, object := range labtest.Documents(t, manifest) {
		labtest.EveryField(object, func(_ string, v any) {
			list, _ := v.([]any)
			for _, item := range append(list, v) {
				if found, _ := item.(string); strings.Contains(found, "MARK") {
					texts = append(texts, found)
				}
			}
		})
	}
	return texts
}

type declaredVariable struct{ Name, Type string }

// declaredVariables reads a role's variables from the reference, which another test keeps current.
func declaredVariables(t *testing.T, role string) (variables []declaredVariable) {
	page, err := os.ReadFile("../../docs/reference/role-variables.md")
	require.NoError(t, err)
	_, section, _ := strings.Cut(string(page), "\n## "+role+"\n")
	section, _, _ = strings.Cut(section, "\n## ")
	for _, row := range regexp.MustCompile("(?m)^\\| `(\\w+)` \\| `?([^|`]+)`? \\|").FindAllStringSubmatch(section, -1) {
		variables = append(variables, declaredVariable{row[1], row[2]})
	}
	require.NotEmpty(t, variables, role)
	return variables
}

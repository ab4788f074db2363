package lab

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Oversize is an input that lies past one of the limits. A test wants it refused, and a benchmark measures the cost.
type Oversize struct {
	Name string
	// Files adds to, or replaces, an inventory of one local host and a site.hcl that prints x.
	Files func() map[string]string
	// Command is runner's, before "-i inventory"; by default, a run of site.hcl.
	Command []string
	// Code and Want are the exit code, and a part of the refusal.
	Code int
	Want string
}

// Write puts the input in dir, and returns runner's arguments.
func (o Oversize) Write(dir string) ([]string, error) {
	files := map[string]string{"inventory/local": "localhost ansible_connection=local", "site.hcl": playWith("debug { msg = x }")}
	maps.Copy(files, o.Files())
	for name, text := range files {
		name = filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(text), 0o755)); err != nil {
			return nil, err
		}
	}
	if o.Command == nil {
		o.Command = []string{"site.hcl"}
	}
	return append(slices.Clone(o.Command), "-i", "inventory"), nil
}

// Oversizes lists inputs past the limits of files, hosts, variables, playbooks, templates and output.
func Oversizes() []Oversize {
	return slices.Concat(oversizeFiles(), oversizeYAML(), oversizeHosts(), oversizeVariables(),
		oversizePlaybooks(), oversizeTemplates(), oversizeOutput())
}

const allVars = "inventory/group_vars/all.yml"

func playWith(task string) string {
	return "play \"p\" {\nhosts = \"localhost\"\ntask \"t\" {\n" + task + "\n}\n}\n"
}

// refused is an input of one file that is refused before the run.
func refused(name, want, file string, text func() string) Oversize {
	return Oversize{Name: name, Want: want, Code: 1, Files: func() map[string]string { return map[string]string{file: text()} }}
}

func fixed(text string) func() string { return func() string { return text } }

func repeated(before, unit string, count int, after string) func() string {
	return func() string { return before + strings.Repeat(unit, count) + after }
}

// chain repeats link, in which THIS counts from 1 and PREVIOUS from 0.
func chain(first, link string, count int, last string) func() string {
	return func() string {
		var b strings.Builder
		for n := range count {
			b.WriteString(numbered(link, n+1))
		}
		return first + b.String() + last
	}
}

func numbered(text string, n int) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "THIS", strconv.Itoa(n)), "PREVIOUS", strconv.Itoa(n-1))
}

// withChainOfFiles adds the files from 1 to count, numbered as in chain.
func withChainOfFiles(files map[string]string, name, text string, count int) func() map[string]string {
	return func() map[string]string {
		all := maps.Clone(files)
		for n := range count {
			all[numbered(name, n+1)] = numbered(text, n+1)
		}
		return all
	}
}

func ten(item, separator string) string {
	return strings.Join(slices.Repeat([]string{item}, 10), separator)
}

func oversizeFiles() []Oversize {
	return []Oversize{
		refused("a large file", "larger than the limit of 16 MiB", allVars, repeated("x: ", "y", 17<<20, "")),
		refused("a file with no end", "larger than the limit of 16 MiB", "site.hcl",
			fixed(playWith(`debug { msg = file("/dev/zero") }`))),
		refused("a program with no end", "over the limit of 16 MiB", "inventory/program", fixed("#!/bin/sh\nyes")),
		refused("a large HCL file", "too large", "site.hcl", repeated("# ", "x", 2<<20, "")),
		refused("nested HCL", "nested too deeply", "site.hcl", repeated("x = ", "[", 1_000_000, "")),
		refused("nested HCL templates", "nested too deeply", "site.hcl", repeated(`x = "`, "%{if true}", 100_000, `"`)),
		refused("a long HCL sum", "nested too deeply", "site.hcl", repeated("x = 1", "+1", 500_000, "")),
		refused("a long INI value", "Too many values", "inventory/hosts.ini", repeated("h x=[", "1,", 8_000_000, "]")),
		refused("many INI values", "Too many values", "inventory/hosts.ini", chain("h", " vTHIS=1", 1_400_000, "")),
	}
}

func oversizeYAML() []Oversize {
	aliases := func(levels int) func() string {
		return chain("a0: &a0 {k: v}\n", "aTHIS: &aTHIS ["+ten("*aPREVIOUS", ", ")+"]\n", levels, "")
	}
	manifest := func(name, want string, text func() string) Oversize {
		return Oversize{Name: name, Want: want, Code: 1, Files: func() map[string]string {
			return map[string]string{"site.hcl": playWith(`kube { manifest = file("m.yaml") }`), "m.yaml": text()}
		}}
	}
	longAliases := repeated("a: &a "+strings.Repeat("x", 1<<20)+"\nx: [", "*a, ", 100_000, "]")
	return []Oversize{
		refused("many YAML values", "Too many values", allVars, repeated("x: [", "1,", 8_000_000, "]")),
		refused("nested YAML", "nested too deeply", allVars, repeated("x: ", "[", 5000, strings.Repeat("]", 5000))),
		refused("YAML aliases", "aliases expand too far", allVars, aliases(30)),
		refused("aliases of a long text", "aliases expand too far", allVars, longAliases),
		{
			Name: "aliases in many files", Want: "aliases expand too far", Code: 1,
			Files: withChainOfFiles(map[string]string{}, "inventory/group_vars/all/THIS.yml", aliases(30)(), 50),
		},
		manifest("aliases in a manifest", "aliases expand too far", longAliases),
		manifest("many values in a manifest", "Too many values", repeated("x: [", "1,", 8_000_000, "]")),
		{Name: "many JSON values", Want: "too many values", Code: 1, Files: func() map[string]string {
			return map[string]string{
				"site.hcl": playWith(`debug { msg = jsondecode(file("x.json")) }`), "x.json": repeated("[", "1,", 8_000_000, "1]")(),
			}
		}},
	}
}

func oversizeHosts() []Oversize {
	const hosts = "inventory/hosts.ini"
	diamonds := refused("groups that branch and meet", "too large to draw", hosts,
		chain("[a0]\n[b0]\n", "[aTHIS:children]\naPREVIOUS\nbPREVIOUS\n[bTHIS:children]\naPREVIOUS\nbPREVIOUS\n", 45, ""))
	diamonds.Command = []string{"inventory", "--graph"}
	return []Oversize{
		refused("a wide range", "Too many hosts", hosts, repeated("h", "[0:9999]", 5, "")),
		refused("many ranges", "Too many hosts", hosts, chain("", "hTHIS-[1:90000]\n", 100_000, "")),
		refused("ranges that overlap", "Too many hosts", hosts, chain("", "h[1:THIS]x[1:THIS]y[1:THIS]\n", 2000, "")),
		refused("one range in many groups", "named too often", hosts, chain("", "[gTHIS]\nh[1:90000]\n", 1000, "")),
		refused("many listed hosts", "Too many hosts", "inventory/hosts.json",
			chain(`{"_meta": {"hostvars": {}}, "g": ["h0"`, `,"hTHIS"`, 400_000, "]}")),
		refused("many groups", "Too many groups", hosts, chain("", "[gTHIS]\n", 1_500_000, "")),
		refused("nested groups", "nested too deeply", hosts, chain("[g0]\n", "[gPREVIOUS:children]\ngTHIS\n", 9000, "[g9000]\nh\n")),
		refused("nested groups, from the inside", "nested too deeply", hosts,
			chain("[g0]\nh\n", "[gTHIS:children]\ngPREVIOUS\n", 9000, "")),
		diamonds,
	}
}

func oversizeVariables() []Oversize {
	const inHCL = "inventory/group_vars/all.hcl"
	return []Oversize{
		refused("a cycle of variables", "x -> y -> x", allVars, fixed("x: '{{ y }}'\ny: '{{ x }}'\n")),
		refused("a chain of variables", "too deeply", allVars, chain("v0: 1\n", "vTHIS: '{{ vPREVIOUS }}'\n", 10_000, "x: '{{ v10000 }}'")),
		refused("lists that multiply, in HCL", "too large", inHCL,
			chain("v0 = 1\n", "vTHIS = ["+ten("vPREVIOUS", ", ")+"]\n", 30, "x = v30")),
		refused("texts that multiply, in HCL", "too large", inHCL,
			chain("v0 = \"sixty.\"\n", `vTHIS = "`+ten("${vPREVIOUS}", "")+"\"\n", 30, "x = v30")),
		refused("lists that multiply, in Jinja", "too large", allVars,
			chain("v0: 1\n", "vTHIS: '{{ ["+ten("vPREVIOUS", ", ")+"] }}'\n", 30, "x: '{{ v30 }}'")),
		refused("texts that multiply, in Jinja", "over the limit", allVars,
			chain("v0: sixty.\n", "vTHIS: '"+ten("{{ vPREVIOUS }}", "")+"'\n", 30, "x: '{{ v30 }}'")),
		refused("texts that are joined, in Jinja", "too large", allVars,
			chain("v0: sixty.\n", "vTHIS: '{{ "+ten("vPREVIOUS", " ~ ")+" }}'\n", 30, "x: '{{ v30 }}'")),
	}
}

func oversizePlaybooks() []Oversize {
	roles := func(name, want, body string, depth int) Oversize {
		files := map[string]string{
			"site.hcl": numbered("play \"p\" {\nhosts = \"all\"\nrole \"rTHIS\" {}\n}\n", depth), "roles/r0/main.hcl": "",
		}
		return Oversize{Name: name, Want: want, Code: 1, Files: withChainOfFiles(files, "roles/rTHIS/main.hcl", body, depth)}
	}
	imports := func(name, want, body string, depth int) Oversize {
		files := map[string]string{"site.hcl": numbered(`import "THIS.hcl" {}`, depth), "0.hcl": playWith("ping {}")}
		return Oversize{Name: name, Want: want, Code: 1, Files: withChainOfFiles(files, "THIS.hcl", body, depth)}
	}
	const role, book = "role \"rPREVIOUS\" {}\n", "import \"PREVIOUS.hcl\" {}\n"
	return []Oversize{
		roles("a cycle of roles", "r1/main.hcl -> roles/r1/main.hcl", `role "r1" {}`, 1),
		roles("a chain of roles", "too deeply", role, 200),
		roles("roles that multiply", "playbook is too large", ten(role, ""), 30),
		roles("long roles that multiply", "playbook is too large",
			"task \"t\" {\ndebug { msg = ["+strings.Repeat("a, ", 10_000)+"] }\n}\n"+ten(role, ""), 30),
		imports("a cycle of imports", "1.hcl -> 1.hcl", `import "1.hcl" {}`, 1),
		imports("a chain of imports", "too deeply", book, 200),
		imports("imports that multiply", "playbook is too large", ten(book, ""), 30),
	}
}

func oversizeTemplates() (cases []Oversize) {
	list := "xs: [" + strings.Repeat("1, ", 1000) + "]\nlong: " + strings.Repeat("x", 100_000)
	for _, name := range []string{"t.j2", "t.tpl"} {
		add := func(what, want, text string) {
			cases = append(cases, Oversize{Name: what + " in " + name, Want: want, Code: 1, Files: func() map[string]string {
				return map[string]string{"site.hcl": playWith(`debug { msg = templatefile("` + name + `") }`), name: text, allVars: list}
			}})
		}
		loops := func(depth int, body string) string {
			return strings.Repeat("{% for x in xs %}", depth) + body + strings.Repeat("{% endfor %}", depth)
		}
		macro := func(body string) string { return "{% macro m(n) %}" + body + "{% endmacro %}{{ m(60) }}" }
		add("a cycle of includes", name+" -> "+name, `{% include "`+name+`" %}`)
		cases = append(cases, Oversize{Name: "includes that multiply in " + name, Want: "include", Code: 1, Files: withChainOfFiles(
			map[string]string{"site.hcl": playWith(`debug { msg = templatefile("30` + name + `") }`), "0" + name: ""},
			"THIS"+name, ten(`{% include "PREVIOUS`+name+`" %}`, ""), 30)})
		add("a macro with no end", "more than 100 deep", macro("{{ m(n) }}"))
		add("macros that multiply", "macro calls", macro("{% if n > 0 %}{{ m(n - 1) }}{{ m(n - 1) }}{% endif %}"))
		add("nested loops", "loop items", loops(4, ""))
		add("nested tags", "nested too deeply", strings.Repeat("{% if xs %}", 1_000_000))
		add("many tags", "too many tags", strings.Repeat("{{ 1 }}", 2_000_000))
		add("much output", "over the limit of 32 MiB", loops(2, "{{ long }}"))
		add("much output in a macro", "over the limit of 32 MiB", macro(loops(2, "{{ long }}")))
		add("much text in a macro", "over the limit of 32 MiB", macro(loops(2, strings.Repeat("x", 100_000))))
	}
	inJinja := func(name, want, text string) Oversize {
		return refused(name, want, allVars, fixed("x: '"+text+"'"))
	}
	return append(cases,
		inJinja("a recursive loop", "more than 100 deep", "{% for i in [1] recursive %}{{ loop([1]) }}{% endfor %}"),
		inJinja("a repeated text", "too large", `{{ "x" * 100000 * 100000 }}`),
		inJinja("a wide range of numbers", "at most 100,000", "{{ range(1000000000) }}"),
	)
}

func oversizeOutput() []Oversize {
	failing := func(name, task string) Oversize {
		return Oversize{Name: name, Want: "over the limit of 16 MiB", Code: 2, Files: func() map[string]string {
			return map[string]string{"site.hcl": playWith(task)}
		}}
	}
	return []Oversize{
		failing("much output", `shell { cmd = "head -c 20000000 /dev/zero" }`),
		failing("output with no end", `shell { cmd = "while head -c 1000000 /dev/zero; do :; done" }`),
		failing("errors with no end", `shell { cmd = "while head -c 1000000 /dev/zero; do :; done >&2" }`),
	}
}

package hclplaybook

import (
	"context"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/lang/eval"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/vault"
)

func load(text string) (*playbook.Playbook, source.Problems) {
	files := fstest.MapFS{"site.hcl": {Data: []byte(text)},
		"roles/web/main.hcl": {Data: []byte("handler \"h\" {\n put { path = 1 }\n}\n")}}
	put := &module.Module{Name: "put", Args: []module.Arg{module.Path("path", "Where.").AsRequired().WithAlias("dest"),
		{Name: "mode", Octal: true}}}
	loader := &Loader{Env: eval.NewEnv(source.NewFiles(files), &vault.Keyring{}), Modules: []*module.Module{put}}
	return loader.Load(context.Background(), "builtin:site.hcl")
}

func play(steps ...string) string {
	return "play \"p\" {\nhosts = \"all\"\n" + strings.Join(steps, "\n") + "\n}\n"
}

func TestMistakes(t *testing.T) {
	task := func(body string) string { return play("task \"t\" {\n" + body + "\n}") }
	for text, want := range map[string]string{
		task(`pit {}`):                                                     `:4: Unknown module "pit". Did you mean "put"?`,
		task(`put {}`):                                                     `:4: missing required arguments: path`,
		task(`put { pth = 1 }`):                                            `:4: Unknown argument "pth" for put. Did you mean "path"?`,
		task("put {\npath = 1\ndest = 2\n}"):                               `:5: path is given twice`,
		task("put {\npath = 1\nmode = 644\n}"):                             `:6: A mode needs quotes. Write mode = "0644".`,
		task("put { path = lengt(x) }"):                                    `:4: Unknown function "lengt". Did you mean "length"?`,
		task("put { path = 1 }\nnotify = [\"hh\"]"):                        `:5: Unknown handler "hh"`,
		task("put { path = 1 }\nregister = x"):                             `:5: register must be written out`,
		play(`role "wbe" {}`):                                              `:3: Unknown role "wbe"`,
		`import "site.hcl" {}`:                                             `:1: Files include each other in a cycle`,
		"locals { a = 1 }\nlocals { a = 2 }":                               `:2: The local "a" is declared twice`,
		`type "string" { is = number }`:                                    `:1: "string" cannot name a type`,
		`type "a" {}`:                                                      `:1: This type does not say what it is`,
		"type \"a\" { is = b }\ntype \"b\" { is = a }":                     `:2: The type "a" contains itself`,
		"type \"peer\" { is = any }\nvariable \"v\" { type = list(pear) }": `:2: Unknown type "pear". Did you mean "peer"?`,
		`variable "v" { type = object({ a = optional(number, "x") }) }`:    `:1: Wrong type for the default of a`,
		`variable "v" { type = merge(object({}), string) }`:                `:1: Only object types can be merged`,
		`variable "v" { type = "string" }`:                                 `:1: Invalid type specification`,
	} {
		_, problems := load(text)
		require.Len(t, problems, 1, text)
		assert.ErrorContains(t, problems.Err(), "builtin:site.hcl"+want)
	}
}

func TestANamedTypeMayStandBelowItsUse(t *testing.T) {
	book, problems := load("variable \"v\" { type = map(peer) }\ntype \"peer\" { is = object({ port = port }) }\n" +
		"type \"port\" { is = number }\n" + play())
	require.Empty(t, problems)
	assert.Equal(t, "map(object({port=number}))", book.Variables.ByName["v"].Type.String())
	assert.Equal(t, "map(peer)\npeer = object({ port = port })\nport = number", book.Variables.ByName["v"].TypeText)
}

func TestObjectTypesMerge(t *testing.T) {
	book, problems := load("type \"base\" { is = object({ a = string, b = string }) }\n" +
		"variable \"v\" { type = merge(base, object({ b = number, c = bool })) }\n" + play())
	require.Empty(t, problems)
	assert.Equal(t, "object({a=string,b=number,c=bool})", book.Variables.ByName["v"].Type.String())
}

func TestStepsAreLinked(t *testing.T) {
	task := func(name, more string) string { return "task \"" + name + "\" {\nput { path = 1 }\n" + more + "\n}" }
	book, problems := load(play(
		"block {\ntags = [\"outer\"]", task("a", `notify = ["web : h"]`), "rescue {", task("r", `register = "r"`), "}\nalways {",
		task("b", ""), "}\n}",
		`role "web" {}`, task("c", "")))
	require.Empty(t, problems)
	block := book.Plays[0].Steps[0]
	first := block.Steps[0]
	assert.Equal(t, []string{"b", "c"}, []string{first.Next.Name, first.Next.Next.Name})
	assert.Equal(t, book.Plays[0].Handlers, first.Notify)
	assert.Equal(t, []string{"r"}, block.Registers)
	assert.Equal(t, []string{"outer"}, first.Tags)
}

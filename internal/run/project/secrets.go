package project

import (
	"slices"
	"strings"

	"github.com/runner/runner/internal/lang/eval"
	"github.com/runner/runner/internal/playbook/hclplaybook"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// hideDeclared registers secrets as they are written, so that even an excerpt or an unused value hides them.
func (p *Project) hideDeclared(variables []*eval.Variable) {
	var sensitive []*eval.Variable
	for _, name := range passwordVariables() {
		sensitive = append(sensitive, &eval.Variable{Name: name, Sensitive: [][]string{nil}})
	}
	for _, declared := range variables {
		if len(declared.Sensitive) > 0 {
			sensitive = append(sensitive, declared)
			if declared.Default != nil {
				declared.Hide(declared.Default, p.env.Secrets)
			}
		}
	}
	byName := map[string][]*eval.Variable{}
	for _, declared := range sensitive {
		byName[declared.Name] = append(byName[declared.Name], declared)
	}
	hide := func(layer value.Vars) {
		for name, node := range layer {
			for _, declared := range byName[name] {
				declared.Hide(node, p.env.Secrets)
			}
			if node.Secret {
				node.Walk(p.env.HideFromVault)
			}
		}
	}
	p.inventory.EachLayer(hide)
	for _, hosts := range p.beside {
		hosts.EachLayer(hide)
	}
	for _, layer := range p.extra {
		hide(layer)
	}
}

func passwordVariables() []string {
	return []string{
		"ansible_password", "ansible_ssh_pass", "ansible_ssh_password", "ansible_become_password", "ansible_become_pass",
		"ansible_sudo_pass", "ansible_private_key_passphrase",
	}
}

// hideBuiltinSecrets applies the built-in roles' sensitive paths, for a command that has no playbook to name them.
func (p *Project) hideBuiltinSecrets() {
	loader := &hclplaybook.Loader{Env: p.env}
	_, names := loader.FindRole(loader.RoleDirs(source.BuiltinPrefix), "")
	dirs := []string{source.BuiltinPrefix + "roles"}
	for _, name := range names {
		dirs = append(dirs, source.Join(dirs[0], name))
	}
	used := map[string]bool{}
	p.inventory.EachLayer(func(layer value.Vars) {
		for name := range layer {
			used[name] = true
		}
	})
	var declared []*eval.Variable
	for _, dir := range dirs {
		// Parsing takes longer than a small inventory does, so a role of which nothing is set is passed over.
		text, _ := p.env.Files.Bytes(source.Join(dir, "variables.hcl"))
		if slices.ContainsFunc(strings.Split(string(text), `variable "`), func(block string) bool {
			name, rest, _ := strings.Cut(block, `"`)
			return used[name] && strings.Contains(rest, "sensitive")
		}) {
			declared = append(declared, loader.RoleVariables(dir).List...)
		}
	}
	p.hideDeclared(declared)
}

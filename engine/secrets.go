package engine

import (
	"slices"
	"strings"

	"github.com/runner/runner/internal/expr"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// hideDeclared registers secrets as they are written, so that even an excerpt or an unused value hides them.
func (r *Runner) hideDeclared(variables []*expr.Variable) {
	var sensitive []*expr.Variable
	for _, name := range passwordVariables() {
		sensitive = append(sensitive, &expr.Variable{Name: name, Sensitive: [][]string{nil}})
	}
	for _, declared := range variables {
		if len(declared.Sensitive) > 0 {
			sensitive = append(sensitive, declared)
			if declared.Default != nil {
				declared.Hide(declared.Default, r.env.Secrets)
			}
		}
	}
	byName := map[string][]*expr.Variable{}
	for _, declared := range sensitive {
		byName[declared.Name] = append(byName[declared.Name], declared)
	}
	hide := func(layer value.Vars) {
		for name, node := range layer {
			for _, declared := range byName[name] {
				declared.Hide(node, r.env.Secrets)
			}
			if node.Secret {
				node.Walk(r.hideFromVault)
			}
		}
	}
	r.inventory.EachLayer(hide)
	for _, layer := range r.extra {
		hide(layer)
	}
}

// hideFromVault leaves a short value until it is used, since "root" or "22" would be masked all over the output.
func (r *Runner) hideFromVault(node *value.Node) {
	const short = 5
	if node.Form == value.Literal && value.IsString(node.Value) && len(node.Value.AsString()) > short {
		r.env.Secrets.AddValue(node.Value)
	}
}

func passwordVariables() []string {
	return []string{
		"ansible_password", "ansible_ssh_pass", "ansible_ssh_password", "ansible_become_password", "ansible_become_pass",
		"ansible_sudo_pass", "ansible_private_key_passphrase",
	}
}

// hideBuiltinSecrets applies the built-in roles' sensitive paths, for a command that has no playbook to name them.
func (r inspector) hideBuiltinSecrets() {
	loader := &playbook.Loader{Env: r.env}
	_, names := loader.FindRole(loader.RoleDirs(source.BuiltinPrefix), "")
	dirs := []string{source.BuiltinPrefix + "roles"}
	for _, name := range names {
		dirs = append(dirs, source.Join(dirs[0], name))
	}
	used := map[string]bool{}
	r.inventory.EachLayer(func(layer value.Vars) {
		for name := range layer {
			used[name] = true
		}
	})
	var declared []*expr.Variable
	for _, dir := range dirs {
		// Parsing takes longer than a small inventory does, so a role of which nothing is set is passed over.
		text, _ := r.env.Files.Bytes(source.Join(dir, "variables.hcl"))
		if slices.ContainsFunc(strings.Split(string(text), `variable "`), func(block string) bool {
			name, rest, _ := strings.Cut(block, `"`)
			return used[name] && strings.Contains(rest, "sensitive")
		}) {
			declared = append(declared, loader.RoleVariables(dir).List...)
		}
	}
	r.hideDeclared(declared)
}

package project

import (
	"github.com/runner/runner/internal/lang/eval"
	"github.com/runner/runner/internal/playbook/hclplaybook"
	"github.com/runner/runner/internal/value"
)

// hideDeclared registers secrets as they are written, so that even an excerpt or an unused value hides them.
func (p *Project) hideDeclared(variables []*eval.Variable) {
	byName := map[string][]*eval.Variable{}
	for _, name := range passwordVariables() {
		byName[name] = []*eval.Variable{{Name: name, Sensitive: [][]string{nil}}}
	}
	for _, declared := range variables {
		if len(declared.Sensitive) == 0 {
			continue
		}
		byName[declared.Name] = append(byName[declared.Name], declared)
		if declared.Default != nil {
			declared.Hide(declared.Default, p.env.Secrets)
		}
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
		"ansible_sudo_pass", "ansible_su_pass", "ansible_doas_pass", "ansible_private_key_passphrase",
	}
}

// hideBuiltinSecrets applies the built-in roles' sensitive paths, for a command that has no playbook to name them.
func (p *Project) hideBuiltinSecrets() {
	loader := &hclplaybook.Loader{Env: p.env}
	p.hideDeclared(loader.BuiltinSecrets(func(name string) bool { return len(p.given(name)) > 0 }))
}

// given lists all that the inventory and -e give a variable.
func (p *Project) given(name string) (nodes []*value.Node) {
	add := func(layer value.Vars) {
		if node := layer[name]; node != nil {
			nodes = append(nodes, node)
		}
	}
	p.inventory.EachLayer(add)
	for _, layer := range p.extra {
		add(layer)
	}
	return nodes
}

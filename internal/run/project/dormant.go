package project

import "github.com/runner/runner/internal/playbook"

// dormantVariables maps each setting of a role that is off by default, and that the walk has not read, to the role's switch.
func (p *Project) dormantVariables(read map[string]bool) map[string]string {
	dormant, awake := map[string]string{}, map[string]bool{}
	for _, play := range p.book.Plays {
		for _, role := range play.Roles {
			if role.Step.Dialect.Roles.Inline || role.Step.Parent.Role != nil {
				continue
			}
			name := switchOf(role)
			for _, variable := range role.Variables.List {
				if name == "" || read[variable.Name] {
					awake[variable.Name] = true
				} else {
					dormant[variable.Name] = name
				}
			}
		}
	}
	for name := range awake {
		delete(dormant, name)
	}
	return dormant
}

// switchOf names the variable of the role's own that is its whole condition, and false by default.
func switchOf(role *playbook.Role) string {
	if role.Step.When == nil {
		return ""
	}
	names := role.Step.When.Mentions()
	if len(names) != 1 {
		return ""
	}
	if declared := role.Variables.Get(names[0]); declared == nil || declared.DefaultText != "false" {
		return ""
	}
	return names[0]
}

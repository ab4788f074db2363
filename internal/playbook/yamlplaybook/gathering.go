package yamlplaybook

import (
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/value"
)

// gathering makes the task with which a play gathers facts. It has the play's keywords, as any task has.
func (l *Loader) gathering(play *value.Node, at place) *playbook.Step {
	options := only(play, "gather_subset", "gather_timeout", "fact_path")
	keywords := map[string]*value.Node{"name": textNode("Gathering Facts", play.Where), "ansible.builtin.setup": options}
	// As in Ansible, a play's own tags decide whether it gathers.
	if len(oneOrMore(play.Child("tags"))) == 0 {
		keywords["tags"] = textNode("always", play.Where)
	}
	s := l.taskOrBlock(mapNode(play.Where, keywords), at)
	s.RunOnce = nil
	s.CountsAsGathering = true
	s.GathersWhatIsRead = len(s.Args) == 0 && len(s.WeakerArgs) == 0
	return s
}

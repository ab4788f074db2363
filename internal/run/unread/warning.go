package unread

import (
	"fmt"
	"strings"

	"github.com/runner/runner/internal/source"
)

// Warning tells of the variables: of them all if whole, else of the first few.
func Warning(variables []Variable, whole bool) source.Problems {
	const few = 5
	if len(variables) == 0 {
		return nil
	}
	summary := fmt.Sprintf("Nothing in this playbook reads %d of the inventory's variables", len(variables))
	var lines []string
	for i, v := range variables {
		if i == few && !whole {
			lines = append(lines, fmt.Sprintf("  and %d more, which runner validate lists", len(variables)-few))
			break
		}
		lines = append(lines, "  "+v.String())
	}
	detail := strings.Join(lines, "\n") + "\n\nTo hear no more of one, add its name or a pattern to " + IgnoreVariable + "."
	return source.Problems{{Summary: summary, Detail: detail, Warning: true}}
}

func (v Variable) String() string {
	text := fmt.Sprintf("%s: %s", v.Where, v.Name)
	if v.Count > 1 {
		text += fmt.Sprintf(" (set %d times)", v.Count)
	}
	switch {
	case v.Suggestion != "":
		return text + ". " + v.Suggestion
	case v.Switch != "":
		return fmt.Sprintf("%s. It takes effect only with %s: true.", text, v.Switch)
	case v.KubesprayDefault != "":
		return fmt.Sprintf("%s. Kubespray would act on it: its default is %s.", text, v.KubesprayDefault)
	}
	return text
}

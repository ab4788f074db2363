package notes

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWhoRunsAStoredNote(t *testing.T) {
	note := func(project, playbook string, sources ...string) (n Note) {
		for _, name := range sources {
			n.Inventory.Absolute = append(n.Inventory.Absolute, project+"/"+name)
			n.Inventory.Relative = append(n.Inventory.Relative, name)
		}
		if playbook != "" {
			n.Playbook = project + "/" + playbook
		}
		return n
	}
	laterPlay := note("/p", "a.yml", "prod")
	laterPlay.EarlierPlays = 1
	stillThere := func(name string) bool { return !strings.HasPrefix(name, "/gone/") }
	now := note("/p", "a.yml", "prod")
	for name, c := range map[string]struct {
		stored Note
		want   Owner
	}{
		"the same":                     {note("/p", "a.yml", "prod"), ThisRun},
		"version 2":                    {note("/p", "", "prod"), ThisRun},
		"named by its folder":          {note("/p", "a.yml", "prod/hosts.ini"), ThisRun},
		"checked out anew":             {note("/gone", "a.yml", "prod"), ThisRun},
		"another inventory beside it":  {note("/p", "a.yml", "staging"), OtherInventory},
		"one with a common part":       {note("/p", "a.yml", "common", "prod"), OtherInventory},
		"another of a former checkout": {note("/gone", "a.yml", "staging"), OtherInventory},
		"version 2 of another project": {note("/other", "", "prod"), OtherInventory},
		"another playbook":             {note("/p", "b.yml", "prod"), OtherPlaybook},
		"another project's playbook":   {note("/other", "a.yml", "prod"), OtherPlaybook},
		"a later play of that name":    {laterPlay, OtherPlaybook},
	} {
		assert.Equal(t, c.want, now.ownerOf(c.stored, stillThere), name)
	}
}

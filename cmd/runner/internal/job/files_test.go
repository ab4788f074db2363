package job

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestPodsGetWhatThePlaybookReads(t *testing.T) {
	for name, c := range map[string]struct {
		job                            Job
		others                         string // files that are there, and were not read
		want, playbook, config, absent string
	}{
		"the usual folders, also where nothing was read": {
			job:    Job{Inventories: []string{"inv/hosts", "a,b,"}, Playbook: "book/site.hcl", FilesRead: []string{"inv/hosts", "book/site.hcl"}},
			others: "inv/group_vars/all.yml inv/notes book/vars/Debian.yml book/notes",
			want:   "inventory/group_vars/all.yml inventory/hosts playbook/site.hcl playbook/vars/Debian.yml", playbook: "/work/playbook/site.hcl",
		},
		"an import and ansible.cfg": {
			job:  Job{Playbook: "site.yml", Config: "ansible.cfg", FilesRead: strings.Fields("site.yml web/play.yml ansible.cfg builtin:x")},
			want: "playbook/ansible.cfg playbook/site.yml playbook/web/play.yml", playbook: "/work/playbook/site.yml",
			config: "/work/playbook/ansible.cfg",
		},
		"roles above the playbook": {
			job:  Job{Playbook: "books/site.yml", FilesRead: []string{"books/site.yml", "roles/web/tasks/main.yml"}},
			want: "playbook/books/site.yml playbook/roles/web/tasks/main.yml", playbook: "/work/playbook/books/site.yml",
		},
		"files elsewhere": {
			job:  Job{Playbook: "site.yml", Config: "../ansible.cfg", FilesRead: []string{"site.yml", "../ansible.cfg"}},
			want: "playbook/site.yml", playbook: "/work/playbook/site.yml", absent: "../ansible.cfg",
		},
	} {
		t.Run(name, func(t *testing.T) {
			here := filepath.Join(t.TempDir(), "project")
			for _, file := range append(strings.Fields(c.others), c.job.FilesRead...) {
				require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(here, file)), 0o755))
				require.NoError(t, os.WriteFile(filepath.Join(here, file), nil, 0o644))
			}
			t.Chdir(here)
			f := c.job.files()
			require.NoError(t, f.err)
			require.Equal(t, c.want, strings.Join(slices.Sorted(maps.Keys(f.sources)), " "))
			require.Equal(t, []string{c.playbook, c.config, c.absent}, []string{f.playbook, f.config, strings.Join(f.leftOut, " ")})
		})
	}
}

package tests

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
)

var namedBlock = regexp.MustCompile("(?s)```\\w+\n# (\\S+\\.\\w+)\n(.*?)```")

func TestTheExamplesInTheDocsRun(t *testing.T) {
	t.Parallel()
	cluster := newProject(t).cluster(t, "cluster")
	pages, _ := filepath.Glob("../docs/*.md")
	ran := 0
	for _, page := range pages {
		text, err := os.ReadFile(page)
		require.NoError(t, err)
		p := newProject(t)
		for _, match := range namedBlock.FindAllStringSubmatch(string(text), -1) {
			p.write(match[1], match[2])
		}
		if p.read("site.hcl") == "" {
			continue
		} else if p.read("inventory/hosts.yml") == "" {
			p.write("inventory/hosts", "localhost ansible_connection=local")
		}
		args := []string{"-i", "inventory", "site.hcl", "--kubeconfig", cluster.Kubeconfig, "-e", "runner_state_dir=" + p.path("state")}
		require.NotEmpty(t, p.run(args...).tasks, page)
		require.Zero(t, p.run(args...).changed, page)
		ran++
	}
	require.GreaterOrEqual(t, ran, 4)
}

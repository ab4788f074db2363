//go:build testdata

package kubeadm

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
	"github.com/runner/runner/tests/lab/labtest"
)

// Each of Kubespray's CI configurations is the variables of one host.
func TestKubesprayCISettingsAreHonouredOrNamed(t *testing.T) {
	t.Parallel()
	files, err := filepath.Glob(labtest.OutsideData(t, "testdata/kubespray-ci") + "/*.yml")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	p := labtest.NewProject(t)
	hosts, names := "[kube_control_plane]\n", map[string]bool{}
	for i, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		hosts += fmt.Sprintf("h%d ip=192.0.2.%d\n", i, i+1)
		p.Write(fmt.Sprintf("inventory/host_vars/h%d.yml", i), string(text))
		for _, match := range regexp.MustCompile(`(?m)^(\w+):`).FindAllStringSubmatch(string(text), -1) {
			names[match[1]] = true
		}
	}
	p.Write("inventory/hosts", hosts)
	p.Write("cni.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: cni}}")
	args := append([]string{"validate", "-e", "kube_bootstrap=true", "-e", "kube_cni_manifest=" + p.Path("cni.yaml")},
		labtest.PlaybookArgs()...)
	out, err := p.Command("runner", args...).CombinedOutput()
	require.NoError(t, err, "%s", out)
	declared := p.Must("cat", lab.Root()+"/docs/reference/role-variables.md")
	for name := range names {
		named := regexp.MustCompile(`yml:\d+: ` + name + `\b`).Match(out)
		assert.NotEqual(t, named, strings.Contains(declared, "| `"+name+"` |"), "%s must be either named or a role's", name)
	}
}

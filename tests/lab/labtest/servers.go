package labtest

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"

	"github.com/runner/runner/tests/lab"
)

func (p *Project) Cluster(t *testing.T, name string) *lab.Cluster {
	cluster, err := lab.StartCluster(p.Path(name))
	require.NoError(t, err)
	t.Cleanup(cluster.Stop)
	return cluster
}

// Fleet starts sshd, and writes its hosts to the inventory file "hosts".
func (p *Project) Fleet(t *testing.T, hosts int, settings []string, env ...string) *lab.SSHD {
	server, err := lab.StartSSHD(p.Path("sshd"), settings, env...)
	require.NoError(t, err)
	t.Cleanup(server.Stop)
	text, err := server.Inventory(hosts, p.Path("roots"))
	require.NoError(t, err)
	p.Write("hosts", text)
	return server
}

func ConfigMaps(t *testing.T, cluster *lab.Cluster) (found []string) {
	client, err := rest.HTTPClientFor(cluster.Config)
	require.NoError(t, err)
	response, err := client.Get(strings.TrimSuffix(cluster.Config.Host, "/") + "/api/v1/namespaces/default/configmaps")
	require.NoError(t, err)
	defer response.Body.Close()
	var list struct{ Items []map[string]any }
	require.NoError(t, json.NewDecoder(response.Body).Decode(&list))
	for _, item := range list.Items {
		found = append(found, fmt.Sprint(Dig(item, "metadata", "name"), "=", Dig(item, "data", "v")))
	}
	return found
}

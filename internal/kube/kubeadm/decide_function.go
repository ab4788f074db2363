package kubeadm

import (
	"github.com/runner/runner/internal/lang/funcs"
	"github.com/runner/runner/internal/value"
)

// Function is Decide as the role calls it: kubeadm_decide(control_planes, hosts_in_run, other_hosts).
// Both maps give each host's files, marker_dir, is_endpoint and lacks_address.
func Function() value.Func {
	return funcs.Define("control_planes hosts_in_run other_hosts", func(a funcs.Args) (value.Value, error) {
		survey := Survey{ControlPlanes: a.Value("control_planes").Texts(), Hosts: map[string]Host{}}
		for name, host := range a.Map("other_hosts").Sorted() {
			survey.Hosts[name] = hostOf(host, false)
		}
		for name, host := range a.Map("hosts_in_run").Sorted() {
			survey.Hosts[name] = hostOf(host, true)
		}
		return Decide(survey).value(), nil
	})
}

func hostOf(seen value.Value, inRun bool) Host {
	return Host{
		InRun: inRun, Files: seen.Field("files").Texts(), MarkerDir: seen.Field("marker_dir").AsString(),
		IsEndpoint: seen.Field("is_endpoint").IsTrue(), LacksAddress: seen.Field("lacks_address").IsTrue(),
	}
}

func (c Cluster) value() value.Value {
	hosts := map[string]value.Value{}
	for name, d := range c.Hosts {
		hosts[name] = value.Object(map[string]value.Value{
			"member": value.Bool(d.Member), "markers": value.Strings(d.Markers), "kind": value.String(d.Kind),
			"founds": value.Bool(d.Founds), "installs": value.Bool(d.Installs), "refusals": value.Strings(d.Refusals),
		})
	}
	return value.Object(map[string]value.Value{
		"running": value.Strings(c.Running), "silent": value.Strings(c.Silent), "own_etcd": value.Bool(c.OwnEtcd),
		"control_host": value.String(c.ControlHost), "hosts": value.Object(hosts),
	})
}

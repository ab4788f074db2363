package kubeadm

import (
	"github.com/runner/runner/internal/lang/funcs"
	"github.com/runner/runner/internal/value"
)

// Function is Decide as the role calls it: kubeadm_decide(control_planes, hosts_in_run, other_hosts).
// Both maps give each host's files and marker_dir.
func Function() value.Func {
	return funcs.Define("control_planes hosts_in_run other_hosts", func(a funcs.Args) (value.Value, error) {
		survey := Survey{ControlPlanes: a.Value("control_planes").Texts(), Hosts: map[string]Host{}}
		for argument, inRun := range map[string]bool{"hosts_in_run": true, "other_hosts": false} {
			for name, host := range a.Map(argument).Sorted() {
				survey.Hosts[name] = Host{InRun: inRun, Files: host.Field("files").Texts(), MarkerDir: host.Field("marker_dir").AsString()}
			}
		}
		cluster, hosts := Decide(survey), map[string]value.Value{}
		for name, d := range cluster.Hosts {
			hosts[name] = value.Object(map[string]value.Value{
				"member": value.Bool(d.Member), "markers": value.Strings(d.Markers), "kind": value.String(d.Kind),
				"founds": value.Bool(d.Founds), "obstacles": value.Strings(d.Refusals),
			})
		}
		return value.Object(map[string]value.Value{
			"running": value.Strings(cluster.Running), "own_etcd": value.Bool(cluster.OwnEtcd),
			"control_host": value.String(cluster.ControlHost), "hosts": value.Object(hosts),
		}), nil
	})
}

package kubeadm

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestDecide(t *testing.T) {
	const running, silent, outside = "kubelet.conf etcd.yaml", "(silent)", "(outside) "
	const endpoint, noRoute = "(endpoint)", "(no-route)"
	for name, c := range map[string]struct {
		// cp1 and cp2 are the control plane. Each host has these files.
		cp1, cp2, worker string
		// want is the control host, and then each host's kind, with * on the founder and + on the host that installs.
		want, refusal string
	}{
		"a new cluster":                       {want: "cp1: init*+ init init"},
		"a finished cluster":                  {cp1: running, cp2: running, worker: "kubelet.conf", want: "cp1: - - -"},
		"new hosts":                           {cp1: running, want: "cp1: - join join"},
		"a new host that is listed first":     {cp2: running, want: "cp2: join - join"},
		"the control plane outside the run":   {cp1: outside + running, cp2: silent, want: "cp1: join"},
		"a founder that was cut off early":    {cp2: "init founder prepared", want: "cp2: init+ init* init"},
		"a founder that only lacks its hooks": {cp1: running + " init founder joined", worker: "init", want: "cp1: init*+ join init"},
		"the endpoint is a later host":        {cp2: endpoint, want: "cp2: init+ init* init"},
		"that host has founded the cluster":   {cp1: "init installer", cp2: running, want: "cp2: init+ - join"},
		"a late host that is listed first":    {cp1: "init", cp2: running, want: "cp2: init - join"},
		"the first host is left out":          {cp1: outside, cp2: endpoint, want: "cp2: init* init", refusal: "cp1, which would give it"},

		"kubeadm was cut off": {
			cp1: running, cp2: running, worker: "kubelet.conf join", want: "cp1: - - join", refusal: "create /state/joined",
		},
		"no address":  {cp1: running, cp2: noRoute, want: "cp1: - join join", refusal: "cp2 has no default route"},
		"halfway out": {cp1: running, worker: "kubelet.conf leaving", want: "cp1: - join -", refusal: "halfway out"},
		"a control plane that was reset runs no more": {
			cp1: outside + running + " reset", cp2: running, want: "cp2: - join",
		},
		"a silent host may hold the cluster": {cp2: silent, want: "cp1: init*+ init", refusal: "cp2 did not answer"},
		"members with no control plane":      {worker: "kubelet.conf", want: "cp1: init*+ init -", refusal: "Some hosts are members"},
		"the founder is left out":            {cp1: outside, want: "cp1: init init", refusal: "cp1, which would start it, is not in this run"},
		"an etcd of its own":                 {cp1: "kubelet.conf", want: "cp1: - join join", refusal: "etcd is not kubeadm's own"},
	} {
		survey := Survey{ControlPlanes: []string{"cp1", "cp2"}, Hosts: map[string]Host{}}
		for host, files := range map[string]string{"cp1": c.cp1, "cp2": c.cp2, "worker": c.worker} {
			if files != silent {
				survey.Hosts[host] = Host{
					InRun: !strings.HasPrefix(files, outside), Files: strings.Fields(files), MarkerDir: "/state", IsEndpoint: files == endpoint,
					LacksAddress: files == noRoute,
				}
			}
		}
		cluster := Decide(survey)
		got, refusals := cluster.ControlHost+":", ""
		for _, host := range []string{"cp1", "cp2", "worker"} {
			if d, inRun := cluster.Hosts[host]; inRun {
				got += " " + map[string]string{"": "-", "init": "init", "join": "join"}[d.Kind]
				if d.Founds {
					got += "*"
				}
				if d.Installs {
					got += "+"
				}
				refusals += strings.Join(d.Refusals, "")
			}
		}
		assert.Equal(t, c.want, got, name)
		assert.Contains(t, refusals, c.refusal, name)
		assert.Equal(t, c.refusal == "", refusals == "", name)
	}
}

package kubeadm

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

// cluster has the control-plane hosts cp1 and cp2 and the worker w, all healthy at one version.
func cluster(version, target string) UpgradeSurvey {
	s := UpgradeSurvey{Target: target, Configured: version, ControlPlanes: map[string]ControlPlane{}, Nodes: map[string]Node{}}
	for _, name := range []string{"cp1", "cp2", "w"} {
		s.Hosts = append(s.Hosts, UpgradeHost{Name: name, Node: name, Target: target})
		s.setVersion(name, version)
	}
	return s
}

func (s *UpgradeSurvey) setVersion(name, version string) {
	s.Nodes[name] = Node{Version: version, Ready: true, ControlPlane: name != "w"}
	if name != "w" {
		s.ControlPlanes[name] = ControlPlane{Versions: map[string]string{"kube-apiserver": version, "kube-scheduler": version, "etcd": "3.5.0-0"}}
	}
}

func TestPlanUpgrade(t *testing.T) {
	const old, next = "v1.33.4", "v1.34.3"
	for name, c := range map[string]struct {
		from string
		edit func(*UpgradeSurvey)
		// want is the leader, and the hosts that change.
		want, refusal string
	}{
		"a minor version":           {from: old, want: "cp1: cp1 cp2 w"},
		"nothing to do":             {from: next, want: "cp1: "},
		"a distribution's suffix":   {from: next + "_vendor.1", want: "cp1: "},
		"two minor versions":        {from: "v1.32.9", refusal: "to 1.33 first"},
		"back":                      {from: "v1.34.4", refusal: "cannot be taken back"},
		"an image without a tag":    {from: "", refusal: "is not known"},
		"the first host is done":    {old, func(s *UpgradeSurvey) { s.setVersion("cp1", next); s.Configured = next }, "cp2: cp2 w", ""},
		"a scheduler was left over": {next, func(s *UpgradeSurvey) { s.ControlPlanes["cp2"].Versions["kube-scheduler"] = old }, "cp2: cp2", ""},
		"an older backup came back": {next, func(s *UpgradeSurvey) { s.Configured = old }, "cp1: cp1", ""},
		"cut off with no difference left": {
			next, func(s *UpgradeSurvey) { s.Hosts[2].Markers = []string{markChanging} }, "cp1: w", "",
		},
		"a restarted kubelet that has not reported yet": {next, func(s *UpgradeSurvey) {
			s.setVersion("w", old)
			s.Hosts[2].Markers = []string{markBegun}
			s.Hosts[2].Kubelet = next
		}, "cp1: ", ""},
		"a kubelet that was installed and not restarted": {next, func(s *UpgradeSurvey) {
			s.setVersion("w", old)
			s.Hosts[2].Kubelet = next
		}, "cp1: w", ""},
		"another mode of kube-proxy": {
			next, func(s *UpgradeSurvey) { s.Hosts[0].Drift = []string{"KubeProxyConfiguration.mode"} }, "cp1: cp1 cp2 w", "",
		},
		"a worker alone, too early": {old, func(s *UpgradeSurvey) { s.Hosts = s.Hosts[2:] }, "", "cp1 runs v1.33.4 and is not in this run"},
		"a worker alone, afterwards": {
			next, func(s *UpgradeSurvey) { s.Hosts = s.Hosts[2:]; s.setVersion("w", "v1.31.0") }, ": w", "",
		},
		"a worker alone, with settings that the cluster lacks": {next, func(s *UpgradeSurvey) {
			drift := []string{"KubeletConfiguration.clusterDNS"}
			s.Hosts = []UpgradeHost{{Name: "w", Node: "w", Target: next, Drift: drift, Unshared: drift}}
		}, "", "Add a control-plane host"},
		"an old kubelet outside the run": {
			old, func(s *UpgradeSurvey) { s.Hosts = s.Hosts[:2]; s.setVersion("w", "v1.30.0") }, "", "The kubelet of w runs v1.30.0",
		},
		"a version of its own": {old, func(s *UpgradeSurvey) { s.Hosts[2].Target = old }, "", "Set it for all"},
		"no such node":         {old, func(s *UpgradeSurvey) { delete(s.Nodes, "w") }, "", "no node w"},
		"a sick etcd": {old, func(s *UpgradeSurvey) { s.ControlPlanes["cp2"] = ControlPlane{Problems: []string{"etcd"}} }, "",
			"not healthy"},
		"a sick worker": {old, func(s *UpgradeSurvey) { s.Nodes["w"] = Node{Version: old} }, "", "leave it out with -l"},
		"a sick worker that is left out": {
			old, func(s *UpgradeSurvey) { s.Nodes["w"] = Node{Version: old}; s.Hosts = s.Hosts[:2] }, "cp1: cp1 cp2", "",
		},
		"a sick worker that was begun with": {
			old, func(s *UpgradeSurvey) { s.Nodes["w"] = Node{Version: old}; s.Hosts[2].Markers = []string{markBegun} }, "cp1: cp1 cp2 w", "",
		},
	} {
		survey := cluster(c.from, next)
		if c.edit != nil {
			c.edit(&survey)
		}
		u := PlanUpgrade(survey)
		if c.refusal != "" {
			assert.Contains(t, strings.Join(u.Refusals, "\n"), c.refusal, name)
			continue
		}
		assert.Empty(t, u.Refusals, name)
		assert.Equal(t, c.want, u.Leader+": "+strings.Join(u.Changing, " "), name)
	}
}

func TestAnUpgradeOfSomeHosts(t *testing.T) {
	survey := cluster("v1.33.4", "v1.34.3")
	survey.Hosts = survey.Hosts[:1]
	survey.Hosts[0].Markers = []string{markLeading}
	u := PlanUpgrade(survey)
	assert.Equal(t, []string{"w"}, u.OtherWorkers)
	assert.False(t, u.Resumed, "it would go without a backup")
}

func TestCheckRestore(t *testing.T) {
	for saved, works := range map[string]bool{"v1.34.9": true, "v1.33.0": true, "v1.32.9": false, "v1.35.0": false, "latest": false} {
		assert.Equal(t, works, CheckRestore(saved, "v1.34.3") == nil, saved)
	}
}

func TestCertificateIsDue(t *testing.T) {
	now, day := time.Now(), 24*time.Hour
	young := Certificate{Issued: now.Add(-time.Hour), Expires: now.Add(300 * day)}
	assert.False(t, young.IsDue(now, day))
	assert.True(t, young.IsDue(now.Add(day), day))
	assert.True(t, young.IsDue(now.Add(-day), 0), "the host's clock may be ahead")
	assert.True(t, Certificate{Issued: young.Issued, Expires: now.Add(time.Hour)}.IsDue(now, day))
	assert.False(t, Certificate{Authority: true}.IsDue(now, 0))
}

func TestStaticPod(t *testing.T) {
	pod, err := ParseStaticPod([]byte(`{spec: {containers: [{image: "registry.example:5000/kube-apiserver:v1.34.3@sha256:00",
		command: [kube-apiserver, "--advertise-address=2001:db8::1", "--bind-address=::"]}]}}`))
	assert.NoError(t, err)
	assert.Equal(t, "v1.34.3 [2001:db8::1]:6443", pod.Version()+" "+pod.Address())
}

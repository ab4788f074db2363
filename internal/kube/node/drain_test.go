package node

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/runner/runner/internal/kube"
)

func TestWhichPodsADrainEvicts(t *testing.T) {
	const (
		replica  = "metadata: {ownerReferences: [{kind: ReplicaSet, controller: true}]}\n"
		daemon   = "metadata: {ownerReferences: [{kind: DaemonSet, controller: true}]}\n"
		emptyDir = "spec: {volumes: [{name: a, emptyDir: {}}]}\n"
	)
	for name, c := range map[string]struct {
		pod             string
		drain           Drain
		orphaned, evict bool
		refusal         string
	}{
		"a replica":                  {pod: replica, evict: true},
		"a static pod":               {pod: "metadata: {annotations: {kubernetes.io/config.mirror: x}}", drain: Drain{Force: true}},
		"a bare pod":                 {pod: "metadata: {}", refusal: "force = true"},
		"an owner is no controller":  {pod: "metadata: {ownerReferences: [{kind: ReplicaSet}]}", refusal: "force = true"},
		"a bare pod, by force":       {pod: "metadata: {}", drain: Drain{Force: true}, evict: true},
		"one that has ended":         {pod: emptyDir + "status: {phase: Succeeded}", evict: true},
		"a daemon":                   {pod: daemon, drain: Drain{Force: true}, refusal: "ignore_daemonsets = true"},
		"a daemon that is ignored":   {pod: daemon + emptyDir, drain: Drain{IgnoreDaemonSets: true}},
		"a daemon with no DaemonSet": {pod: daemon, orphaned: true, drain: Drain{IgnoreDaemonSets: true}, refusal: "force = true"},
		"the same, by force":         {pod: daemon, orphaned: true, drain: Drain{Force: true}, evict: true},
		"local data":                 {pod: replica + emptyDir, drain: Drain{Force: true}, refusal: "delete_emptydir_data = true"},
		"local data that may go":     {pod: replica + emptyDir, drain: Drain{DeleteEmptyDir: true}, evict: true},
	} {
		var pod kube.Object
		require.NoError(t, yaml.Unmarshal([]byte(c.pod), &pod.Object), name)
		evict, refusal := c.drain.judge(&pod, c.orphaned)
		assert.Equal(t, c.evict, evict, name)
		assert.Equal(t, c.refusal == "", refusal == "", name)
		assert.Contains(t, refusal, c.refusal, name)
	}
}

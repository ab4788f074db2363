package tests

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestShuffleServiceHasWhatItsPodsNeed(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	with := func(server, more string) string {
		return "{shuffle_service_enabled: true, shuffle_service: {controller: &i {image: i}, webhook: *i, coordinator: *i, " +
			"shuffleServer: {image: i, " + server + "}, " + more + "}}"
	}
	files := p.renderedObject(with("", ""), "ConfigMap rss-configuration")["data"]
	require.Equal(t, "rss.storage.type MEMORY_LOCALFILE\n", dig(files, "server.conf"))
	require.Equal(t, "/data/rssadmin/hadoop /j/bin/java /j/bin/jps\n",
		p.must("sh", "-euc", "JAVA_HOME=/j\n"+dig(files, "rss-env.sh").(string)+"echo $HADOOP_HOME $RUNNER $JPS"))

	for server, want := range map[string]struct {
		user, group any
		emptyDir    bool
	}{
		"":                            {nil, nil, true},
		"hostPathMounts: {/a: /data}": {1000.0, 1000.0, false},
		"hostPathMounts: {/a: /logs}, logHostPath: /a, securityContext: {runAsUser: 7}": {7.0, 1000.0, true},
		"volumeMounts: [{name: claim, mountPath: /data}]":                               {nil, nil, false},
	} {
		spec := dig(p.renderedObject(with(server, ""), "RemoteShuffleService rss"), "spec", "shuffleServer")
		require.Equal(t, want.user, dig(spec, "securityContext", "runAsUser"), server)
		require.Equal(t, want.group, dig(spec, "securityContext", "fsGroup"), server)
		require.Equal(t, want.emptyDir, dig(spec, "volumes") != nil, server)
	}

	p.write("inventory/group_vars/all.yml", with("", "server_conf: {rss.server.tags: a b, rss.storage.basePath: /x}"))
	refused := p.try(playbookArgs()...)
	require.Equal(t, 1, refused.code)
	require.Contains(t, refused.output, "keeps only the first word")
	require.Contains(t, refused.output, "rss.storage.basePath has no effect")
}

func TestShuffleServiceBesideItsController(t *testing.T) {
	t.Parallel()
	p, _ := addOn(t, "examples/shuffle-service")
	kubectl := func(args ...string) string {
		return p.must("kubectl", append([]string{"-n", "rss-system"}, args...)...)
	}
	service := func(path string) string { return kubectl("get", "rss/rss", "-o", "jsonpath={.spec."+path+"}") }
	p.run(playbookArgs()...)
	require.Equal(t, "false 1", service("coordinator.hostNetwork")+" "+service("shuffleServer.replicas"), "the example must fit on one node")

	kubectl("patch", "configmap/rss-configuration", "-p",
		`{"data": {"server.conf": "rss.rpc.server.port 19997\nrss.server.buffer.capacity 1g\nrss.storage.type MEMORY_LOCALFILE"}}`)
	require.Zero(t, p.run(playbookArgs()...).changed)

	servers, coordinators := service("shuffleServer.annotations"), service("coordinator.annotations")
	p.editVariables("capacity: 1g", "capacity: 2g")
	p.editVariables("replicas: 1", "replicas: 1\n    sync: true")
	require.Equal(t, []string{"configured ConfigMap rss-configuration", "configured RemoteShuffleService rss"},
		p.run(playbookArgs()...).touched())
	require.Equal(t, "rss.server.buffer.capacity 2g\nrss.storage.type MEMORY_LOCALFILE\nrss.rpc.server.port 19997\n",
		kubectl("get", "configmap/rss-configuration", "-o", `jsonpath={.data.server\.conf}`))
	require.Equal(t, "true", service("shuffleServer.sync"))
	require.NotEqual(t, servers, service("shuffleServer.annotations"))
	require.Equal(t, coordinators, service("coordinator.annotations"))
	kubectl("patch", "rss/rss", "--type=merge", "-p", `{"spec": {"shuffleServer": {"sync": false}}}`)
	kubectl("patch", "rss/rss", "--type=merge", "--subresource=status", "-p", `{"status": {"phase": "Running"}}`)
	require.Zero(t, p.run(playbookArgs()...).changed)

	// Running is not enough: the run waits for each thing in turn.
	p.markAvailable("rss-system", "rss-controller", "rss-webhook")
	require.Contains(t, p.try(waitingArgs()...).output, "waiting for MutatingWebhookConfiguration rss-webhook: it does not exist")
	made := "{apiVersion: v1, kind: Secret, metadata: {name: rss-webhook-certs, namespace: rss-system}}"
	for _, kind := range []string{"Mutating", "Validating"} {
		made += "\n---\n{apiVersion: admissionregistration.k8s.io/v1, kind: " + kind + "WebhookConfiguration, metadata: {name: rss-webhook}}"
	}
	workload := func(kind, name, status string) string {
		return "\n---\n{apiVersion: apps/v1, kind: " + kind + ", metadata: {name: " + name + ", namespace: rss-system, ownerReferences: " +
			"[{apiVersion: uniffle.apache.org/v1alpha1, kind: RemoteShuffleService, name: rss, uid: u}]}, " +
			"spec: {selector: {matchLabels: {a: b}}, " +
			"template: {metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: i}]}}}" + status + "}"
	}
	p.asOperator("---\n" + made + workload("Deployment", "rss-coordinator-rss-0", "") + workload("Deployment", "rss-coordinator-rss-1", "") +
		workload("Deployment", "rss-coordinator-rss-2", ""))
	p.markAvailable("rss-system", "rss-coordinator-rss-0", "rss-coordinator-rss-1")
	const rollout = ", status: {observedGeneration: 1, replicas: 1, readyReplicas: 1, updatedReplicas: "
	p.asOperator(workload("StatefulSet", "rss-shuffle-server-rss", rollout+"0}"))
	require.Contains(t, p.try(waitingArgs()...).output, "status.updatedReplicas is 0 of 1")
	p.asOperator(workload("StatefulSet", "rss-shuffle-server-rss", rollout+"1}"))
	require.Contains(t, p.run(waitingArgs()...).output, "deleted Deployment rss-system/rss-coordinator-rss-2")

	uninstall := p.uninstallArgs("shuffle-service")
	predicted := p.run(append(uninstall, "--check")...).touched()
	require.Contains(t, predicted, "deleted ValidatingWebhookConfiguration rss-webhook")
	require.Equal(t, predicted, p.run(uninstall...).touched())
	require.Empty(t, kubectl("get", "validatingwebhookconfigurations,mutatingwebhookconfigurations,secrets", "-o", "name"))
}

func TestEachUpgradeStrategyAndTheFinalizer(t *testing.T) {
	t.Parallel()
	p, _ := addOn(t, "examples/shuffle-service")
	example := p.read("inventory/group_vars/all.yml")
	for _, strategy := range []string{`{"type":"FullUpgrade"}`, `{"partition":2,"type":"PartitionUpgrade"}`,
		`{"specificNames":["a"],"type":"SpecificUpgrade"}`, `{"type":"FullRestart"}`} {
		p.write("inventory/group_vars/all.yml", strings.Replace(example, "{type: FullUpgrade}", strategy, 1))
		p.run(playbookArgs()...)
		require.Equal(t, strategy,
			p.must("kubectl", "-n", "rss-system", "get", "rss/rss", "-o", "jsonpath={.spec.shuffleServer.upgradeStrategy}"))
	}

	// The operator has to outlive the service, since only it can clear the finalizer.
	finalizers := func(list string) {
		p.must("kubectl", "-n", "rss-system", "patch", "rss/rss", "--type=merge", "-p", `{"metadata": {"finalizers": `+list+`}}`)
	}
	finalizers(`["example.org/held"]`)
	p.write("absent.hcl", "play \"x\" {\n hosts = \"all\"\n role \"shuffle-service\" { state = \"absent\" }\n}\n")
	require.Contains(t, p.try("-i", "inventory", "absent.hcl", "-e", "kube_wait_timeout=1").output, "example.org/held")
	p.must("kubectl", "-n", "rss-system", "get", "deploy/rss-controller")
	finalizers("null")
	require.Contains(t, p.run("-i", "inventory", "absent.hcl").touched(), "deleted Deployment rss-controller")
}

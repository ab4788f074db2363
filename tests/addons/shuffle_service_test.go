package addons

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab/labtest"
)

func TestShuffleServiceHasWhatItsPodsNeed(t *testing.T) {
	t.Parallel()
	p := labtest.NewProject(t)
	with := func(server, more string) string {
		return "{shuffle_service_enabled: true, shuffle_service: {controller: &i {image: i}, webhook: *i, coordinator: *i, " +
			"shuffleServer: {image: i, " + server + "}, " + more + "}}"
	}
	files := renderedObject(p, with("", ""), "ConfigMap rss-configuration")["data"]
	require.Equal(t, "rss.storage.type MEMORY_LOCALFILE\n", labtest.Dig(files, "server.conf"))
	require.Equal(t, "/data/rssadmin/hadoop /j/bin/java /j/bin/jps\n",
		p.Must("sh", "-euc", "JAVA_HOME=/j\n"+labtest.Dig(files, "rss-env.sh").(string)+"echo $HADOOP_HOME $RUNNER $JPS"))

	for server, want := range map[string]struct {
		user, group any
		emptyDir    bool
	}{
		"":                            {nil, nil, true},
		"hostPathMounts: {/a: /data}": {1000.0, 1000.0, false},
		"hostPathMounts: {/a: /logs}, logHostPath: /a, securityContext: {runAsUser: 7}": {7.0, 1000.0, true},
		"volumeMounts: [{name: claim, mountPath: /data}]":                               {nil, nil, false},
	} {
		spec := labtest.Dig(renderedObject(p, with(server, ""), "RemoteShuffleService rss"), "spec", "shuffleServer")
		require.Equal(t, want.user, labtest.Dig(spec, "securityContext", "runAsUser"), server)
		require.Equal(t, want.group, labtest.Dig(spec, "securityContext", "fsGroup"), server)
		require.Equal(t, want.emptyDir, labtest.Dig(spec, "volumes") != nil, server)
	}

	p.Write("inventory/group_vars/all.yml", with("", "server_conf: {rss.server.tags: a b, rss.storage.basePath: /x}"))
	refused := p.Try(labtest.PlaybookArgs()...)
	require.Equal(t, 1, refused.Code)
	require.Contains(t, refused.Output, "keeps only the first word")
	require.Contains(t, refused.Output, "rss.storage.basePath has no effect")
}

func TestShuffleServiceBesideItsController(t *testing.T) {
	t.Parallel()
	p, _ := labtest.AddOn(t, "examples/shuffle-service")
	kubectl := func(args ...string) string {
		return p.Must("kubectl", append([]string{"-n", "rss-system"}, args...)...)
	}
	service := func(path string) string { return kubectl("get", "rss/rss", "-o", "jsonpath={.spec."+path+"}") }
	p.Run(labtest.PlaybookArgs()...)
	require.Equal(t, "false 1", service("coordinator.hostNetwork")+" "+service("shuffleServer.replicas"), "the example must fit on one node")

	kubectl("patch", "configmap/rss-configuration", "-p",
		`{"data": {"server.conf": "rss.rpc.server.port 19997\nrss.server.buffer.capacity 1g\nrss.storage.type MEMORY_LOCALFILE"}}`)
	require.Zero(t, p.Run(labtest.PlaybookArgs()...).Changed)

	servers, coordinators := service("shuffleServer.annotations"), service("coordinator.annotations")
	editVariables(p, "capacity: 1g", "capacity: 2g")
	editVariables(p, "replicas: 1", "replicas: 1\n    sync: true")
	require.Equal(t, []string{"configured ConfigMap rss-configuration", "configured RemoteShuffleService rss"},
		p.Run(labtest.PlaybookArgs()...).Touched())
	require.Equal(t, "rss.server.buffer.capacity 2g\nrss.storage.type MEMORY_LOCALFILE\nrss.rpc.server.port 19997\n",
		kubectl("get", "configmap/rss-configuration", "-o", `jsonpath={.data.server\.conf}`))
	require.Equal(t, "true", service("shuffleServer.sync"))
	require.NotEqual(t, servers, service("shuffleServer.annotations"))
	require.Equal(t, coordinators, service("coordinator.annotations"))
	kubectl("patch", "rss/rss", "--type=merge", "-p", `{"spec": {"shuffleServer": {"sync": false}}}`)
	kubectl("patch", "rss/rss", "--type=merge", "--subresource=status", "-p", `{"status": {"phase": "Running"}}`)
	require.Zero(t, p.Run(labtest.PlaybookArgs()...).Changed)

	// Running is not enough: the run waits for each thing in turn.
	markAvailable(p, "rss-system", "rss-controller", "rss-webhook")
	require.Contains(t, p.Try(waitingArgs()...).Output, "waiting for MutatingWebhookConfiguration rss-webhook: it does not exist")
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
	asOperator(p, "---\n"+made+workload("Deployment", "rss-coordinator-rss-0", "")+workload("Deployment", "rss-coordinator-rss-1", "")+
		workload("Deployment", "rss-coordinator-rss-2", ""))
	markAvailable(p, "rss-system", "rss-coordinator-rss-0", "rss-coordinator-rss-1")
	const rollout = ", status: {observedGeneration: 1, replicas: 1, readyReplicas: 1, updatedReplicas: "
	asOperator(p, workload("StatefulSet", "rss-shuffle-server-rss", rollout+"0}"))
	require.Contains(t, p.Try(waitingArgs()...).Output, "status.updatedReplicas is 0 of 1")
	require.Equal(t, "false", service("shuffleServer.sync"))

	// The phase is Running though no server has the new revision, so the run asks for the upgrade again.
	asOperator(p, workload("StatefulSet", "rss-shuffle-server-rss", rollout+"0, currentRevision: old, updateRevision: new}"))
	require.Contains(t, p.Try(waitingArgs()...).Output, "status.updatedReplicas is 0 of 1")
	require.Equal(t, "true", service("shuffleServer.sync"))
	kubectl("patch", "rss/rss", "--type=merge", "-p", `{"spec": {"shuffleServer": {"sync": false}}}`)
	asOperator(p, workload("StatefulSet", "rss-shuffle-server-rss", rollout+"1}"))
	require.Contains(t, p.Run(waitingArgs()...).Output, "deleted Deployment rss-system/rss-coordinator-rss-2")

	uninstall := uninstallArgs(p, "shuffle-service")
	predicted := p.Run(append(uninstall, "--check")...).Touched()
	require.Contains(t, predicted, "deleted ValidatingWebhookConfiguration rss-webhook")
	require.Equal(t, predicted, p.Run(uninstall...).Touched())
	require.Empty(t, kubectl("get", "validatingwebhookconfigurations,mutatingwebhookconfigurations,secrets", "-o", "name"))
}

func TestEachUpgradeStrategyAndTheFinalizer(t *testing.T) {
	t.Parallel()
	p, _ := labtest.AddOn(t, "examples/shuffle-service")
	example := p.Read("inventory/group_vars/all.yml")
	for _, strategy := range []string{`{"type":"FullUpgrade"}`, `{"partition":2,"type":"PartitionUpgrade"}`,
		`{"specificNames":["a"],"type":"SpecificUpgrade"}`, `{"type":"FullRestart"}`} {
		p.Write("inventory/group_vars/all.yml", strings.Replace(example, "{type: FullUpgrade}", strategy, 1))
		p.Run(labtest.PlaybookArgs()...)
		require.Equal(t, strategy,
			p.Must("kubectl", "-n", "rss-system", "get", "rss/rss", "-o", "jsonpath={.spec.shuffleServer.upgradeStrategy}"))
	}

	// The operator has to outlive the service, since only it can clear the finalizer.
	finalizers := func(list string) {
		p.Must("kubectl", "-n", "rss-system", "patch", "rss/rss", "--type=merge", "-p", `{"metadata": {"finalizers": `+list+`}}`)
	}
	finalizers(`["example.org/held"]`)
	p.Write("absent.hcl", "play \"x\" {\n hosts = \"all\"\n role \"shuffle-service\" { state = \"absent\" }\n}\n")
	require.Contains(t, p.Try("-i", "inventory", "absent.hcl", "-e", "kube_wait_timeout=1").Output, "example.org/held")
	p.Must("kubectl", "-n", "rss-system", "get", "deploy/rss-controller")
	finalizers("null")
	require.Contains(t, p.Run("-i", "inventory", "absent.hcl").Touched(), "deleted Deployment rss-controller")
}

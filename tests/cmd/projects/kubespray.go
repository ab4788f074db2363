package main

import (
	"errors"
	"fmt"
	"log"
	"path/filepath"
	"strings"
	"time"

	"github.com/runner/runner/tests/lab"
)

// stage is one playbook in a cluster's life.
type stage struct {
	name, playbook, version string
	nodes                   int
	// check is a script for each node, which must come to succeed afterwards.
	check func(stage) string
}

func life() []stage {
	return []stage{
		{"first", "cluster.yml", lab.PreviousKubernetes, 1, clusterWorks},
		{"second", "cluster.yml", lab.PreviousKubernetes, 1, clusterWorks},
		{"scale", "scale.yml", lab.PreviousKubernetes, 2, clusterWorks},
		{"upgrade", "upgrade-cluster.yml", lab.CurrentKubernetes, 2, clusterWorks},
		{"reset", "reset.yml", lab.CurrentKubernetes, 2, clusterIsGone},
	}
}

// worksScript wants all nodes ready at the version, and a pod on the last one that finds the API server by DNS.
const worksScript = `[ "$(hostname)" = node1 ] || exit 0
export KUBECONFIG=/etc/kubernetes/admin.conf
kubectl get nodes,pods -A -o wide
set -x
[ "$(kubectl get nodes --no-headers | grep -c ' Ready .* v%[1]s$')" = %[2]d ]
kubectl get --raw /version | grep '"v%[1]s"'
kubectl delete pod probe --now --ignore-not-found
kubectl run probe --image=%[3]s --restart=Never --overrides='{"spec": {"nodeName": "node%[2]d"}}' \
  --command -- sh -c 'until nslookup kubernetes.default.svc.cluster.local | grep 10.233.0.1; do sleep 1; done'
kubectl wait pod/probe --for=jsonpath='{.status.phase}'=Succeeded --timeout=60s
kubectl delete pod probe --now`

func clusterWorks(s stage) string {
	return fmt.Sprintf(worksScript, s.version, s.nodes, lab.BusyBoxImage)
}

func clusterIsGone(stage) string {
	return `set -x
for name in /etc/kubernetes /var/lib/etcd /var/lib/kubelet /usr/local/bin/kubelet; do [ ! -e $name ]; done
[ -z "$(pgrep -x 'kubelet|etcd')" ]`
}

func (j judge) kubespray(source string) error {
	dir := filepath.Join(j.answers, "kubespray")
	question := fmt.Sprintln(source, lab.OlderAnsibleVersion, lab.PreviousKubernetes, lab.CurrentKubernetes)
	_, _, err := j.beside(dir, question, func(by tool) (outcome, error) { return j.live(source, dir, by) })
	return err
}

// live takes a cluster through its life with one tool. With an error, it returns the runs so far.
func (j judge) live(source, dir string, by tool) (o outcome, err error) {
	cluster, err := lab.StartKubespray(source)
	if err != nil {
		return o, err
	}
	defer func() { err = errors.Join(err, cluster.Stop()) }()
	for _, s := range life() {
		log.Printf("%s: %s", by, s.playbook)
		for len(cluster.Nodes) < s.nodes {
			if err := cluster.AddNode(); err != nil {
				return o, err
			}
		}
		args := []string{s.playbook, "-e", "kube_version=" + s.version, "-e", "reset_confirmation=yes"}
		cmd := cluster.Runner(j.runner, args...)
		if by == ansible {
			cmd = cluster.Ansible(args...)
		}
		run, err := record(dir, by, s.name, cmd)
		o.Runs = append(o.Runs, run)
		if err != nil {
			return o, err
		}
		for _, node := range cluster.Nodes {
			if err := await(node, s.check(s)); err != nil {
				return o, fmt.Errorf("after %s by %s: %w", s.playbook, by, err)
			}
		}
	}
	return o, nil
}

func await(node *lab.Node, script string) error {
	deadline := time.Now().Add(3 * time.Minute)
	for {
		out, err := node.Run(script)
		if err == nil {
			return nil
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("%w\n%s", err, strings.TrimSpace(out))
		}
		time.Sleep(3 * time.Second)
	}
}

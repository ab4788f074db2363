package lab

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
)

// Cluster is etcd and kube-apiserver, with no nodes and no controllers.
type Cluster struct {
	Kubeconfig string
	Config     *rest.Config
	auditLog   string
	env        *envtest.Environment
}

const auditPolicy = `{"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "omitStages": ["RequestReceived"],
"rules": [{"level": "Metadata", "users": ["admin"], "verbs": ["create", "update", "patch", "delete", "watch"]}]}`

// StartCluster writes dir/kubeconfig, and logs the admin's writes and watches in dir/audit.log.
func StartCluster(dir string) (*Cluster, error) {
	ctrllog.SetLogger(logr.Discard())
	etcd, errEtcd := Tool("etcd")
	server, errServer := Tool("kube-apiserver")
	policy := filepath.Join(dir, "audit.json")
	if err := errors.Join(errEtcd, errServer, os.MkdirAll(dir, 0o755), os.WriteFile(policy, []byte(auditPolicy), 0o644)); err != nil {
		return nil, err
	}
	certs, err := os.MkdirTemp(dir, "certs")
	if err != nil {
		return nil, err
	}
	c := &Cluster{Kubeconfig: filepath.Join(dir, "kubeconfig"), auditLog: filepath.Join(dir, "audit.log")}
	c.env = &envtest.Environment{
		UseExistingCluster: new(false), ControlPlaneStartTimeout: 2 * time.Minute, ControlPlaneStopTimeout: 30 * time.Second,
		ControlPlane: envtest.ControlPlane{Etcd: &envtest.Etcd{Path: etcd}, APIServer: &envtest.APIServer{Path: server, CertDir: certs}},
	}
	c.env.ControlPlane.APIServer.Configure().Set("audit-policy-file", policy).Set("audit-log-path", c.auditLog).
		Set("advertise-address", "127.0.0.1").Set("endpoint-reconciler-type", "none").Set("shutdown-watch-termination-grace-period", "1s").
		Set("service-cluster-ip-range", "127.200.0.0/16")
	c.Config, err = c.env.Start()
	if err != nil {
		return nil, err
	}
	return c, os.WriteFile(c.Kubeconfig, c.env.KubeConfig, 0o600)
}

// Stop ends both servers.
func (c *Cluster) Stop() { _, _ = c.env.Stop(), os.RemoveAll(c.env.ControlPlane.APIServer.CertDir) }

// Restart ends the API server and starts it again on the same port.
func (c *Cluster) Restart() error {
	server := c.env.ControlPlane.APIServer
	return errors.Join(server.Stop(), server.Start())
}

// Requests returns runner's writes, dry runs and watches so far, each as "verb URI".
func (c *Cluster) Requests() (requests []string) {
	data, _ := os.ReadFile(c.auditLog)
	for line := range bytes.Lines(data) {
		var event struct{ Verb, RequestURI, UserAgent, Stage string }
		if json.Unmarshal(line, &event) == nil && event.UserAgent == "runner" {
			requests = append(requests, event.Verb+" "+event.RequestURI)
		}
	}
	return requests
}

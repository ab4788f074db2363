package kubeadm

import (
	"strings"
	"time"

	"github.com/runner/runner/internal/kube/etcd"
)

// ControlPlane is the state of one host's part of the control plane, as the module kubeadm_info reports it.
type ControlPlane struct {
	// Exists is false on a host with no manifest for an API server. All else but Time is empty then.
	Exists bool `json:"exists"`
	// Versions has the image's tag of each static pod.
	Versions map[string]string `json:"versions"`
	// Address is the API server's own, and Server the URL in admin.conf.
	Address string `json:"address"`
	Server  string `json:"server"`
	// ServerAnswers says that the host can connect to Server.
	ServerAnswers bool `json:"server_answers"`
	// Ready says that the API server is. Problems says why not, and names each other part and each member of etcd that is not healthy.
	Ready    bool     `json:"ready"`
	Problems []string `json:"problems"`
	// Etcd is nil where kubeadm does not run it.
	Etcd         *LocalEtcd    `json:"etcd"`
	EtcdMembers  []etcd.Member `json:"etcd_members"`
	Certificates []Certificate `json:"certificates"`
	// CertificatesDue names those that are to be renewed.
	CertificatesDue []string `json:"certificates_due"`
	// Time is when the host was looked at, by the control machine's clock.
	Time time.Time `json:"time"`
}

// LocalEtcd is the member that runs on the host.
type LocalEtcd struct {
	Name    string `json:"name"`
	PeerURL string `json:"peer_url"`
	DataDir string `json:"data_dir"`
}

// Member reads etcd's own pod.
func (p *StaticPod) Member() *LocalEtcd {
	url, _, _ := strings.Cut(p.Flags["initial-advertise-peer-urls"], ",")
	return &LocalEtcd{Name: p.Flags["name"], PeerURL: url, DataDir: p.Flags["data-dir"]}
}

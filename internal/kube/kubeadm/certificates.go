package kubeadm

import (
	"crypto/x509"
	"encoding/pem"
	"errors"
	"time"

	"sigs.k8s.io/yaml"
)

// CertificateFiles names the certificates in kubeadm's PKI, without ".crt".
func CertificateFiles() []string {
	return []string{
		"apiserver", "apiserver-etcd-client", "apiserver-kubelet-client", "front-proxy-client",
		"etcd/server", "etcd/peer", "etcd/healthcheck-client", "ca", "front-proxy-ca", "etcd/ca",
	}
}

// LoginFiles names the kubeconfigs whose certificates kubeadm renews. The kubelet renews its own.
func LoginFiles() []string {
	return []string{"admin.conf", "super-admin.conf", "controller-manager.conf", "scheduler.conf"}
}

// Certificate is what people need to know of one.
type Certificate struct {
	Name    string    `json:"name"`
	Serial  string    `json:"serial"`
	Issued  time.Time `json:"issued"`
	Expires time.Time `json:"expires"`
	// Authority marks those that kubeadm does not renew.
	Authority bool `json:"authority"`
	// Hosts are the names and addresses that a server's certificate is good for.
	Hosts []string `json:"hosts,omitempty"`
}

// ParseCertificate describes the first certificate in a PEM file.
func ParseCertificate(name string, text []byte) (Certificate, error) {
	block, _ := pem.Decode(text)
	if block == nil {
		return Certificate{}, errors.New("it holds no certificate")
	}
	parsed, err := x509.ParseCertificate(block.Bytes)
	if err != nil {
		return Certificate{}, err
	}
	c := Certificate{
		Name: name, Serial: parsed.SerialNumber.Text(16), Issued: parsed.NotBefore, Expires: parsed.NotAfter,
		Authority: parsed.IsCA, Hosts: parsed.DNSNames,
	}
	for _, address := range parsed.IPAddresses {
		c.Hosts = append(c.Hosts, address.String())
	}
	return c, nil
}

// IsDue reports whether to renew: the certificate has reached minAge, or would end within that time.
func (c Certificate) IsDue(now time.Time, minAge time.Duration) bool {
	return !c.Authority && (minAge == 0 || now.Sub(c.Issued) >= minAge || c.Expires.Sub(now) <= minAge)
}

// Login is a kubeconfig as kubeadm writes it, with one cluster and one user.
type Login struct {
	Server               string
	CA, Certificate, Key []byte
}

// ParseLogin never quotes the text, which holds a key.
func ParseLogin(text []byte) (Login, error) {
	var config struct {
		Clusters []struct {
			Cluster struct {
				Server string
				CA     []byte `json:"certificate-authority-data"`
			}
		}
		Users []struct {
			User struct {
				Certificate []byte `json:"client-certificate-data"`
				Key         []byte `json:"client-key-data"`
			}
		}
	}
	if err := yaml.Unmarshal(text, &config); err != nil || len(config.Clusters) == 0 || len(config.Users) == 0 {
		return Login{}, errors.New("it is not a kubeconfig with a cluster and a user")
	}
	cluster, user := config.Clusters[0].Cluster, config.Users[0].User
	return Login{cluster.Server, cluster.CA, user.Certificate, user.Key}, nil
}

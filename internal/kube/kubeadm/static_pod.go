package kubeadm

import (
	"cmp"
	"errors"
	"net"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"
)

// StaticPod is what the manifest of one part of the control plane says.
type StaticPod struct {
	Image string
	// Flags has each --name=value of its command, without the dashes.
	Flags map[string]string
}

// ParseStaticPod reads a manifest as kubeadm writes it.
func ParseStaticPod(text []byte) (*StaticPod, error) {
	var manifest struct {
		Spec struct {
			Containers []struct {
				Image         string
				Command, Args []string
			}
		}
	}
	if err := yaml.Unmarshal(text, &manifest); err != nil || len(manifest.Spec.Containers) == 0 {
		return nil, errors.New("it is not the manifest of a pod")
	}
	container := manifest.Spec.Containers[0]
	pod := &StaticPod{Image: container.Image, Flags: map[string]string{}}
	for _, word := range slices.Concat(container.Command, container.Args) {
		if name, setting, ok := strings.Cut(word, "="); ok {
			pod.Flags[strings.TrimLeft(name, "-")] = setting
		}
	}
	return pod, nil
}

// Version is the image's tag.
func (p *StaticPod) Version() string {
	name, _, _ := strings.Cut(p.Image[strings.LastIndex(p.Image, "/")+1:], "@")
	_, tag, _ := strings.Cut(name, ":")
	return tag
}

// HealthAddress is where a controller manager or a scheduler answers /healthz, as seen from its own host.
func (p *StaticPod) HealthAddress(defaultPort string) string {
	host := "127.0.0.1"
	if bound := net.ParseIP(p.Flags["bind-address"]); bound != nil && !bound.IsUnspecified() {
		host = bound.String()
	}
	return net.JoinHostPort(host, cmp.Or(p.Flags["secure-port"], defaultPort))
}

// Address is where an API server listens, as seen from its own host.
func (p *StaticPod) Address() string {
	host := p.Flags["advertise-address"]
	if bound := net.ParseIP(p.Flags["bind-address"]); bound != nil && !bound.IsUnspecified() {
		host = bound.String()
	}
	return net.JoinHostPort(host, cmp.Or(p.Flags["secure-port"], "6443"))
}

package kubeadm

import (
	"net/url"
	"slices"
	"strings"
)

// Leaver is a control-plane host that is to be removed.
type Leaver struct {
	// Names are its names and addresses in the inventory, and PeerURLs those of its member of etcd.
	Names    []string
	PeerURLs []string `json:"peer_urls"`
	// Server is the URL of the cluster's endpoint, and Resolved what getent ahosts prints for that URL's host.
	Server   string
	Resolved []string
}

// IsEndpoint reports whether the endpoint would lead nowhere without this host.
func (l Leaver) IsEndpoint() bool {
	own := slices.Clone(l.Names)
	for _, peer := range l.PeerURLs {
		own = append(own, HostOfURL(peer))
	}
	isOwn := func(name string) bool {
		return slices.ContainsFunc(own, func(other string) bool { return strings.EqualFold(other, name) })
	}
	if isOwn(HostOfURL(l.Server)) {
		return true
	}
	for _, line := range l.Resolved {
		address, _, _ := strings.Cut(line, " ")
		if !isOwn(address) {
			return false
		}
	}
	return len(l.Resolved) > 0
}

// HostOfURL returns the name or address in a URL, without brackets and port.
func HostOfURL(text string) string {
	parsed, err := url.Parse(text)
	if err != nil {
		return text
	}
	return parsed.Hostname()
}

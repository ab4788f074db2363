// Package status puts together what runner status shows, from the events of builtin:status.hcl, and judges it.
package status

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/runner/runner/internal/kube/etcd"
	"github.com/runner/runner/internal/kube/kubeadm"
	"github.com/runner/runner/internal/run/event"
)

// A certificate that ends within this time is a problem.
const expiryNotice = 30 * 24 * time.Hour

// Status is a cluster's health. Its JSON is a public format.
type Status struct {
	Healthy  bool     `json:"healthy"`
	Problems []string `json:"problems"`
	// Notes say what an operator should know of a cluster that may well be healthy.
	Notes        []string       `json:"notes"`
	Nodes        []kubeadm.Node `json:"nodes"`
	ControlPlane []ControlPlane `json:"control_plane"`
	Etcd         []etcd.Member  `json:"etcd"`
	Roles        []Role         `json:"roles"`
}

// ControlPlane is one host on which kubeadm runs it.
type ControlPlane struct {
	Host         string                `json:"host"`
	Ready        bool                  `json:"ready"`
	Versions     map[string]string     `json:"versions"`
	Certificates []kubeadm.Certificate `json:"certificates"`

	// isEndpoint says that admin.conf names this host's own API server.
	isEndpoint bool
}

// Role is a role or a Helm release that has applied objects.
type Role struct {
	Name     string   `json:"name"`
	ID       string   `json:"id"`
	Objects  int      `json:"objects"`
	Healthy  bool     `json:"healthy"`
	Problems []string `json:"problems"`
	Release  *Release `json:"release,omitempty"`
}

// Of sums up the events of a run.
func Of(events []event.Event) Status {
	s := Status{
		Problems: []string{}, Notes: []string{},
		Nodes: []kubeadm.Node{}, ControlPlane: []ControlPlane{}, Etcd: []etcd.Member{}, Roles: []Role{},
	}
	slices.SortStableFunc(events, func(a, b event.Event) int { return cmp.Or(a.Step-b.Step, strings.Compare(a.Host, b.Host)) })
	asked := false
	for _, e := range events {
		if e.Kind != event.TaskEnded || e.Status == event.Skipped {
			continue
		}
		asked = true
		if e.Status != event.OK {
			s.note("%s: %s", e.Host, e.Msg)
		} else if err := s.add(e); err != nil {
			s.note("%s: its answer cannot be read: %v", e.Host, err)
		}
	}
	if !asked {
		s.note("no host of the group kube_control_plane was asked")
	}
	s.addNotes()
	s.Healthy = len(s.Problems) == 0
	return s
}

func (s *Status) note(format string, args ...any) {
	if problem := fmt.Sprintf(format, args...); !slices.Contains(s.Problems, problem) {
		s.Problems = append(s.Problems, problem)
	}
}

// answer is the result of any task of the playbook. Each module fills in its own keys: kubeadm_info, find, or one that asks the cluster.
type answer struct {
	kubeadm.ControlPlane
	Roles []Role
}

func (s *Status) add(e event.Event) error {
	var a answer
	if err := json.Unmarshal([]byte(e.Result.JSON()), &a); err != nil {
		return err
	}
	if a.Exists {
		s.addControlPlane(e.Host, a.ControlPlane)
	}
	if markers := e.Result.Field("files").Items(); len(markers) > 0 {
		s.note("an upgrade is unfinished. Unless it is running now, run upgrade-cluster.hcl again")
	}
	for _, object := range e.Result.Field("resources").Items() {
		s.addNode(kubeadm.NodeOf(object))
	}
	for _, role := range a.Roles {
		s.addRole(role)
	}
	return nil
}

func (s *Status) addNode(node kubeadm.Node) {
	s.Nodes = append(s.Nodes, node)
	if !node.Ready {
		s.note("the node %s is not ready", node.Name)
	}
}

func (s *Status) addRole(role Role) {
	s.Roles = append(s.Roles, role)
	for _, problem := range role.Problems {
		s.note("%s: %s", role.Name, problem)
	}
}

func (s *Status) addControlPlane(host string, state kubeadm.ControlPlane) {
	s.ControlPlane = append(s.ControlPlane, ControlPlane{
		Host: host, Ready: state.Ready, Versions: state.Versions, Certificates: state.Certificates,
		isEndpoint: state.Server == "https://"+state.Address,
	})
	if state.Ready && !state.ServerAnswers {
		s.note("the cluster's endpoint, %s, does not answer. If it is lost, run move-endpoint.hcl", state.Server)
	}
	if len(s.Etcd) == 0 {
		s.Etcd = append(s.Etcd, state.EtcdMembers...)
	}
	for _, problem := range state.Problems {
		s.note("%s", problem)
	}
	if first, exists := FirstToExpire(state.Certificates, false); exists {
		s.noteExpiry(host, first, state.Time, "Run renew-certificates.hcl")
	}
	if first, exists := FirstToExpire(state.Certificates, true); exists {
		s.noteExpiry(host, first, state.Time, "kubeadm cannot renew an authority")
	}
}

func (s *Status) noteExpiry(host string, certificate kubeadm.Certificate, now time.Time, advice string) {
	if certificate.Expires.Sub(now) >= expiryNotice {
		return
	}
	verb := "expired"
	if certificate.Expires.After(now) {
		verb = "expires"
	}
	s.note("%s: the certificate %s %s on %s. %s", host, certificate.Name, verb, certificate.Expires.Format(time.DateOnly), advice)
}

// FirstToExpire picks among the authorities, or among the others.
func FirstToExpire(certificates []kubeadm.Certificate, authority bool) (first kubeadm.Certificate, exists bool) {
	for _, c := range certificates {
		if c.Authority == authority && (!exists || c.Expires.Before(first.Expires)) {
			first, exists = c, true
		}
	}
	return first, exists
}

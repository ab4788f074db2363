package etcd

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Member is one server of the cluster, as it was seen just now.
type Member struct {
	// Name is empty for a member that was added and has never started.
	Name     string   `json:"name"`
	ID       string   `json:"id"`
	PeerURLs []string `json:"peer_urls"`
	Version  string   `json:"version"`
	Leader   bool     `json:"leader"`
	// Joining is true until kubeadm has started the member and given it a vote.
	Joining bool   `json:"joining"`
	Healthy bool   `json:"healthy"`
	Problem string `json:"problem"`
}

// Label names the member for people.
func (m Member) Label() string { return cmp.Or(m.Name, strings.Join(m.PeerURLs, ",")) }

type listedMember struct {
	ID                   uint64 `json:",string"`
	Name                 string
	PeerURLs, ClientURLs []string
	IsLearner            bool
}

func (m listedMember) id() string { return strconv.FormatUint(m.ID, 16) }

func (c *Client) list(ctx context.Context) ([]listedMember, error) {
	var answer struct{ Members []listedMember }
	err := c.onAny(func(endpoint string) error {
		return c.ask(ctx, endpoint+"/v3/cluster/member/list", struct{}{}, &answer)
	})
	return answer.Members, err
}

// NotAsked is the time limit for a member whose health does not matter. It is then not healthy, and has no problem.
const NotAsked time.Duration = 0

// Members returns the members in the order of their names, and asks all at once for their health.
// connectLimit says how long each may take to accept a connection.
func (c *Client) Members(ctx context.Context, connectLimit func(Member) time.Duration) ([]Member, error) {
	listed, err := c.list(ctx)
	members := make([]Member, len(listed))
	var asking sync.WaitGroup
	for i, m := range listed {
		members[i] = Member{Name: m.Name, ID: m.id(), PeerURLs: m.PeerURLs, Joining: len(m.ClientURLs) == 0 || m.IsLearner}
		if limit := connectLimit(members[i]); limit != NotAsked {
			asking.Go(func() { c.examine(ctx, m, limit, &members[i]) })
		}
	}
	asking.Wait()
	slices.SortFunc(members, func(a, b Member) int { return strings.Compare(a.Name, b.Name) })
	return members, err
}

func (c *Client) examine(ctx context.Context, listed listedMember, connectLimit time.Duration, m *Member) {
	if m.Joining {
		m.Problem = "it has not finished joining"
		return
	}
	ctx, release := withConnectLimit(ctx, connectLimit)
	defer release()
	s, err := c.check(ctx, listed.ClientURLs[0])
	m.Version = s.Version
	m.Leader = s.Leader == listed.ID
	m.Healthy = err == nil
	if err != nil {
		m.Problem = err.Error()
	}
}

// CheckRemoval says why the cluster could not agree on removing a member, or could not go on without it.
func CheckRemoval(members []Member, leaving Member) error {
	var sick []string
	for _, m := range members {
		if m.ID != leaving.ID && !m.Healthy {
			sick = append(sick, m.Label()+": "+m.Problem)
		}
	}
	staying := len(members) - 1
	if staying == 0 {
		return fmt.Errorf("%s is etcd's last member", leaving.Label())
	}
	if healthy := staying - len(sick); healthy <= staying/2 {
		return fmt.Errorf("%s stays in etcd, since only %d of the %d other members are healthy (%s). "+
			"Bring them back or, if most members are lost for good, run restore-etcd.hcl",
			leaving.Label(), healthy, staying, strings.Join(sick, "; "))
	}
	return nil
}

// Remove succeeds only if the cluster lists the member no more.
func (c *Client) Remove(ctx context.Context, member Member) error {
	id, err := strconv.ParseUint(member.ID, 16, 64)
	if err != nil {
		return err
	}
	// The answer may be lost although the member is gone, as when it was the leader.
	refusal := c.onAny(func(endpoint string) error {
		return c.ask(ctx, endpoint+"/v3/cluster/member/remove", map[string]string{"ID": strconv.FormatUint(id, 10)}, &struct{}{})
	})
	listed, err := c.list(ctx)
	if slices.ContainsFunc(listed, func(m listedMember) bool { return m.ID == id }) {
		return cmp.Or(refusal, fmt.Errorf("etcd still lists %s", member.Label()))
	}
	return err
}

package kubernetes

import (
	"cmp"
	"context"
	"sync"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/apply"
	"github.com/runner/runner/internal/kube/client"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

// way is where a selection last led. That holds only for the same user, and until anything changes: a task may rewrite
// a kubeconfig, renew a credential or replace a CRD.
type way struct {
	mu      sync.Mutex
	cluster *client.Cluster
	as      moment
}

// moment is when a kubeconfig was read and, for one on a host, with which home.
type moment struct {
	epoch int64
	home  string
}

func (cs *clusters) way(s selection) *way {
	w, _ := cs.ways.LoadOrStore(s, &way{})
	return w.(*way)
}

// lastReached is nil for a selection that has not led to a cluster yet.
func (cs *clusters) lastReached(s selection) *client.Cluster {
	w := cs.way(s)
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.cluster
}

// connect returns the task's own cluster.
func (cs *clusters) connect(ctx context.Context, c *module.Call) (*apply.Applier, selection, error) {
	s, err := selectCluster(c)
	if err != nil {
		return nil, s, err
	}
	s, err = withAccess(ctx, c, s)
	if err != nil {
		return nil, s, err
	}
	cluster, err := cs.connectTo(ctx, c, s)
	return cluster, s, err
}

func (cs *clusters) connectTo(ctx context.Context, c *module.Call, s selection) (*apply.Applier, error) {
	cluster, err := cs.follow(ctx, c, s)
	if err != nil {
		return nil, err
	}
	return cs.forTask(c, s, cluster)
}

// follow returns the cluster that a selection leads to now.
func (cs *clusters) follow(ctx context.Context, c *module.Call, s selection) (*client.Cluster, error) {
	if s.isOnOtherHost(c) {
		if cluster := cs.lastReached(s); cluster != nil {
			return cluster, nil
		}
		s.host = c.Hostname // the task that was delegated has not run
	}
	now := moment{epoch: c.Env.Epoch()}
	var dial client.DialFunc
	if s.host != "" {
		dial = c.Host.Dial
		now.home, _ = c.Host.Expand(ctx, "~") // if the host cannot be asked, reading its kubeconfig says so
	}
	w := cs.way(s)
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.cluster != nil && w.as == now {
		return w.cluster, nil
	}
	config, err := configure(ctx, c, s)
	if err != nil {
		return nil, err
	}
	for _, credential := range config.Credentials() {
		c.Env.Secrets().Add(credential)
	}
	cluster, err := cs.session.Connect(s, config, dial)
	if err != nil {
		return nil, err
	}
	w.cluster, w.as = cluster, now
	return cluster, nil
}

// forTask gives a cluster the settings of one task, and tells the run that the task reaches it.
func (cs *clusters) forTask(c *module.Call, s selection, cluster *client.Cluster) (*apply.Applier, error) {
	c.Env.Notice("Cluster: " + cluster.Name)
	c.Env.Reaches(cluster.ID)
	vars := variables{env: c.Env}
	timeout, err := value.String(cmp.Or(vars.text("kube_wait_timeout"), "6m")).ToDuration()
	if c.Args.Has("timeout") {
		timeout = c.Args.Duration("timeout")
	}
	base := &client.Client{Cluster: cluster, Timeout: timeout, Progress: c.Env.Progress, RecordNamespace: vars.recordNamespace()}
	if c.CheckRun {
		base.Predictions = &cs.predictions
	} else if c.CheckMode {
		base.Predictions = &client.Predictions{} // the rest of the run is real, and must not see them
	}
	expected := func(ref kube.Ref) []*kube.Object { return cs.certainFor(s, ref) }
	return &apply.Applier{Client: base, Run: &cs.applied, Expected: expected}, cmp.Or(vars.err, err)
}

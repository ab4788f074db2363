package kubernetes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
	"sync"

	"github.com/runner/runner/internal/concurrent/once"
	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/kubesource"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// clusters is the state that the Kubernetes modules share during one run.
type clusters struct {
	session     *kube.Session
	predictions kube.Predictions
	kustomizer  kubesource.Kustomizer
	bySelection once.Map[selection, *kube.Cluster]
	parsed      once.Map[string, []*kube.Object]
	downloads   once.Map[[2]string, kubesource.Text]
	helm        helmRun
	// opened holds the selections that have led to a cluster, and finished each finishedKey.
	opened, finished sync.Map

	mu       sync.Mutex
	expected map[objectName][]expectation
	roles    map[roleKey]*roleCall
	sets     map[setKey[string]]*roleSet
	// blocks holds the role block that has each record, as far as the walk can tell.
	blocks map[setKey[selection]]string
	// unrenderedHandlers holds the handlers whose objects are not known, until they run.
	unrenderedHandlers map[handlerCall]bool
	// patches says of each entry of kube_patches whether it has matched an object.
	patches map[string]bool
}

func newClusters() *clusters {
	return &clusters{
		session: kube.NewSession(), expected: map[objectName][]expectation{}, roles: map[roleKey]*roleCall{},
		sets: map[setKey[string]]*roleSet{}, blocks: map[setKey[selection]]string{}, unrenderedHandlers: map[handlerCall]bool{},
		patches: map[string]bool{},
	}
}

// Close gives up the leases.
func (cs *clusters) Close() { cs.session.Close() }

// selection is how a task names its cluster. host is set when the kubeconfig is to be read from that host.
type selection struct {
	file, context, host string
	// text is a kubeconfig that the task itself holds.
	text   string
	access kube.Access
}

// variables reads several settings, and keeps the first error.
type variables struct {
	env module.Env
	err error
}

func (v *variables) get(name string) value.Value {
	found, err := v.env.Variable(name)
	if err == nil && !found.IsWhollyKnown() {
		err = value.ErrUnknown
	}
	v.err = cmp.Or(v.err, err)
	if err != nil {
		return value.Null()
	}
	return found
}

func (v *variables) text(name string) string {
	if found := v.get(name); !found.IsNull() {
		return found.Text()
	}
	return ""
}

// recordNamespace has a default of its own, as the timeout has, since a YAML playbook declares neither variable.
func (v *variables) recordNamespace() string {
	return cmp.Or(v.text("kube_record_namespace"), "kube-system")
}

func selectCluster(c *module.Call) (selection, error) {
	if c.Ansible {
		return selectAsAnsible(c), nil
	}
	vars := variables{env: c.Env}
	flagFile, flagContext := c.Env.Cluster()
	// A context belongs to its own kubeconfig, so one of a weaker level is not carried over to another file.
	s := selection{file: c.Args.String("kubeconfig"), context: c.Args.String("context")}
	if s.file == "" {
		s.context = cmp.Or(s.context, flagContext)
		if flagFile != "" {
			return selection{file: flagFile, context: s.context}, nil
		}
		s.file = vars.text("kubeconfig")
		s.context = cmp.Or(s.context, vars.text("kube_context"))
	}
	if s.file != "" {
		s.file = source.Join(vars.text("inventory_dir"), s.file)
	} else if !c.Env.IsLocal() {
		s.host = c.Hostname
	}
	return s, vars.err
}

func (cs *clusters) connect(ctx context.Context, c *module.Call) (*kube.Client, selection, error) {
	s, err := selectCluster(c)
	if err != nil {
		return nil, s, err
	}
	way, err := withAccess(ctx, c, s)
	if err != nil {
		return nil, s, err
	}
	client, err := cs.connectTo(ctx, c, way)
	return client, way, err
}

func (cs *clusters) connectTo(ctx context.Context, c *module.Call, s selection) (*kube.Client, error) {
	cluster, err := cs.bySelection.Get(s, func() (*kube.Cluster, error) { return cs.open(ctx, c, s) })
	if err != nil {
		// A later task may yet make the cluster.
		cs.bySelection.Forget(s)
		return nil, err
	}
	cs.opened.Store(s, true)
	c.Env.Notice("Cluster: " + cluster.Name)
	c.Env.Reaches(cluster.ID)
	vars := variables{env: c.Env}
	timeout, err := value.String(cmp.Or(vars.text("kube_wait_timeout"), "6m")).ToDuration()
	if c.Args.Has("timeout") {
		timeout = c.Args.Duration("timeout")
	}
	client := &kube.Client{
		Cluster: cluster, Timeout: timeout, Progress: c.Env.Progress,
		RecordNamespace: vars.recordNamespace(),
		Expected:        func(ref kube.Ref) []*kube.Object { return cs.certainFor(s, ref) },
	}
	if c.Pretending {
		client.Predictions = &cs.predictions
	} else if c.Checking {
		client.Predictions = &kube.Predictions{} // the rest of the run is real, and must not see them
	}
	return client, cmp.Or(vars.err, err)
}

func (cs *clusters) open(ctx context.Context, c *module.Call, s selection) (*kube.Cluster, error) {
	config, err := configure(ctx, c, s)
	if err != nil {
		return nil, err
	}
	for _, credential := range config.Credentials() {
		c.Env.Secrets().Add(credential)
	}
	var dial kube.DialFunc
	if s.host != "" {
		dial = c.Host.Dial
	}
	return cs.session.Connect(config, dial)
}

func loadConfig(ctx context.Context, c *module.Call, s selection) (*kube.Config, error) {
	if s.host == "" {
		if !fileplan.StartsAsVault(func() (io.ReadCloser, error) { return os.Open(s.file) }) {
			return kube.LocalConfig(s.file, s.context)
		}
		plain, err := c.Env.ReadFile(s.file)
		if err != nil {
			return nil, err
		}
		return kube.EmbeddedConfig(plain, s.context, s.file, os.ReadFile)
	}
	places := []string{"/etc/kubernetes/admin.conf", "~/.kube/config", "/etc/rancher/k3s/k3s.yaml"}
	if s.file != "" {
		places = []string{s.file}
	}
	for _, place := range places {
		name, err := c.Host.Expand(ctx, place)
		var data []byte
		if err == nil {
			data, err = c.Host.ReadPrivileged(ctx, name)
		}
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		return kube.EmbeddedConfig(data, s.context, name+" on "+s.host, func(file string) ([]byte, error) {
			if !path.IsAbs(file) {
				file = fileplan.Child(fileplan.ParentOf(name), file)
			}
			return c.Host.ReadPrivileged(ctx, file)
		})
	}
	return nil, fmt.Errorf("%w on %s: %w", kube.ErrNoKubeconfig, s.host,
		module.Missingf("none of %s exists. Give --kubeconfig, or set the variable kubeconfig", strings.Join(places, ", ")))
}

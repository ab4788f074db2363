package modules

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

	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/once"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// clusters is the state that the Kubernetes modules share during one run.
type clusters struct {
	byChoice once.Map[selection, *kube.Cluster]
	parsed   once.Map[string, []*kube.Object]

	mu       sync.Mutex
	opened   []*kube.Cluster
	holder   string
	roles    map[string]*roleCall
	installs map[installKey]*install
	// claims holds, for each role key and cluster as far as the walk can tell, the block that has it.
	claims  map[string]string
	patches map[string]bool
}

func newClusters() *clusters {
	return &clusters{
		holder: kube.NewHolder(), roles: map[string]*roleCall{},
		installs: map[installKey]*install{}, claims: map[string]string{}, patches: map[string]bool{},
	}
}

func (cs *clusters) Close() {
	for _, cluster := range cs.opened {
		cluster.Close()
	}
}

func clusterArgs(own ...Arg) []Arg {
	return append(own,
		pathArg("kubeconfig", "A kubeconfig on the control machine, from inventory_dir."),
		text("context", "The context in the kubeconfig."))
}

// selection is how a task names its cluster. host is set when the kubeconfig is to be read from that host.
type selection struct{ file, context, host string }

// variables reads several settings, and keeps the first error.
type variables struct {
	env Env
	err error
}

func (v *variables) get(name string) cty.Value {
	found, err := v.env.Variable(name)
	if err == nil && !found.IsWhollyKnown() {
		err = value.ErrUnknown
	}
	if v.err = cmp.Or(v.err, err); err != nil {
		return value.Null()
	}
	return found
}

func (v *variables) text(name string) string {
	if found := v.get(name); !found.IsNull() {
		return value.Text(found)
	}
	return ""
}

func selectCluster(c *Call) (selection, error) {
	vars := variables{env: c.Env}
	flagFile, flagContext := c.builtinEnv().Cluster()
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
	} else if !c.builtinEnv().IsLocal() {
		s.host = c.Hostname
	}
	return s, vars.err
}

func (cs *clusters) connect(ctx context.Context, c *Call) (*kube.Client, selection, error) {
	s, err := selectCluster(c)
	if err != nil {
		return nil, s, err
	}
	client, err := cs.connectTo(ctx, c, s)
	return client, s, err
}

func (cs *clusters) connectTo(ctx context.Context, c *Call, s selection) (*kube.Client, error) {
	cluster, err := cs.byChoice.Get(s, func() (*kube.Cluster, error) { return cs.open(ctx, c, s) })
	if err != nil {
		// A later task may yet make the cluster.
		cs.byChoice.Forget(s)
		return nil, err
	}
	c.builtinEnv().Notice("Cluster: " + cluster.Name)
	vars := variables{env: c.Env}
	timeout, err := value.Duration(vars.get("kube_wait_timeout"))
	if c.Args.Has("timeout") {
		timeout = c.Args.duration("timeout")
	}
	return &kube.Client{Cluster: cluster, Timeout: timeout, RecordNamespace: vars.text("kube_record_namespace"),
		Progress: c.Env.Progress}, cmp.Or(vars.err, err)
}

func (cs *clusters) open(ctx context.Context, c *Call, s selection) (*kube.Cluster, error) {
	config, err := loadConfig(ctx, c, s)
	if err != nil {
		return nil, err
	}
	for _, credential := range config.Credentials() {
		c.Env.Secrets().Add(credential)
	}
	cs.mu.Lock()
	defer cs.mu.Unlock()
	var dial kube.DialFunc
	if s.host != "" {
		dial = c.Host.Dial
	}
	cluster, err := kube.Connect(config, dial, cs.holder)
	if err == nil {
		cs.opened = append(cs.opened, cluster)
	}
	return cluster, err
}

func loadConfig(ctx context.Context, c *Call, s selection) (*kube.Config, error) {
	if s.host == "" {
		if !startsAsVault(func() (io.ReadCloser, error) { return os.Open(s.file) }) {
			return kube.LocalConfig(s.file, s.context)
		}
		plain, err := c.Env.ReadFile(s.file)
		if err != nil {
			return nil, err
		}
		return kube.EmbeddedConfig(plain, s.context, s.file, os.ReadFile)
	}
	places := []string{"/etc/kubernetes/admin.conf", "~/.kube/config", "/etc/rancher/k3s/k3s.yaml"}
	for _, place := range places {
		name, err := c.Host.Expand(ctx, place)
		var data []byte
		if err == nil {
			data, err = c.Host.ReadPrivileged(ctx, name)
		}
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		return kube.EmbeddedConfig(data, s.context, name+" on "+s.host, func(file string) ([]byte, error) {
			if !path.IsAbs(file) {
				file = child(parentOf(name), file)
			}
			return c.Host.ReadPrivileged(ctx, file)
		})
	}
	return nil, fmt.Errorf("%w on %s: %w", kube.ErrNoKubeconfig, s.host,
		missingf("none of %s exists. Give --kubeconfig, or set the variable kubeconfig", strings.Join(places, ", ")))
}

package client

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	_ "k8s.io/client-go/plugin/pkg/client/auth" // the oidc provider, and advice for the removed gcp and azure ones
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/runner/runner/internal/source"
)

// ErrNoKubeconfig says that nothing names a cluster.
var ErrNoKubeconfig = errors.New("no kubeconfig")

// Config is a way to a cluster.
type Config struct {
	rest      *rest.Config
	namespace string
	// origin says where the configuration came from, for the user.
	origin string
}

// LocalConfig reads a kubeconfig on this machine; with no file, by client-go's usual rules, in-cluster included.
func LocalConfig(file, context string) (*Config, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.MigrationRules = file, nil
	if _, err := os.Stat(file); file != "" && err != nil {
		return nil, fmt.Errorf("cannot read the kubeconfig: %w. Point the variable kubeconfig, or --kubeconfig, at your cluster's", err)
	}
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: context})
	raw, err := loader.RawConfig()
	if err != nil {
		return nil, fmt.Errorf("cannot read the kubeconfig: %w", err)
	}
	if file != "" {
		return configOf(&raw, context, file, rules)
	}
	if len(raw.Contexts) > 0 {
		return configOf(&raw, context, "the default kubeconfig", rules)
	}
	config, err := rest.InClusterConfig()
	if err != nil {
		return nil, fmt.Errorf("%w was found. Give --kubeconfig FILE, or set the variable kubeconfig or KUBECONFIG; "+
			"in a container, mount the file too", ErrNoKubeconfig)
	}
	namespace, _, _ := loader.Namespace()
	return &Config{rest: config, namespace: namespace, origin: "this pod's service account"}, nil
}

// configOf saves renewed oidc tokens through files, as kubectl does: the issuer may have withdrawn the old refresh token.
func configOf(raw *api.Config, context, origin string, files clientcmd.ConfigAccess) (*Config, error) {
	if context == "" {
		context = raw.CurrentContext
	}
	if raw.Contexts[context] == nil {
		return nil, fmt.Errorf("%s has no context %q. %s", origin, context,
			source.SuggestOrList(context, slices.Collect(maps.Keys(raw.Contexts))))
	}
	loader := clientcmd.NewNonInteractiveClientConfig(*raw, context, &clientcmd.ConfigOverrides{}, files)
	config, err := loader.ClientConfig()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", origin, err)
	}
	namespace, _, _ := loader.Namespace()
	return &Config{rest: config, namespace: namespace, origin: fmt.Sprintf("context %s in %s", context, origin)}, nil
}

// EmbeddedConfig reads a kubeconfig that needs nothing but its own text. One from a host is not trusted
// with this machine: it may run no program, and the files that it names are fetched through readFile.
func EmbeddedConfig(text []byte, context, origin string, readFile func(string) ([]byte, error)) (*Config, error) {
	raw, _, err := loadContext(text, context, readFile)
	if err != nil {
		return nil, fmt.Errorf("%s: %s", origin, err.Error())
	}
	return configOf(raw, "", origin, nil)
}

// Credentials lists what must never be shown.
func (c *Config) Credentials() []string {
	credentials := []string{c.rest.BearerToken, c.rest.Password, string(c.rest.KeyData)}
	if provider := c.rest.AuthProvider; provider != nil {
		credentials = append(credentials, provider.Config["id-token"], provider.Config["refresh-token"], provider.Config["client-secret"])
	}
	return credentials
}

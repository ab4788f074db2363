package funcs

import "github.com/runner/runner/internal/value"

// Extensions are the functions that come with the modules, since they need libraries that the languages do without.
type Extensions struct {
	// Functions join the table. They depend on nothing but their arguments.
	Functions map[string]value.Func
	// Kubeconfig does the work of kubeconfig(): it makes one context of a file stand alone, and names the secrets in it.
	Kubeconfig func(text []byte, file, context string) (portable []byte, secrets []string, err error)
}

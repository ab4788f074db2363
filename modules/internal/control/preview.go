package control

import (
	"context"
	"fmt"
	"strings"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/secret"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/internal/value/schema"
)

func previewModule() *module.Module {
	return &module.Module{
		Name:    "preview",
		Summary: "Adds what a role writes to hosts, such as kubeadm's configuration, to the output of runner render. In a run it does nothing.",
		Args: []module.Arg{
			{Name: "documents", Type: schema.ListOf(schema.Any()), Doc: "Values that are printed as YAML documents."},
			{Name: "files", Type: schema.MapOf(schema.String()), Doc: "Texts by their paths, which are printed as comments."},
		},
		Check:  preview,
		Probes: module.NoProbes,
		Plan:   func(context.Context, *module.Call) (module.Plan, error) { return module.Plan{}, nil },
	}
}

func preview(c *module.Call) error {
	secrets := c.Env.Secrets()
	for _, document := range c.Args["documents"].Items() {
		plain, err := value.YAML(document, 2)
		if err != nil {
			return err
		}
		c.Env.Manifest(func(showSecrets bool) ([]byte, bool) {
			shown := hideUnless(showSecrets, secrets, plain)
			return []byte("---\n" + shown), shown != plain
		})
	}
	for path, content := range c.Args["files"].Sorted() {
		c.Env.Manifest(func(showSecrets bool) ([]byte, bool) {
			shown := hideUnless(showSecrets, secrets, content.Text())
			return fmt.Appendf(nil, "# ==> %q\n%s", path, asComment(shown)), shown != content.Text()
		})
	}
	return nil
}

func hideUnless(showSecrets bool, secrets *secret.Set, text string) string {
	if showSecrets {
		return text
	}
	return secrets.Hide(text)
}

// asComment marks every line, by all that YAML takes for a line's end.
func asComment(text string) string {
	ends := strings.NewReplacer("\r\n", "\n# ", "\n", "\n# ", "\r", "\n# ", "\u0085", "\n# ", "\u2028", "\n# ", "\u2029", "\n# ")
	return "# " + ends.Replace(strings.TrimSuffix(text, "\n")) + "\n"
}

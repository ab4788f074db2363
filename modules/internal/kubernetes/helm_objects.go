package kubernetes

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/helm/chart"
	"github.com/runner/runner/internal/kube/manifest"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

type offlineKey struct {
	chart                    *chart.Configured
	release                  chart.Release
	kubeVersion, apiVersions string
	skipCRDs                 bool
}

// renderOffline renders a first install, with what the variables say of the cluster.
func (cs *clusters) renderOffline(c *module.Call) (*chart.Rendered, error) {
	ctx := context.Background()
	wanted, err := cs.wantedChart(ctx, c)
	if err != nil {
		return nil, err
	}
	if reusesValues(c.Args, wanted.values) {
		return nil, value.ErrUnknown
	}
	configured, err := cs.configure(c, wanted, chart.Stored{})
	vars := variables{env: c.Env}
	options := chart.Options{
		Release:  chart.Release{Name: c.Args.String("name"), Namespace: c.Args.String("release_namespace"), Revision: 1},
		Cluster:  chart.Cluster{KubeVersion: vars.text("helm_kube_version"), APIVersions: vars.get("helm_api_versions").Texts()},
		SkipCRDs: c.Args.Bool("skip_crds"),
	}
	err = cmp.Or(err, vars.err)
	if err != nil {
		return nil, err
	}
	apiVersions := strings.Join(options.Cluster.APIVersions, " ")
	key := offlineKey{configured, options.Release, options.Cluster.KubeVersion, apiVersions, options.SkipCRDs}
	return cs.helm.offline.Get(key, func() (*chart.Rendered, error) { return configured.Render(ctx, options) })
}

// previewChart hands runner render and runner images a chart's objects.
func (cs *clusters) previewChart(c *module.Call) error {
	rendered, err := cs.renderOffline(c)
	rendered, err = cs.adjust(c, rendered, err)
	if err != nil {
		return err
	}
	var objects []*kube.Object
	if c.Args.Bool("create_namespace") {
		objects = append(objects, kube.Ref{APIVersion: "v1", Kind: "Namespace", Name: c.Args.String("release_namespace")}.Object())
	}
	objects = slices.Concat(objects, rendered.CRDs, rendered.Objects)
	for i := 0; i < len(rendered.Hooks) && !c.Args.Bool("disable_hook"); i++ {
		objects = append(objects, rendered.Hooks[i].Object)
	}
	preview(c, objects)
	for _, o := range objects {
		for _, image := range slices.Concat(manifest.OperandImages(o), manifest.ImagesInArguments(o)) {
			c.Env.UsedImage(image, image)
		}
	}
	return nil
}

// adjust gives a copy of a render's result, with the namespace, the patches and the registry in its objects.
func (cs *clusters) adjust(c *module.Call, rendered *chart.Rendered, err error) (*chart.Rendered, error) {
	if rendered != nil {
		for _, text := range rendered.Draws.Secrets() {
			c.Env.Secrets().Add(text) // an error may quote one too
		}
	}
	if err != nil {
		return nil, err
	}
	all := rendered.All()
	for i, o := range all {
		all[i] = manifest.InNamespace(o, c.Args.String("release_namespace"))
	}
	if err := cs.patch(c, all); err != nil {
		return nil, err
	}
	logins, err := moveImages(c, all)
	adjusted := rendered.With(all)
	adjusted.Objects = slices.Concat(logins, adjusted.Objects)
	for _, o := range adjusted.All() {
		hideSecrets(c, o)
	}
	return adjusted, err
}

// moveImages obeys image_registry and image_pull_secrets. With image_registry_auth, it returns the Secrets that the pods then need.
func moveImages(c *module.Call, objects []*kube.Object) (logins []*kube.Object, err error) {
	vars := variables{env: c.Env}
	var pullSecrets, namespaces []string
	for _, secret := range vars.get("_pull_secrets").Items() {
		pullSecrets = append(pullSecrets, secret.Field("name").Text())
	}
	if vars.text("image_registry") == "" && len(pullSecrets) == 0 {
		return nil, vars.err
	}
	move := func(image string) string {
		moved, errMove := c.Env.Image(image)
		if errMove != nil {
			err = errors.Join(err, errMove)
		}
		return moved
	}
	for i, o := range objects {
		objects[i] = manifest.WithOperandImages(o, move)
		if manifest.HasPods(o) {
			objects[i] = manifest.WithImages(objects[i], move, pullSecrets)
			namespaces = append(namespaces, o.GetNamespace())
		}
	}
	if !vars.get("image_registry_auth").IsNull() {
		// The text is the same as the roles write, since they share the Secret.
		for _, namespace := range slices.Compact(slices.Sorted(slices.Values(namespaces))) {
			logins = append(logins, manifest.PullSecret(namespace, pullSecrets[0], vars.get("_docker_config").JSON()))
		}
	}
	return logins, cmp.Or(vars.err, err)
}

package kubernetes

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"errors"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/directive"
	"github.com/runner/runner/internal/kube/manifest"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/source/download"
)

func (cs *clusters) manifestTexts(ctx context.Context, c *module.Call) ([]manifest.Text, error) {
	if !c.Args.Has("src") || source.IsURL(c.Args.String("src")) {
		text, err := cs.manifestText(ctx, c)
		return []manifest.Text{text}, err
	}
	fileOrFolder, err := c.Env.FindFile(c.Args.String("src"))
	if err != nil {
		return nil, err
	}
	return manifest.Read(c.Env.Files(), fileOrFolder)
}

// manifestText reads the sources that give one text.
func (cs *clusters) manifestText(ctx context.Context, c *module.Call) (manifest.Text, error) {
	switch a := c.Args; {
	case a.Has("template"):
		data, err := c.Env.Template(a.String("template"))
		return manifest.Text{Origin: a.String("template"), Data: data}, err
	case a.Has("src"):
		return cs.download(ctx, c, a.String("src"))
	case a.Has("kustomize"):
		dir, err := c.Env.FindFile(a.String("kustomize"))
		if err != nil {
			return manifest.Text{}, err
		}
		return cs.kustomizer.Build(c.Env.Files(), dir)
	case a.Has("filename"):
		data, err := readOnHost(ctx, c, a.String("filename"))
		return manifest.Text{Origin: a.String("filename"), Data: data}, err
	case !a["manifest"].IsList():
		return manifest.Text{Origin: "manifest", Data: []byte(a["manifest"].Text())}, nil
	}
	text := manifest.Text{Origin: "manifest"}
	for _, item := range c.Args["manifest"].Items() {
		text.Data = fmt.Appendf(text.Data, "---\n%s\n", item.Text())
	}
	return text, nil
}

// pinnedURL always has the same content.
type pinnedURL struct{ address, checksum string }

// download fetches a URL once for the whole run.
func (cs *clusters) download(ctx context.Context, c *module.Call, address string) (manifest.Text, error) {
	hidePassword(c, address)
	key, origin := pinnedURL{address, c.Args.String("checksum")}, source.Redacted(address)
	data, err := cs.downloads.Get(key, func() ([]byte, error) {
		data, err := download.Get(ctx, download.Request{URL: address, Limit: source.MaxSize})
		if err != nil {
			return nil, err
		}
		return data, download.Verify(data, origin, key.checksum)
	})
	if err != nil && c.Host != nil {
		cs.downloads.Forget(key) // the task may try again
	}
	return manifest.Text{Origin: origin, Data: data}, err
}

// hidePassword keeps a URL's password or token out of all output.
func hidePassword(c *module.Call, address string) {
	if parsed, err := url.Parse(address); err == nil {
		password, _ := parsed.User.Password()
		c.Env.Secrets().Add(password)
		for _, name := range []string{"sig", "signature", "token", "access_token", "private_token", "key", "X-Amz-Signature"} {
			c.Env.Secrets().Add(parsed.Query().Get(name))
		}
	}
}

// objects renders and parses a task's manifest. The objects are shared, and must not be changed.
func (cs *clusters) objects(ctx context.Context, c *module.Call) (objects []*kube.Object, err error) {
	texts, err := cs.manifestTexts(ctx, c)
	if err != nil {
		return nil, err
	}
	for _, text := range texts {
		parsed, err := cs.parsed.Get(string(text.Data), func() ([]*kube.Object, error) { return manifest.Parse(text.Data) })
		if err != nil {
			return nil, placeError(c, text, err)
		}
		objects = append(objects, parsed...)
	}
	for i, o := range objects {
		if c.Args.Has("namespace") && o.GetNamespace() == "" {
			objects[i] = o.DeepCopy()
			objects[i].SetNamespace(c.Args.String("namespace"))
		}
		if c.Role != nil && !c.Args.Bool("prune") {
			objects[i] = directive.AppliedOnce(objects[i])
		}
	}
	if c.Role != nil && c.Args.String("state") != "absent" {
		err = cs.patch(c, objects)
	}
	for i, o := range objects {
		hideSecrets(c, o)
		objects[i] = ignoring(c, o)
	}
	return objects, err
}

func (cs *clusters) patch(c *module.Call, objects []*kube.Object) error {
	vars := variables{env: c.Env}
	entries := vars.get("kube_patches")
	if !entries.IsList() {
		return vars.err
	}
	for i, entry := range entries.Items() {
		target := module.Args(entry.Field("target").Fields())
		patch := manifest.Patch{
			Group: target.String("group"), Kind: target.String("kind"), Namespace: target.String("namespace"), Name: target.String("name"),
			Text: entry.Field("patch").Text(),
		}
		matched := false
		for j, o := range objects {
			if patch.Matches(o) {
				patched, err := patch.Apply(o, c.Env.Image)
				if err != nil {
					return err
				}
				objects[j], matched = patched, true
			}
		}
		name := fmt.Sprintf("kube_patches[%d] (%s)", i, patch)
		cs.mu.Lock()
		cs.patches[name] = cs.patches[name] || matched
		cs.mu.Unlock()
	}
	return nil
}

// Review names the patches that have matched nothing, and the charts that are nowhere.
func (cs *clusters) Review() (warnings []string) {
	for _, name := range slices.Sorted(maps.Keys(cs.patches)) {
		if !cs.patches[name] {
			warnings = append(warnings, name+" matches nothing that a role renders")
		}
	}
	var charts []string
	for warning := range cs.helm.unknownCharts.Range {
		charts = append(charts, warning.(string))
	}
	slices.Sort(charts)
	return append(warnings, charts...)
}

func planSavedManifest(ctx context.Context, c *module.Call, objects []*kube.Object) ([]module.FileChange, error) {
	vars := variables{env: c.Env}
	dir := vars.text("kube_saved_manifest_dir")
	if dir == "" || len(objects) == 0 || c.Args.Has("filename") {
		return nil, vars.err
	}
	name := strings.ToLower(objects[0].GetKind() + "-" + objects[0].GetName())
	if c.Args.Has("template") {
		name, _, _ = strings.Cut(path.Base(c.Args.String("template")), ".")
	}
	if c.Role != nil {
		name = c.Role.ID + "-" + name
	}
	if c.Args.Has("kubeconfig") {
		name += fmt.Sprintf("-%.4x", sha256.Sum256([]byte(c.Args.String("kubeconfig")+c.Args.String("context"))))
	}
	text, errText := kube.Marshal(objects...)
	saved, err := planQuietly(ctx, c, fileplan.Child(dir, strings.ReplaceAll(name, "/", "-")+".yaml"), text)
	return saved.Files, cmp.Or(errText, err)
}

// placeError points a mistake in a manifest at the line that the user has to change.
func placeError(c *module.Call, text manifest.Text, err error) error {
	var invalid *manifest.Error
	if !errors.As(err, &invalid) {
		return fmt.Errorf("%s: %w", text.Origin, err)
	}
	if c.Args.Has("src") && !source.IsURL(text.Origin) {
		return source.Errorf(source.Line(text.Origin, invalid.Line), "Invalid manifest", "In document %d: %s.", invalid.Document, invalid.Cause)
	}
	if c.Args.Has("template") {
		file, _ := c.Env.FindTemplate(text.Origin)
		template, _ := c.Env.Files().Text(file)
		if line := source.TemplateLine(string(template), string(source.Normalize(text.Data)), invalid.Line); line > 0 {
			return source.Errorf(source.Line(file, line), "This template renders an invalid manifest",
				"In line %d of the rendered text: %s.", invalid.Line, invalid.Cause)
		}
	}
	return fmt.Errorf("%s: %w", text.Origin, err)
}

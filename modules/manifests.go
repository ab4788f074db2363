package modules

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/value"
)

func manifestText(ctx context.Context, c *Call) (text []byte, origin string, err error) {
	switch given := c.Args["manifest"]; {
	case c.Args.Has("template"):
		text, err = c.Env.Template(c.Args.String("template"))
		return text, c.Args.String("template"), err
	case c.Args.Has("filename"):
		at, err := c.regularFile(ctx, c.Args.String("filename"))
		if err != nil {
			return nil, "", err
		}
		found, err := c.Host.Look(ctx, Read(at.path))
		return found.Output, at.path, err
	case value.IsList(given):
		for _, item := range given.Elements() {
			text = fmt.Appendf(text, "---\n%s\n", value.Text(item))
		}
		return text, "manifest", nil
	}
	return []byte(c.Args.String("manifest")), "manifest", nil
}

// objects renders and parses a task's manifest. The result is shared, and must not be changed.
func (cs *clusters) objects(ctx context.Context, c *Call) ([]*kube.Object, error) {
	text, origin, err := manifestText(ctx, c)
	if err != nil {
		return nil, err
	}
	objects, err := cs.parsed.Get(string(text), func() ([]*kube.Object, error) { return kube.Parse(text) })
	if err != nil {
		return nil, fmt.Errorf("%s: %w", origin, err)
	}
	objects = slices.Clone(objects)
	for i, o := range objects {
		if c.Args.Has("namespace") && o.GetNamespace() == "" {
			objects[i] = o.DeepCopy()
			objects[i].SetNamespace(c.Args.String("namespace"))
		}
	}
	if c.Role != nil && c.Args.String("state") != "absent" {
		err = cs.patch(c, objects)
	}
	for _, o := range objects {
		for _, text := range kube.Secrets(o) {
			c.Env.Secrets().Add(text)
		}
	}
	return objects, err
}

func (cs *clusters) patch(c *Call, objects []*kube.Object) error {
	vars := variables{env: c.Env}
	entries := vars.get("kube_patches")
	if !value.IsList(entries) {
		return vars.err
	}
	for i, entry := range entries.AsValueSlice() {
		target := Args(value.Fields(entry.GetAttr("target")))
		patch := kube.Patch{
			Group: target.String("group"), Kind: target.String("kind"), Namespace: target.String("namespace"), Name: target.String("name"),
			Text: value.Text(entry.GetAttr("patch")),
		}
		matched := false
		for j, o := range objects {
			if patch.Matches(o) {
				patched, err := patch.Apply(o, c.builtinEnv().Image)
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

func (cs *clusters) Review() (warnings []string) {
	for _, name := range slices.Sorted(maps.Keys(cs.patches)) {
		if !cs.patches[name] {
			warnings = append(warnings, name+" matches nothing that a role renders")
		}
	}
	return warnings
}

func (cs *clusters) checkManifest(c *Call) error {
	absent := c.Args.String("state") == "absent"
	if c.Args.Has("kind") && (!absent || c.Args.String("name") == "") {
		return errors.New(`kind goes with name and state = "absent"`)
	}
	if c.Args.Has("kind") || c.Host != nil {
		return nil
	}
	var objects []*kube.Object
	err := value.ErrUnknown
	if !c.Args.Has("filename") {
		objects, err = cs.objects(context.Background(), c)
	}
	if errors.Is(err, value.ErrUnknown) && !absent {
		c.builtinEnv().Unrendered()
	}
	if err != nil || absent {
		return err
	}
	c.builtinEnv().Manifest(func(showSecrets bool) (text []byte, hidden bool) {
		for _, o := range objects {
			if !showSecrets {
				var had bool
				o, had = kube.Hidden(o, c.builtinEnv().SecretSet())
				hidden = hidden || had
			}
			document, _ := kube.Marshal(o)
			text = append(text, document...)
		}
		return text, hidden
	})
	return cs.expect(c, objects)
}

func planSavedManifest(ctx context.Context, c *Call, plan *Plan, objects []*kube.Object) error {
	vars := variables{env: c.Env}
	dir := vars.text("kube_saved_manifest_dir")
	if dir == "" || len(objects) == 0 || c.Args.Has("filename") {
		return vars.err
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
	quiet := *c
	quiet.Diff = false
	saved, err := quiet.PlanFile(ctx, child(dir, strings.ReplaceAll(name, "/", "-")+".yaml"), text, "0600")
	plan.Files = saved.Files
	plan.Changed = plan.Changed || saved.Changed
	return cmp.Or(errText, err)
}

package kubemodule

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

	"github.com/runner/runner/internal/fileplan"
	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

func manifestText(ctx context.Context, c *module.Call) (text []byte, origin string, err error) {
	switch given := c.Args["manifest"]; {
	case c.Args.Has("template"):
		text, err = c.Env.Template(c.Args.String("template"))
		return text, c.Args.String("template"), err
	case c.Args.Has("filename"):
		at, err := fileplan.RegularFile(ctx, c, c.Args.String("filename"))
		if err != nil {
			return nil, "", err
		}
		found, err := c.Host.Look(ctx, module.Read(at.Path))
		return found.Output, at.Path, err
	case given.IsList():
		for _, item := range given.Items() {
			text = fmt.Appendf(text, "---\n%s\n", item.Text())
		}
		return text, "manifest", nil
	}
	return []byte(c.Args.String("manifest")), "manifest", nil
}

// objects renders and parses a task's manifest. The result is shared, and must not be changed.
func (cs *Clusters) objects(ctx context.Context, c *module.Call) ([]*kube.Object, error) {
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

func (cs *Clusters) patch(c *module.Call, objects []*kube.Object) error {
	vars := variables{env: c.Env}
	entries := vars.get("kube_patches")
	if !entries.IsList() {
		return vars.err
	}
	for i, entry := range entries.Items() {
		target := module.Args(entry.Field("target").Fields())
		patch := kube.Patch{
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

// Review names the patches that have matched nothing.
func (cs *Clusters) Review() (warnings []string) {
	for _, name := range slices.Sorted(maps.Keys(cs.patches)) {
		if !cs.patches[name] {
			warnings = append(warnings, name+" matches nothing that a role renders")
		}
	}
	return warnings
}

// CheckApply finds the mistakes in a kube task and, in the walk, notes what it renders.
func (cs *Clusters) CheckApply(c *module.Call) error {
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
		c.Env.Unrendered()
	}
	if err != nil || absent {
		return err
	}
	c.Env.Manifest(func(showSecrets bool) (text []byte, hidden bool) {
		for _, o := range objects {
			if !showSecrets {
				var had bool
				o, had = kube.Hidden(o, c.Env.Secrets())
				hidden = hidden || had
			}
			document, _ := kube.Marshal(o)
			text = append(text, document...)
		}
		return text, hidden
	})
	return cs.expect(c, objects)
}

func planSavedManifest(ctx context.Context, c *module.Call, plan *module.Plan, objects []*kube.Object) error {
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
	saved, err := fileplan.PlanFile(ctx, &quiet, fileplan.Child(dir, strings.ReplaceAll(name, "/", "-")+".yaml"), text, "0600")
	plan.Files = saved.Files
	plan.Changed = plan.Changed || saved.Changed
	return cmp.Or(errText, err)
}

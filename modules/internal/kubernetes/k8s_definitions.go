package kubernetes

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"unicode/utf16"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/manifest"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/source/download"
	"github.com/runner/runner/internal/value"
)

// checkK8s finds the mistakes in a k8s task and, in the walk, notes what it renders.
func checkK8s(c *module.Call) error {
	a := c.Args
	err := cmp.Or(a.AtMostOne("resource_definition", "src", "template"), a.AtMostOne("name", "generate_name"), checkAwaited(a))
	switch {
	case err != nil || c.Host != nil:
		return err
	case a.Has("server_side_apply") && (!a.Bool("apply") || a["server_side_apply"].Field("field_manager").IsNull()):
		return errors.New("server_side_apply needs a field_manager, and apply = true")
	case a.Has("merge_type") && a.Bool("apply"):
		return errors.New("give only one of merge_type and apply")
	case a.Has("src"):
		c.Env.Unrendered()
		return nil
	}
	objects, err := definitions(context.Background(), c)
	if errors.Is(err, value.ErrUnknown) {
		c.Env.Unrendered()
	} else if err == nil && a.String("state") == "present" {
		preview(c, objects)
	}
	return err
}

func itemsOrSelf(v value.Value) []value.Value {
	if v.IsList() {
		return v.Items()
	}
	return []value.Value{v}
}

func renderTemplate(c *module.Call, template value.Value) ([]byte, error) {
	if !template.IsMap() {
		return c.Env.Template(template.Text())
	}
	settings := module.Args{"": template}.StringMap("")
	path := settings["path"]
	delete(settings, "path")
	return c.Env.TemplateWith(path, settings)
}

// readSource reads src where Ansible does: on the task's host.
func readSource(ctx context.Context, c *module.Call) ([]byte, error) {
	src := c.Args.String("src")
	if source.IsURL(src) {
		hidePassword(c, src)
		return download.Get(ctx, download.Request{URL: src, Limit: source.MaxSize})
	}
	if _, err := c.Env.FindFile(src); err == nil && c.Env.IsLocal() {
		return readFile(c, src)
	}
	return readOnHost(ctx, c, src)
}

func definitionTexts(ctx context.Context, c *module.Call) (texts [][]byte, err error) {
	switch a := c.Args; {
	case a.Has("src"):
		text, err := readSource(ctx, c)
		return [][]byte{text}, err
	case a.Has("template"):
		for _, template := range itemsOrSelf(a["template"]) {
			text, errRender := renderTemplate(c, template)
			texts = append(texts, text)
			err = cmp.Or(err, errRender)
		}
	case a.Has("resource_definition"):
		for _, item := range itemsOrSelf(a["resource_definition"]) {
			texts = append(texts, []byte(item.Text()))
		}
	default:
		texts = [][]byte{[]byte("metadata: {}")}
	}
	return texts, err
}

// definitions returns a task's objects, each with what it lacks of kind, api_version, name and namespace.
func definitions(ctx context.Context, c *module.Call) (objects []*kube.Object, err error) {
	texts, err := definitionTexts(ctx, c)
	for i := 0; i < len(texts) && err == nil; i++ {
		var parsed []*kube.Object
		parsed, err = manifest.ParseParts(texts[i])
		objects = append(objects, parsed...)
	}
	for _, o := range objects {
		if errObject := complete(c, o); errObject != nil {
			return nil, cmp.Or(err, errObject)
		}
	}
	return objects, err
}

func complete(c *module.Call, o *kube.Object) error {
	a := c.Args
	manifest.Complete(o, ref(a))
	if a.Has("generate_name") && o.GetGenerateName() == "" {
		o.SetGenerateName(a.String("generate_name"))
	}
	if o.GetKind() == "" || o.GetName() == "" && !mayLackName(a, o) {
		return errors.New("each object needs a kind and a name, in its definition or as arguments")
	}
	hideSecrets(c, o)
	if a.Bool("append_hash") && (o.GetKind() == "ConfigMap" || o.GetKind() == "Secret") {
		appendHash(o)
	}
	return nil
}

// mayLackName holds for the deletion of many objects, and for a new one that the server names.
func mayLackName(a module.Args, o *kube.Object) bool {
	if a.String("state") == "absent" {
		return a.Bool("delete_all") || len(a.Strings("label_selectors")) > 0
	}
	return o.GetGenerateName() != ""
}

// appendHash names an object after its data, with the hash that kubectl and Ansible give it.
func appendHash(o *kube.Object) {
	fields := map[string]any{"data": "", "kind": o.GetKind(), "name": o.GetName()}
	name, rename := o.GetName(), o.SetName
	if name == "" {
		name, rename = o.GetGenerateName(), o.SetGenerateName
		fields = map[string]any{"data": "", "kind": o.GetKind(), "generateName": name}
	}
	if o.GetKind() == "Secret" {
		fields["type"] = cmp.Or[any](o.Object["type"], "")
	}
	if data, found := o.Object["data"]; found {
		fields["data"] = data
	}
	var ordered value.MapBuilder
	for _, key := range []string{"data", "kind", "name", "generateName", "type"} {
		if field, found := fields[key]; found {
			ordered.Set(key, value.FromGo(field))
		}
	}
	var ascii []byte
	for _, unit := range utf16.Encode([]rune(ordered.Value().JSON())) {
		if unit < 0x7f {
			ascii = append(ascii, byte(unit))
		} else {
			ascii = fmt.Appendf(ascii, `\u%04x`, unit)
		}
	}
	hash := fmt.Sprintf("%.5x", sha256.Sum256(ascii))
	// kubectl replaces these, so that a hash spells no word.
	rename(name + "-" + strings.NewReplacer("0", "g", "1", "h", "3", "k", "a", "m", "e", "t").Replace(hash))
}

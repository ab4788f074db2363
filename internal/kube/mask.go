package kube

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/runner/runner/internal/secret"
)

// Secrets returns the values in a Secret, plain, and those of any object's fields that are named like a secret.
// A live object may hold an old password that no variable has any more.
func Secrets(o *Object) (values []string) {
	if o == nil {
		return nil
	}
	if RefOf(o).IsCore("Secret") {
		for key := range MapAt(o.Object, "data") {
			plain, _ := base64.StdEncoding.DecodeString(TextAt(o.Object, "data", key))
			values = append(values, string(plain))
		}
		for key := range MapAt(o.Object, "stringData") {
			values = append(values, TextAt(o.Object, "stringData", key))
		}
	}
	// kubectl apply and its like keep a copy of what they applied, which may be older than the object.
	for _, text := range o.GetAnnotations() {
		var earlier map[string]any
		if strings.HasPrefix(text, "{") && json.Unmarshal([]byte(text), &earlier) == nil {
			earlier["apiVersion"], earlier["kind"] = o.GetAPIVersion(), o.GetKind()
			values = append(values, Secrets(&Object{Object: earlier})...)
		}
	}
	if !RefOf(o).IsCRD() {
		WalkStrings(o.DeepCopy().Object, func(holder map[string]any, key, text string) string {
			if secretName.MatchString(key) || key == "value" && secretName.MatchString(TextAt(holder, "name")) {
				values = append(values, text)
			}
			return text
		})
	}
	return slices.DeleteFunc(values, isSwitch)
}

// isSwitch reports the value of a setting such as ALLOW_EMPTY_PASSWORD. As a secret, it would hide that word everywhere.
func isSwitch(text string) bool {
	words := []string{"yes", "no", "true", "false", "on", "off", "enabled", "disabled", "none", "null", "0", "1"}
	return slices.Contains(words, strings.ToLower(strings.TrimSpace(text)))
}

var secretName = regexp.MustCompile(`(?i)(password|peerpass|^token|_token|^kubeconfig)$`)

// hideData masks a Secret's values, in place, and says which differ from those of other.
func hideData(o, other *Object, note string) {
	if o == nil || !RefOf(o).IsCore("Secret") {
		return
	}
	for _, section := range []string{"data", "stringData"} {
		for key, text := range MapAt(o.Object, section) {
			MapAt(o.Object, section)[key] = secret.Mask
			if other != nil && At(other.Object, section, key) != text {
				MapAt(o.Object, section)[key] = secret.Mask + note
			}
		}
	}
}

// hideLike masks, in old, whatever stands where current has a secret.
func hideLike(old, current any, hide func(string) string) any {
	switch o := old.(type) {
	case map[string]any:
		for key, inner := range o {
			o[key] = hideLike(inner, At(current, key), hide)
		}
	case []any:
		for i := range min(len(o), len(ListAt(current))) {
			o[i] = hideLike(o[i], ListAt(current)[i], hide)
		}
	case string:
		if text, ok := current.(string); ok && text != o && hide(text) != text {
			return secret.Mask + " (old)"
		}
	}
	return old
}

// Diff returns the object before and after as YAML, with secrets hidden on both sides.
func (change *Change) Diff(secrets *secret.Set) (before, after string) {
	old, current := UserFields(change.Live), UserFields(change.After)
	if change.Action == Deleted {
		return change.Ref.String() + "\n", ""
	}
	hideData(old, change.After, " (old)")
	hideData(current, change.Live, " (new)")
	for _, text := range Secrets(change.Live) {
		secrets.Add(text)
	}
	if old != nil {
		hideLike(old.Object, current.Object, secrets.Hide)
	}
	text := func(o *Object) string {
		if o == nil {
			return ""
		}
		WalkStrings(o.Object, func(_ map[string]any, _, text string) string { return secrets.Hide(text) })
		out, _ := Marshal(o)
		return string(out[min(len("---\n"), len(out)):])
	}
	return text(old), text(current)
}

// Hidden returns o without its secrets, and whether it had any. If so, it also gets a label that no
// API server accepts, so that applying the output can never replace a secret with its mask.
func Hidden(o *Object, secrets *secret.Set) (*Object, bool) {
	o = o.DeepCopy()
	found := RefOf(o).IsCore("Secret") && len(MapAt(o.Object, "data"))+len(MapAt(o.Object, "stringData")) > 0
	hideData(o, nil, "")
	var hide func(data any) any
	hide = func(data any) any {
		switch d := data.(type) {
		case map[string]any:
			fields := make(map[string]any, len(d))
			for key, inner := range d {
				shown := secrets.HideKey(key)
				found = found || shown != key
				fields[shown] = hide(inner)
			}
			return fields
		case []any:
			for i, inner := range d {
				d[i] = hide(inner)
			}
		case string, int64:
			if text := fmt.Sprint(d); secrets.Hide(text) != text {
				found = true
				return secrets.Hide(text)
			}
		}
		return data
	}
	o.Object = MapAt(hide(o.Object))
	if found {
		_ = unstructured.SetNestedField(o.Object, "not valid: render with --show-secrets", "metadata", "labels", "runner.io/secrets-hidden")
	}
	return o, found
}

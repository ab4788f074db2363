package apply

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kjson "sigs.k8s.io/json"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/source"
)

// errInvalid marks an object that the server is certain to refuse.
var errInvalid = errors.New("does not fit its schema")

// validation finds what the server would refuse. It may miss a fault, but must never see one where the server does not.
// Its messages hold no value of the object, which may be a secret.
type validation struct {
	definitions map[string]any
	// values also checks what is required or allowed. That holds only where no webhook may yet complete the object.
	values   bool
	problems []string
}

func (s kindSchema) validate(o *kube.Object, values bool) error {
	if s.root == nil {
		return nil
	}
	v := &validation{definitions: s.definitions, values: values}
	if s.definitions == nil {
		v.metadata(o.Object["metadata"])
	}
	v.check("", o.Object, s.root)
	if len(v.problems) == 0 {
		return nil
	}
	return fmt.Errorf("%s %w: %s", kube.RefOf(o), errInvalid, strings.Join(v.problems, "; "))
}

// validateUpdate judges the merged object, as a manifest may hold only some fields.
// It passes an object that was already invalid, since the server lets faults stay in fields that do not change.
func (s kindSchema) validateUpdate(before, merged *kube.Object) error {
	if s.validate(before, true) != nil {
		return nil
	}
	return s.validate(merged, true)
}

func (v *validation) add(path, format string, args ...any) {
	v.problems = append(v.problems, strings.TrimSpace(strings.TrimPrefix(path, ".")+" "+fmt.Sprintf(format, args...)))
}

// metadata covers what a CRD's schema leaves out.
func (v *validation) metadata(data any) {
	text, _ := json.Marshal(data)
	unknown, _ := kjson.UnmarshalStrict(text, &metav1.ObjectMeta{}, kjson.DisallowUnknownFields)
	for _, err := range unknown {
		v.add("metadata", "has the %v", err)
	}
}

func (v *validation) check(path string, data any, schema map[string]any) {
	if name := referenced(schema); name != "" {
		schema = kube.MapAt(v.definitions, name)
	}
	if data == nil || schema == nil {
		return
	}
	have, want := jsonType(data), kube.TextAt(schema, "type")
	if want != "" && have != want && (have != "integer" || want != "number") && schema["format"] != "int-or-string" {
		v.add(path, "must be of type %s, not %s", want, have)
		return
	}
	if fields, ok := data.(map[string]any); ok {
		v.checkFields(path, fields, schema)
	}
	for i, item := range kube.ListAt(data) {
		v.check(fmt.Sprintf("%s[%d]", path, i), item, kube.MapAt(schema, "items"))
	}
	if v.values {
		v.checkValue(path, data, schema)
	}
}

func (v *validation) checkFields(path string, fields, schema map[string]any) {
	properties := kube.MapAt(schema, "properties")
	custom := v.definitions == nil
	resource := custom && (path == "" || schema["x-kubernetes-embedded-resource"] == true)
	open := len(properties) == 0 || schema["x-kubernetes-preserve-unknown-fields"] == true || schema["additionalProperties"] == true
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		switch {
		case resource && (name == "apiVersion" || name == "kind" || name == "metadata"):
		case properties[name] != nil:
			v.check(path+"."+name, fields[name], kube.MapAt(properties, name))
		case kube.MapAt(schema, "additionalProperties") != nil:
			v.check(path+"."+name, fields[name], kube.MapAt(schema, "additionalProperties"))
		case !open:
			v.add(path+"."+name, "is an unknown field. %s", source.Suggest(name, slices.Sorted(maps.Keys(properties))))
		}
	}
}

func (v *validation) checkValue(path string, data any, schema map[string]any) {
	for _, name := range kube.ListAt(schema, "required") {
		if name, _ := name.(string); kube.At(data, name) == nil && kube.At(schema, "properties", name, "default") == nil {
			v.add(path+"."+name, "is required")
		}
	}
	allowed := kube.ListAt(schema, "enum")
	if allowed != nil && !slices.ContainsFunc(allowed, func(a any) bool { return kube.SameScalar(a, data) }) {
		v.add(path, "must be one of %v", allowed)
	}
	if text, ok := data.(string); ok {
		if matched, err := regexp.MatchString(kube.TextAt(schema, "pattern"), text); err == nil && !matched {
			v.add(path, "must match %s", kube.TextAt(schema, "pattern"))
		}
	}
	if number, ok := asNumber(data); ok {
		if least, ok := asNumber(schema["minimum"]); ok && number < least {
			v.add(path, "must be at least %v", schema["minimum"])
		}
		if most, ok := asNumber(schema["maximum"]); ok && number > most {
			v.add(path, "must be at most %v", schema["maximum"])
		}
	}
}

func asNumber(data any) (float64, bool) {
	if n, ok := data.(int64); ok {
		return float64(n), true
	}
	n, ok := data.(float64)
	return n, ok
}

func jsonType(data any) string {
	switch data.(type) {
	case map[string]any:
		return "object"
	case []any:
		return "array"
	case string:
		return "string"
	case bool:
		return "boolean"
	}
	if n, _ := asNumber(data); n != math.Trunc(n) {
		return "number"
	}
	return "integer"
}

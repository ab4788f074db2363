package chart

import (
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"text/template"
	"time"

	"github.com/Masterminds/sprig/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/runner/runner/internal/kube"
)

// randomFunctions are those whose result differs from call to call.
func randomFunctions() []string {
	return []string{
		"randAlphaNum", "randAlpha", "randAscii", "randNumeric", "randBytes", "randInt", "shuffle", "uuidv4", "now", "ago",
		"bcrypt", "htpasswd", "encryptAES", "genPrivateKey", "genCA", "genCAWithKey", "genSelfSignedCert", "genSelfSignedCertWithKey",
		"genSignedCert", "genSignedCertWithKey",
	}
}

// Draws holds what each call of a random function gave, so that the next render gets the same. They are secret.
type Draws map[string]json.RawMessage

// scope is one rendering of one template file. A file that another includes, to take its checksum, draws the same again.
type scope struct {
	file     string
	calls    map[string]int
	lookedUp bool
}

// drawer serves one render.
type drawer struct {
	draws  Draws
	now    time.Time
	scopes []*scope
}

func (d *drawer) current() *scope { return d.scopes[len(d.scopes)-1] }

func (d *drawer) functions(sites callSites) template.FuncMap {
	d.scopes = []*scope{{calls: map[string]int{}}}
	original := sprig.TxtFuncMap()
	functions := template.FuncMap{
		enterFunction: func(file string) string {
			d.scopes = append(d.scopes, &scope{file: file, calls: map[string]int{}})
			return ""
		},
		leaveFunction: func() string {
			left := d.current()
			d.scopes = d.scopes[:len(d.scopes)-1]
			d.current().lookedUp = d.current().lookedUp || left.lookedUp && len(d.scopes) > 1
			return ""
		},
		// Sprig's come in another order each time.
		"keys": func(all ...map[string]any) []string {
			keys := []string{}
			for _, one := range all {
				keys = append(keys, slices.Sorted(maps.Keys(one))...)
			}
			return keys
		},
		"values": func(all map[string]any) []any {
			values := []any{}
			for _, key := range slices.Sorted(maps.Keys(all)) {
				values = append(values, all[key])
			}
			return values
		},
	}
	// The plain names serve the text that tpl renders.
	for _, name := range randomFunctions() {
		functions[name] = d.remembering(name, original[name])
	}
	for site, name := range sites {
		functions[site] = d.remembering(site, original[name])
	}
	return functions
}

// remembering wraps a function of any type: that of Sprig's certificates has no name outside it.
func (d *drawer) remembering(site string, function any) any {
	original := reflect.ValueOf(function)
	return reflect.MakeFunc(original.Type(), func(args []reflect.Value) []reflect.Value {
		call := site
		for _, arg := range args {
			text, _ := json.Marshal(arg.Interface())
			call += " " + digest(text)
		}
		in := d.current()
		in.calls[call]++
		key := withoutSites(site) + " " + digest(fmt.Appendf(nil, "%s %s %d", in.file, call, in.calls[call]))[:24]
		if stored, found := d.draws[key]; !found || isAging(stored, d.now) {
			results := original.Call(args)
			if len(results) == 2 && !results[1].IsNil() {
				return results
			}
			d.draws[key], _ = json.Marshal(results[0].Interface())
		}
		result := reflect.New(original.Type().Out(0))
		if err := json.Unmarshal(d.draws[key], result.Interface()); err != nil {
			panic(fmt.Errorf("the release's stored value is damaged: %w", err)) // the template reports it as this call's error
		}
		return []reflect.Value{result.Elem(), reflect.Zero(reflect.TypeFor[error]())}[:original.Type().NumOut()]
	}).Interface()
}

// isAging reports whether a draw is a certificate in the last third of its life.
func isAging(draw json.RawMessage, now time.Time) bool {
	var pair struct{ Cert string }
	_ = json.Unmarshal(draw, &pair)
	block, _ := pem.Decode([]byte(pair.Cert))
	if block == nil {
		return false
	}
	certificate, err := x509.ParseCertificate(block.Bytes)
	return err == nil && certificate.NotAfter.Sub(now) < certificate.NotAfter.Sub(certificate.NotBefore)/3
}

// ForUpgrade returns the draws without those that a chart means to differ with each upgrade: the time, and a text
// that stands in a pod's annotations or labels to restart it, or in the name of a Job to run it again.
func (d Draws) ForUpgrade(objects []*kube.Object) Draws {
	var marks, jobs []string
	for _, o := range objects {
		for _, section := range []string{"annotations", "labels"} {
			found, _, _ := unstructured.NestedStringMap(o.Object, "spec", "template", "metadata", section)
			marks = slices.AppendSeq(marks, maps.Values(found))
		}
		if o.GetKind() == "Job" {
			jobs = append(jobs, o.GetName())
		}
	}
	kept := maps.Clone(d)
	maps.DeleteFunc(kept, func(key string, draw json.RawMessage) bool {
		var text string
		_ = json.Unmarshal(draw, &text)
		return strings.HasPrefix(key, "now ") || strings.HasPrefix(key, "ago ") || len(text) >= 4 &&
			(slices.ContainsFunc(marks, func(mark string) bool { return strings.EqualFold(mark, text) }) ||
				slices.ContainsFunc(jobs, func(job string) bool { return strings.Contains(job, strings.ToLower(text)) }))
	})
	return kept
}

// Secrets returns the draws that are long enough to be passwords or keys.
func (d Draws) Secrets() (texts []string) {
	for key, draw := range d {
		var text string
		var pair struct{ Cert, Key string }
		if json.Unmarshal(draw, &pair) == nil {
			texts = append(texts, pair.Cert, pair.Key)
		} else if json.Unmarshal(draw, &text) == nil && len(text) >= 8 && !strings.HasPrefix(key, "now ") && !strings.HasPrefix(key, "ago ") {
			texts = append(texts, text)
		}
	}
	return texts
}

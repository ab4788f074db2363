package release

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/apply"
	"github.com/runner/runner/internal/kube/helm/chart"
)

// render has lookup find a Secret of the release that somebody has deleted, as it was stored. So it comes back with its passwords.
func (p *Plan) render(ctx context.Context, number int, draws chart.Draws) error {
	var restored []kube.Ref
	restore := func(ref kube.Ref) *kube.Object {
		stored := p.storedSecret(ref)
		if stored != nil {
			restored = append(restored, ref)
		}
		return stored
	}
	if err := p.renderWith(ctx, number, draws, restore); err != nil {
		return err
	}
	isLeftOut := func(ref kube.Ref) bool { return !contains(refsOf(p.rendered.Objects), ref) }
	if !slices.ContainsFunc(restored, isLeftOut) {
		return nil
	}
	// This chart makes the Secret only if it finds none.
	return p.renderWith(ctx, number, draws, func(kube.Ref) *kube.Object { return nil })
}

func (p *Plan) renderWith(ctx context.Context, number int, draws chart.Draws, restore func(kube.Ref) *kube.Object) (err error) {
	r, cluster := p.release, p.cluster
	cluster.Lookup = func(ref kube.Ref) (found []*kube.Object, err error) {
		err = r.Cluster.Each(ctx, ref, "", "", func(o *kube.Object) { found = append(found, p.withRotated(o)) })
		if err != nil || found != nil || !ref.IsCore("Secret") || ref.Name == "" {
			return found, err
		}
		if stored := restore(ref); stored != nil {
			found = append(found, stored)
		}
		return found, nil
	}
	release := chart.Release{Name: r.Name, Namespace: r.Namespace, Revision: number, Reinstall: p.reinstall}
	p.rendered, err = r.Render(ctx, p.chart, chart.Options{Release: release, Cluster: cluster, Draws: draws})
	return err
}

// storedSecret returns a Secret of the deployed revision as the server would have it, or nil.
func (p *Plan) storedSecret(ref kube.Ref) *kube.Object {
	deployed := p.history.deployed()
	if deployed == nil || !contains(deployed.refs(), ref) || deployed.find(ref) == nil {
		return nil
	}
	secret := apply.Marked(deployed.find(ref), p.release.Name, p.release.Namespace)
	secret.Object["data"] = dataOf(secret)
	delete(secret.Object, "stringData")
	return secret
}

// dataOf returns a Secret's data and stringData in one map, in base64.
func dataOf(secret *kube.Object) map[string]any {
	data := map[string]any{}
	maps.Copy(data, kube.MapAt(secret.Object, "data"))
	for key, text := range kube.MapAt(secret.Object, "stringData") {
		data[key] = base64.StdEncoding.EncodeToString([]byte(kube.TextAt(text)))
	}
	return data
}

// rotation is a password that is made anew. old and fresh are in base64.
type rotation struct {
	secret          kube.Ref
	key, old, fresh string
}

// dueRotations names the entries of rotate that differ from the deployed revision's.
func (p *Plan) dueRotations() []string {
	deployed, done := p.history.deployed(), p.history.state.Rotated
	if deployed == nil {
		return nil
	}
	if deployed.state != nil {
		done = deployed.state.Rotated
	}
	isDone := func(target string) bool { return done[target] == p.release.Rotate[target] }
	return slices.DeleteFunc(slices.Sorted(maps.Keys(p.release.Rotate)), isDone)
}

// renderRotated renders the next revision. A chart may draw a password each time, or look up the one that it has, so both are renewed.
func (p *Plan) renderRotated(ctx context.Context, draws chart.Draws) error {
	for _, target := range p.dueRotations() {
		name, key, _ := strings.Cut(target, "/")
		turn := rotation{secret: secretRef(p.release.Namespace, name), key: key}
		password, err := p.readPassword(ctx, turn)
		if err != nil {
			return err
		}
		var fresh string
		for len(fresh) < len(password) {
			fresh += rand.Text()
		}
		turn.old = base64.StdEncoding.EncodeToString([]byte(password))
		turn.fresh = base64.StdEncoding.EncodeToString([]byte(fresh[:len(password)]))
		p.rotated = append(p.rotated, turn)
		draws = draws.Without(password)
	}
	if err := p.render(ctx, p.Revision, draws); err != nil {
		return err
	}
	for _, turn := range p.rotated {
		i := slices.Index(refsOf(p.rendered.Objects), turn.secret)
		if i < 0 || dataOf(p.rendered.Objects[i])[turn.key] == turn.old {
			return fmt.Errorf("cannot rotate %s of %s: the chart does not make it up. Change it where it is set", turn.key, turn.secret)
		}
	}
	p.rotated = nil
	return nil
}

func (p *Plan) readPassword(ctx context.Context, turn rotation) (string, error) {
	live, err := p.release.Cluster.Get(ctx, turn.secret)
	if err != nil {
		return "", err
	}
	if live == nil {
		return "", fmt.Errorf("cannot rotate %s of %s: there is no such Secret", turn.key, turn.secret)
	}
	password, _ := base64.StdEncoding.DecodeString(kube.TextAt(live.Object, "data", turn.key))
	if len(password) == 0 || strings.ContainsFunc(string(password), unicode.IsControl) {
		return "", fmt.Errorf("cannot rotate %s of %s: it holds no password there", turn.key, turn.secret)
	}
	return string(password), nil
}

func (p *Plan) withRotated(o *kube.Object) *kube.Object {
	for _, turn := range p.rotated {
		if kube.RefOf(o) == turn.secret {
			o = o.DeepCopy()
			kube.MapAt(o.Object, "data")[turn.key] = turn.fresh
		}
	}
	return o
}

package apply

import (
	"context"
	"slices"
	"strings"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/client"
)

// A Namespace or CRD is pending when the run is going to apply it, or a check has predicted it. The server cannot judge its objects yet.

// pendingCRD returns the CRD of ref's kind, if the server does not have it in that form.
func (p *planner) pendingCRD(ref kube.Ref) *kube.Object { return p.pendingKind(ref).Object }

func (p *planner) pendingKind(ref kube.Ref) client.Prediction {
	if found, ok := p.crdChanges.Load(ref.GroupKind()); ok {
		return found.(client.Prediction)
	}
	if strings.Contains(ref.GroupKind().Group, ".") {
		for _, crd := range p.PredictedOfKind(kube.CRDRef("")) {
			if crd.Object != nil && kube.KindOfCRD(crd.Object) == ref.GroupKind() {
				return crd
			}
		}
	}
	return client.Prediction{}
}

func (c *Applier) isPendingNamespace(name string) bool {
	namespace, found := c.Predicted(kube.NamespaceRef(name))
	return found && namespace.Created
}

// validate finds an object's mistakes before the first write, since the server may not get to see it before then.
func (p *planner) validate(ctx context.Context, change *objectChange) error {
	schema := p.schemaOf(ctx, change.Ref)
	if p.tentative && schema.definitions == nil && p.pendingCRD(change.Ref) == nil {
		return nil // a step that the preflight cannot see may yet change the CRD
	}
	return schema.validate(change.desired, change.Action == kube.Created && p.hasFinalValues(change.Ref))
}

// hasFinalValues reports whether no webhook can complete an object: its kind is new, and the run brings none.
func (p *planner) hasFinalValues(ref kube.Ref) bool {
	return p.pendingKind(ref).Created && !p.state().mayMutate.Load()
}

// mayMutate reports whether o is a mutating webhook, or lets an operator set one up.
func mayMutate(o *kube.Object) bool {
	return o.GetKind() == "MutatingWebhookConfiguration" || o.GetKind() == "MutatingAdmissionPolicy" ||
		o.GetKind() == "ClusterRole" && slices.ContainsFunc(kube.ListAt(o.Object, "rules"), func(rule any) bool {
			resources := kube.ListAt(rule, "resources")
			return slices.Contains(resources, "*") || slices.Contains(resources, "mutatingwebhookconfigurations")
		})
}

// ValidateNew finds the mistakes in objects that are going to be made anew, and learns the kinds that they bring.
func (c *Applier) ValidateNew(ctx context.Context, objects []*kube.Object) error {
	p := &planner{Applier: c, tentative: true}
	for _, o := range objects {
		if kube.RefOf(o).IsCRD() {
			c.LearnCRD(o)
		}
	}
	return client.InParallel(objects, func(_ int, o *kube.Object) error {
		_, ref, err := c.Locate(ctx, kube.RefOf(o))
		if err != nil {
			return nil // the kind may come before the object does
		}
		desired, err := normalize(o, ref)
		if err != nil {
			return err
		}
		return p.validate(ctx, &objectChange{Change: kube.Change{Ref: ref, Action: kube.Created}, desired: desired})
	})
}

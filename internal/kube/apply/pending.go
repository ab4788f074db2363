package kube

import (
	"context"
	"slices"
	"strings"
)

// A Namespace or CRD is pending when the run is going to apply it, or a check has predicted it. The server cannot judge its objects yet.

// pendingCRD returns the CRD of ref's kind, if the server does not have it in that form.
func (p *planner) pendingCRD(ref Ref) *Object { return p.pendingKind(ref).object }

func (p *planner) pendingKind(ref Ref) prediction {
	if found, ok := p.crdChanges.Load(ref.groupKind()); ok {
		return found.(prediction)
	}
	if strings.Contains(ref.groupKind().Group, ".") {
		for _, crd := range p.predictedOfKind(crdRef("")) {
			if crd.object != nil && kindOfCRD(crd.object) == ref.groupKind() {
				return crd
			}
		}
	}
	return prediction{}
}

func (c *Client) isPendingNamespace(name string) bool {
	namespace, found := c.predicted(namespaceRef(name))
	return found && namespace.created
}

// validate finds an object's mistakes before the first write, since the server may not get to see it before then.
func (p *planner) validate(ctx context.Context, change *Change) error {
	schema := p.schemaOf(ctx, change.Ref)
	if p.tentative && schema.definitions == nil && p.pendingCRD(change.Ref) == nil {
		return nil // a step that the preflight cannot see may yet change the CRD
	}
	return schema.validate(change.desired, change.Action == Created && p.hasFinalValues(change.Ref))
}

// hasFinalValues reports whether no webhook can complete an object: its kind is new, and the run brings none.
func (p *planner) hasFinalValues(ref Ref) bool {
	return p.pendingKind(ref).created && !p.mayMutate.Load()
}

// mayMutate reports whether o is a mutating webhook, or lets an operator set one up.
func mayMutate(o *Object) bool {
	return o.GetKind() == "MutatingWebhookConfiguration" || o.GetKind() == "MutatingAdmissionPolicy" ||
		o.GetKind() == "ClusterRole" && slices.ContainsFunc(listAt(o.Object, "rules"), func(rule any) bool {
			resources := listAt(rule, "resources")
			return slices.Contains(resources, "*") || slices.Contains(resources, "mutatingwebhookconfigurations")
		})
}

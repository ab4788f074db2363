// Package directive carries out the annotations by which a manifest asks for more than a plain apply.
package directive

import (
	"errors"
	"fmt"
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/runner/runner/internal/kube"
)

// The annotations.
const (
	// keepAnnotation lists paths whose live values win, such as "spec.groups[name].replicas".
	keepAnnotation = "runner.io/keep"
	// keepLinesAnnotation maps keys of a ConfigMap to the first words of the lines that an operator writes there.
	keepLinesAnnotation = "runner.io/keep-lines"
	// triggerAnnotation is the path of a flag that asks an operator to act, and that the operator clears.
	triggerAnnotation = "runner.io/trigger"
	// AlsoDelete lists objects that an operator makes and leaves behind.
	AlsoDelete = "runner.io/also-delete"
	// MemberKubeconfig is the path of a kubeconfig, in base64, of another cluster that the object stands for.
	MemberKubeconfig = "runner.io/member-kubeconfig"
	// selfSignedAnnotation names a Secret's two keys for a certificate that is made once.
	selfSignedAnnotation = "runner.io/self-signed"
	// Shared marks an object that several roles may apply.
	Shared = "runner.io/shared"
	// Prune is "false" on an object that is applied once. It is never an orphan, and goes only with its role.
	Prune = "runner.io/prune"
)

// Check finds the mistakes that need no cluster.
func Check(o *kube.Object) error {
	_, errLines := keptLines(o)
	_, errDelete := AlsoDeleted(o)
	_, errTrigger := TriggerPath(o)
	return errors.Join(errLines, errDelete, errTrigger)
}

func badDirective(o *kube.Object, annotation, want string) error {
	return fmt.Errorf("the annotation %s of %s must be %s", annotation, kube.RefOf(o), want)
}

// FollowLive carries out the directives, which depend on the live object.
func FollowLive(desired, live *kube.Object) error {
	var current map[string]any
	if live != nil {
		current = live.Object
	}
	if err := errors.Join(KeepLive(desired, current), followTrigger(desired, current)); err != nil {
		return err
	}
	return followSelfSigned(desired, current)
}

// AppliedOnce returns a copy of o that never becomes an orphan.
func AppliedOnce(o *kube.Object) *kube.Object {
	return kube.WithMetadata(o, "annotations", Prune, "false")
}

// AlsoDeleted returns the objects that o's annotation lists.
func AlsoDeleted(o *kube.Object) (refs []kube.Ref, err error) {
	err = yaml.UnmarshalStrict([]byte(o.GetAnnotations()[AlsoDelete]), &refs)
	isBad := func(ref kube.Ref) bool {
		return ref.APIVersion == "" || ref.Kind == "" || ref.Name == "" || ref.HoldsData()
	}
	if err != nil || slices.ContainsFunc(refs, isBad) {
		return nil, badDirective(o, AlsoDelete,
			"a list of {apiVersion, kind, name} with an optional namespace, and name no Namespace, CRD or volume claim")
	}
	return refs, nil
}

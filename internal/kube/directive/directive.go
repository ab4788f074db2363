package kube

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

// Annotations by which a manifest asks for more than a plain apply.
const (
	// keepAnnotation lists paths whose live values win, such as "spec.groups[name].replicas".
	keepAnnotation = "runner.io/keep"
	// keepLinesAnnotation maps keys of a ConfigMap to the first words of the lines that an operator writes there.
	keepLinesAnnotation = "runner.io/keep-lines"
	// triggerAnnotation is the path of a flag that asks an operator to act, and that the operator clears.
	triggerAnnotation = "runner.io/trigger"
	// alsoDeleteAnnotation lists objects that an operator makes and leaves behind.
	alsoDeleteAnnotation = "runner.io/also-delete"
	// memberAnnotation is the path of a kubeconfig, in base64, of another cluster that the object stands for.
	memberAnnotation = "runner.io/member-kubeconfig"
	// selfSignedAnnotation names a Secret's two keys for a certificate that is made once.
	selfSignedAnnotation = "runner.io/self-signed"
	// sharedAnnotation marks an object that several roles may apply.
	sharedAnnotation = "runner.io/shared"
)

// checkDirectives finds the mistakes that need no cluster.
func checkDirectives(o *Object) error {
	_, errLines := keptLines(o)
	_, errDelete := alsoDeleted(o)
	_, errTrigger := triggerPath(o)
	return errors.Join(errLines, errDelete, errTrigger)
}

func badDirective(o *Object, annotation, want string) error {
	return fmt.Errorf("the annotation %s of %s must be %s", annotation, RefOf(o), want)
}

// normalize returns o as the server would store it, without the fields that are not a manifest's to set.
func normalize(o *Object, ref Ref) (*Object, error) {
	o = userFields(o)
	o.SetNamespace(ref.Namespace)
	if !ref.isCore("Secret") {
		return o, nil
	}
	plain, _, err := unstructured.NestedStringMap(o.Object, "stringData")
	if err != nil {
		return nil, fmt.Errorf("%s: the values of stringData must all be strings", ref)
	}
	delete(o.Object, "stringData")
	for key, text := range plain {
		if err := unstructured.SetNestedField(o.Object, base64.StdEncoding.EncodeToString([]byte(text)), "data", key); err != nil {
			return nil, fmt.Errorf("%s: data must be a map", ref)
		}
	}
	return o, nil
}

// followLive carries out the directives, which depend on the live object.
func followLive(desired, live *Object) error {
	var current map[string]any
	if live != nil {
		current = live.Object
	}
	if err := errors.Join(keepLive(desired, current), followTrigger(desired, current)); err != nil {
		return err
	}
	if RefOf(desired).isCRD() {
		keepStoredVersions(desired, current)
	}
	certKey, keyKey, ok := strings.Cut(desired.GetAnnotations()[selfSignedAnnotation], ",")
	if !ok {
		return nil
	}
	cert := textAt(current, "data", certKey)
	key := textAt(current, "data", keyKey)
	if cert == "" || key == "" {
		var err error
		cert, key, err = selfSigned(desired.GetName())
		if err != nil {
			return err
		}
	}
	return errors.Join(unstructured.SetNestedField(desired.Object, cert, "data", certKey),
		unstructured.SetNestedField(desired.Object, key, "data", keyKey))
}

func versionNamed(crd map[string]any, name any) map[string]any {
	versions := listAt(crd, "spec", "versions")
	if i := slices.IndexFunc(versions, func(version any) bool { return textAt(version, "name") == name }); i >= 0 {
		return mapAt(versions[i])
	}
	return nil
}

// keepStoredVersions adds the versions in which objects may still be stored, since dropping one would lose them.
func keepStoredVersions(desired *Object, live map[string]any) {
	for _, name := range listAt(live, "status", "storedVersions") {
		if old := versionNamed(live, name); old != nil && versionNamed(desired.Object, name) == nil &&
			mapAt(desired.Object, "spec") != nil {
			old = runtime.DeepCopyJSON(old)
			old["storage"] = false
			mapAt(desired.Object, "spec")["versions"] = append(listAt(desired.Object, "spec", "versions"), old)
		}
	}
}

// selfSigned returns a certificate and its key, each as base64 of PEM.
func selfSigned(name string) (cert, key string, err error) {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return "", "", err
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, DNSNames: []string{name},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(10, 0, 0),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	certDER, certErr := x509.CreateCertificate(rand.Reader, template, template, private.Public(), private)
	keyDER, keyErr := x509.MarshalPKCS8PrivateKey(private)
	encode := func(kind string, der []byte) string {
		return base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
	}
	return encode("CERTIFICATE", certDER), encode("PRIVATE KEY", keyDER), errors.Join(certErr, keyErr)
}

package directive

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/runner/runner/internal/kube"
)

// followSelfSigned gives a Secret its live certificate, or a new one if it has none.
func followSelfSigned(desired *kube.Object, live map[string]any) (err error) {
	certKey, keyKey, ok := strings.Cut(desired.GetAnnotations()[selfSignedAnnotation], ",")
	if !ok {
		return nil
	}
	cert, key := kube.TextAt(live, "data", certKey), kube.TextAt(live, "data", keyKey)
	if cert == "" || key == "" {
		cert, key, err = selfSigned(desired.GetName())
		if err != nil {
			return err
		}
	}
	return errors.Join(unstructured.SetNestedField(desired.Object, cert, "data", certKey),
		unstructured.SetNestedField(desired.Object, key, "data", keyKey))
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

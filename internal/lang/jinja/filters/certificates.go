package filters

import (
	"cmp"
	"crypto"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/value"
)

// certificates has the commonly read keys of community.crypto's x509_certificate_info. Reading another is an error.
func certificates() python.Table {
	return python.Table{"x509_certificate_info": python.Define("data", func(a *python.Args) (value.Value, error) {
		block, _ := pem.Decode([]byte(a.Text("data")))
		if block == nil {
			return value.Null(), errors.New("this is no certificate in PEM")
		}
		certificate, err := x509.ParseCertificate(block.Bytes)
		if err != nil {
			return value.Null(), err
		}
		const layout = "20060102150405Z"
		return value.Object(map[string]value.Value{
			"subject": nameFields(certificate.Subject), "issuer": nameFields(certificate.Issuer), "version": value.Int(certificate.Version),
			"not_before": value.String(certificate.NotBefore.Format(layout)), "not_after": value.String(certificate.NotAfter.Format(layout)),
			"expired": value.Bool(time.Now().After(certificate.NotAfter)), "serial_number": value.BigInt(certificate.SerialNumber),
			"fingerprints": fingerprints(certificate.Raw), "public_key_fingerprints": fingerprints(certificate.RawSubjectPublicKeyInfo),
		}), nil
	})}
}

func fingerprints(data []byte) value.Value {
	sums := map[string]value.Value{}
	for name, algorithm := range map[string]crypto.Hash{"md5": crypto.MD5, "sha1": crypto.SHA1, "sha256": crypto.SHA256,
		"sha512": crypto.SHA512} {
		sum := algorithm.New()
		sum.Write(data)
		sums[name] = value.String(strings.ReplaceAll(fmt.Sprintf("% x", sum.Sum(nil)), " ", ":"))
	}
	return value.Object(sums)
}

func nameFields(name pkix.Name) value.Value {
	known := map[string]string{
		"2.5.4.3": "commonName", "2.5.4.6": "countryName", "2.5.4.7": "localityName", "2.5.4.8": "stateOrProvinceName",
		"2.5.4.10": "organizationName", "2.5.4.11": "organizationalUnitName", "1.2.840.113549.1.9.1": "emailAddress",
	}
	var fields value.MapBuilder
	for _, part := range name.Names {
		fields.Set(cmp.Or(known[part.Type.String()], part.Type.String()), value.String(fmt.Sprint(part.Value)))
	}
	return fields.Value()
}

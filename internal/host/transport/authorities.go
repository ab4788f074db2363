package transport

import (
	_ "embed"
	"strings"
)

//go:embed authorities.sh
var listAuthorities string

// AuthoritiesProbe asks for the certificate authorities that a host trusts, as PEM. env is the task's environment.
func AuthoritiesProbe(env map[string]string) Probe {
	words := []string{"sh", "-c", listAuthorities, "sh", env["SSL_CERT_FILE"], env["SSL_CERT_DIR"]}
	return Probe{Kind: QueryProbe, Subject: strings.Join(words, "\x00")}
}

package download

import (
	"crypto/sha256"
	"crypto/sha512"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestChecksums(t *testing.T) {
	data := []byte("a")
	right := fmt.Sprintf("sha256:%x", sha256.Sum256(data))
	for _, checksum := range []string{right, fmt.Sprintf("sha512: %X\n", sha512.Sum512(data))} {
		require.NoError(t, CheckChecksum(checksum))
		require.NoError(t, Verify(data, "it", checksum))
	}
	require.Error(t, CheckChecksum(right[:40]))
	require.ErrorContains(t, Verify(data, "it", "sha256:"+strings.Repeat("0", 64)), "it has the checksum "+right)
}

func TestFailuresShowNoPassword(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/large":
			fmt.Fprint(w, strings.Repeat("a", 1<<20+1))
		case "/loop":
			http.Redirect(w, r, "/loop", http.StatusFound)
		default:
			http.NotFound(w, r)
		}
	}))
	defer server.Close()
	base := strings.Replace(server.URL, "//", "//user:canary@", 1)
	for path, want := range map[string]string{
		"/large": "larger than the limit of 1 MiB", "/loop": "more than 10 redirects", "/none": "answered 404", "/%": "not a valid URL",
	} {
		_, err := Get(t.Context(), Request{URL: base + path, Limit: 1 << 20})
		require.ErrorContains(t, err, want)
		require.NotContains(t, err.Error(), "canary")
	}
}

func TestARedirectCarriesNoLoginOrTokenElsewhere(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "[%s%s]", r.Header.Get("Authorization"), r.Referer())
	}))
	defer other.Close()
	home := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "secret" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		http.Redirect(w, r, other.URL, http.StatusFound)
	}))
	defer home.Close()
	data, err := Get(t.Context(), Request{URL: home.URL + "?token=a", Limit: 99, Login: func(u *url.URL) (string, string) {
		if "http://"+u.Host != home.URL {
			return "", ""
		}
		return "user", "secret"
	}})
	require.NoError(t, err)
	require.Equal(t, "[]", string(data))
}

func TestTrust(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer server.Close()
	get := func(trust Trust) error {
		_, err := Get(t.Context(), Request{URL: server.URL, Trust: trust})
		return err
	}
	require.ErrorContains(t, get(Trust{}), "certificate")
	require.ErrorIs(t, get(Trust{CA: "no PEM"}), ErrNoCertificate)
	require.NoError(t, get(Trust{SkipVerify: true}))
	require.NoError(t, get(Trust{CA: string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))}))
}

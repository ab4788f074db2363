package jinja_test

import (
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/bcrypt"

	"github.com/runner/runner/internal/value"
)

func TestHostsThatAskAtOnceGetOnePassword(t *testing.T) {
	dir := t.TempDir()
	const text = "{{ lookup('password', 'credentials/token length=9 chars=digits') }}"
	answers := make([]string, 8)
	var hosts sync.WaitGroup
	for i := range answers {
		s := newScope(t, "playbook_dir: "+dir)
		hosts.Go(func() {
			v, err := s.value(text)
			assert.NoError(t, err)
			assert.Equal(t, value.Mask, s.Hide(v.Text()))
			answers[i] = v.Text()
		})
	}
	hosts.Wait()
	require.Len(t, slices.Compact(answers), 1)
	file := filepath.Join(dir, "credentials/token")
	kept, err := os.ReadFile(file)
	require.NoError(t, err)
	assert.Regexp(t, `^\d{9}\n$`, string(kept))
	assert.Equal(t, answers[0]+"\n", string(kept))
	info, err := os.Stat(file)
	require.NoError(t, err)
	assert.Equal(t, fs.FileMode(0o600), info.Mode())

	// The salt is kept too, or the hash would change with every run.
	s := newScope(t, "playbook_dir: "+dir)
	same, err := s.value("{% set hash = lookup('password', 'credentials/token', encrypt='md5_crypt') %}" +
		"{{ hash == lookup('password', 'credentials/token encrypt=md5_crypt') == " + text[2:len(text)-2] +
		"| password_hash('md5', hash.split('$')[2]) }}")
	require.NoError(t, err)
	assert.True(t, same.IsTrue())
}

func TestBlowfish(t *testing.T) {
	hash, err := newScope(t, "").value("{{ 'word' | password_hash('blowfish', 'abcdefghijklmnopqrstuv', rounds=4) }}")
	require.NoError(t, err)
	assert.Equal(t, "$2b$04$abcdefghijklmnopqrstuu", hash.Text()[:29])
	require.NoError(t, bcrypt.CompareHashAndPassword([]byte(hash.Text()), []byte("word")))
}

func TestURLLookup(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user+password != "ab" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprintf(w, "one\r\n%s\n", r.Header.Get("X-Line"))
	}))
	defer server.Close()
	s := newScope(t, "address: "+server.URL)
	const trusting = "query('url', address, use_proxy=false, validate_certs=false"
	got, err := s.value("{{ " + trusting + ", username='a', password='b', headers={'X-Line': 'two'}) }}")
	require.NoError(t, err)
	assert.Equal(t, []string{"one", "two"}, got.Texts())
	_, err = s.value("{{ " + trusting + ") }}")
	require.ErrorContains(t, err, "401 Unauthorized")
	_, err = s.value("{{ query('url', address, use_proxy=false) }}")
	require.ErrorContains(t, err, "certificate")
}

package secret

import (
	"encoding/base64"
	"encoding/json"
	"html"
	"math/rand/v2"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/value"
)

func TestHide(t *testing.T) {
	var set Set
	set.Add(`s3cret "word"`)
	set.Add("pw")
	require.Equal(t, `a ******** b "********" ******** upward`, set.Hide(`a s3cret "word" b "s3cret \"word\"" pw upward`))
	for _, prefix := range []string{"", "u", "u:"} {
		hidden := set.Hide(base64.StdEncoding.EncodeToString([]byte(prefix + `s3cret "word"!`)))
		require.Less(t, len(strings.ReplaceAll(hidden, Mask, "")), 9, hidden)
	}
}

func TestSecretsThatTouchShareAMask(t *testing.T) {
	var set Set
	for _, text := range []string{"abcdefgh", "abcdef", "ghijklmn", "7"} {
		set.Add(text)
	}
	for text, want := range map[string]string{"abcdefghijklmn!": "********!", "abcdefabcdef": "********",
		"abcde 77 7": "abcde 77 ********", "7": Mask, "": ""} {
		assert.Equal(t, want, set.Hide(text))
	}
}

func TestHideValueKeepsTheKeysThatProgramsRead(t *testing.T) {
	var set Set
	set.Add("changed")
	set.Add("Key-1234")
	v, err := value.FromJSON(`{"changed": true, "Key-1234": ["changed", 1]}`)
	require.NoError(t, err)
	require.Equal(t, `{"********":["********",1],"changed":true}`, set.HideValue(v).JSON())
}

func TestEveryEscapedFormIsHidden(t *testing.T) {
	const secret = `Zq8 it's/wö&"r\d<😀%41`
	var set Set
	set.Add(secret)
	once, err := json.Marshal(secret)
	require.NoError(t, err)
	twice, err := json.Marshal(string(once))
	require.NoError(t, err)
	for name, form := range map[string]string{
		"Go": strconv.Quote(secret), "Go in ASCII": strconv.QuoteToASCII(secret), "JSON": string(once), "JSON in JSON": string(twice),
		"a query": url.QueryEscape(secret), "a path": (&url.URL{Path: "/" + secret}).String(), "a login": url.UserPassword("", secret).String(),
		"a URL in a URL": url.QueryEscape(url.PathEscape(secret)), "HTML": html.EscapeString(secret), "a pattern": regexp.QuoteMeta(secret),
		"Jinja's tojson":     `"Zq8 it\u0027s/w\u00f6\u0026\"r\\d\u003c\ud83d\ude00%41"`,
		"Python's repr":      `'Zq8 it\'s/wö&"r\\d<😀%41'`,
		"Python's ascii":     `'Zq8 it\'s/w\xf6&"r\\d<\U0001f600%41'`,
		"Python's bytes":     `'Zq8 it\'s/w\xc3\xb6&"r\\d<\xf0\x9f\x98\x80%41'`,
		"YAML":               `'Zq8 it''s/wö&"r\d<😀%41'`,
		"Python's shlex":     `'Zq8 it'"'"'s/wö&"r\d<😀%41'`,
		"set -x":             `'Zq8 it'\''s/wö&"r\d<😀%41'`,
		"printf %q":          `Zq8\ it\'s/wö\&\"r\\d\<😀%41`,
		"printf %q in ASCII": `'Zq8 it\'s/w\303\266&"r\\d<\360\237\230\200%41'`,
		"a quoted command":   strconv.Quote(`'Zq8 it'"'"'s/wö&"r\d<😀%41'`),
	} {
		assert.Equal(t, Mask, strings.Trim(set.Hide(form), `"'\/:`), name)
	}
	const plain = `100% of "a\tb" &amp; it''s %20`
	assert.Equal(t, plain, set.Hide(plain))
}

func TestEachLineOfWrappedBase64IsHidden(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, length := range []int{12, 67, 300, 5000} {
		var secret []byte
		for range length {
			secret = append(secret, byte('!'+random.IntN(90)))
		}
		var set Set
		set.Add(string(secret))
		for before := range 60 {
			encoded := base64.StdEncoding.EncodeToString([]byte(strings.Repeat("\x00", before) + string(secret) + "\n"))
			for _, width := range []int{64, 76} {
				shown := ""
				for line := range slices.Chunk([]byte(encoded), width) {
					shown += set.Hide(string(line))
				}
				// What may stay is the characters that the secret shares with its neighbours, and under four at a line's edge.
				require.LessOrEqual(t, len(strings.NewReplacer("A", "", Mask, "", "=", "").Replace(shown)), 10, shown)
			}
		}
	}
}

func TestBase64ThatOnlySharesAPieceWithASecretStays(t *testing.T) {
	var set Set
	set.Add("-----BEGIN PRIVATE KEY----- c2VjcmV0c2VjcmV0")
	certificate := base64.StdEncoding.EncodeToString([]byte("-----BEGIN CERTIFICATE----- cHVibGljcHVibGlj"))
	assert.Equal(t, certificate, set.Hide(certificate))
}

package network

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/modules/internal/moduletest"
	"github.com/runner/runner/modules/internal/web"
)

func TestChecksumListings(t *testing.T) {
	right, wrong := strings.Repeat("a", 64), strings.Repeat("b", 64)
	for _, listing := range []string{
		"A", "A\r\n", "B  other\nA *app.bin\n", "B  old/app.bin\nA  ./app.bin", "A  dist/app.bin",
		"---\n\nSHA256 (x) = B\nSHA256 (app.bin) = A\n",
	} {
		listing = strings.NewReplacer("SHA", "SHA", "A", strings.ToUpper(right), "B", wrong).Replace(listing)
		assert.Equal(t, right, digestIn(listing, "app.bin"), listing)
	}
	assert.Empty(t, digestIn("<html>\n"+wrong+"  other\n", "app.bin"))
}

func TestAServerNamesOnlyAFileInTheFolder(t *testing.T) {
	for disposition, want := range map[string]string{
		"": "app.bin", `attachment; filename="a b"`: "a b", `attachment; filename="../../x"`: "x", `attachment; filename=".."`: "app.bin",
		`attachment; filename*=UTF-8''%C3%A9`: "é",
	} {
		response := web.Response{URL: &url.URL{Path: "/d/app.bin"}, Header: http.Header{"Content-Disposition": {disposition}}}
		assert.Equal(t, want, response.FileName())
	}
}

func TestHeadersCannotSetTheOutcome(t *testing.T) {
	var result module.Result
	header := http.Header{"Failed": {"false"}, "Status": {"200"}, "X-Two": {"a", "b"}}
	describeResponse(module.Args{}, &result, web.Response{Code: 500, URL: &url.URL{}, Header: header}, &answerBody{})
	assert.NotContains(t, result.Values, "failed")
	assert.Equal(t, "500", result.Values["status"].Text())
	assert.Equal(t, "a, b", result.Values["x_two"].Text())
}

func TestForms(t *testing.T) {
	for body, want := range map[string]string{
		`{b: [1, "x y"], a: true, c: ~}`: "b=1&b=x+y&a=True", `[[a, 1], [a, "&"]]`: "a=1&a=%26", `[a]`: "", `{a: {b: 1}}`: "",
	} {
		got, err := encodeForm(moduletest.Args(t, uriModule(), "body: "+body)["body"])
		assert.Equal(t, want, got)
		assert.Equal(t, want == "", err != nil, body)
	}
}

func TestDrained(t *testing.T) {
	const (
		listening   = "0: 00000000:0050 00000000:0000 0A"
		established = "1: 0100007F:0050 0200000A:C000 01"
		mapped      = "2: 0000000000000000FFFF00000100007F:0050 0000000000000000FFFF00000200000A:C000 06"
	)
	for _, c := range []struct {
		args, line string
		want       bool
	}{
		{"port: 80", listening, false}, {"port: 80", established, true}, {"port: 81", established, false}, {"port: 80", mapped, true},
		{"port: 80, host: 10.0.0.1", established, false}, {"port: 80, host: 0.0.0.0", established, true},
		{"port: 80, exclude_hosts: 10.0.0.2", mapped, false}, {"port: 80, active_connection_states: ESTABLISHED", mapped, false},
	} {
		d, err := newDrain(moduletest.Args(t, waitForModule(), c.args))
		require.NoError(t, err)
		assert.Equal(t, c.want, d.holdsUp(c.line), c)
	}
}

package modules

import (
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"
)

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

const download = "hello\n"

func serveCases(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("X-Some-Header", "here")
	w.Header()["Date"] = nil
	switch r.URL.Path {
	case "/moved", "/kept":
		w.Header().Set("Location", "/echo/app-2.bin")
		w.WriteHeader(map[string]int{"/moved": http.StatusFound, "/kept": http.StatusTemporaryRedirect}[r.URL.Path])
	case "/named":
		w.Header().Set("Content-Disposition", `attachment; filename="../app 1.bin"`)
		fmt.Fprint(w, download)
	case "/gzipped":
		w.Header().Set("Content-Encoding", "gzip")
		packed := gzip.NewWriter(w)
		fmt.Fprint(packed, download)
		_ = packed.Close()
	case "/bsd-sums":
		fmt.Fprintf(w, "SHA256 (other) = %064d\nSHA256 (app.bin) = %x\n", 0, sha256.Sum256([]byte(download)))
	case "/gnu-sums":
		fmt.Fprintf(w, "# sums\n\n%064d  old/app.bin\n%x *app.bin\n", 0, sha256.Sum256([]byte(download)))
	case "/guarded":
		if r.Header.Get("Authorization") == "" {
			w.Header().Set("WWW-Authenticate", `Basic realm="r"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		_, _ = io.Copy(w, r.Body)
	case "/old":
		http.ServeContent(w, r, "", sceneTime.Add(-time.Hour), strings.NewReader(download))
	case "/missing":
		http.NotFound(w, r)
	case "/echo", "/echo/app-2.bin":
		http.SetCookie(w, &http.Cookie{Name: "session", Value: "1"})
		w.Header().Set("Content-Type", "application/json")
		var body []byte
		kind := r.Header.Get("Content-Type")
		if r.ParseMultipartForm(1<<20) == nil {
			kind, body = "multipart", fmt.Append(nil, r.MultipartForm.Value, len(r.MultipartForm.File))
		} else if len(r.PostForm) > 0 {
			body = []byte(r.PostForm.Encode())
		} else {
			body, _ = io.ReadAll(r.Body)
		}
		_ = json.NewEncoder(w).Encode([]string{r.Method, kind, string(body), r.Header.Get("Authorization"), r.UserAgent()})
	default:
		fmt.Fprint(w, download)
	}
}

func TestHTTPModulesSameAsAnsible(t *testing.T) {
	web := httptest.NewServer(http.HandlerFunc(serveCases))
	t.Cleanup(web.Close)
	urls := func(paths string) (urls []any) {
		for path := range strings.FieldsSeq(paths) {
			urls = append(urls, web.URL+path)
		}
		return urls
	}
	g := newGenerator()
	g.add("get_url", 20, choices{
		"url": urls("/app.bin / /named /moved /gzipped /missing /a%20b"), "dest": inRoot("new empty empty/ file"), "force": {true},
		"mode": {nil, "0600"}, "decompress": {nil, nil, false}, "headers": {object{"X-Token": "t"}}, "unredirected_headers": {nil, "x-token"},
	})
	g.add("get_url", 8, choices{
		"url": urls("/app.bin"), "dest": inRoot("new file empty"), "backup": {nil, true},
		"checksum": {"sha256:" + web.URL + "/bsd-sums", "sha256:" + web.URL + "/gnu-sums", "sha256:" + strings.Repeat("0", 64)},
	})
	for _, address := range urls("/old /app.bin") {
		g.add("get_url", 1, choices{"url": {address}, "dest": inRoot("file")})
	}
	for _, address := range urls("/guarded /echo") {
		g.add("uri", 1, choices{
			"url": {address}, "method": {"POST"}, "body": {"a=b"}, "return_content": {true},
			"user": {"someone"}, "password": {"http-canary"}, "force_basic_auth": {false},
		})
	}
	common := choices{
		"url": urls("/echo /echo /echo /moved /kept"), "method": {"POST", "PUT"}, "status_code": {"200,302,307", []any{200}},
		"follow_redirects": {nil, nil, "all", "none"}, "return_content": {nil, true},
	}
	for _, body := range []choices{
		{"body": {object{"a": []any{1, "b c"}, "d": true, "e": nil}, []any{[]any{"a", 1}, []any{"a", 2}}, "a=1"},
			"body_format": {"form-urlencoded"}},
		{"body": {object{"a": []any{1, "é"}}, `{"a":1}`, nil}, "body_format": {"json"}, "http_agent": {nil, "ours"}},
		{"body": {"a=b", nil}, "headers": {nil, object{"content-type": "text/plain"}}, "dest": {nil, "ROOT/new", "ROOT/empty"}},
		{"body": {object{"a": "b", "f": object{"content": "x", "filename": "n"}}}, "body_format": {"form-multipart"}},
		{"src": inRoot("file"), "remote_src": {true}, "url": urls("/echo"), "headers": {object{"Content-Type": "text/plain"}}},
		{"method": {nil, "HEAD"}, "creates": {nil, nil, "ROOT/file"}, "user": {"u"}, "password": {"http-canary"}, "force_basic_auth": {true},
			"url": urls("/app.bin /missing")},
	} {
		all := maps.Clone(common)
		maps.Copy(all, body)
		// Ansible names the body of a redirect that it does not follow after the place that it would have led to.
		g.add("uri", 6, all, func(a object) bool { return a["dest"] != "ROOT/empty" || a["follow_redirects"] == "all" })
	}
	newParity(t, fileScene, "src stdout connection content_length", g.cases).compareModules()
}

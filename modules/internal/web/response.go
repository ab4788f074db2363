package web

import (
	"cmp"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"path"
	"strings"
)

// Response is an answer whose body has been read.
type Response struct {
	Code   int
	Status string
	Header http.Header
	// URL is where the redirects led.
	URL        *url.URL
	Redirected bool
	Cookies    []*http.Cookie
}

// Message is Ansible's msg for the answer, in which tasks look for "OK".
func (r Response) Message() string {
	if r.Code >= http.StatusMultipleChoices {
		return "HTTP Error " + strings.Replace(r.Status, " ", ": ", 1)
	}
	return fmt.Sprintf("OK (%s bytes)", cmp.Or(r.Header.Get("Content-Length"), "unknown"))
}

// FileName is the name that the server suggests, or else the last part of the URL. It never has a folder in it.
func (r Response) FileName() string {
	_, parameters, _ := mime.ParseMediaType(r.Header.Get("Content-Disposition"))
	if name := path.Base(path.Clean("/" + parameters["filename"])); name != "/" {
		return name
	}
	return NameIn(r.URL)
}

// NameIn is the last part of a URL's path, as it is spelt there.
func NameIn(address *url.URL) string {
	if _, name := path.Split(address.EscapedPath()); strings.Trim(name, ".") != "" {
		return name
	}
	return "index.html"
}

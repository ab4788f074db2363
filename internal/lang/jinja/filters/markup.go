package filters

import (
	"encoding/hex"
	"errors"
	"fmt"
	"html"
	"net/url"
	"strconv"
	"strings"

	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/value"
)

func markup() python.Table {
	return python.Table{
		"escape e": python.Define("s", func(a *python.Args) (value.Value, error) {
			return either(python.IsMarkup(a.Value("s")), a.Value("s"), python.Markup(html.EscapeString(a.Str("s")))), nil
		}),
		"forceescape": python.Define("s", func(a *python.Args) (value.Value, error) {
			return python.Markup(html.EscapeString(a.Str("s"))), nil
		}),
		"safe": python.Define("s", func(a *python.Args) (value.Value, error) { return python.Markup(a.Str("s")), nil }),
		"striptags": onAny(func(text string) string {
			text = withoutSpans(withoutSpans(text, "<!--", "-->"), "<", ">")
			return html.UnescapeString(strings.Join(strings.FieldsFunc(text, python.IsSpace), " "))
		}),
		"xmlattr": python.Define("d autospace?", func(a *python.Args) (value.Value, error) {
			text := ""
			for key, item := range a.Map("d").Entries() {
				if strings.ContainsAny(key.Text(), " \t\n\r\f\v/>=") {
					return key, fmt.Errorf("%s cannot be the name of an attribute", key.Shown())
				}
				if !item.IsNull() {
					text += " " + html.EscapeString(key.Text()) + `="` + html.EscapeString(python.Must(python.Str(item))) + `"`
				}
			}
			if !a.FlagOr("autospace", true) {
				text = strings.TrimPrefix(text, " ")
			}
			return value.String(text), nil
		}),
		"urlencode": python.Define("value", urlEncode),
		"urldecode": python.OnText(urlDecode),
		"urlsplit": python.Define("value query?", func(a *python.Args) (value.Value, error) {
			parts := python.Must(splitURL(a.Text("value")))
			if a.TextOr("query", "") == "" {
				return parts, nil
			}
			part, known := parts.Lookup(a.Text("query"))
			if !known {
				return part, errors.New("unknown URL component. Choose from: " + strings.Join(value.List(parts.Keys()...).Texts(), ", "))
			}
			return part, nil
		}),
	}
}

func withoutSpans(text, opener, closer string) string {
	var out strings.Builder
	for {
		before, rest, opened := strings.Cut(text, opener)
		_, after, closed := strings.Cut(rest, closer)
		if !opened || !closed {
			return out.String() + text
		}
		out.WriteString(before)
		text = after
	}
}

func urlEncode(a *python.Args) (value.Value, error) {
	v := a.Value("value")
	pairs := v.Items()
	if v.IsMap() {
		pairs = python.Pairs(v)
	} else if !v.IsList() {
		return value.String(strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(a.Str("value")))), nil
	}
	var fields []string
	for _, pair := range pairs {
		both := python.Must(python.Iterate(pair))
		if len(both) != 2 {
			return v, errors.New("each item must be a name and a value")
		}
		fields = append(fields, url.QueryEscape(python.Must(python.Str(both[0])))+"="+url.QueryEscape(python.Must(python.Str(both[1]))))
	}
	return value.String(strings.Join(fields, "&")), nil
}

// urlDecode leaves a % that starts no escape, where net/url refuses the text.
func urlDecode(text string) string {
	parts := strings.Split(strings.ReplaceAll(text, "+", " "), "%")
	for i, part := range parts[1:] {
		if code, err := hex.DecodeString(part[:min(len(part), 2)]); err == nil && len(code) == 1 {
			parts[i+1] = string(code) + part[2:]
		} else {
			parts[i+1] = "%" + part
		}
	}
	return string([]rune(strings.Join(parts, "")))
}

// splitURL cuts a URL as Python does, which unlike net/url decodes nothing and refuses almost nothing.
func splitURL(text string) (value.Value, error) {
	text = strings.NewReplacer("\t", "", "\r", "", "\n", "").Replace(strings.TrimLeftFunc(text, func(r rune) bool { return r <= ' ' }))
	scheme, rest, found := strings.Cut(text, ":")
	const letters = "abcdefghijklmnopqrstuvwxyz"
	scheme = strings.ToLower(scheme)
	if !found || strings.IndexAny(scheme, letters) != 0 ||
		strings.Trim(scheme, letters+"0123456789+-.") != "" {
		scheme, rest = "", text
	}
	rest, fragment, _ := strings.Cut(rest, "#")
	rest, query, _ := strings.Cut(rest, "?")
	netloc := ""
	if after, ok := strings.CutPrefix(rest, "//"); ok {
		netloc, _, _ = strings.Cut(after, "/")
		rest = after[len(netloc):]
	}
	parts := map[string]value.Value{
		"scheme": value.String(scheme), "netloc": value.String(netloc), "path": value.String(rest), "query": value.String(query),
		"fragment": value.String(fragment), "username": {}, "password": {}, "hostname": {}, "port": {},
	}
	at := strings.LastIndexByte(netloc, '@')
	if at >= 0 {
		name, password, has := strings.Cut(netloc[:at], ":")
		parts["username"] = value.String(name)
		if has {
			parts["password"] = value.String(password)
		}
	}
	host, port, _ := strings.Cut(netloc[at+1:], ":")
	if inside, ok := strings.CutPrefix(netloc[at+1:], "["); ok {
		host, port, ok = strings.Cut(inside, "]")
		if !ok {
			return value.Null(), errors.New("the URL has a [ with no ]")
		}
		port = strings.TrimPrefix(port, ":")
	}
	if host != "" {
		parts["hostname"] = value.String(strings.ToLower(host))
	}
	if n, err := strconv.ParseUint(port, 10, 16); err == nil {
		parts["port"] = value.Int(int(n))
	} else if port != "" {
		return value.Object(parts), errors.New("the URL's port is not a number up to 65535")
	}
	return value.Object(parts), nil
}

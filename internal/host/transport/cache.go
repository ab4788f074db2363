package transport

import (
	"context"
	"net/url"
)

// cachePrefix starts the name of a user's cache, and has the version of all that is in it.
const cachePrefix = "runner-cache-v1-"

// minCachedSize is that of a large file. The shell code knows it too.
const minCachedSize = 1_000_000

// withCache starts a script that may read the host's cache and, with fills, write it.
func (s *Shell) withCache(fills bool) *script {
	body := new(script).code("r_cache=").word(cachePrefix + url.PathEscape(s.User()))
	if fills {
		return body.code(" r_fills_cache=yes\n")
	}
	return body.code(" r_fills_cache=\n")
}

// RecallProbe asks for the text that Remember has stored. There may be none, or only a part of it.
func RecallProbe(name string) Probe { return Probe{Kind: QueryProbe, Subject: "r_recall\x00" + name} }

// Remember stores a text in the host's cache, if it can. Only a lost host is an error.
func (s *Shell) Remember(ctx context.Context, name, text string) error {
	body := s.withCache(true).call("(r_remember", name, text).code(") 2>/dev/null; r_mark")
	return s.request(ctx, body, nil, (*replies).skip)
}

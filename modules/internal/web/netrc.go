package web

import (
	"cmp"
	"context"
	"strings"

	"github.com/runner/runner/internal/module"
)

// netrcLogin finds a server's user and password in the host's ~/.netrc. A file that cannot be read has none.
func netrcLogin(ctx context.Context, c *module.Call, server string) (user, password string) {
	name, _ := c.Host.Expand(ctx, cmp.Or(c.Host.Environment()["NETRC"], "~/.netrc"))
	text, _ := c.ReadText(ctx, module.Read(name))
	return loginIn(text, server)
}

func loginIn(netrc, server string) (user, password string) {
	var words []string
	for line := range strings.Lines(netrc) {
		if !strings.HasPrefix(strings.TrimSpace(line), "#") {
			words = append(words, strings.Fields(line)...)
		}
	}
	type login struct{ user, password string }
	entries, current := map[string]*login{}, &login{}
	for len(words) > 1 {
		if words[0] == "default" {
			current = &login{}
			entries[""] = current
			words = words[1:]
			continue
		}
		text := strings.Trim(words[1], `"`)
		switch words[0] {
		case "machine":
			current = &login{}
			entries[text] = current
		case "login", "user":
			current.user = text
		case "password":
			current.password = text
		}
		words = words[2:]
	}
	found := cmp.Or(entries[server], entries[""], &login{})
	return found.user, found.password
}

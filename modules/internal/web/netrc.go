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
	for i := 0; i < len(words); i++ {
		if words[i] == "default" {
			current = &login{}
			entries[""] = current
		} else if i++; i < len(words) {
			switch text := strings.Trim(words[i], `"`); words[i-1] {
			case "machine":
				current = &login{}
				entries[text] = current
			case "login", "user":
				current.user = text
			case "password":
				current.password = text
			}
		}
	}
	found := cmp.Or(entries[server], entries[""], &login{})
	return found.user, found.password
}

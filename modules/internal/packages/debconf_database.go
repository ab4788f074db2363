package packages

import (
	"context"
	"slices"
	"strings"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

// debconf-show takes ten times as long as reading debconf's files. So those are read where debconf has the settings that Debian ships.
const usualDebconfSettings = `Config: configdb Templates: templatedb
Name: config Driver: File Mode: 644 Reject-Type: password Filename: /var/cache/debconf/config.dat
Name: passwords Driver: File Mode: 600 Backup: false Required: false Accept-Type: password Filename: /var/cache/debconf/passwords.dat
Name: configdb Driver: Stack Stack: config, passwords
Name: templatedb Driver: File Mode: 644 Filename: /var/cache/debconf/templates.dat`

// debconfFiles prints the settings, the questions and the templates, with NUL between them. It fails where other settings may count.
const debconfFiles = `[ -z "${DEBCONF_SYSTEMRC-}${DPKG_ROOT-}${DEBCONF_DB_REPLACE-}${DEBCONF_DB_OVERRIDE-}${DEBCONF_DB_FALLBACK-}" ] &&
[ ! -e ~/.debconfrc ] && [ ! -e /root/.debconfrc ] && grep -v '^#' /etc/debconf.conf && printf '\0' && cd /var/cache/debconf &&
cat config.dat passwords.dat && printf '\0' && grep -aE '^(Name|Type|Default): ' templates.dat`

func debconfProbe() module.Probe { return module.Query("eval", debconfFiles) }

// debconfEntries reads the fields of each entry, by its name. An entry starts with its name.
func debconfEntries(text string) map[string]map[string]string {
	entries, entry := map[string]map[string]string{}, map[string]string{}
	for line := range strings.Lines(text) {
		field, content, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ":")
		content = strings.TrimPrefix(content, " ")
		if field == "Name" {
			entry = map[string]string{}
			entries[content] = entry
		}
		entry[field] = content
	}
	return entries
}

// shownFrom makes the lines of debconf-show from what debconfFiles has printed. It is false if only debconf can tell them.
func shownFrom(files, owner string) (string, bool) {
	parts := strings.Split(files, "\x00")
	if len(parts) != 3 || !slices.Equal(strings.Fields(parts[0]), strings.Fields(usualDebconfSettings)) {
		return "", false
	}
	templates := debconfEntries(parts[2])
	var lines []string
	for name, question := range debconfEntries(parts[1]) {
		if !slices.Contains(strings.Split(question["Owners"], ", "), owner) {
			continue
		}
		template := templates[question["Template"]]
		answer, isAnswered := question["Value"]
		if !isAnswered {
			answer = template["Default"]
		}
		if template["Type"] == "password" {
			answer = "(password omitted)"
		}
		if template == nil || strings.Contains(answer, `\`) {
			return "", false
		}
		lines = append(lines, name+": "+answer+"\n")
	}
	slices.Sort(lines)
	return strings.Join(lines, ""), true
}

// debconfAnswers returns the answers to a package's questions.
func debconfAnswers(ctx context.Context, c *module.Call, owner string) (answers value.MapBuilder, err error) {
	files, err := c.Host.Look(ctx, debconfProbe())
	shown, isKnown := shownFrom(string(files.Output), owner)
	if err != nil || files.Status != 0 || !isKnown {
		shown, err = c.Ask(ctx, module.Query("debconf-show", owner))
	}
	for line := range strings.Lines(shown) {
		name, answer, _ := strings.Cut(line, ":")
		answers.Set(strings.Trim(name, "* "), value.String(strings.TrimSpace(answer)))
	}
	return answers, err
}

package transport

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/kevinburke/ssh_config"

	"github.com/runner/runner/internal/source"
)

var optionForm = regexp.MustCompile(`(?s)^\s*(\w+)\s*[= ]\s*(.*?)\s*$`)

// parseArgs turns ssh's flags into options, keyed in lower case. Flags that change nothing here are passed over.
func parseArgs(text string) (map[string][]string, error) {
	words, err := shellquote.Split(text)
	if err != nil {
		return nil, fmt.Errorf("cannot read the SSH arguments: %w", err)
	}
	options := map[string][]string{}
	for i := 0; i < len(words); i++ {
		word := words[i]
		if len(word) < 2 || word[0] != '-' {
			continue
		}
		key, ok := map[byte]string{'o': "", 'J': "proxyjump", 'F': "configfile", 'i': "identityfile", 'p': "port", 'l': "user"}[word[1]]
		if !ok {
			continue
		}
		argument := word[2:]
		if argument == "" && i+1 < len(words) {
			i++
			argument = words[i]
		}
		if match := optionForm.FindStringSubmatch(argument); key == "" && match != nil {
			key, argument = strings.ToLower(match[1]), match[2]
		}
		options[key] = append(options[key], argument)
	}
	return options, nil
}

func readConfig(name string) (*ssh_config.Config, error) {
	names := []string{source.ExpandHome(name)}
	if name == "" {
		names = []string{source.ExpandHome("~/.ssh/config"), "/etc/ssh/ssh_config"}
	} else if name == "none" {
		names = nil
	}
	var text strings.Builder
	for _, file := range names {
		if err := flattenConfig(&text, file, filepath.Dir(file), "Host *", 0); err != nil &&
			(name != "" || !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission)) {
			return nil, err
		}
	}
	config, err := ssh_config.DecodeBytes([]byte(text.String()))
	if err != nil {
		return nil, fmt.Errorf("cannot read the SSH configuration in %s: %w", strings.Join(names, " or "), err)
	}
	return config, nil
}

// flattenConfig inlines each Include, which the library would look for under another home folder,
// and turns off the Match blocks that it would refuse.
func flattenConfig(out *strings.Builder, file, dir, section string, depth int) error {
	const maxIncludeDepth = 16
	data, err := os.ReadFile(file)
	if err != nil {
		return err
	} else if depth > maxIncludeDepth {
		return fmt.Errorf("%s: Include is nested too deeply", file)
	}
	out.WriteString(section + "\n")
	for line := range strings.Lines(string(source.Normalize(data))) {
		match := optionForm.FindStringSubmatch(strings.ReplaceAll(line, "\t", " "))
		if match == nil {
			continue
		}
		switch words := strings.Fields(match[2]); strings.ToLower(match[1]) {
		case "include":
			for _, pattern := range words {
				included, _ := filepath.Glob(source.Join(dir, strings.Trim(pattern, `"`)))
				for _, name := range included {
					if err := flattenConfig(out, name, dir, section, depth+1); err != nil {
						return err
					}
				}
			}
			line = section
		case "host":
			section = "Host " + match[2]
			line = section
		case "match":
			section = "Host !*"
			if match[2] == "all" {
				section = "Host *"
			} else if len(words) == 2 && strings.HasSuffix(strings.ToLower(words[0]), "host") {
				section = "Host " + strings.ReplaceAll(words[1], ",", " ")
			}
			line = section
		}
		out.WriteString(strings.TrimSpace(line) + "\n")
	}
	return nil
}

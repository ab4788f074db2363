package pongo

import (
	"fmt"
	"path"
	"strings"

	"github.com/runner/runner/internal/source"
)

func findInclude(files *source.Files, dirs []string, name string) (string, error) {
	if clean := path.Clean(name); path.IsAbs(clean) || strings.HasPrefix(clean, "..") || strings.HasPrefix(clean, "~") {
		return "", fmt.Errorf("%q is outside the template folders", name)
	}
	return files.Find(dirs, name)
}

func tooManyIncludes(chain []string) error {
	last := len(chain) - 1
	start := last - 1
	for start > 0 && chain[start] != chain[last] {
		start--
	}
	return fmt.Errorf("templates include each other in a cycle, too deeply or too often: %s", strings.Join(chain[start:], " -> "))
}

package scaffold

import (
	"bytes"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/runner/runner/internal/lang/hclexpr"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/vault"
)

// Format puts the HCL files at or below paths in the canonical layout, and returns those that were not in it.
// With checkOnly, it writes nothing.
func Format(paths []string, checkOnly bool) (differing []string, err error) {
	files := source.NewFiles(nil)
	var mistakes []string
	for _, root := range paths {
		err := filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err == nil && entry.IsDir() && name != root && strings.HasPrefix(entry.Name(), "."):
				return filepath.SkipDir
			case err != nil || entry.IsDir() || name != root && filepath.Ext(name) != ".hcl":
				return err
			}
			text, err := files.Text(name)
			if err != nil || vault.IsEncrypted(text) {
				return err
			}
			if body, parser := hclexpr.Parse(name, text, nil); body == nil {
				mistakes = append(mistakes, parser.Problems[0].Error())
			} else if formatted := hclwrite.Format(text); !bytes.Equal(formatted, text) {
				differing = append(differing, name)
				if !checkOnly {
					return source.WriteBytes(name, 0o644, formatted)
				}
			}
			return nil
		})
		if err != nil {
			return differing, err
		}
	}
	if mistakes != nil {
		err = errors.New(strings.Join(mistakes, "\n"))
	}
	return differing, err
}

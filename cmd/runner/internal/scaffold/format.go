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
	names, err := hclFiles(paths)
	if err != nil {
		return nil, err
	}
	files := source.NewFiles(nil)
	var mistakes []error
	for _, name := range names {
		text, err := files.Text(name)
		if err != nil {
			return differing, err
		}
		formatted, err := canonical(name, text)
		mistakes = append(mistakes, err)
		if bytes.Equal(formatted, text) {
			continue
		}
		differing = append(differing, name)
		if checkOnly {
			continue
		}
		if err := source.WriteBytes(name, 0o644, formatted); err != nil {
			return differing, err
		}
	}
	return differing, errors.Join(mistakes...)
}

// canonical leaves an encrypted file as it is, and one with a mistake.
func canonical(name string, text []byte) ([]byte, error) {
	if vault.IsEncrypted(text) {
		return text, nil
	}
	if body, parser := hclexpr.Parse(name, text, nil); body == nil {
		return text, parser.Problems[0]
	}
	return hclwrite.Format(text), nil
}

// hclFiles lists the files among paths, and the *.hcl below the folders. It passes over hidden folders.
func hclFiles(paths []string) (names []string, _ error) {
	for _, root := range paths {
		err := filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case entry.IsDir() && name != root && strings.HasPrefix(entry.Name(), "."):
				return filepath.SkipDir
			case !entry.IsDir() && (name == root || filepath.Ext(name) == ".hcl"):
				names = append(names, name)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return names, nil
}

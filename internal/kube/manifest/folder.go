package manifest

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/runner/runner/internal/source"
)

// Files reads the control machine's files. Read decrypts a vault.
type Files interface {
	Stat(name string) (fs.FileInfo, error)
	ReadDir(name string) ([]fs.DirEntry, error)
	Read(name string) ([]byte, error)
}

// Text is YAML or JSON, and where it is from.
type Text struct {
	Origin string
	Data   []byte
}

// Read returns a file, or the manifests in a folder and the folders below it, in name order. Hidden ones are left out.
func Read(files Files, name string) ([]Text, error) {
	if info, err := files.Stat(name); err != nil || !info.IsDir() {
		data, err := files.Read(name)
		return []Text{{name, data}}, err
	}
	texts, err := readFolder(files, name)
	if err == nil && len(texts) == 0 {
		// Taken for an empty manifest, it would make orphans of all that it held before.
		err = fmt.Errorf("the folder %s holds no .yaml, .yml or .json file", name)
	}
	return texts, err
}

func readFolder(files Files, dir string) (texts []Text, err error) {
	entries, err := files.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		if slices.Contains(konfig.RecognizedKustomizationFileNames(), entry.Name()) {
			return nil, fmt.Errorf("%s has a %s. Apply it with kustomize instead of src", dir, entry.Name())
		}
		name := source.Join(dir, "./"+entry.Name())
		info, err := files.Stat(name)
		var more []Text
		if err == nil && info.IsDir() {
			more, err = readFolder(files, name)
		} else if err == nil && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name))) {
			more, err = Read(files, name)
		}
		if err != nil {
			return nil, err
		}
		texts = append(texts, more...)
	}
	return texts, nil
}

package external

import (
	"archive/zip"
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/runner/runner/internal/ansible/content"
	"github.com/runner/runner/internal/host/transport"
)

// bundle is some Python files, as one line: a zip in base64.
type bundle struct {
	kept *transport.Kept
	// collections are those that its files import from.
	collections []string
}

var importsCollection = regexp.MustCompile(`(?m)^\s*(?:from|import) +ansible_collections\.(\w+\.\w+)`)

func newBundle(files map[string][]byte) (*bundle, error) {
	var packed bytes.Buffer
	var collections []string
	archive := zip.NewWriter(&packed)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		entry, err := archive.Create(name)
		if err == nil {
			_, err = entry.Write(files[name])
		}
		if err != nil {
			return nil, err
		}
		if bytes.Contains(files[name], []byte("ansible_collections.")) {
			for _, match := range importsCollection.FindAllSubmatch(files[name], -1) {
				collections = append(collections, string(match[1]))
			}
		}
	}
	err := archive.Close()
	return &bundle{transport.Keep(append(base64.StdEncoding.AppendEncode(nil, packed.Bytes()), '\n')), collections}, err
}

// folder packs the Python files below dir under the name prefix. It is nil if there are none.
func (l *Loader) folder(dir, prefix string) (*bundle, error) {
	return l.bundles.Get(dir+"\x00"+prefix, func() (*bundle, error) {
		files, root := map[string][]byte{}, os.DirFS(dir)
		err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && path.Ext(name) == ".py" {
				files[path.Join(prefix, name)], err = fs.ReadFile(root, name)
			}
			if errors.Is(err, fs.ErrNotExist) {
				return nil
			}
			return err
		})
		if err != nil || len(files) == 0 {
			return nil, err
		}
		return newBundle(files)
	})
}

// pack gathers whole folders, not only what the module imports, so that all modules share them and a host gets each once.
// A later file overrides an earlier one of the same name.
func (l *Loader) pack(p *program) error {
	core, err := p.Content.Core()
	if err != nil {
		return fmt.Errorf("the Python module %s needs Ansible's module_utils: %w", p.File, err)
	}
	p.version = core.Version()
	own, err := newBundle(map[string][]byte{
		"ansible/__init__.py": fmt.Appendf(nil, "__version__ = %q\n__author__ = 'Ansible, Inc.'\n", p.version),
		strings.ReplaceAll(p.Import, ".", "/") + ".py": bytes.ReplaceAll(p.text, []byte(commonMarker),
			[]byte("from ansible.module_utils.basic import *")),
	})
	if err != nil {
		return err
	}
	p.needCollections(own.collections...)
	if parts := strings.Split(p.Import, "."); parts[0] == "ansible_collections" {
		p.needCollections(parts[1] + "." + parts[2])
	}
	if err := l.addModuleUtils(p, core); err != nil {
		return err
	}
	p.parts = append(p.parts, own.kept)
	return nil
}

func (p *program) needCollections(names ...string) {
	for _, name := range names {
		if !slices.Contains(p.collections, name) {
			p.collections = append(p.collections, name)
		}
	}
}

func (l *Loader) addModuleUtils(p *program, core content.Core) error {
	nearestFirst := slices.Concat(p.Content.ModuleUtils(p.In), []string{filepath.Join(core.Dir, "module_utils")})
	for _, dir := range slices.Backward(nearestFirst) {
		if err := l.addFolder(p, dir, "ansible/module_utils"); err != nil {
			return err
		}
	}
	// The list grows, as one collection may import from another.
	for i := 0; i < len(p.collections); i++ {
		const utils = "plugins/module_utils"
		dir := p.Content.Collection(p.collections[i], p.In)
		if dir == "" {
			continue
		}
		prefix := path.Join("ansible_collections", strings.Replace(p.collections[i], ".", "/", 1), utils)
		if err := l.addFolder(p, filepath.Join(dir, utils), prefix); err != nil {
			return err
		}
	}
	return nil
}

func (l *Loader) addFolder(p *program, dir, prefix string) error {
	found, err := l.folder(dir, prefix)
	if found != nil {
		p.parts = append(p.parts, found.kept)
		p.needCollections(found.collections...)
	}
	return err
}

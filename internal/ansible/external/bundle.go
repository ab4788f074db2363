package external

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/runner/runner/internal/ansible/content"
	"github.com/runner/runner/internal/host/transport"
)

// bundle is some Python files, as the entries of a zip without its directory. So a host gets a bundle once,
// and makes each module's zip by putting bundles one after the other.
type bundle struct {
	entries []entry
	// kept holds the entries as a host gets them, and length is their size in a zip.
	kept   *transport.Kept
	length int
	// collections are those that its files import from.
	collections []string
}

var importsCollection = regexp.MustCompile(`(?m)^\s*(?:from|import) +ansible_collections\.(\w+\.\w+)`)

func importedCollections(text []byte) (collections []string) {
	for line := range bytes.Lines(text) {
		if !bytes.Contains(line, []byte("ansible_collections.")) {
			continue
		}
		if match := importsCollection.FindSubmatch(line); match != nil {
			collections = append(collections, string(match[1]))
		}
	}
	return collections
}

func newBundle(files map[string][]byte) (*bundle, error) {
	entries, err := compress(files)
	if err != nil {
		return nil, err
	}
	b := &bundle{entries: entries}
	for _, e := range entries {
		b.collections = append(b.collections, importedCollections(files[e.header.Name])...)
	}
	packed, length, err := archive(entries)
	b.kept = asLine(packed[:length])
	b.length = length
	return b, err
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

// packLater leaves the work to the module's first run, since a playbook names many that it never runs.
func (l *Loader) packLater(p *program) error {
	core, err := p.Content.Core()
	if err != nil {
		return fmt.Errorf("the Python module %s needs Ansible's module_utils: %w", p.File, err)
	}
	p.pack = sync.OnceValue(func() error { return l.pack(p, core) })
	return nil
}

// pack gathers whole folders, not only what the module imports, so that all modules share them and a host gets each once.
// A later file overrides an earlier one of the same name.
func (l *Loader) pack(p *program, core content.Core) (err error) {
	p.version = core.Version()
	p.needCollections(importedCollections(p.text)...)
	if parts := strings.Split(p.Import, "."); parts[0] == "ansible_collections" {
		p.needCollections(parts[1] + "." + parts[2])
	}
	if err := l.addModuleUtils(p, core); err != nil {
		return err
	}
	p.parts, err = library(p.bundles, map[string][]byte{
		"ansible/__init__.py": fmt.Appendf(nil, "__version__ = %q\n__author__ = 'Ansible, Inc.'\n", p.version),
		strings.ReplaceAll(p.Import, ".", "/") + ".py": bytes.ReplaceAll(p.text, []byte(commonMarker),
			[]byte("from ansible.module_utils.basic import *")),
	})
	return err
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
	p.moduleUtils = strings.Join(nearestFirst, "\x00")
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
		p.bundles = append(p.bundles, found)
		p.needCollections(found.collections...)
	}
	return err
}

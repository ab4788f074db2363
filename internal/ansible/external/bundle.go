package external

import (
	"archive/zip"
	"bytes"
	"cmp"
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
// Of two files with one name, the later counts.
func (l *Loader) pack(p *program) error {
	core, err := l.Core()
	if err != nil {
		return fmt.Errorf("the Python module %s needs Ansible's module_utils: %w", p.File, err)
	}
	p.version = core.version()
	own, err := newBundle(map[string][]byte{
		"ansible/__init__.py": fmt.Appendf(nil, "__version__ = %q\n__author__ = 'Ansible, Inc.'\n", p.version),
		strings.ReplaceAll(p.Import, ".", "/") + ".py": bytes.ReplaceAll(p.text, []byte(commonMarker),
			[]byte("from ansible.module_utils.basic import *")),
	})
	if err != nil {
		return err
	}
	wanted := own.collections
	if parts := strings.Split(p.Import, "."); parts[0] == "ansible_collections" {
		wanted = append(wanted, parts[1]+"."+parts[2])
	}
	add := func(dir, prefix string) {
		found, errFolder := l.folder(dir, prefix)
		if err = cmp.Or(err, errFolder); found != nil {
			p.parts, wanted = append(p.parts, found.kept), append(wanted, found.collections...)
		}
	}
	add(filepath.Join(core.Dir, "module_utils"), "ansible/module_utils")
	for _, dir := range slices.Backward(p.ModuleUtils) {
		add(dir, "ansible/module_utils")
	}
	for i := 0; i < len(wanted); i++ {
		if slices.Index(wanted, wanted[i]) < i {
			continue
		} else if dir := p.Collection(wanted[i]); dir != "" {
			const utils = "plugins/module_utils"
			add(filepath.Join(dir, utils), path.Join("ansible_collections", strings.Replace(wanted[i], ".", "/", 1), utils))
		}
	}
	p.parts = append(p.parts, own.kept)
	return err
}

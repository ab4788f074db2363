package project

import (
	"path"
	"slices"

	"github.com/runner/runner/internal/host"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// Past these, reading the project's files costs more than gathering every fact does.
const (
	maxScannedFiles = 1500
	maxScannedBytes = 4 << 20
)

// factsRead lists the facts that the run may read. A name that only the run knows may stand for any file,
// so all files beside the playbook and in its roles count, whether or not the walk has come to them.
func (p *Project) factsRead() *host.FactSet {
	// A reader of its own keeps these files from counting as the run's inputs.
	scan := &factScan{files: p.env.Files.Sibling(), seen: map[string]bool{}}
	p.inventory.EachLayer(scan.addVariables)
	for _, layer := range p.extra {
		scan.addVariables(layer)
	}
	for _, name := range p.env.Files.Opened() {
		scan.addFile(name)
	}
	p.book.WalkAll(func(s *playbook.Step) {
		scan.addFolder(s.Dir)
		for _, dir := range s.SearchPath {
			scan.addFolder(dir)
		}
	})
	return &scan.found
}

type factScan struct {
	files *source.Files
	found host.FactSet
	seen  map[string]bool
	bytes int64
}

func (s *factScan) addVariables(layer value.Vars) {
	for _, definition := range layer {
		definition.Walk(func(part *value.Node) {
			if part.Form == value.TemplateForm {
				s.found.AddReadBy(part.Value.AsString())
			}
		})
	}
}

// isNew also ends the scan once it has seen too much.
func (s *factScan) isNew(name string) bool {
	if len(s.seen) > maxScannedFiles || s.bytes > maxScannedBytes {
		s.found.AddAll()
	}
	if s.seen[name] || s.found.IsAll() || source.IsBuiltin(name) {
		return false
	}
	s.seen[name] = true
	return true
}

func (s *factScan) addFolder(dir string) {
	if !s.isNew(dir) {
		return
	}
	entries, _ := s.files.ReadDir(dir)
	for _, entry := range entries {
		name := source.Join(dir, entry.Name())
		if isNeverRendered(entry.Name()) {
			continue
		}
		if info, err := s.files.Stat(name); err == nil && info.IsDir() {
			s.addFolder(name)
		} else {
			s.addFile(name)
		}
	}
}

func isNeverRendered(name string) bool {
	return name == ".git" || name == "molecule" || slices.Contains([]string{".md", ".py", ".gz", ".tgz", ".zip", ".png"}, path.Ext(name))
}

func (s *factScan) addFile(name string) {
	if !s.isNew(name) {
		return
	}
	info, err := s.files.Stat(name)
	if err != nil || !info.Mode().IsRegular() || info.Size() > source.MaxSize {
		return
	}
	s.bytes += info.Size()
	if s.bytes > maxScannedBytes {
		s.found.AddAll()
		return
	}
	// The run cannot render a file that cannot be read either.
	text, _ := s.files.Read(name)
	s.found.AddReadBy(string(text))
}

package hclplaybook

import (
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/runner/runner/internal/lang/hclexpr"
	"github.com/runner/runner/internal/source"
)

type parsing func() (*hclsyntax.Body, *hclexpr.Parser)

// parse gives each caller a parser of its own, so what was parsed ahead serves once.
func (l *Loader) parse(name string, text []byte) (*hclsyntax.Body, *hclexpr.Parser) {
	if ahead := l.parsedAhead[name]; ahead != nil {
		delete(l.parsedAhead, name)
		return ahead()
	}
	return hclexpr.Parse(name, text, l.Env.FunctionNames())
}

// parseAhead has the other cores parse the shipped roles that a playbook in dir names, which is most of the time that
// cluster.hcl takes to load. They start from the last file, and so meet the loader half-way.
func (l *Loader) parseAhead(book *hclsyntax.Body, dir string) (stop func()) {
	files, functions := l.Env.Files.Sibling(), l.Env.FunctionNames()
	names := l.shippedRoleFiles(book, dir)
	queue := make(chan parsing, len(names))
	l.parsedAhead = map[string]parsing{}
	for _, name := range slices.Backward(names) {
		l.parsedAhead[name] = sync.OnceValues(func() (*hclsyntax.Body, *hclexpr.Parser) {
			text, _ := files.Text(name) // The loader reads it too, and reports any error.
			return hclexpr.Parse(name, text, functions)
		})
		queue <- l.parsedAhead[name]
	}
	close(queue)
	var stopped atomic.Bool
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0)-1, len(names)) {
		workers.Go(func() {
			for parse := range queue {
				if !stopped.Load() {
					parse()
				}
			}
		})
	}
	return func() {
		stopped.Store(true)
		workers.Wait()
	}
}

// shippedRoleFiles lists the variables and the main.hcl of each such role, in the order in which they will be read.
func (l *Loader) shippedRoleFiles(book *hclsyntax.Body, playbookDir string) (names []string) {
	dirs := l.RoleDirs(playbookDir)
	for _, play := range book.Blocks {
		for _, block := range play.Body.Blocks {
			if block.Type != "role" || len(block.Labels) != 1 || strings.Contains(block.Labels[0], "/") {
				continue
			}
			dir := l.roleDir(dirs, block.Labels[0])
			main := source.Join(dir, "main.hcl")
			if dir != "" && !slices.Contains(names, main) && !l.isSwitchedOff(block, dir) {
				names = slices.Concat(names, variableFiles(l.Env.Files, dir), []string{main})
			}
		}
	}
	files := l.Env.Files.Sibling()
	return slices.DeleteFunc(names, func(name string) bool {
		text, err := files.Bytes(name)
		return err != nil || !l.isShipped(name, text)
	})
}

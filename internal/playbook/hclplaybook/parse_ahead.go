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

// parseAhead has the other cores parse the built-in roles that a playbook names, which is most of the time that cluster.hcl
// takes to load. They start from the last file, and so meet the loader half-way.
func (l *Loader) parseAhead(book *hclsyntax.Body) (stop func()) {
	files, functions := l.Env.Files.Sibling(), l.Env.FunctionNames()
	names := builtinRoleFiles(files, book)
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

// builtinRoleFiles lists the variables and the main.hcl of each such role, in the order in which they will be read.
func builtinRoleFiles(files *source.Files, book *hclsyntax.Body) (names []string) {
	for _, play := range book.Blocks {
		for _, block := range play.Body.Blocks {
			if block.Type != "role" || len(block.Labels) != 1 || strings.Contains(block.Labels[0], "/") {
				continue
			}
			dir := source.BuiltinPrefix + "roles/" + block.Labels[0]
			if _, err := files.Stat(dir + "/main.hcl"); err == nil && !slices.Contains(names, dir+"/main.hcl") {
				names = append(append(names, variableFiles(files, dir)...), dir+"/main.hcl")
			}
		}
	}
	return names
}

package inventory

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/runner/runner/internal/lang/eval"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

type loader struct {
	*Inventory
	// ctx ends the loading early.
	ctx     context.Context
	env     *eval.Env
	options Options
	// earlier lists the sources that have been read.
	earlier  []string
	problems source.Problems
	// file is the absolute name of the source being read.
	file string
	// placed counts each mention of a host, with ranges expanded.
	placed  int
	stopped bool
}

// Options is what loading needs besides the sources.
type Options struct {
	// PlaybookDir, if given, is also searched for group_vars and host_vars, and for plug-ins.
	PlaybookDir string
	// Plugins may be nil. Refresh tells them to pass over their caches.
	Plugins Plugins
	Refresh bool
}

// Load reads sources in order: files, folders, programs and lists such as "a,b,".
func Load(ctx context.Context, env *eval.Env, sources []string, options Options) (*Inventory, source.Problems) {
	l := &loader{Inventory: newInventory(), ctx: ctx, env: env, options: options}
	var dirs []string
	for _, name := range sources {
		if dir := l.read(source.ExpandHome(name)); dir != "" {
			dirs = append(dirs, dir)
		}
	}
	l.settle()
	if len(l.hosts) == 0 && len(sources) > 0 && l.problems.Err() == nil {
		l.problems = append(l.problems, source.Warnf(source.Line(sources[0], 0), "The inventory has no host",
			"Only localhost can be used."))
	}
	l.dir, _ = os.Getwd()
	if len(dirs) > 0 {
		l.dir, _ = filepath.Abs(dirs[0])
	}
	ofInventories := len(dirs)
	if options.PlaybookDir != "" && !source.IsBuiltin(options.PlaybookDir) {
		dirs = append(dirs, options.PlaybookDir)
	}
	for i, dir := range dirs {
		if !slices.ContainsFunc(dirs[i+1:], func(later string) bool { return sameFolder(dir, later) }) {
			read := l.readVarDir(dir)
			read.ofInventory = slices.ContainsFunc(dirs[:ofInventories], func(other string) bool { return sameFolder(dir, other) })
			l.varDirs = append(l.varDirs, read)
		}
	}
	if err := ctx.Err(); err != nil {
		return l.Inventory, source.At(source.Position{}, err)
	}
	return l.Inventory, l.problems
}

// read takes one -i. It returns the folder in which that may have group_vars and host_vars, or "".
func (l *loader) read(name string) (dir string) {
	info, err := os.Stat(name)
	switch {
	case err != nil && strings.Contains(name, ","):
		l.file = ""
		for _, entry := range splitOutsideBrackets(name, ',') {
			l.addHosts(entry, ungrouped, nil, "-i", 0)
		}
		return ""
	case err != nil:
		l.fail("", 0, fmt.Errorf("there is no inventory %q. Give a file or a folder, or hosts with a comma: -i %s,", name,
			filepath.Base(name)))
		return ""
	case info.IsDir():
		l.folder(name, 0)
		return name
	}
	l.source(name)
	return filepath.Dir(name)
}

func sameFolder(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

func (l *loader) fail(file string, line int, err error) {
	if err != nil && !l.hasTooManyProblems() {
		l.problems = append(l.problems, source.At(source.Line(file, line), err)...)
	}
}

var (
	ignoredName = regexp.MustCompile(`^\.|~$|^#|\.(pyc|pyo|swp|bak|rpm|md|txt|rst|orig|cfg|retry|hcl|j2|tpl|pub|pem|key|crt)$` +
		`|^(group_vars|host_vars|vars_plugins|files|templates|roles|credentials|artifacts|patches|known_hosts)$`)
	inventoryName = regexp.MustCompile(`\.(ini|ya?ml|json)$|hosts|inventory`)
	// People keep a kubeconfig or a key beside the inventory that points to it.
	credential = regexp.MustCompile(`(?m)^(kind: *"?Config"?\s*$|-----BEGIN |current-context:)`)
)

func (l *loader) folder(dir string, depth int) {
	entries, err := os.ReadDir(dir)
	if err == nil && depth > maxFolderDepth {
		err = errDeepFolders
		l.stopped = true
	}
	l.fail(dir, 0, err)
	if err != nil {
		return
	}
	for _, entry := range entries {
		name := filepath.Join(dir, entry.Name())
		info, err := os.Stat(name)
		switch {
		case l.stopped || ignoredName.MatchString(entry.Name()) || l.env.IgnoresInInventory(entry.Name()):
		case err != nil:
			l.fail(name, 0, err)
		case info.IsDir():
			l.folder(name, depth+1)
		case source.IsProgram(name):
			l.source(name)
		case info.Mode().IsRegular() && l.isInventory(name):
			l.source(name)
		}
	}
}

// isInventory sorts out the other files in an inventory folder. One that is named like an inventory must be one.
func (l *loader) isInventory(name string) bool {
	data, _ := l.env.Files.Bytes(name)
	// The pattern alone would be slow on a large inventory.
	mayBeCredential := bytes.Contains(data, []byte("context")) || bytes.Contains(data, []byte("-----BEGIN "))
	if mayBeCredential && credential.Match(data) {
		return false
	}
	if inventoryName.MatchString(filepath.Base(name)) {
		return true
	}
	trial := &loader{Inventory: l.Clone(), ctx: l.ctx, env: l.env, options: l.options}
	for _, g := range trial.groups {
		g.vars = value.Vars{}
	}
	trial.source(name)
	if trial.problems.Err() != nil {
		first := trial.problems[0]
		l.problems = append(l.problems, source.Warnf(source.Line(name, 0), "Skipped a file that is not an inventory",
			"Line %d: %s.", first.Where.Line, first.Summary))
		return false
	}
	return true
}

func (l *loader) source(name string) {
	if l.stopped {
		return
	}
	l.file, _ = filepath.Abs(name)
	defer func() { l.earlier = append(l.earlier, l.file) }()
	if source.IsProgram(name) {
		l.program(name)
		return
	}
	text, err := l.env.Files.Text(name)
	if err != nil {
		l.fail(name, 0, err)
		return
	}
	secret := l.env.Files.IsSecret(name)
	if isYAML(name, text) {
		node, problems := value.ParseYAML(name, text)
		if secret {
			node.Walk(markSecret)
		}
		l.problems = append(l.problems, problems...)
		l.tree(node)
	} else {
		l.ini(name, text, secret)
	}
	if secret {
		l.problems = l.problems.Conceal(name)
	}
}

var yamlStart = regexp.MustCompile(`^(---|\{|[\w"'.-]+:(\s|$))`)

// isYAML goes by a file's extension or, if that says nothing, by its first line.
func isYAML(name string, text []byte) bool {
	switch strings.ToLower(filepath.Ext(name)) {
	case ".yml", ".yaml", ".json":
		return true
	case ".ini":
		return false
	}
	for line := range bytes.Lines(text) {
		line = bytes.TrimSpace(line)
		if len(line) > 0 && line[0] != '#' {
			return yamlStart.Match(line)
		}
	}
	return false
}

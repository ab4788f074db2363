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
	env      *eval.Env
	problems source.Problems
	// file is the absolute name of the source being read.
	file string
	// placed counts each mention of a host, with ranges expanded.
	placed  int
	stopped bool
}

// Load reads sources in order: files, folders, programs and lists such as "a,b,".
// playbookDir, if given, is also searched for group_vars and host_vars.
func Load(ctx context.Context, env *eval.Env, sources []string, playbookDir string) (*Inventory, source.Problems) {
	l := &loader{Inventory: newInventory(), env: env}
	var dirs []string
	for _, name := range sources {
		name = source.ExpandHome(name)
		info, err := os.Stat(name)
		switch {
		case err != nil && strings.Contains(name, ","):
			l.file = ""
			for _, entry := range splitOutsideBrackets(name, ',') {
				l.addHosts(entry, ungrouped, nil, "-i", 0)
			}
		case err != nil:
			l.fail("", 0, fmt.Errorf("there is no inventory %q. Give a file or a folder, or hosts with a comma: -i %s,",
				name, filepath.Base(name)))
		case info.IsDir():
			l.folder(ctx, name, 0)
			dirs = append(dirs, name)
		default:
			l.source(ctx, name)
			dirs = append(dirs, filepath.Dir(name))
		}
	}
	l.settle()
	if len(l.hosts) == 0 && len(sources) > 0 && l.problems.Err() == nil {
		l.problems = append(l.problems,
			source.Warnf(source.Line(sources[0], 0), "The inventory has no host", "Only localhost can be used."))
	}
	l.dir, _ = os.Getwd()
	if len(dirs) > 0 {
		l.dir, _ = filepath.Abs(dirs[0])
	}
	if playbookDir != "" && !source.IsBuiltin(playbookDir) {
		dirs = append(dirs, playbookDir)
	}
	for i, dir := range dirs {
		if !slices.ContainsFunc(dirs[i+1:], func(later string) bool { return sameFolder(dir, later) }) {
			l.varDirs = append(l.varDirs, l.readVarDir(dir))
		}
	}
	return l.Inventory, l.problems
}

func sameFolder(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

func (l *loader) fail(file string, line int, err error) {
	if len(l.problems) < maxProblems || l.problems.Err() == nil {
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

func (l *loader) folder(ctx context.Context, dir string, depth int) {
	entries, err := os.ReadDir(dir)
	if err == nil && depth > maxFolderDepth {
		err, l.stopped = errDeepFolders, true
	}
	l.fail(dir, 0, err)
	if err != nil {
		return
	}
	for _, entry := range entries {
		name := filepath.Join(dir, entry.Name())
		info, err := os.Stat(name)
		switch {
		case l.stopped || ignoredName.MatchString(entry.Name()):
		case err != nil:
			l.fail(name, 0, err)
		case info.IsDir():
			l.folder(ctx, name, depth+1)
		case source.IsProgram(name):
			l.source(ctx, name)
		case info.Mode().IsRegular() && l.isInventory(ctx, name):
			l.source(ctx, name)
		}
	}
}

// isInventory sorts out the other files in an inventory folder. One that is named like an inventory must be one.
func (l *loader) isInventory(ctx context.Context, name string) bool {
	data, _ := l.env.Files.Bytes(name)
	if bytes.Contains(data, []byte("context")) || bytes.Contains(data, []byte("-----BEGIN ")) {
		if credential.Match(data) {
			return false
		}
	}
	if inventoryName.MatchString(filepath.Base(name)) {
		return true
	}
	trial := &loader{Inventory: l.Clone(), env: l.env}
	for _, g := range trial.groups {
		g.vars = value.Vars{}
	}
	trial.source(ctx, name)
	if trial.problems.Err() != nil {
		first := trial.problems[0]
		l.problems = append(l.problems, source.Warnf(source.Line(name, 0), "Skipped a file that is not an inventory",
			"Line %d: %s.", first.Where.Line, first.Summary))
		return false
	}
	return true
}

func (l *loader) source(ctx context.Context, name string) {
	if l.stopped {
		return
	}
	l.file, _ = filepath.Abs(name)
	if source.IsProgram(name) {
		l.program(ctx, name)
		return
	}
	text, err := l.env.Files.Text(name)
	if err != nil {
		l.fail(name, 0, err)
		return
	}
	secret := l.env.Files.IsSecret(name)
	ext := strings.ToLower(filepath.Ext(name))
	if ext == ".yml" || ext == ".yaml" || ext == ".json" || ext != ".ini" && looksLikeYAML(text) {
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

func looksLikeYAML(text []byte) bool {
	for line := range bytes.Lines(text) {
		line = bytes.TrimSpace(line)
		if len(line) > 0 && line[0] != '#' {
			return yamlStart.Match(line)
		}
	}
	return false
}

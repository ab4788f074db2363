package editor

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/runner/runner/internal/source"
)

// fileKind is what a file is to runner, as its name and text suggest.
type fileKind int

const (
	otherFile fileKind = iota
	playbookFile
	// stepsFile is a role's main.hcl, or a YAML list of tasks.
	stepsFile
	// declarationsFile is a role's variables.hcl.
	declarationsFile
	// valuesFile is one of group_vars, host_vars, or a YAML role's defaults or vars.
	valuesFile
	inventoryFile
	templateFile
)

func isHCL(file string) bool  { return filepath.Ext(file) == ".hcl" }
func isYAML(file string) bool { return filepath.Ext(file) == ".yml" || filepath.Ext(file) == ".yaml" }

// above returns the folder that holds the innermost of a file's folders with one of these names, and what follows that name.
func above(file string, names ...string) (dir, below string) {
	for at := file; at != filepath.Dir(at); at = filepath.Dir(at) {
		if slices.Contains(names, filepath.Base(filepath.Dir(at))) {
			return filepath.Dir(filepath.Dir(at)), filepath.Base(at)
		}
	}
	return "", ""
}

func isBelow(file string, folders ...string) bool {
	dir, _ := above(file, folders...)
	return dir != ""
}

func kindOf(file, text string) fileKind {
	folder := filepath.Base(filepath.Dir(file))
	kind := otherFile
	switch {
	case isBelow(file, "group_vars", "host_vars"):
		return valuesFile
	case filepath.Ext(file) == ".j2" || filepath.Ext(file) == ".tpl":
		return templateFile
	case isHCL(file):
		kind = kindOfHCL(file, text)
	case isYAML(file):
		kind = kindOfYAML(file, text)
	}
	isNamedAsInventory := slices.Contains(inventoryNames(), filepath.Base(file)) || folder == "inventory"
	if kind == otherFile && isNamedAsInventory {
		return inventoryFile
	}
	return kind
}

func kindOfHCL(file, text string) fileKind {
	switch {
	case filepath.Base(file) == "variables.hcl" || filepath.Base(filepath.Dir(file)) == "variables":
		return declarationsFile
	case filepath.Base(file) == "main.hcl" && isBelow(file, "roles"):
		return stepsFile
	case strings.TrimSpace(text) == "" || regexp.MustCompile(`(?m)^\W*(play|import|hook) +"`).MatchString(text):
		return playbookFile
	}
	return otherFile
}

func kindOfYAML(file, text string) fileKind {
	folder := filepath.Base(filepath.Dir(file))
	if folder == "defaults" || folder == "vars" {
		return valuesFile
	}
	if isBelow(file, "tasks", "handlers") {
		return stepsFile
	}
	hasPlay := regexp.MustCompile(`(?m)^[- ]+(hosts|[\w.]*import_playbook):`).MatchString(text)
	isMap := regexp.MustCompile(`(?m)^\w+:`).MatchString(text)
	if hasPlay && !isMap {
		return playbookFile
	}
	return otherFile
}

func inventoryNames() []string {
	return []string{"inventory", "inventory.ini", "inventory.yml", "inventory.yaml", "hosts", "hosts.ini", "hosts.yml", "hosts.yaml"}
}

// target is what to validate for a file. It has no playbook if the file is none of runner's.
type target struct {
	playbook    string
	inventories []string
	// standIn is the text of a playbook that is made up, to load a role that no playbook calls.
	standIn string
	// root is the folder that has roles/.
	root string
	// forInventory says that the file is one of the inventory.
	forInventory bool
}

func (w *Workspace) targetOf(file string) target {
	t := target{root: filepath.Dir(file), inventories: w.Settings.Inventories}
	rolesIn, role := above(file, "roles")
	templatesIn, _ := above(file, "templates", "tasks", "handlers", "vars")
	varsIn, _ := above(file, "group_vars", "host_vars")
	switch kind := kindOf(file, w.Text(file)); {
	case kind == otherFile:
		return t
	case kind == playbookFile:
		t.playbook = file
	case kind == inventoryFile || varsIn != "":
		t.root = cmp.Or(varsIn, t.root)
		t.forInventory = true
		t.playbook = cmp.Or(w.Settings.Playbook, w.usualPlaybook(t.root), source.BuiltinPrefix+"cluster.hcl")
	case rolesIn != "":
		t.root = rolesIn
		t.playbook = cmp.Or(w.playbookNaming(rolesIn, role), w.Settings.Playbook)
		if t.playbook == "" {
			t.playbook = filepath.Join(rolesIn, ".editor.hcl")
			t.standIn = "play \"\" {\nhosts = \"all\"\nrole \"" + role + "\" {}\n}\n"
			t.inventories = nil
			return t
		}
	default:
		t.root = cmp.Or(templatesIn, t.root)
		t.playbook = cmp.Or(w.playbookNaming(t.root, filepath.Base(file)), w.Settings.Playbook)
	}
	if t.inventories == nil {
		t.inventories = nearestInventory(t.root)
	}
	return t
}

// upward lists a folder and those above it, as far as the top of its repository.
func upward(dir string) (dirs []string) {
	const most = 4
	for ; len(dirs) < most; dir = filepath.Dir(dir) {
		dirs = append(dirs, dir)
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			break
		}
	}
	return dirs
}

func (w *Workspace) usualPlaybook(from string) string {
	for _, dir := range upward(from) {
		// Kubespray's own cluster.yml is left out: its inventories are for the built-in playbook.
		for _, name := range []string{"cluster.hcl", "site.hcl", "site.yml", "site.yaml"} {
			if file := filepath.Join(dir, name); kindOf(file, w.Text(file)) == playbookFile && w.Text(file) != "" {
				return file
			}
		}
	}
	return ""
}

// playbookNaming returns the first playbook in a folder that has a word in it.
func (w *Workspace) playbookNaming(dir, word string) string {
	entries, _ := os.ReadDir(dir)
	names := regexp.MustCompile(`[\s"'\[/]` + regexp.QuoteMeta(word) + `([\s"'\],/]|$)`)
	for _, entry := range entries {
		file := filepath.Join(dir, entry.Name())
		if !isHCL(file) && !isYAML(file) {
			continue
		}
		if text := w.Text(file); kindOf(file, text) == playbookFile && names.MatchString(text) {
			return file
		}
	}
	return ""
}

func nearestInventory(from string) []string {
	for _, dir := range upward(from) {
		for _, name := range inventoryNames() {
			found := filepath.Join(dir, name)
			if _, err := os.Stat(found); err == nil {
				return []string{found}
			}
		}
	}
	return nil
}

package content

import (
	"bufio"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/runner/runner/internal/module"
)

// CoreVariable may name ansible-core's folder, the one that holds module_utils/.
const CoreVariable = "RUNNER_ANSIBLE_CORE"

// Core is the user's ansible-core.
type Core struct {
	// Dir holds modules/, module_utils/ and plugins/.
	Dir string
	// SitePackages are the folders of its Python, which may hold ansible_collections/.
	SitePackages []string
}

// FindCore finds ansible-core on the control machine.
func FindCore(ctx context.Context) (Core, error) {
	isCore := func(dir string) bool {
		_, err := os.Stat(filepath.Join(dir, "module_utils", "basic.py"))
		return err == nil
	}
	if dir := os.Getenv(CoreVariable); dir != "" {
		if !isCore(dir) {
			return Core{}, module.NotSupportedf("%s is %s, which has no module_utils/basic.py", CoreVariable, dir)
		}
		return Core{Dir: dir, SitePackages: []string{filepath.Dir(filepath.Clean(dir))}}, nil
	}
	// With -c, the first entry is the working folder, whose files are not ansible-core.
	out, _ := exec.CommandContext(ctx, ControllerPython(), "-c", "import sys; print('\\n'.join(p for p in sys.path if p))").Output()
	folders := strings.FieldsFunc(string(out), func(r rune) bool { return r == '\n' })
	for _, folder := range folders {
		if dir := filepath.Join(folder, "ansible"); isCore(dir) {
			return Core{Dir: dir, SitePackages: folders}, nil
		}
	}
	return Core{}, module.NotSupportedf(
		"ansible-core is not installed here. Install it so that ansible-playbook is on PATH, or set %s to its folder", CoreVariable)
}

// Script returns the first of Ansible's own programs on PATH, with its links resolved, or "".
// ansible-playbook may be a link to runner, as it is for Molecule, and is then passed over.
func Script() string {
	for _, name := range []string{"ansible-playbook", "ansible"} {
		program, err := exec.LookPath(name)
		if err != nil || interpreterOf(program) == nil {
			continue
		}
		if resolved, err := filepath.EvalSymlinks(program); err == nil {
			return resolved
		}
	}
	return ""
}

// interpreterOf returns the words after a script's #!. It is nil for a binary.
func interpreterOf(program string) []string {
	file, err := os.Open(program)
	if err != nil {
		return nil
	}
	defer file.Close()
	first, _ := bufio.NewReader(file).ReadSlice('\n')
	command, isScript := strings.CutPrefix(string(first), "#!")
	if !isScript {
		return nil
	}
	return strings.Fields(command)
}

// ControllerPython is the Python that Ansible runs on or, without one, the first on PATH.
func ControllerPython() string {
	var candidates []string
	if script := Script(); script != "" {
		for _, word := range interpreterOf(script) {
			candidates = append(candidates, module.Only(strings.HasPrefix(filepath.Base(word), "python"), word)...)
		}
		// pip, where the path is long, and pyenv start a shell instead, which runs the Python beside it.
		candidates = append(candidates, filepath.Join(filepath.Dir(script), "python3"))
	}
	for _, candidate := range append(candidates, "python3") {
		if found, err := exec.LookPath(candidate); err == nil {
			return found
		}
	}
	return "/usr/bin/python3"
}

var versionLine = regexp.MustCompile(`(?m)^__version__ = ['"](.+)['"]`)

// Version is "0.0" if it cannot be told.
func (c Core) Version() string {
	text, _ := os.ReadFile(filepath.Join(c.Dir, "release.py"))
	if match := versionLine.FindSubmatch(text); match != nil {
		return string(match[1])
	}
	return "0.0"
}

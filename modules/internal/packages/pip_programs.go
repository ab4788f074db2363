package packages

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/runner/runner/internal/ansible/external"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/text/shlex"
)

// hostPython returns the path of the Python that Ansible would run on, and whether that has pip.
func (t *pipTask) hostPython(ctx context.Context) (program string, hasPip bool, err error) {
	const tell = "import sys, importlib.util; print(sys.executable); print(bool(importlib.util.find_spec('pip')))"
	python, err := external.HostPython(t.Call)
	if err != nil {
		return "", false, err
	}
	found, err := t.Host.Look(ctx, module.Query(append(python, "-c", tell)...))
	if err == nil && found.Status != 0 {
		err = module.Missingf("the host has no Python 3. Install it, or set ansible_python_interpreter")
	}
	program, answer, _ := strings.Cut(string(found.Output), "\n")
	return program, answer == "True\n", err
}

func (t *pipTask) exists(ctx context.Context, name string) (bool, error) {
	found, err := t.Host.Look(ctx, module.Stat(name))
	return found.Info.Exists, err
}

func (t *pipTask) planVirtualenv(ctx context.Context) error {
	if t.virtualenv == "" {
		return nil
	}
	made, err := t.exists(ctx, t.virtualenv+"/bin/activate")
	if err != nil || made {
		return err
	}
	command, errHome := t.Host.Expand(ctx, t.Args.String("virtualenv_command"))
	words, errSplit := shlex.Split(command)
	if errHome != nil || errSplit != nil || len(words) == 0 {
		return cmp.Or(errHome, errSplit, errors.New("virtualenv_command is empty"))
	}
	isVenv := path.Base(words[0]) == "pyvenv" || slices.Contains(words, "venv") || slices.Contains(words, "-mvenv")
	python := t.Args.String("virtualenv_python")
	if isVenv && python != "" {
		return errors.New("virtualenv_python should not be used when using the venv module or pyvenv as virtualenv_command")
	}
	if !isVenv && python == "" {
		python, _, err = t.hostPython(ctx)
	}
	t.create = slices.Concat(words, module.Only(t.Args.Bool("virtualenv_site_packages"), "--system-site-packages"),
		module.Only(!isVenv, "-p"+python), []string{t.virtualenv})
	return err
}

func (t *pipTask) findPip(ctx context.Context) error {
	if t.Args.Has("executable") {
		program, err := t.Host.Expand(ctx, t.Args.String("executable"))
		t.pip = []string{program}
		return err
	}
	if t.virtualenv != "" {
		return t.findPipInVirtualenv(ctx)
	}
	python, hasPip, err := t.hostPython(ctx)
	t.pip = []string{"pip3"}
	if hasPip {
		t.pip = []string{python, "-m", "pip"}
	}
	return err
}

func (t *pipTask) findPipInVirtualenv(ctx context.Context) error {
	for _, name := range []string{"/bin/pip3", "/bin/pip"} {
		found, err := t.exists(ctx, t.virtualenv+name)
		if err != nil || found {
			t.pip = []string{t.virtualenv + name}
			return err
		}
	}
	return module.Missingf("Unable to find pip in the virtualenv, %s", t.virtualenv)
}

// consult has pip answer without asking an index for its own newest version, and without writing a cache.
func (t *pipTask) consult(ctx context.Context, words ...string) (module.Output, error) {
	out, err := t.Host.Consult(ctx, t.command(slices.Concat(t.pip, []string{"--disable-pip-version-check", "--no-cache-dir"}, words)...))
	if err == nil && out.Status == 127 {
		err = module.Missingf("Unable to find %s to use. pip needs to be installed", t.pip[0])
	}
	return out, err
}

// installed has a line NAME==VERSION for each package.
func (t *pipTask) installed(ctx context.Context) (string, error) {
	out, err := t.consult(ctx, "list", "--format=freeze")
	if err == nil && out.Status != 0 {
		err = pipFailure(out)
	}
	return string(out.Stdout), err
}

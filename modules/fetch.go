package modules

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

func (builtin) Fetch() *Module {
	return &Module{
		Name:    "fetch",
		Summary: "Copies a file from the host to the control machine. The copy is as private as the original.",
		Args: []Arg{
			pathArg("src", "The file on the host.").required(),
			pathArg("dest", "A folder, from playbook_dir; the file goes to dest/HOST/SRC.").required(),
			flag("flat", false, `dest is the file itself or, if it ends in "/", its folder.`),
			flag("fail_on_missing", true, "Fail if src is missing."),
		},
		Results:    []string{"dest", "checksum"},
		WritesHere: true,
		Probes:     func(c *Call) []Probe { return contentProbes(c.Args.String("src")) },
		Plan:       planFetch,
	}
}

// fetchDestination never uses a name from the host, and cleans src as if it were at the root, so ".." leads nowhere.
func fetchDestination(c *Call) (string, error) {
	base, err := c.Env.Variable("playbook_dir")
	dest := source.Join(value.Text(base), c.Args.String("dest"))
	src := path.Clean("/" + c.Args.String("src"))
	switch {
	case !c.Args.Bool("flat"):
		return filepath.Join(dest, path.Clean("/"+c.Hostname), src), err
	case strings.HasSuffix(c.Args.String("dest"), "/"):
		return filepath.Join(dest, path.Base(src)), err
	}
	return dest, err
}

func planFetch(ctx context.Context, c *Call) (plan Plan, err error) {
	at, err := c.regularFile(ctx, c.Args.String("src"))
	if errors.Is(err, fs.ErrNotExist) && !c.Args.Bool("fail_on_missing") {
		plan.Msg = err.Error()
		return plan, nil
	} else if err != nil {
		return plan, err
	}
	dest, errDest := fetchDestination(c)
	sum, errSum := c.read(ctx, sumProbe(at.path, "sha256"))
	have := func() content {
		found, _ := streamed(func() (io.ReadCloser, error) { return os.Open(dest) })
		return found
	}
	plan.setText("dest", dest)
	if old := have(); old.sha256 == sum && sum != "" {
		plan.setText("checksum", old.sha1)
		return plan, errDest
	}
	plan.Changed = true
	plan.Act = func(ctx context.Context, result *Result) error {
		if err := os.MkdirAll(filepath.Dir(dest), 0o755); err != nil {
			return err
		}
		// An older copy would hand its mode on.
		if old, err := os.Stat(dest); err == nil && old.Mode().IsRegular() {
			if err := os.Chmod(dest, old.Mode().Perm()&fs.FileMode(at.Mode|0o700)); err != nil {
				return err
			}
		}
		err := source.WriteFile(dest, fs.FileMode(at.Mode&0o644|0o600), func(w io.Writer) error { return c.Host.Download(ctx, at.path, w) })
		result.setText("checksum", have().sha1)
		return err
	}
	return plan, errors.Join(errDest, errSum)
}

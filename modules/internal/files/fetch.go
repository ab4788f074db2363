package files

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
	"github.com/runner/runner/internal/source"
)

func fetchModule() *module.Module {
	return &module.Module{
		Name:    "fetch",
		Summary: "Copies a file from the host to the control machine. The copy is as private as the original.",
		Args: []module.Arg{
			module.Path("src", "The file on the host.").AsRequired(),
			module.Path("dest", "A folder, from playbook_dir; the file goes to dest/HOST/SRC.").AsRequired(),
			module.Flag("flat", false, `dest is the file itself or, if it ends in "/", its folder.`),
			module.Flag("fail_on_missing", true, "Fail if src is missing."),
			module.Flag("validate_checksum", true, "Fail, and keep the old copy, if the file changes while it is fetched."),
		},
		Results:    []string{"dest", "file", "checksum", "remote_checksum", "md5sum"},
		WritesHere: true,
		Probes:     func(c *module.Call) []module.Probe { return fileplan.ContentProbes(c.Args.String("src")) },
		Plan:       planFetch,
	}
}

// fetchDestination never uses a name from the host, and cleans src as if it were at the root, so ".." leads nowhere.
func fetchDestination(c *module.Call) (string, error) {
	base, err := c.Env.Variable("playbook_dir")
	dest := source.Join(base.Text(), c.Args.String("dest"))
	src := path.Clean("/" + c.Args.String("src"))
	switch {
	case !c.Args.Bool("flat"):
		return filepath.Join(dest, path.Clean("/"+c.InventoryHostname), src), err
	case strings.HasSuffix(c.Args.String("dest"), "/"):
		return filepath.Join(dest, path.Base(src)), err
	}
	if info, errStat := os.Stat(dest); errStat == nil && info.IsDir() {
		return "", fmt.Errorf(`%s is a folder. To fetch into it, end dest with "/"`, dest)
	}
	return dest, err
}

func planFetch(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	at, err := fileplan.RegularFile(ctx, c, c.Args.String("src"))
	if errors.Is(err, fs.ErrNotExist) && !c.Args.Bool("fail_on_missing") {
		plan.Msg = err.Error()
		return plan, nil
	} else if err != nil {
		return plan, err
	}
	dest, errDest := fetchDestination(c)
	sum, errSum := c.ReadText(ctx, module.Sum(at.Path, "sha256"))
	have := func() fileplan.Content {
		found, _ := fileplan.Streamed(func() (io.ReadCloser, error) { return os.Open(dest) })
		return found
	}
	plan.SetText("dest", dest)
	plan.SetText("file", c.Args.String("src"))
	if old := have(); old.SHA256 == sum && sum != "" {
		setChecksums(&plan.Result, old)
		return plan, errDest
	}
	plan.Changed = true
	plan.Act = func(ctx context.Context, result *module.Result) error {
		if err := os.MkdirAll(filepath.Dir(dest), 0o755); err != nil {
			return err
		}
		// An older copy would hand its mode on.
		if old, err := os.Stat(dest); err == nil && old.Mode().IsRegular() {
			if err := os.Chmod(dest, old.Mode().Perm()&fs.FileMode(at.Mode|0o700)); err != nil {
				return err
			}
		}
		err := source.WriteFile(dest, fs.FileMode(at.Mode&0o644|0o600), func(w io.Writer) error {
			hash := sha256.New()
			err := c.Host.Download(ctx, at.Path, io.MultiWriter(w, hash))
			if err == nil && c.Args.Bool("validate_checksum") && hex.EncodeToString(hash.Sum(nil)) != sum {
				err = fmt.Errorf("%s changed while it was fetched. To take it anyway, set validate_checksum = false", at.Path)
			}
			return err
		})
		setChecksums(result, have())
		return err
	}
	return plan, errors.Join(errDest, errSum)
}

func setChecksums(result *module.Result, content fileplan.Content) {
	result.SetText("checksum", content.SHA1)
	result.SetText("remote_checksum", content.SHA1)
	result.SetText("md5sum", content.MD5)
}

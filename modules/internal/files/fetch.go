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
	plan.SetText("file", c.Args.String("src"))
	at, err := fileplan.Locate(ctx, c, c.Args.String("src"), true)
	if err != nil {
		return plan, err
	}
	if !at.IsRegular() {
		plan.Msg, err = nothingToFetch(at, c.Args.Bool("fail_on_missing"))
		return plan, err
	}
	dest, err := fetchDestination(c)
	if err != nil {
		return plan, err
	}
	sum, err := c.ReadText(ctx, module.Sum(at.Path, "sha256"))
	if err != nil {
		return plan, err
	}
	plan.SetText("dest", dest)
	if old := localContent(dest); sum != "" && old.SHA256 == sum {
		setChecksums(&plan.Result, old)
		return plan, nil
	}
	plan.Changed = true
	plan.Act = func(ctx context.Context, result *module.Result) error {
		err := fetch(ctx, c, at, dest, sum)
		setChecksums(result, localContent(dest))
		return err
	}
	return plan, nil
}

// nothingToFetch returns Ansible's message for a src that is no regular file, as an error if that fails the task.
func nothingToFetch(at fileplan.Target, fails bool) (msg string, err error) {
	const isFolder = "remote file is a directory, fetch cannot work on directories"
	switch {
	case at.IsDir() && fails:
		return "", errors.New(isFolder)
	case at.IsDir():
		return isFolder, nil
	case at.Exists:
		return "", fmt.Errorf("%s is not a regular file", at.Path)
	case fails:
		return "", module.Missingf("the remote file does not exist: %s", at.Path)
	}
	return "the remote file does not exist, not transferring, ignored", nil
}

// localContent has no checksums for a file that cannot be read.
func localContent(name string) fileplan.Content {
	content, _ := fileplan.Streamed(func() (io.ReadCloser, error) { return os.Open(name) })
	return content
}

func fetch(ctx context.Context, c *module.Call, at fileplan.Target, dest, sum string) error {
	if err := os.MkdirAll(filepath.Dir(dest), 0o755); err != nil {
		return err
	}
	// An older copy would hand its mode on.
	if old, err := os.Stat(dest); err == nil && old.Mode().IsRegular() {
		if err := os.Chmod(dest, old.Mode().Perm()&fs.FileMode(at.Mode|0o700)); err != nil {
			return err
		}
	}
	return source.WriteFile(dest, fs.FileMode(at.Mode&0o644|0o600), func(w io.Writer) error {
		hash := sha256.New()
		if err := c.Host.Download(ctx, at.Path, io.MultiWriter(w, hash)); err != nil {
			return err
		}
		if c.Args.Bool("validate_checksum") && hex.EncodeToString(hash.Sum(nil)) != sum {
			return fmt.Errorf("%s changed while it was fetched. To take it anyway, set validate_checksum = false", at.Path)
		}
		return nil
	})
}

func setChecksums(result *module.Result, content fileplan.Content) {
	result.SetText("checksum", content.SHA1)
	result.SetText("remote_checksum", content.SHA1)
	result.SetText("md5sum", content.MD5)
}

package network

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/runner/runner/internal/fileplan"
	"github.com/runner/runner/internal/funcs"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/transport"
	"github.com/runner/runner/internal/value"
)

var checksumForm = regexp.MustCompile(`^(md5|sha1|sha256|sha512):\s*([[:xdigit:]]{32,}|https?://\S+)\s*$`)

func getURLModule() *module.Module {
	return &module.Module{
		Name:    "get_url",
		Summary: "Downloads a file to the host. The data passes through the control machine, so the host needs no curl.",
		Args: slices.Concat(httpArgs(), []module.Arg{
			module.Path("dest", "The file, or a folder to put it in.").AsRequired(),
			module.Text("checksum", `"sha256:HEX", or "sha256:URL" of a file of checksums. A file that matches is not downloaded again.`).WithCheck(func(v value.Value) error {
				if v.AsString() != "" && !checksumForm.MatchString(v.AsString()) {
					return errors.New(`it must look like "sha256:HEX" or "sha256:URL"`)
				}
				return nil
			}),
			module.Flag("force", false, "With no checksum, download every time, and replace the file if it differs."),
			module.Flag("backup", false, "Keep the old file beside it."),
		}, fileplan.AttributeArgs()),
		Results: []string{"dest", "url", "backup_file"},
		Probes:  func(c *module.Call) []module.Probe { return fileplan.ContentProbes(c.Args.String("dest")) },
		Plan:    planDownload,
	}
}

func download(ctx context.Context, c *module.Call, address string, w io.Writer) error {
	response, err := request(ctx, c, http.MethodGet, address, c.Args.StringMap("headers"), "", w) //nolint:bodyclose // request has closed it.
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s answered %s", address, response.Status)
	}
	return err
}

func wantedChecksum(ctx context.Context, c *module.Call, name string) (algorithm, sum string, err error) {
	match := checksumForm.FindStringSubmatch(c.Args.String("checksum"))
	if match == nil {
		return "sha256", "", nil
	} else if !strings.HasPrefix(match[2], "http") {
		return match[1], strings.ToLower(match[2]), nil
	}
	listing := source.Buffer{Limit: transport.MaxOutput}
	if err := download(ctx, c, match[2], &listing); err != nil {
		return "", "", err
	}
	for line := range strings.Lines(string(listing.Bytes())) {
		if fields := strings.Fields(line); len(fields) == 1 || len(fields) == 2 && path.Base(strings.TrimPrefix(fields[1], "*")) == name {
			return match[1], strings.ToLower(fields[0]), nil
		}
	}
	return "", "", fmt.Errorf("%s has no checksum for %s", match[2], name)
}

func planDownload(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	address, _ := url.Parse(c.Args.String("url"))
	at, err := fileplan.Locate(ctx, c, c.Args.String("dest"), true)
	if err == nil && at.IsDir() {
		at, err = fileplan.Locate(ctx, c, fileplan.Child(at.Path, path.Base(path.Clean("/"+address.Path))), true)
	}
	if err != nil {
		return plan, err
	}
	plan.SetText("dest", at.Path)
	plan.SetText("url", address.Redacted())
	algorithm, want, err := wantedChecksum(ctx, c, path.Base(address.Path))
	if err != nil {
		return plan, err
	}
	have, err := c.ReadText(ctx, module.Sum(at.Path, algorithm))
	if err != nil || at.IsRegular() && (want == "" && !c.Args.Bool("force") || want != "" && want == have) {
		err = cmp.Or(err, fileplan.PlanAttributes(ctx, c, &plan, at, fileplan.AttributesOf(c.Args)))
		return plan, err
	}
	plan.Changed, plan.Unpredictable = true, at.Exists && want == ""
	plan.Act = func(ctx context.Context, result *module.Result) error {
		file, err := fileplan.Spool()
		if err != nil {
			return err
		}
		defer file.Close()
		hash, _ := funcs.Hash(algorithm)
		result.Changed = false
		if err := download(ctx, c, address.String(), io.MultiWriter(file, hash)); err != nil {
			return err
		} else if got := hex.EncodeToString(hash.Sum(nil)); want != "" && got != want {
			return fmt.Errorf("the %s checksum of %s is %s, not %s", algorithm, address.Redacted(), got, want)
		}
		data, err := fileplan.Streamed(fileplan.Section(file, 0, math.MaxInt64))
		placed := module.Plan{Result: *result}
		how := fileplan.Writing{Attributes: fileplan.AttributesOf(c.Args), Backup: c.Args.Bool("backup")}
		if err = cmp.Or(err, fileplan.PlanContent(ctx, c, &placed, at, data, how)); err == nil {
			*result, err = placed.Result, c.Host.Apply(ctx, placed.Files...)
		}
		return err
	}
	return plan, fileplan.NeedParent(ctx, c, &module.Plan{}, at.Path, false)
}

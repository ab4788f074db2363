package network

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/text/checksum"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/modules/internal/web"
)

var checksumForm = regexp.MustCompile(`^(md5|sha1|sha224|sha256|sha384|sha512):\s*([[:xdigit:]]{32,}|https?://\S+)\s*$`)

func getURLModule() *module.Module {
	return &module.Module{
		Name:    "get_url",
		Summary: "Downloads a file to the host. The data passes through the control machine, so the host needs no curl.",
		Args: slices.Concat(web.Args(), []module.Arg{
			module.Path("dest", "The file, or a folder to put it in under the name that the server gives.").AsRequired(),
			module.Text("checksum", `"sha256:HEX", or "sha256:URL" of a file of checksums. A file that matches is not downloaded again.`).
				WithCheck(func(v value.Value) error {
					if v.AsString() != "" && !checksumForm.MatchString(v.AsString()) {
						return errors.New(`it must look like "sha256:HEX" or "sha256:URL"`)
					}
					return nil
				}),
			module.Flag("force", false, "With no checksum, download a file that is there already, even if the server has no newer one."),
			module.Flag("backup", false, "Keep the old file beside it."),
			module.Ignored("tmp_dest", "the file is written beside dest."),
		}, fileplan.AttributeArgs()),
		Results: fileplan.PathResults("dest", "url", "status_code", "checksum_src", "checksum_dest", "md5sum", "elapsed", "backup_file"),
		Probes:  func(c *module.Call) []module.Probe { return fileplan.ContentProbes(c.Args.String("dest")) },
		Plan:    planDownload,
	}
}

// download is one get_url task.
type download struct {
	*module.Call
	// dest is the task's dest. file is the file itself, as far as it can be told before the server has named it.
	dest, file fileplan.Target
	want       wantedSum
}

func newDownload(ctx context.Context, c *module.Call) (*download, error) {
	address, _ := url.Parse(c.Args.String("url"))
	dest, err := fileplan.Locate(ctx, c, c.Args.String("dest"), true)
	if err != nil {
		return nil, err
	}
	d := &download{Call: c, dest: dest, file: dest}
	if dest.IsDir() {
		d.file, err = fileplan.Locate(ctx, c, fileplan.Child(dest.Path, web.NameIn(address)), true)
	} else if strings.HasSuffix(dest.Path, "/") {
		err = module.Missingf("the folder %s does not exist", dest.Path)
	}
	if err != nil {
		return nil, err
	}
	d.want, err = wantedChecksum(ctx, c, web.NameIn(address))
	return d, err
}

func planDownload(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	plan.SetText("url", source.Redacted(c.Args.String("url")))
	plan.SetText("dest", c.Args.String("dest"))
	d, err := newDownload(ctx, c)
	if err != nil {
		return plan, err
	}
	plan.SetText("dest", d.file.Path)
	have, err := c.ReadText(ctx, module.Sum(d.file.Path, d.want.algorithm))
	if err != nil {
		return plan, err
	}
	if d.want.digest != "" && d.want.digest == have {
		err = d.keep(ctx, &plan)
		plan.Msg = "file already exists"
		if plan.Changed {
			plan.Msg += " but file attributes changed"
		}
		return plan, err
	}
	if err := fileplan.NeedParent(ctx, c, &plan, d.file.Path, fileplan.Writing{}); err != nil {
		return plan, err
	}
	plan.Changed = true
	plan.Act = d.act
	plan.Unpredictable, err = d.mayBeThere(ctx)
	return plan, err
}

// mayBeThere reports whether the download may turn out to be what the host has already.
func (d *download) mayBeThere(ctx context.Context) (bool, error) {
	if !d.dest.IsDir() {
		return d.file.Exists && d.want.digest == "", nil
	}
	// Any file in the folder may be the one that the server names.
	names, err := d.ReadText(ctx, module.List(d.dest.Path))
	return names != "", err
}

// keep plans only the mode and owner of the file that is there.
func (d *download) keep(ctx context.Context, plan *module.Plan) error {
	if err := fileplan.PlanAttributes(ctx, d.Call, plan, d.file, fileplan.AttributesOf(d.Args)); err != nil {
		return err
	}
	return fileplan.ReportPath(ctx, d.Call, plan, d.file)
}

// since is the time of a file that need be replaced only by a newer one, or else zero.
func (d *download) since() time.Time {
	if d.want.digest != "" || d.Args.Bool("force") || !d.dest.IsRegular() {
		return time.Time{}
	}
	return time.Unix(d.dest.MTime, 0)
}

func (d *download) act(ctx context.Context, result *module.Result) error {
	result.Changed = false
	spool, err := fileplan.Spool()
	if err != nil {
		return err
	}
	defer spool.Close()
	hash, _ := checksum.New(d.want.algorithm)
	start := time.Now()
	response, err := web.DownloadSince(ctx, d.Call, d.Args.String("url"), d.since(), io.MultiWriter(spool, hash))
	result.Set("status_code", value.Int(cmp.Or(response.Code, -1)))
	result.Set("elapsed", value.Int(int(time.Since(start).Seconds())))
	if err != nil {
		return err
	}
	if got := hex.EncodeToString(hash.Sum(nil)); d.want.digest != "" && got != d.want.digest {
		return fmt.Errorf("the %s checksum of %s is %s, not %s", d.want.algorithm, source.Redacted(d.Args.String("url")), got, d.want.digest)
	}
	result.Msg = response.Message()
	if response.Code == http.StatusNotModified {
		return applyNow(ctx, d.Call, result, func(plan *module.Plan) error { return d.keep(ctx, plan) })
	}
	saved, err := save(ctx, d.Call, result, response, spool)
	result.SetText("dest", saved)
	return err
}

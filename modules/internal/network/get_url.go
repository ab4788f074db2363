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
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/runner/runner/internal/lang/funcs"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
	"github.com/runner/runner/internal/source"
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
			module.Flag("force", false, "With no checksum, download a file that is there already, and replace it if it differs."),
			module.Flag("backup", false, "Keep the old file beside it."),
			module.Ignored("tmp_dest", "the file is written beside dest."),
		}, fileplan.AttributeArgs()),
		Results: fileplan.PathResults("dest", "url", "status_code", "checksum_src", "checksum_dest", "md5sum", "elapsed", "backup_file"),
		Probes:  func(c *module.Call) []module.Probe { return fileplan.ContentProbes(c.Args.String("dest")) },
		Plan:    planDownload,
	}
}

func planDownload(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	address, _ := url.Parse(c.Args.String("url"))
	dest, err := fileplan.Locate(ctx, c, c.Args.String("dest"), true)
	at := dest
	if err == nil && dest.IsDir() {
		at, err = fileplan.Locate(ctx, c, fileplan.Child(dest.Path, web.NameIn(address)), true)
	} else if err == nil && strings.HasSuffix(dest.Path, "/") {
		err = module.Missingf("the folder %s does not exist", dest.Path)
	}
	if err != nil {
		return plan, err
	}
	plan.SetText("dest", at.Path)
	plan.SetText("url", source.Redacted(c.Args.String("url")))
	want, errWanted := wantedChecksum(ctx, c, web.NameIn(address))
	if errWanted != nil {
		return plan, errWanted
	}
	have, err := c.ReadText(ctx, module.Sum(at.Path, want.algorithm))
	anyWillDo := want.digest == "" && !c.Args.Bool("force") && !dest.IsDir()
	var since time.Time
	if c.Ansible && anyWillDo && at.IsRegular() { // Ansible asks the server whether it has a newer one.
		anyWillDo, since = false, time.Unix(at.MTime, 0)
	}
	if err != nil || at.IsRegular() && (anyWillDo || want.digest != "" && want.digest == have) {
		err = cmp.Or(err, fileplan.PlanAttributes(ctx, c, &plan, at, fileplan.AttributesOf(c.Args)), fileplan.ReportPath(ctx, c, &plan, at))
		plan.Msg = c.Wording("", "file already exists"+strings.Join(module.Only(plan.Changed, " but file attributes changed"), ""))
		return plan, err
	}
	plan.Changed, plan.Unpredictable = true, at.Exists && want.digest == ""
	if dest.IsDir() { // Any file in it may be the one that the server names.
		var names string
		names, err = c.ReadText(ctx, module.List(dest.Path))
		plan.Unpredictable = names != ""
	}
	plan.Act = func(ctx context.Context, result *module.Result) error {
		result.Changed = false
		return download(ctx, c, result, dest, want, since)
	}
	return plan, cmp.Or(err, fileplan.NeedParent(ctx, c, &module.Plan{}, at.Path, fileplan.Writing{}))
}

func download(ctx context.Context, c *module.Call, result *module.Result, dest fileplan.Target, want checksum, since time.Time) error {
	file, err := fileplan.Spool()
	if err != nil {
		return err
	}
	defer file.Close()
	hash, _ := funcs.Hash(want.algorithm)
	start := time.Now()
	response, err := web.DownloadSince(ctx, c, c.Args.String("url"), since, io.MultiWriter(file, hash))
	result.Set("status_code", value.Int(cmp.Or(response.Code, -1)))
	result.Set("elapsed", value.Int(int(time.Since(start).Seconds())))
	if got := hex.EncodeToString(hash.Sum(nil)); err == nil && want.digest != "" && got != want.digest {
		err = fmt.Errorf("the %s checksum of %s is %s, not %s", want.algorithm, source.Redacted(c.Args.String("url")), got, want.digest)
	}
	if err != nil {
		return err
	}
	if result.Msg = c.Wording("", response.Message()); response.Code == http.StatusNotModified {
		fileplan.ReportInfo(result, dest.Info)
		return nil
	}
	saved, err := save(ctx, c, result, dest, response, io.NewSectionReader(file, 0, math.MaxInt64))
	result.SetText("dest", saved)
	return err
}

// save puts an answer's body at dest or, if that is a folder, in it. It returns the path.
func save(
	ctx context.Context, c *module.Call, result *module.Result, dest fileplan.Target, response web.Response, body *io.SectionReader,
) (_ string, err error) {
	if dest.IsDir() { // The server chooses this name, so a link that has it is not followed.
		if dest, err = fileplan.Locate(ctx, c, fileplan.Child(dest.Path, response.FileName()), false); err != nil {
			return "", err
		}
	}
	plan := module.Plan{Result: *result}
	data, err := fileplan.Streamed(func() (io.ReadCloser, error) { return io.NopCloser(io.NewSectionReader(body, 0, body.Size())), nil })
	plan.SetText("checksum_src", data.SHA1)
	plan.SetText("md5sum", data.MD5)
	if plan.Set("checksum_dest", value.Null()); dest.IsRegular() {
		old, _ := c.ReadText(ctx, module.Sum(dest.Path, "sha1"))
		plan.SetText("checksum_dest", old)
	}
	err = cmp.Or(err, fileplan.PlanContent(ctx, c, &plan, dest, data, fileplan.WritingOf(c.Args)), fileplan.ReportPath(ctx, c, &plan, dest))
	if err == nil {
		*result, err = plan.Result, c.Host.Apply(ctx, plan.Files...)
	}
	return dest.Path, err
}

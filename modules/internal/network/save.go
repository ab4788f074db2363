package network

import (
	"context"
	"math"
	"os"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/modules/internal/web"
)

// save puts an answer's body at dest or, if that is a folder, in it. It returns the path.
func save(ctx context.Context, c *module.Call, result *module.Result, response web.Response, body *os.File) (string, error) {
	dest, err := fileplan.Locate(ctx, c, c.Args.String("dest"), true)
	if err == nil && dest.IsDir() {
		// The server chooses this name, so a link that has it is not followed.
		dest, err = fileplan.Locate(ctx, c, fileplan.Child(dest.Path, response.FileName()), false)
	}
	if err != nil {
		return dest.Path, err
	}
	content, err := fileplan.Streamed(fileplan.Section(body, 0, math.MaxInt64))
	if err != nil {
		return dest.Path, err
	}
	result.SetText("checksum_src", content.SHA1)
	result.SetText("md5sum", content.MD5)
	result.Set("checksum_dest", value.Null())
	if dest.IsRegular() {
		old, _ := c.ReadText(ctx, module.Sum(dest.Path, "sha1"))
		result.SetText("checksum_dest", old)
	}
	return dest.Path, applyNow(ctx, c, result, func(plan *module.Plan) error {
		if err := fileplan.PlanContent(ctx, c, plan, dest, content, fileplan.WritingOf(c.Args)); err != nil {
			return err
		}
		return fileplan.ReportPath(ctx, c, plan, dest)
	})
}

// applyNow plans and makes the changes that only a server's answer could decide.
func applyNow(ctx context.Context, c *module.Call, result *module.Result, decide func(*module.Plan) error) error {
	plan := module.Plan{Result: *result}
	if err := decide(&plan); err != nil {
		return err
	}
	*result = plan.Result
	if len(plan.Files) == 0 {
		return nil
	}
	return c.Host.Apply(ctx, plan.Files...)
}

package files

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
)

const defaultTimeFormat = "%Y%m%d%H%M.%S"

// parseTime returns the time that an argument spells out, as date takes it, or "".
func parseTime(a module.Args, name string) (string, error) {
	if text := a.String(name); text == "" || text == "now" || text == "preserve" {
		return "", nil
	}
	parsed, err := python.Strptime(a.String(name), cmp.Or(a.String(name+"_format"), defaultTimeFormat))
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	return parsed.At.Format(time.DateTime), nil
}

func wantedAttributes(ctx context.Context, c *module.Call, state string) (fileplan.Attributes, error) {
	byDefault := "preserve"
	if state == "touch" && c.Args.String("modification_time") != "preserve" {
		byDefault = "now"
	}
	timestamp := func(name string) (transport.Timestamp, error) {
		local, err := parseTime(c.Args, name)
		if now := cmp.Or(c.Args.String(name), byDefault) == "now"; local == "" {
			return transport.Timestamp{Set: now, Now: now}, err
		}
		// Only the host knows its zone.
		seconds, errHost := c.ReadText(ctx, module.Query("date", "-d", local, "+%s"))
		unix, err := strconv.ParseInt(strings.TrimSpace(seconds), 10, 64)
		if err != nil {
			err = fmt.Errorf("%s: the host has no such time as %s", name, local)
		}
		return transport.Timestamp{Set: true, Unix: unix}, cmp.Or(errHost, err)
	}
	want := fileplan.AttributesOf(c.Args)
	var errModified, errAccessed error
	want.MTime, errModified = timestamp("modification_time")
	want.ATime, errAccessed = timestamp("access_time")
	return want, cmp.Or(errModified, errAccessed)
}

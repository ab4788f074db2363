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
	if text := a.String(name); text == "" || text == "now" || text == "preserve" || text == "auto" {
		return "", nil
	}
	parsed, err := python.Strptime(a.String(name), cmp.Or(a.String(name+"_format"), defaultTimeFormat))
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	return parsed.At.Format(time.DateTime), nil
}

func wantedAttributes(ctx context.Context, c *module.Call, state string) (want fileplan.Attributes, err error) {
	want = fileplan.AttributesOf(c.Args)
	want.MTime, err = wantedTime(ctx, c, "modification_time", state)
	if err != nil {
		return want, err
	}
	want.ATime, err = wantedTime(ctx, c, "access_time", state)
	return want, err
}

func wantedTime(ctx context.Context, c *module.Call, name, state string) (transport.Timestamp, error) {
	given := c.Args.String(name)
	isDefault := given == "" || given == "auto" && c.Args.String("modification_time") != "preserve"
	if given == "now" || isDefault && state == "touch" {
		return transport.Timestamp{Set: true, Now: true}, nil
	}
	local, err := parseTime(c.Args, name)
	if local == "" {
		return transport.Timestamp{}, err
	}
	// Only the host knows its zone, which the task's environment may set too.
	date := []string{"date", "-d", local, "+%s"}
	if zone, isSet := c.Host.Environment()["TZ"]; isSet {
		date = append([]string{"env", "TZ=" + zone}, date...)
	}
	seconds, err := c.ReadText(ctx, module.Query(date...))
	if err != nil {
		return transport.Timestamp{}, err
	}
	unix, err := strconv.ParseInt(strings.TrimSpace(seconds), 10, 64)
	if err != nil {
		return transport.Timestamp{}, fmt.Errorf("%s: the host has no such time as %s", name, local)
	}
	return transport.Timestamp{Set: true, Unix: unix}, nil
}

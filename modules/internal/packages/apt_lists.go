package packages

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/runner/runner/internal/concurrent/pause"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

const (
	refreshStamp = "/var/lib/apt/periodic/update-success-stamp"
	listsFolder  = "/var/lib/apt/lists"
)

func retryArgs() []module.Arg {
	return []module.Arg{
		module.Number("update_cache_retries", "How often to try refreshing the lists; by default 5."),
		module.Number("update_cache_retry_max_delay", "The longest pause between tries, in seconds; by default 12."),
	}
}

func listsProbes() []module.Probe {
	return []module.Probe{module.Stat(refreshStamp), module.Stat(listsFolder)}
}

func nowProbe() module.Probe { return module.Query("date", "+%s") }

// lastRefresh also puts the time in the result.
func lastRefresh(ctx context.Context, c *module.Call, result *module.Result) (int64, error) {
	stamp, errStamp := c.Host.Look(ctx, module.Stat(refreshStamp))
	lists, err := c.Host.Look(ctx, module.Stat(listsFolder))
	when := cmp.Or(stamp.Info.MTime, lists.Info.MTime)
	result.Set("cache_update_time", value.Int(when))
	return when, cmp.Or(errStamp, err)
}

func (m *apt) listsAreDue(ctx context.Context, result *module.Result) (bool, error) {
	result.Set("cache_updated", value.Bool(false))
	when, err := lastRefresh(ctx, m.Call, result)
	if m.isHousekeeping() && m.Args.Bool("clean") {
		return false, err
	}
	valid := int64(m.Args.Int("cache_valid_time"))
	if err != nil || valid <= 0 {
		return m.Args.Bool("update_cache"), err
	}
	text, err := m.Ask(ctx, nowProbe())
	now, _ := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
	return when+valid < now, err
}

func (m *apt) refresh(ctx context.Context, result *module.Result) error {
	before := result.Values["cache_update_time"]
	if err := refreshLists(ctx, m.Call); err != nil {
		return err
	}
	_, err := lastRefresh(ctx, m.Call, result)
	result.Set("cache_updated", value.Bool(!value.Equal(before, result.Values["cache_update_time"])))
	return err
}

// refreshLists runs apt-get update. That only warns of a server which it cannot reach, where Ansible fails.
func refreshLists(ctx context.Context, c *module.Call) error {
	tries := cmp.Or(c.Args.Int("update_cache_retries"), 5)
	longestDelay := 12 * time.Second
	if c.Args.Has("update_cache_retry_max_delay") {
		longestDelay = time.Duration(c.Args.Int("update_cache_retry_max_delay")) * time.Second
	}
	delay := time.Second
	for try := 1; ; try++ {
		out, err := runOnceUnlocked(ctx, c, module.Command{Argv: []string{"apt-get", "-q", "update"}, Env: aptEnvironment()})
		incomplete := bytes.Contains(out.Stderr, []byte("W: Some index files failed to download"))
		if err != nil || out.Status == 0 && !incomplete {
			return err
		}
		if try >= tries || isLockedOut(out) || bytes.Contains(out.Stderr, []byte("Permission denied")) {
			return fmt.Errorf("the package lists could not be refreshed: %s", c.LastWords(out))
		}
		c.Env.Progress("apt-get update failed, and will be tried again")
		delay = min(delay, longestDelay)
		if err := pause.For(ctx, delay); err != nil {
			return err
		}
		delay *= 2
	}
}

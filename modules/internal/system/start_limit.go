package system

import (
	"context"
	"strings"
	"time"

	"github.com/runner/runner/internal/module"
)

// systemd starts a unit only so often in an interval, and leaves it stopped after that. A playbook that stays below the limit
// at Ansible's pace may reach it at ours. A limit over a longer time than this is the unit's own rule, and is obeyed.
const maxLiftedInterval = time.Minute

func (u unit) hasShortStartLimit() bool {
	shown := strings.NewReplacer("min", "m", " ", "").Replace(u.property("StartLimitIntervalUSec"))
	interval, err := time.ParseDuration(shown)
	return err == nil && interval > 0 && interval <= maxLiftedInterval
}

// hitStartLimit tells why a start has failed. A unit that has crashed before keeps that as its result, but has not been invoked again.
func (u unit) hitStartLimit(before unit) bool {
	wasNotInvoked := u.is("InvocationID", before.property("InvocationID"))
	return u.is("ActiveState", "failed") && (u.is("Result", "start-limit-hit") || wasNotInvoked)
}

// start runs a command that starts the unit, and once more if only the limit was in its way.
func (u unit) start(ctx context.Context, c *module.Call, s systemctl, command module.Command) error {
	if !u.hasShortStartLimit() {
		return c.RunAll(ctx, command)
	}
	// Without waiting, systemctl does not tell of the failure.
	if !c.Args.Bool("no_block") {
		failure := c.RunAll(ctx, command)
		if failure == nil {
			return nil
		}
		after, err := readUnit(ctx, c, s)
		if err != nil || !after.hitStartLimit(u) {
			return failure
		}
	}
	// This fails for a unit that is not loaded, which has no starts to forget.
	if _, err := c.Host.Run(ctx, module.Argv(s.with("reset-failed", "--", unitName(c.Args))...)); err != nil {
		return err
	}
	return c.RunAll(ctx, command)
}

package main

import (
	"context"
	"os"
	"syscall"
	"time"

	"github.com/runner/runner/cmd/runner/internal/report"
	"github.com/runner/runner/internal/concurrent/waits"
	"github.com/runner/runner/internal/run/event"
)

// profiler follows a run for --profile.
type profiler struct {
	report.Profiler
	account *waits.Account
}

func startProfile(ctx context.Context) (context.Context, *profiler) {
	ctx, account := waits.Open(ctx)
	return ctx, &profiler{account: account}
}

// profile is for the end of the run.
func (p *profiler) profile(recap *event.Recap) report.Profile {
	profile := p.Profile()
	profile.Run = *p.account.Shares()
	profile.Loading = profile.Run.Total() - recap.Duration
	var used syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &used) // It fails only for wrong arguments.
	profile.CPU = time.Duration(used.Utime.Nano() + used.Stime.Nano())
	return profile
}

// showing returns the function that shows events, with the profile at the end. In JSON, the recap stays the last line.
func (f *flags) showing(text *report.Text) func(event.Event) {
	lines, isJSON := &report.JSON{Out: os.Stdout}, f.output == "json"
	show := text.Event
	if isJSON {
		show = lines.Event
	}
	if f.profiler == nil {
		return show
	}
	return func(e event.Event) {
		f.profiler.Event(e)
		switch {
		case e.Kind != event.RunEnded:
			show(e)
		case isJSON:
			lines.Profile(f.profiler.profile(e.Recap))
			show(e)
		default:
			show(e)
			text.Profile(f.profiler.profile(e.Recap))
		}
	}
}

package engine

import (
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/modules"
)

// share gives a task's result and facts to its host or, under run_once, to all.
func (v *view) share(hosts []*member, o outcome) {
	if !v.step.RunOnce {
		hosts = []*member{v.member}
	}
	for _, m := range hosts {
		if v.step.Register != "" {
			m.set(v.step.Register, o.value(v.step))
		}
		if m != v.member {
			m.failed = v.member.failed || v.member.gone
			for name, fact := range o.Facts {
				m.set(name, fact)
			}
		}
	}
}

// finish reports an outcome, and marks its host.
func (b *batch) finish(v *view, e Event, o outcome) outcome {
	if lost := v.member.takeLost(); lost != nil {
		o = failure(lost)
	}
	e.Duration = time.Since(b.started) - e.Start
	e.Status = o.status()
	e.Msg = o.Msg
	e.Show = o.Show
	e.Unpredictable = o.unpredictable
	if o.unpredictable {
		b.noteIncomplete(v.step)
	}
	switch e.Status {
	case Unreachable:
		v.member.gone = true
		b.noteIncomplete(v.step)
	case Failed:
		v.member.failed = true
		e.Rescued = v.rescuable && v.ctx.Err() == nil
		if e.Rescued {
			v.member.set("ansible_failed_result", o.value(v.step))
			v.member.set("ansible_failed_task", value.FromGo(map[string]any{"name": v.step.Name}))
		}
		fallthrough
	case Ignored:
		b.noteIncomplete(v.step)
	}
	e.Result = b.env.Secrets.HideValue(cty.UnknownAsNull(o.value(v.step)))
	e.Diff = unified(o.Diffs, b.env.Secrets)
	if o.noLog {
		e.Msg, e.Diff, e.Show = "", "", false
		if e.Status != OK && e.Status != Changed && e.Status != Skipped {
			e.Msg = "the output is hidden by no_log"
		}
		e.Result = outcome{Result: modules.Result{Changed: o.Changed, Failed: o.Failed, Msg: e.Msg}, skipped: o.skipped}.value(nil)
	}
	b.emit(e)
	return o
}

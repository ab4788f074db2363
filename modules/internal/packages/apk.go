package packages

import (
	"context"

	"github.com/runner/runner/internal/module"
)

type apk struct{ request }

func (apk) list() module.Probe { return apkList() }

func (m apk) listsAreDue(context.Context, *module.Result) (bool, error) {
	return m.Args.Bool("update_cache"), nil
}

func (m apk) refresh(ctx context.Context, _ *module.Result) error {
	return m.RunAll(ctx, module.Argv("apk", "update"))
}

func (apk) describe(*module.Result, installed, installed) {}

func (m apk) decide(_ context.Context, have installed) (t transaction, _ error) {
	absent := m.state() == "absent"
	for _, spec := range m.names() {
		if has := have.matching(spec, compareRPM) != nil; has == absent {
			t.due = append(t.due, spec)
		}
	}
	t.unsure = m.state() == "latest"
	switch {
	case m.wantsEverything():
		t.run([]string{"apk", "upgrade"})
	case t.unsure && m.names() != nil:
		t.run([]string{"apk", "add", "--upgrade"}, m.names())
	case t.due != nil && absent:
		t.run([]string{"apk", "del"}, t.due)
	case t.due != nil:
		t.run([]string{"apk", "add"}, t.due)
	}
	return t, nil
}

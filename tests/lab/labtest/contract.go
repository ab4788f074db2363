package labtest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// ContractCase is a task that changes things, with shell that sets the scene, disturbs the result, and checks it.
type ContractCase struct{ Name, Module, Setup, Drift, Verify string }

func PlayOf(cases []ContractCase, more string) string {
	text := "play \"contract\" {\nhosts = \"all\"\n" + more
	for _, c := range cases {
		text += fmt.Sprintf("task %q {\n%s\n}\n", c.Name, strings.NewReplacer(" ; ", "\n", "{ ", "{\n", " }", "\n}").Replace(c.Module))
	}
	return text + "}\n"
}

// CheckContract takes all cases through: check predicts and writes nothing; run changes; again does not; drift is repaired.
func CheckContract(t *testing.T, p *Project, cases []ContractCase, shell func(script string) string, snapshot func() any, args ...string) {
	each := func(pick func(ContractCase) string) {
		script := "set -ex\n"
		for _, c := range cases {
			script += "{ " + cmp.Or(pick(c), ":") + "; } || exit\n"
		}
		shell(script)
	}
	want := func(status string, more ...string) {
		t.Helper()
		r := p.Run(slices.Concat(args, more)...)
		require.Len(t, r.Tasks, len(cases))
		for _, task := range r.Tasks {
			assert.Equal(t, status, task.Status, "%s %v: %s", task.Task, more, task.Msg)
		}
	}
	each(func(c ContractCase) string { return c.Setup })
	for _, disturb := range []bool{false, true} {
		if disturb {
			each(func(c ContractCase) string { return c.Drift })
		}
		before := snapshot()
		want("changed", "--check", "--diff")
		require.Equal(t, before, snapshot())
		want("changed")
		each(func(c ContractCase) string { return c.Verify })
		after := snapshot()
		want("ok")
		want("ok", "--check")
		require.Equal(t, after, snapshot())
	}
}

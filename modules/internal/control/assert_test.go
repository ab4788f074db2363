package control

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/runner/runner/modules/internal/moduletest"
)

func TestAssert(t *testing.T) {
	for args, want := range map[string]struct {
		failed bool
		msg    string
	}{
		`that: [true, true]`:                        {},
		`that: {}, success_msg: fine`:               {false, "fine"},
		`that: true, success_msg: a, quiet: true`:   {},
		`that: [true, false]`:                       {true, "Assertion failed: condition 2 of 2"},
		`that: false, fail_msg: why`:                {true, "why"},
		`that: {assertion: "a > 1"}, fail_msg: why`: {true, "why: a > 1"},
	} {
		plan, problem := moduletest.Host{}.Do(t, assertModule(), args)
		assert.Empty(t, problem, args)
		assert.Equal(t, want.failed, plan.Failed, args)
		assert.Equal(t, want.msg, plan.Msg, args)
	}
	_, problem := moduletest.Host{}.Do(t, assertModule(), `that: {a: false}`)
	assert.NotEmpty(t, problem, "a map is no condition")
}

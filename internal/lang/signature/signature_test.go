package signature_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/lang/signature"
	"github.com/runner/runner/internal/value"
)

func TestBind(t *testing.T) {
	for _, c := range []struct{ signature, args, named, want string }{
		{"a b?", `[1]`, `{}`, `[1,"left out",[],null]`},
		{"a b?", `[1, null]`, `{}`, `[1,null,[],null]`},
		{"a b?", `[]`, `{"b": 2, "a": 1}`, `[1,2,[],{}]`},
		{"a *more b= **others", `[1, 2, 3]`, `{"b": 4, "c": 5}`, `[1,4,[2,3],{"c":5}]`},
		{"a b?", `[]`, `{"b": 2}`, "it takes (a, b?), but got 1 arguments"},
		{"a b=", `[1, 2]`, `{}`, "it takes (a, b=), but got 2 arguments"},
		{"a b?", `[1]`, `{"a": 2}`, "the argument a is given twice"},
		{"a b?", `[1]`, `{"c": 2}`, `it has no argument "c"`},
	} {
		args, err := value.FromJSON(c.args)
		require.NoError(t, err)
		named, err := value.FromJSON(c.named)
		require.NoError(t, err)
		a, err := signature.Parse(c.signature).Bind(args.Items(), named)
		if err != nil {
			assert.EqualError(t, err, c.want, c)
			continue
		}
		assert.Equal(t, c.want, value.List(a.Value("a"), a.Or("b", value.String("left out")), value.List(a.Rest...), a.Keywords).JSON(), c)
	}
}

func TestCatchTakesOnlyARefusal(t *testing.T) {
	call := func(body func()) (err error) {
		defer signature.Catch(&err)
		body()
		return nil
	}
	require.NoError(t, call(func() { signature.Refuse(nil) }))
	require.ErrorIs(t, call(func() { signature.Refuse(errors.ErrUnsupported) }), errors.ErrUnsupported)
	assert.PanicsWithValue(t, "a bug", func() { _ = call(func() { panic("a bug") }) })
}

package walk

import (
	"errors"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

func verdict(f *findings) string {
	switch {
	case len(f.problems) == 0:
		return "nothing"
	case len(f.problems) > 1:
		return "repeated"
	case f.problems[0].Warning:
		return "warning"
	}
	return "error"
}

func TestWhichErrorsOfTheWalkAreMistakes(t *testing.T) {
	undefined := func(name string) error { return &value.Undefined{Variable: name, Message: "undefined"} }
	offline := &url.Error{Op: "Get", URL: "https://charts.example", Err: errors.New("no route")}
	for name, c := range map[string]struct {
		err       error
		uncertain bool
		want      string
	}{
		"a plain mistake":                       {errors.New("wrong"), false, "error"},
		"the same where the run may not come":   {errors.New("wrong"), true, "error"},
		"a value that only the run has":         {value.ErrUnknown, false, "nothing"},
		"an undefined name":                     {undefined("elsewhere"), false, "error"},
		"one that is defined elsewhere":         {undefined("elsewhere"), true, "nothing"},
		"one in a branch that may not be taken": {value.Uncertain{Err: undefined("elsewhere")}, false, "nothing"},
		"a typo where the run may not come":     {undefined("typo"), true, "error"},
		"a missing key there":                   {undefined(""), true, "nothing"},
		"a missing file":                        {&source.NotFound{Base: "other.j2"}, false, "error"},
		"a file that an earlier task makes":     {&source.NotFound{Base: "made.j2"}, false, "nothing"},
		"a server that is needed":               {offline, false, "error"},
		"a server that may not be":              {offline, true, "warning"},
	} {
		f := &findings{
			isDefined: func(name string) bool { return name == "elsewhere" },
			madeHere:  []module.Args{{"dest": value.String("templates/made.j2")}},
		}
		// Two hosts meet it.
		f.add(source.Line("site.hcl", 1), c.err, c.uncertain)
		f.add(source.Line("site.hcl", 1), c.err, c.uncertain)
		assert.Equal(t, c.want, verdict(f), name)
	}
}

func TestAHostThatIsSureToFailMakesAWarningAnError(t *testing.T) {
	offline := &url.Error{Op: "Get", URL: "https://charts.example", Err: errors.New("no route")}
	for _, order := range [][]bool{{true, false}, {false, true}} {
		f := &findings{}
		for _, uncertain := range order {
			f.add(source.Line("site.hcl", 1), offline, uncertain)
		}
		assert.Equal(t, "error", verdict(f), order)
	}
}

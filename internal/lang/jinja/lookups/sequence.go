package lookups

import (
	"errors"
	"fmt"
	"strings"

	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/value"
)

func sequence(Controller) *python.Function {
	const options = "start= end= count= stride= format="
	return python.Define("*terms "+options, func(a *python.Args) (value.Value, error) {
		var all []value.Value
		terms := a.Rest
		if len(terms) == 0 {
			terms = []value.Value{value.String("")}
		}
		for _, term := range terms {
			rest, s := inline(longForm(textOf(term)), options, a)
			if rest != "" {
				return term, fmt.Errorf("%s is not like start=1 end=9 stride=2 format=n%%d, or 1-9/2:n%%d", term.Shown())
			}
			all = append(all, python.Must(count(s, value.MaxValues-len(all)))...)
		}
		return value.List(all...), nil
	})
}

// longForm spells out the short form of a sequence, [start-]end[/stride][:format].
func longForm(term string) string {
	numbers, format, hasFormat := strings.Cut(term, ":")
	if numbers == "" || strings.Trim(strings.ToLower(numbers), "0123456789abcdefx-/") != "" {
		return term
	}
	term = "end=" + strings.Replace(numbers, "/", " stride=", 1)
	if strings.Contains(numbers, "-") {
		term = "start=" + strings.Replace(term[len("end="):], "-", " end=", 1)
	}
	if hasFormat {
		term += ` format="` + format + `"`
	}
	return term
}

func count(s settings, room int) (texts []value.Value, _ error) {
	start, stride, format := s.number("start", 1), s.number("stride", 1), s.text("format", "%d")
	end := s.number("end", start+s.number("count", 0)*stride-1)
	switch {
	case s["end"].IsNull() == s["count"].IsNull():
		return nil, errors.New("it needs either count or end")
	case s.number("count", 1) == 0 || stride == 0:
		return nil, nil
	case end != start && end > start != (stride > 0):
		return nil, errors.New("the stride goes away from the end")
	case (end-start)/stride > room || python.Fits((end-start)/stride, len(format)) != nil:
		return nil, python.ErrTooLarge
	}
	for i := range (end-start)/stride + 1 {
		texts = append(texts, value.String(python.Must(python.Percent(format, value.Int(start+i*stride)))))
	}
	return texts, nil
}

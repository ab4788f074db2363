package filters

import (
	"errors"
	"math"
	"time"

	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/value"
)

func times() python.Table {
	return python.Table{
		"to_datetime": python.Define("string format?", func(a *python.Args) (value.Value, error) {
			t, err := python.Strptime(a.Text("string"), a.TextOr("format", "%Y-%m-%d %H:%M:%S"))
			return t.Value(), err
		}),
		"strftime": python.Define("string_format second? utc?", func(a *python.Args) (value.Value, error) {
			at := time.Now()
			if seconds, ok := toFloat(a.Value("second")); ok && math.Abs(seconds) < 1e15 {
				at = time.Unix(int64(math.Floor(seconds)), 0)
			} else if a.Has("second") {
				return value.Null(), errors.New("second must be a number of seconds since 1970")
			}
			if a.Flag("utc") {
				at = at.In(time.FixedZone("GMT", 0))
			}
			return python.Text(python.Strftime(python.Time{At: at, Zoned: true}, a.Text("string_format")))
		}),
	}
}

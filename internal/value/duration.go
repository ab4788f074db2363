package value

import (
	"fmt"
	"strconv"
	"time"

	"github.com/zclconf/go-cty/cty"
)

// Duration reads a number of seconds, or a text such as "6m".
func Duration(v cty.Value) (time.Duration, error) {
	if !v.IsKnown() {
		return 0, ErrUnknown
	}
	text := Text(v)
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	d, err := time.ParseDuration(text)
	if err != nil || d < 0 {
		return 0, fmt.Errorf(`a number of seconds or a duration such as "90s" or "6m" is needed, not %s`, JSON(v))
	}
	return d, nil
}

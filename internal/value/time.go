package value

import (
	"fmt"
	"strings"
	"time"
)

// Time is a date, or a date and a time of day. Only Jinja tells one from the string that spells it.
type Time struct {
	// At is in UTC unless the time is Zoned.
	At              time.Time
	Zoned, DateOnly bool
}

// Value makes the string that stands for t.
func (t Time) Value() Value { return Spelled(t.ISO("T", ""), t) }

// TypeName implements Opaque.
func (t Time) TypeName() string {
	if t.DateOnly {
		return "date"
	}
	return "datetime"
}

// ISO prints t by ISO 8601. clock is Go's layout for the time of day; an empty one shows microseconds only if there are any.
func (t Time) ISO(separator, clock string) string {
	if t.DateOnly {
		return t.At.Format(time.DateOnly)
	}
	if clock == "" && t.At.Nanosecond() == 0 {
		clock = time.TimeOnly
	} else if clock == "" {
		clock = time.TimeOnly + ".000000"
	}
	if t.Zoned {
		clock += "-07:00"
	}
	return t.At.Format(time.DateOnly) + separator + t.At.Format(clock)
}

// String is Python's str.
func (t Time) String() string { return t.ISO(" ", "") }

// GoString is Python's repr.
func (t Time) GoString() string {
	parts := fmt.Sprintf("%d, %d, %d", t.At.Year(), t.At.Month(), t.At.Day())
	if !t.DateOnly {
		parts += fmt.Sprintf(", %d, %d, %d, %d", t.At.Hour(), t.At.Minute(), t.At.Second(), t.At.Nanosecond()/1e3)
		parts = strings.TrimSuffix(strings.TrimSuffix(parts+".", ", 0, 0."), ", 0.")
		parts = strings.TrimSuffix(parts, ".")
	}
	if _, offset := t.At.Zone(); t.Zoned && offset == 0 {
		parts += ", tzinfo=datetime.timezone.utc"
	} else if t.Zoned && offset > 0 {
		parts += fmt.Sprintf(", tzinfo=datetime.timezone(datetime.timedelta(seconds=%d))", offset)
	} else if t.Zoned {
		parts += fmt.Sprintf(", tzinfo=datetime.timezone(datetime.timedelta(days=-1, seconds=%d))", offset+86400)
	}
	return "datetime." + t.TypeName() + "(" + parts + ")"
}

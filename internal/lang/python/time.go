package python

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/runner/runner/internal/value"
)

// Time is a datetime or a date. It travels as a string, so that it can be a variable's value: see value.Spelled.
type Time = value.Time

// Duration is a timedelta.
type Duration struct{ micros int64 }

const microsPerDay = 86400e6

// Value makes the value that stands for d.
func (d Duration) Value() value.Value { return value.Spelled(d.String(), d) }

// TypeName implements value.Opaque.
func (Duration) TypeName() string { return "timedelta" }

func (d Duration) parts() (days, seconds, micros int64) {
	rest := (d.micros%microsPerDay + microsPerDay) % microsPerDay
	return (d.micros - rest) / microsPerDay, rest / 1e6, rest % 1e6
}

func (d Duration) String() string {
	days, seconds, micros := d.parts()
	text := fmt.Sprintf("%d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
	if micros != 0 {
		text += fmt.Sprintf(".%06d", micros)
	}
	if days == 1 || days == -1 {
		return fmt.Sprintf("%d day, %s", days, text)
	}
	if days != 0 {
		return fmt.Sprintf("%d days, %s", days, text)
	}
	return text
}

// timeAttribute returns a part of a time or a duration.
func timeAttribute(v value.Value, name string) (value.Value, bool) {
	var names []string
	var parts []int
	switch thing := v.Meaning().(type) {
	case Duration:
		days, seconds, micros := thing.parts()
		names, parts = []string{"days", "seconds", "microseconds"}, []int{int(days), int(seconds), int(micros)}
	case Time:
		t := thing.At
		names = []string{"year", "month", "day", "hour", "minute", "second", "microsecond"}
		parts = []int{t.Year(), int(t.Month()), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond() / 1e3}
		if thing.DateOnly {
			names = names[:3]
		}
	}
	if i := slices.Index(names, name); i >= 0 {
		return v.Like(value.Int(parts[i])), true
	}
	return v, false
}

func compareTimes(a, b value.Value) (int, bool) {
	difference, _ := onTimes("-", a, b)
	span, ok := difference.Meaning().(Duration)
	return cmp.Compare(span.micros, 0), ok
}

func onTimes(operator string, a, b value.Value) (value.Value, bool) {
	switch left := a.Meaning().(type) {
	case Time:
		return onTime(operator, left, b)
	case Duration:
		return onDuration(operator, left, b)
	}
	if span, isSpan := b.Meaning().(Duration); isSpan && operator == "*" && IsNumber(a) {
		return onDuration(operator, span, a)
	}
	return a, false
}

func onTime(operator string, t Time, other value.Value) (value.Value, bool) {
	switch other := other.Meaning().(type) {
	case Time:
		if operator == "-" && t.Zoned == other.Zoned && t.DateOnly == other.DateOnly {
			return Duration{t.At.UnixMicro() - other.At.UnixMicro()}.Value(), true
		}
	case Duration:
		if micros, ok := other.signed(operator); ok {
			t.At = time.UnixMicro(t.At.UnixMicro() + micros).In(t.At.Location())
			return t.Value(), true
		}
	}
	return value.Null(), false
}

// signed is what + or - adds for d. It is false for another operator.
func (d Duration) signed(operator string) (micros int64, ok bool) {
	if operator == "-" {
		return -d.micros, true
	}
	return d.micros, operator == "+"
}

func onDuration(operator string, d Duration, other value.Value) (value.Value, bool) {
	divides := operator == "/" || operator == "//"
	if IsNumber(other) && (divides || operator == "*") {
		scaled, err := Operate(operator, value.Int(d.micros), other)
		return Duration{int64(math.RoundToEven(scaled.AsFloat()))}.Value(), err == nil && math.Abs(scaled.AsFloat()) < 1<<62
	}
	switch other := other.Meaning().(type) {
	case Time:
		if operator == "+" {
			return onTime(operator, other, d.Value())
		}
	case Duration:
		if divides {
			ratio, err := Operate(operator, value.Int(d.micros), value.Int(other.micros))
			return ratio, err == nil
		}
		if micros, ok := other.signed(operator); ok {
			return Duration{d.micros + micros}.Value(), true
		}
	}
	return value.Null(), false
}

// Now is datetime.now(), which has no zone.
func Now(utc bool) Time {
	now := time.Now()
	if _, offset := now.Zone(); !utc {
		now = now.Add(time.Duration(offset) * time.Second)
	}
	return Time{At: now.UTC().Truncate(time.Microsecond)}
}

// instant is the moment that t means. One without a zone is local.
func instant(t Time) time.Time {
	if t.Zoned {
		return t.At
	}
	return time.Date(t.At.Year(), t.At.Month(), t.At.Day(), t.At.Hour(), t.At.Minute(), t.At.Second(), t.At.Nanosecond(), time.Local)
}

// TimeMethods returns the methods of times and durations, under names such as "datetime.strftime".
var TimeMethods = sync.OnceValue(func() Table {
	table := Table{"timedelta.total_seconds": Define("span", func(a *Args) (value.Value, error) {
		return value.Float(float64(a.Value("span").Meaning().(Duration).micros) / 1e6), nil
	})}
	add := func(name, parameters string, body func(Time, *Args) value.Value) {
		method := Define("time "+parameters, func(a *Args) (value.Value, error) { return body(a.Value("time").Meaning().(Time), a), nil })
		table["datetime."+name], table["date."+name] = method, method
	}
	add("strftime", "format", func(t Time, a *Args) value.Value { return Must(Text(Strftime(t, a.Text("format")))) })
	add("timestamp", "", func(t Time, _ *Args) value.Value { return value.Float(float64(instant(t).UnixMicro()) / 1e6) })
	add("weekday", "", func(t Time, _ *Args) value.Value { return value.Int((t.At.Weekday() + 6) % 7) })
	add("isoweekday", "", func(t Time, _ *Args) value.Value { return value.Int((t.At.Weekday()+6)%7 + 1) })
	add("date", "", func(t Time, _ *Args) value.Value {
		return Time{At: time.Date(t.At.Year(), t.At.Month(), t.At.Day(), 0, 0, 0, 0, time.UTC), DateOnly: true}.Value()
	})
	add("isoformat", "sep? timespec?", isoFormat)
	add("replace", "year? month? day? hour? minute? second? microsecond? tzinfo?", replaceParts)
	return table
})

func isoFormat(t Time, a *Args) value.Value {
	layouts := map[string]string{
		"auto": "", "hours": "15", "minutes": "15:04", "seconds": "15:04:05", "milliseconds": "15:04:05.000",
		"microseconds": "15:04:05.000000",
	}
	clock := layouts[a.TextOr("timespec", "auto")]
	a.Need("timespec", func(v value.Value) bool { return v.IsNull() || clock != "" || v.AsString() == "auto" }, "a unit such as seconds")
	return value.String(t.ISO(a.TextOr("sep", "T"), clock))
}

func replaceParts(t Time, a *Args) value.Value {
	at, zone := t.At, t.At.Location()
	a.Need("tzinfo", value.Value.IsNull, "none")
	if a.Given("tzinfo") {
		t.Zoned, zone = false, time.UTC
	}
	t.At = Must(exactDate([7]int{
		a.Int("year", at.Year()), a.Int("month", int(at.Month())), a.Int("day", at.Day()),
		a.Int("hour", at.Hour()), a.Int("minute", at.Minute()), a.Int("second", at.Second()), a.Int("microsecond", at.Nanosecond()/1e3),
	}, zone))
	return t.Value()
}

// exactDate refuses a 31st of April, which time.Date takes for the 1st of May.
func exactDate(p [7]int, zone *time.Location) (time.Time, error) {
	t := time.Date(p[0], time.Month(p[1]), p[2], p[3], p[4], p[5], p[6]*1e3, zone)
	if p != [7]int{t.Year(), int(t.Month()), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond() / 1e3} || p[0] < 1 || p[0] > 9999 {
		return t, errors.New("there is no such date or time")
	}
	return t, nil
}

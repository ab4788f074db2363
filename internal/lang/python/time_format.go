package python

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// expandTimeFormat writes out the directives that stand for several others.
func expandTimeFormat(format string) string {
	return strings.NewReplacer("%%", "%%", "%c", "%a %b %e %H:%M:%S %Y", "%D", "%m/%d/%y", "%x", "%m/%d/%y", "%F", "%Y-%m-%d",
		"%T", "%H:%M:%S", "%X", "%H:%M:%S", "%R", "%H:%M", "%r", "%I:%M:%S %p", "%h", "%b", "%n", "\n", "%t", "\t").Replace(format)
}

// Strftime prints a time by C's directives, in English.
func Strftime(t Time, format string) (string, error) {
	var out strings.Builder
	s := scanner{expandTimeFormat(format)}
	for {
		before, rest, _ := strings.Cut(s.rest, "%")
		out.WriteString(before)
		if rest == "" {
			return out.String() + s.rest[len(before):], nil
		}
		s.rest = rest
		flag := s.take("-_0^:")
		text, ok := timeDirective(t, s.take(s.rest), flag)
		if !ok {
			return "", errors.New("the format has a % directive that is not supported")
		}
		if flag == '^' {
			text = strings.ToUpper(text)
		}
		out.WriteString(text)
	}
}

func timeDirective(t Time, letter, flag byte) (string, bool) {
	at := t.At
	if i := strings.IndexByte("aAbBpPzZ%", letter); i >= 0 {
		if letter|0x20 == 'z' && !t.Zoned {
			return "", true
		}
		if letter == 'z' && flag == ':' {
			return at.Format("-07:00"), true
		}
		return at.Format([...]string{"Mon", "Monday", "Jan", "January", "PM", "pm", "-0700", "MST", "%"}[i]), true
	}
	isoYear, isoWeek := at.ISOWeek()
	weekday, hour12 := int(at.Weekday()), (at.Hour()+11)%12+1
	numbers := [...]struct{ n, width int }{
		{at.Year(), 4}, {at.Year() % 100, 2}, {at.Year() / 100, 2}, {int(at.Month()), 2}, {at.Day(), 2}, {at.Day(), 2}, {at.YearDay(), 3},
		{at.Hour(), 2}, {at.Hour(), 2}, {hour12, 2}, {hour12, 2}, {at.Minute(), 2}, {at.Second(), 2}, {at.Nanosecond() / 1e3, 6},
		{int(instant(t).Unix()), 1}, {weekday, 1}, {(weekday+6)%7 + 1, 1}, {isoYear, 4}, {isoYear % 100, 2}, {isoWeek, 2},
		{(at.YearDay() + 6 - weekday) / 7, 2}, {(at.YearDay() + 6 - (weekday+6)%7) / 7, 2},
	}
	switch i := strings.IndexByte("YyCmdejHkIlMSfswuGgVUW", letter); {
	case i < 0:
		return "", false
	case flag == '-':
		return strconv.Itoa(numbers[i].n), true
	case flag == '_' || flag != '0' && strings.IndexByte("ekl", letter) >= 0:
		return fmt.Sprintf("%*d", numbers[i].width, numbers[i].n), true
	default:
		return fmt.Sprintf("%0*d", numbers[i].width, numbers[i].n), true
	}
}

// timePattern is what Strptime accepts for a directive.
func timePattern(letter byte) string {
	switch letter {
	case 'Y':
		return `\d{4}`
	case 'y':
		return `\d\d`
	case 'm', 'I':
		return `1[0-2]|0?[1-9]`
	case 'd', 'e':
		return `3[01]|[12]\d|[0 ]?[1-9]`
	case 'H':
		return `2[0-3]|[01]?\d`
	case 'M', 'S':
		return `[0-5]?\d`
	case 'f':
		return `\d{1,6}`
	case 'j':
		return `\d{1,3}`
	case 'a', 'A', 'b', 'B':
		return strings.Join(timeNames(letter), "|")
	case 'p':
		return `am|pm`
	case 'z':
		return `[+-]\d\d:?[0-5]\d|Z`
	case 'Z':
		return `utc|gmt|` + regexp.QuoteMeta(time.Now().Format("MST"))
	case '%':
		return "%"
	}
	return ""
}

// timeNames lists the months from January, or the days, in lower case.
func timeNames(letter byte) (names []string) {
	for month := range 12 {
		name, _ := timeDirective(Time{At: time.Date(2001, time.Month(month+1), 1, 0, 0, 0, 0, time.UTC)}, letter, 0)
		names = append(names, strings.ToLower(name))
	}
	return names
}

// Strptime reads a time by C's directives, in English.
func Strptime(text, format string) (Time, error) {
	pattern, letters := "", ""
	for s := (scanner{expandTimeFormat(format)}); s.rest != ""; {
		if trimmed := strings.TrimLeftFunc(s.rest, IsSpace); trimmed != s.rest {
			pattern += `\s+`
			s.rest = trimmed
			continue
		}
		if s.take("%") == 0 {
			pattern += regexp.QuoteMeta(s.rest[:1])
			s.rest = s.rest[1:]
			continue
		}
		letter := s.take(s.rest)
		if timePattern(letter) == "" {
			return Time{}, errors.New("the format has a % directive that is not supported")
		}
		pattern += "(" + timePattern(letter) + ")"
		letters += string(letter)
	}
	compiled, err := regexp.Compile(`(?i)^` + pattern + `$`)
	if err != nil || !compiled.MatchString(text) {
		return Time{}, errors.New("the text does not match the format")
	}
	return assembleTime(letters, compiled.FindStringSubmatch(text)[1:])
}

func assembleTime(letters string, fields []string) (t Time, err error) {
	parts, zone, afternoon, yearDay := [7]int{1900, 1, 1}, time.UTC, 0, 0
	for i, field := range fields {
		n, _ := strconv.Atoi(strings.Trim(strings.ReplaceAll(field, ":", ""), " "))
		switch letter := letters[i]; letter {
		case 'Y', 'm', 'd', 'H', 'M', 'S':
			parts[strings.IndexByte("YmdHMS", letter)] = n
		case 'y':
			parts[0] = 1969 + (n+31)%100
		case 'b', 'B':
			parts[1] = slices.Index(timeNames(letter), strings.ToLower(field)) + 1
		case 'e':
			parts[2] = n
		case 'j':
			yearDay = n
		case 'I':
			parts[3] = n % 12
		case 'p':
			if strings.EqualFold(field, "pm") && strings.Contains(letters, "I") {
				afternoon = 12
			}
		case 'f':
			parts[6], _ = strconv.Atoi((field + "00000")[:6])
		case 'z':
			t.Zoned = true
			if n != 0 {
				zone = time.FixedZone(fmt.Sprintf("UTC%s%02d:%s", field[:1], max(n, -n)/100, field[len(field)-2:]), n/100*3600+n%100*60)
			}
		}
	}
	parts[3] += afternoon
	t.At, err = exactDate(parts, zone)
	if yearDay > 0 {
		t.At = t.At.AddDate(0, 0, yearDay-t.At.YearDay())
	}
	return t, err
}

package files

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/runner/runner/internal/module"
)

// fileTime is one of a file's times. It has the seconds, so that no fraction is added to a time that has moved since.
type fileTime struct {
	device, inode int64
	key           string
	seconds       int64
}

// fractions holds the parts of a second that a plain look at a file leaves out.
type fractions map[fileTime]float64

// timesProbe asks for each time twice, since BusyBox prints a fraction only as a part of a date.
func timesProbe(names ...string) module.Probe {
	return module.Query(append([]string{"stat", "-c", "%d %i %X %Y %Z %x %y %z", "--"}, names...)...)
}

var fraction = regexp.MustCompile(`\.\d+`)

func parseFractions(output string) fractions {
	known := fractions{}
	for line := range strings.Lines(output) {
		var device, inode int64
		var seconds [3]int64
		_, err := fmt.Sscan(line, &device, &inode, &seconds[0], &seconds[1], &seconds[2])
		parts := fraction.FindAllString(line, -1)
		if err != nil || len(parts) != len(seconds) {
			continue
		}
		for i, key := range []string{"atime", "mtime", "ctime"} {
			known[fileTime{device, inode, key, seconds[i]}], _ = strconv.ParseFloat(parts[i], 64)
		}
	}
	return known
}

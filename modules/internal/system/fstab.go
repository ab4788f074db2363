package system

import (
	"path"
	"slices"
	"strings"

	"github.com/runner/runner/internal/module/fileplan"
)

// fstabEntry is a line of fstab or /proc/mounts, without its escapes.
type fstabEntry struct{ src, point, fstype, opts, dump, passno string }

// parseFstabEntry does not split at Unicode's other spaces, which are part of a name.
func parseFstabEntry(line string) fstabEntry {
	fields := strings.FieldsFunc(line, func(r rune) bool { return r == ' ' || r == '\t' || r == '\n' })
	if comment := slices.IndexFunc(fields, func(field string) bool { return field[0] == '#' }); comment >= 0 {
		fields = fields[:comment]
	}
	unescape := strings.NewReplacer(`\134`, `\`, `\040`, " ", `\011`, "\t", `\012`, "\n", `\046`, "&")
	f := []string{"", "", "", "", "0", "0"}
	for i := range min(len(f), len(fields)) {
		f[i] = unescape.Replace(fields[i])
	}
	return fstabEntry{f[0], path.Clean(f[1]), f[2], f[3], f[4], f[5]}
}

func (e fstabEntry) String() string {
	escape := strings.NewReplacer(`\`, `\134`, " ", `\040`, "\t", `\011`, "\n", `\012`, "&", `\046`).Replace
	return strings.Join([]string{escape(e.src), escape(e.point), e.fstype, escape(e.opts), e.dump, e.passno}, " ")
}

func (e fstabEntry) hasOption(names ...string) bool {
	return slices.ContainsFunc(strings.Split(e.opts, ","), func(option string) bool { return slices.Contains(names, option) })
}

func (e fstabEntry) isBind() bool { return e.hasOption("bind", "rbind") }

// editFstab sets or removes the entry of a mount point.
func editFstab(text string, want fstabEntry, present bool) string {
	isMeant := func(line string) bool {
		have := parseFstabEntry(line)
		// All swap entries share one mount point, so src tells them apart.
		isOtherSwap := have.fstype == "swap" && want.src != "" && have.src != want.src
		return have.point == want.point && !isOtherSwap
	}
	if !present {
		return fileplan.SetEntry(text, "", isMeant, nil)
	}
	return fileplan.SetEntry(text, want.String(), isMeant, func(line string) bool { return parseFstabEntry(line) == want })
}

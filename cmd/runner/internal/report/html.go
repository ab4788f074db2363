package report

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/runner/runner/internal/run/event"
)

//go:embed page.html
var page string

type htmlRow struct {
	Play, Title string
	Cells       []htmlCell
	start, end  time.Duration
	// Left and Width place the task on the timeline, in percent.
	Left, Width, Seconds float64
}

type htmlCell struct {
	Host   string
	Status event.Status
	// Detail numbers the entry that says more; 0 for none.
	Detail int
}

type htmlDetail struct {
	Number     int
	Title, Msg string
	Status     event.Status
	Hosts      []string
	Diff       []htmlLine
}

type htmlLine struct{ Class, Text string }

func (f *File) html(w io.Writer) error {
	hosts := slices.SortedFunc(maps.Keys(f.recap.Hosts), naturally)
	var rows []*htmlRow
	var details []*htmlDetail
	byStep, byText := map[int]*htmlRow{}, map[string]*htmlDetail{}
	for _, e := range f.events {
		row := byStep[e.Step]
		if row == nil {
			row = &htmlRow{Play: e.Play, Title: title(e), Cells: make([]htmlCell, len(hosts)), start: e.Start}
			byStep[e.Step], rows = row, append(rows, row)
		}
		row.start = min(row.start, e.Start)
		row.end = max(row.end, e.Start+e.Duration)
		cell := htmlCell{Host: e.Host, Status: e.Status}
		if e.Diff != "" || e.Msg != "" && (e.Status != event.OK || e.Show) {
			key := fmt.Sprint(e.Step, e.Status, e.Msg, e.Diff)
			if byText[key] == nil {
				byText[key] = &htmlDetail{Number: len(details) + 1, Title: row.Title, Msg: e.Msg, Status: e.Status, Diff: diffLines(e.Diff)}
				details = append(details, byText[key])
			}
			cell.Detail = byText[key].Number
			byText[key].Hosts = append(byText[key].Hosts, e.Host)
		}
		column, _ := slices.BinarySearchFunc(hosts, e.Host, naturally)
		row.Cells[column] = cell
	}
	total := float64(max(f.recap.Duration, 1))
	for i, row := range slices.Backward(rows) {
		row.Left = 100 * float64(row.start) / total
		row.Width = 100 * float64(row.end-row.start) / total
		row.Seconds = seconds(row.end - row.start)
		if i > 0 && rows[i-1].Play == row.Play {
			row.Play = ""
		}
	}
	parsed, err := template.New("page").Parse(page)
	if err != nil {
		return err
	}
	return parsed.Execute(w, map[string]any{
		"Recap": f.recap, "Seconds": seconds(f.recap.Duration), "Hosts": hosts, "Rows": rows, "Details": details,
		"Timelines": f.timelines(hosts),
	})
}

func diffLines(diff string) (lines []htmlLine) {
	for line := range strings.Lines(diff) {
		lines = append(lines, htmlLine{map[byte]string{'+': "add", '-': "del", '@': "hunk"}[line[0]], line})
	}
	return lines
}

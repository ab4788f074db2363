package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/runner/runner/internal/run/event"
)

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []*junitSuite `xml:"testsuite"`
}

type junitCounts struct {
	Tests    int     `xml:"tests,attr"`
	Failures int     `xml:"failures,attr"`
	Errors   int     `xml:"errors,attr"`
	Skipped  int     `xml:"skipped,attr"`
	Time     float64 `xml:"time,attr"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string     `xml:"name,attr"`
	Class   string     `xml:"classname,attr"`
	Time    float64    `xml:"time,attr"`
	Failure *junitNote `xml:"failure"`
	Error   *junitNote `xml:"error"`
	Skipped *junitNote `xml:"skipped"`
	Output  string     `xml:"system-out,omitempty"`
}

type junitNote struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

func (c *junitCounts) add(test junitCase) {
	c.Tests++
	for count, note := range map[*int]*junitNote{&c.Failures: test.Failure, &c.Errors: test.Error, &c.Skipped: test.Skipped} {
		if note != nil {
			*count++
		}
	}
}

// junit has a suite for each play, and a case for each task on each host.
func (f *File) junit(w io.Writer) error {
	all := junitSuites{junitCounts: junitCounts{Time: seconds(f.recap.Duration)}}
	var start time.Duration
	for _, e := range f.events {
		if len(all.Suites) == 0 || all.Suites[len(all.Suites)-1].Name != e.Play {
			all.Suites = append(all.Suites, &junitSuite{Name: e.Play})
			start = e.Start
		}
		first, _, _ := strings.Cut(e.Msg, "\n")
		test := junitCase{Name: title(e), Class: e.Host, Time: seconds(e.Duration)}
		note := &junitNote{first, e.Msg}
		switch {
		case e.Status == event.Failed && !e.Rescued:
			test.Failure = note
		case e.Status == event.Unreachable:
			test.Error = note
		case e.Status == event.Skipped:
			test.Skipped = note
		case e.Status != event.OK:
			test.Output = strings.TrimSpace(fmt.Sprintf("%s\n%s\n%s", e.Status, e.Msg, e.Diff))
		}
		suite := all.Suites[len(all.Suites)-1]
		suite.Cases = append(suite.Cases, test)
		suite.Time = max(suite.Time, seconds(e.Start+e.Duration-start))
		suite.add(test)
		all.add(test)
	}
	text, err := xml.MarshalIndent(all, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	}
	return err
}

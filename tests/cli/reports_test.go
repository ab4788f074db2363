package cli

import (
	"encoding/xml"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"

	"github.com/runner/runner/tests/lab/labtest"
)

const reportedPlaybook = `play "Site" {
  hosts = "all"
  task "Write <b>" {
    copy {
      content = "<script>alert(1)</script>\n"
      dest    = "${playbook_dir}/${inventory_hostname}"
    }
  }
  task "Check" {
    when = inventory_hostname == "b"
    shell { cmd = "printf '\\033]]> <img src=x>'; exit 3" }
  }
}
`

func TestReportFiles(t *testing.T) {
	t.Parallel()
	p := labtest.NewProject(t)
	p.Write("site.hcl", reportedPlaybook)
	require.Equal(t, 2, p.Try("-i", "a,b,", "-c", "local", "site.hcl", "--diff", "--report", "r.html", "--report", "r.xml").Code)

	var junit struct {
		Tests    int `xml:"tests,attr"`
		Failures int `xml:"failures,attr"`
		Skipped  int `xml:"skipped,attr"`
		Cases    []struct {
			Name    string `xml:"name,attr"`
			Host    string `xml:"classname,attr"`
			Failure string `xml:"failure"`
		} `xml:"testsuite>testcase"`
	}
	require.NoError(t, xml.Unmarshal([]byte(p.Read("r.xml")), &junit))
	require.Equal(t, []int{4, 1, 1}, []int{junit.Tests, junit.Failures, junit.Skipped})
	require.Contains(t, fmt.Sprint(junit.Cases), "{Check b non-zero return code (rc 3)\n\\x1b]]> <img src=x>}")

	page, err := html.Parse(strings.NewReader(p.Read("r.html")))
	require.NoError(t, err)
	var text string
	cells := map[string]int{}
	for node := range page.Descendants() {
		if node.Type == html.TextNode {
			text += node.Data
		}
		for _, attr := range node.Attr {
			fetches := attr.Key == "src" || attr.Key == "href" && !strings.HasPrefix(attr.Val, "#") && !strings.HasPrefix(attr.Val, "data:")
			require.False(t, fetches, "the page needs %s", attr.Val)
			if attr.Key == "class" && node.Parent.Data == "td" {
				cells[attr.Val]++
			}
		}
	}
	require.Subset(t, cells, map[string]int{"changed": 2, "failed": 1, "skipped": 1})
	for _, want := range []string{"Write <b>", "+<script>alert(1)</script>", "<img src=x>"} {
		require.Contains(t, text, want)
	}
}

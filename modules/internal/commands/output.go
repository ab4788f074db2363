package commands

import (
	"fmt"
	"strings"
	"time"

	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

func setOutput(r *module.Result, a module.Args, out module.Output) {
	r.Set("rc", value.Int(out.Status))
	r.Set("cmd", value.String(a.String("cmd")))
	if a.Has("argv") {
		r.Set("cmd", a["argv"])
	}
	for key, data := range map[string][]byte{"stdout": out.Stdout, "stderr": out.Stderr} {
		text := string(data)
		if a.Bool("strip_empty_ends") {
			text = strings.TrimRight(text, "\r\n")
		}
		r.SetText(key, text)
		r.Set(key+"_lines", value.Strings(python.SplitLines(firstLines(text), false)))
	}
	r.Output = strings.TrimSpace(r.Values["stdout"].AsString() + "\n" + r.Values["stderr"].AsString())
}

// firstLines bounds stdout_lines, where each line costs far more memory than its text.
func firstLines(text string) string {
	const maxLines = 200_000
	lines := 0
	for i := range len(text) {
		if c := text[i]; c >= '\n' && c < '\r' || c >= 0x1c && c <= 0x1e || c == '\r' && !strings.HasPrefix(text[i:], "\r\n") {
			if lines++; lines == maxLines {
				return text[:i+1]
			}
		}
	}
	return text
}

// setTimes goes by the control machine's clock.
func setTimes(r *module.Result, start time.Time) {
	const layout = time.DateTime + ".000000"
	end := time.Now()
	took := end.Sub(start)
	r.SetText("start", start.Format(layout))
	r.SetText("end", end.Format(layout))
	r.SetText("delta", fmt.Sprintf("%d:%02d:%09.6f", int(took.Hours()), int(took.Minutes())%60, (took%time.Minute).Seconds()))
}

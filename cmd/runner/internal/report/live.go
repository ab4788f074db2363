package report

import (
	"cmp"
	"fmt"
	"strings"
	"sync"
	"time"

	"golang.org/x/text/width"

	"github.com/runner/runner/internal/run/event"
)

const (
	// liveLines is how many of the last lines that commands have printed stand below the progress line.
	liveLines = 5
	redrawGap = 50 * time.Millisecond
	// pipeGap is the least time between two lines of progress for one task and host, where there is no terminal.
	pipeGap = 15 * time.Second
	// clockWidth is the columns at the right of the live area that are kept for the elapsed time.
	clockWidth = 9
)

// liveArea is the lines at the bottom of a terminal that are drawn again and again.
type liveArea struct {
	// mu keeps a late redraw apart from the events.
	mu sync.Mutex
	// height is how many lines are on the screen now.
	height int
	drawn  time.Time
	// isRedrawDue says that a timer will draw what came too soon after the last drawing.
	isRedrawDue bool
	waiting     string
	lines       []string
	said        map[string]time.Time
	// silence is watched only in a pipe.
	silence silence
	// began is when the task under way did.
	began time.Time
	// clock shows on a terminal how long that is ago.
	clock *time.Timer
}

// startTask forgets what the last task was waiting for.
func (t *Text) startTask() {
	t.live.waiting = ""
	t.live.lines = nil
	t.live.began = time.Now()
	if t.Width == 0 && t.Err != nil {
		t.live.silence.watch(&t.live.mu, t.breakSilence)
	}
	if t.Width > 0 && t.live.clock == nil {
		t.live.clock = time.AfterFunc(time.Second, t.tick)
	}
	t.draw(true)
}

func (t *Text) tick() {
	t.live.mu.Lock()
	defer t.live.mu.Unlock()
	if t.live.clock != nil {
		t.drawClock()
		t.live.clock.Reset(time.Second - time.Since(t.live.began)%time.Second)
	}
}

// drawClock erases nothing and puts the cursor back, since a question may have been asked where the live area was.
func (t *Text) drawClock() {
	elapsed := time.Since(t.live.began).Truncate(time.Second)
	if t.live.height == 0 || elapsed == 0 || t.Width <= clockWidth {
		return
	}
	up := strings.Repeat("\x1b[A", t.live.height-1)
	fmt.Fprintf(t.Out, "\x1b7%s\x1b[%dG%s\x1b8", up, t.Width-clockWidth, t.paint(faint, fmt.Sprintf("%*s", clockWidth, elapsed)))
}

func (t *Text) breakSilence() {
	t.clear()
	line := fmt.Sprintf("  ...         %s, for %s", title(t.start), time.Since(t.live.began).Round(time.Second))
	if t.live.waiting != "" {
		line += ": " + oneLine(t.live.waiting)
	}
	fmt.Fprintln(t.Err, strings.Join(append([]string{line}, t.live.lines...), "\n"))
	t.live.lines = nil
}

func (t *Text) endRun() {
	if t.live.clock != nil {
		t.live.clock.Stop()
		t.live.clock = nil
	}
	t.live.silence.stop()
}

// clear comes before all that is written.
func (t *Text) clear() {
	t.live.silence.interrupt()
	if t.live.height > 0 {
		fmt.Fprint(t.Out, "\r\x1b[K"+strings.Repeat("\x1b[A\x1b[K", t.live.height-1))
		t.live.height = 0
	}
}

// progress goes to standard error in a pipe, and seldom, so that standard output stays the same from run to run.
func (t *Text) progress(e event.Event) {
	t.live.waiting = e.Msg
	if t.Width > 0 {
		t.draw(true)
		return
	}
	key := fmt.Sprint(e.Step, e.Host)
	if time.Since(t.live.said[key]) <= pipeGap {
		return
	}
	if t.live.said == nil {
		t.live.said = map[string]time.Time{}
	}
	t.live.said[key] = time.Now()
	t.clear()
	fmt.Fprintf(t.Err, "  ...         [%s] %s\n", oneLine(e.Host), oneLine(e.Msg))
}

// output shows what a command is printing: all of it with Verbose, and else its last lines, in a pipe only after a silence.
func (t *Text) output(e event.Event) {
	var lines []string
	for line := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n", "\t", " ").Replace(e.Msg)) {
		lines = append(lines, fmt.Sprintf("  |           [%s] %s", oneLine(e.Host), Safe(strings.TrimSuffix(line, "\n"))))
	}
	if t.Verbose {
		t.clear()
		fmt.Fprintln(t.Err, strings.Join(lines, "\n"))
		t.draw(true)
		return
	}
	t.live.lines = append(t.live.lines, lines...)
	t.live.lines = t.live.lines[max(0, len(t.live.lines)-liveLines):]
	t.draw(false)
}

func (t *Text) draw(now bool) {
	if t.Width == 0 {
		return
	}
	if !now && time.Since(t.live.drawn) < redrawGap {
		t.drawSoon()
		return
	}
	count := fmt.Sprintf("%d/%d", len(t.current), t.start.Hosts)
	lines := append([]string{fmt.Sprintf("  %-11s %s", count, cmp.Or(oneLine(t.live.waiting), title(t.start)))}, t.live.lines...)
	lines[0] = cutToWidth(lines[0], t.Width-1-clockWidth)
	for i, line := range lines {
		lines[i] = t.paint(faint, cutToWidth(line, t.Width-1))
	}
	t.printf("%s", strings.Join(lines, "\n"))
	t.live.height = len(lines)
	t.live.drawn = time.Now()
	t.drawClock()
}

func (t *Text) drawSoon() {
	if t.live.isRedrawDue {
		return
	}
	t.live.isRedrawDue = true
	time.AfterFunc(redrawGap, func() {
		t.live.mu.Lock()
		defer t.live.mu.Unlock()
		t.live.isRedrawDue = false
		if t.live.height > 0 {
			t.draw(true)
		}
	})
}

// cutToWidth keeps a line from wrapping, after which it could not be cleared.
func cutToWidth(line string, columns int) string {
	for i, r := range line {
		columns--
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			columns--
		}
		if columns < 0 {
			return line[:i]
		}
	}
	return line
}

package twins

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"
)

// ListFiles is the script that prints all that a playbook can change on a host.
const ListFiles = `cd /srv/twins
export LC_ALL=C
set -- . /etc/security/limits.d /etc/ansible/facts.d $(find /root /home -maxdepth 2 -name notes | sort)
find "$@" -printf '%p %M %U:%G %l\n' | sort
grep -r -H -n '' "$@" | sort -s -t: -k1,1
stat -c '%n %a %u:%g' /home/*
grep -h -E '^(ann|bob|cat|red|green|blue):' /etc/passwd /etc/group
readlink /etc/localtime`

// Heading starts an answer, and says what it is an answer to.
func Heading(version string, playbook *txtar.Archive) string {
	digest := sha256.Sum256(append(txtar.Format(playbook), Prepare+ListFiles...))
	return fmt.Sprintf("ansible-core %s\nplaybook %x\n", version, digest)
}

// event is a line of runner's --output json, or of the callback plug-in in testdata.
type event struct {
	Event, Task, Host, Status string
	Result                    result
}

type result struct {
	Msg, Stdout any
	Unreachable bool
	Results     []result
}

// printed is what a debug or a shell printed, item by item. Other messages are each tool's own words.
func (e event) printed() (texts []string) {
	for _, item := range append([]result{e.Result}, e.Result.Results...) {
		if msg, _ := item.Msg.(string); strings.HasSuffix(msg, " .") {
			texts = append(texts, strings.TrimSuffix(msg, " ."))
		}
		if stdout, _ := item.Stdout.(string); stdout != "" {
			texts = append(texts, fmt.Sprintf("%q", stdout))
		}
	}
	return texts
}

var ownName = regexp.MustCompile(`[0-9]$|-handler$|^Gathering Facts$`)

// describe returns "" for a step that runner does not report unless it fails: an include or a meta.
func (e event) describe() string {
	name := e.Task
	if !ownName.MatchString(name) {
		name = "meta"
	}
	// Under ignore_unreachable, runner's word is "ignored". Whether the host goes on shows in its later tasks.
	if e.Result.Unreachable {
		e.Status = "unreachable"
	}
	isInclude := strings.HasPrefix(name, "include") && !strings.HasPrefix(name, "include_vars")
	wentWell := e.Status == "ok" || e.Status == "skipped"
	if wentWell && (isInclude || name == "meta") {
		return ""
	}
	return strings.Join(append([]string{name, e.Status}, e.printed()...), " | ")
}

// Statuses turns JSON events into a list for each host of how its tasks ended, in their order.
func Statuses(events string) (string, error) {
	byHost := map[string][]string{}
	for line := range strings.Lines(events) {
		// Ansible prints a few remarks of its own there, such as that it tries again.
		if !strings.HasPrefix(line, "{") {
			continue
		}
		var e event
		if err := json.Unmarshal([]byte(line), &e); err != nil {
			return "", fmt.Errorf("%w: %s", err, line)
		}
		if e.Event == "task" && e.describe() != "" {
			byHost[e.Host] = append(byHost[e.Host], e.describe())
		}
	}
	var text strings.Builder
	for _, host := range slices.Sorted(maps.Keys(byHost)) {
		fmt.Fprintf(&text, "-- tasks of %s --\n%s\n", host, strings.Join(byHost[host], "\n"))
	}
	return text.String(), nil
}

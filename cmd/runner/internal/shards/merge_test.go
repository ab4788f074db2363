package shards

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/runner/runner/internal/run/event"
)

// output spells "0/2 a:x:ok end" as the JSON of shard 0 of 2, whose host a does the task x.
func output(short string) string {
	var text strings.Builder
	for word := range strings.FieldsSeq(short) {
		switch parts := strings.Split(word, ":"); {
		case len(parts) == 3:
			fmt.Fprintf(&text, `{"event":"task","play":"p","host":%q,"task":%q,"status":%q,"result":{}}`, parts[0], parts[1], parts[2])
		case strings.Contains(word, "/"):
			fmt.Fprintf(&text, `{"event":"shard","msg":%q}`, word)
		case word == "end" || word == "stopped" || word == "checked":
			fmt.Fprintf(&text, `{"event":"recap","rescued":0,"interrupted":%t,"check":%t}`, word == "stopped", word == "checked")
		default:
			text.WriteString(word)
		}
		text.WriteString("\r\n")
	}
	return text.String()
}

func TestMerging(t *testing.T) {
	for _, c := range []struct{ name, shards, want string }{
		{"task by task", "1/2 b:x:ok b:y:failed end 0/2 a:x:changed a:y:ok end", "a:x:changed b:x:ok a:y:ok b:y:failed"},
		{"a task of one shard alone", "0/2 a:x:ok a:z:ok end 1/2 b:x:ok b:y:ok b:z:ok end", "a:x:ok b:x:ok b:y:ok a:z:ok b:z:ok"},
		{"two tasks of one name", "0/1 a:x:ok a:x:changed end", "a:x:ok a:x:changed"},
		{"a shard with no host", "0/2 end 1/2 a:x:ok end", "a:x:ok"},
		{"standard error in between", "Warning 0/1 Hello a:x:ok end", "a:x:ok"},
		{"evicted, and run again", "0/1 a:x:ok a:y:ok end 0/1 a:x:changed a:y:failed a:z:failed stopped", "a:x:changed a:y:ok"},
		{"killed in the middle of a line", `0/1 a:x:ok {"eve 0/1 a:x:ok end`, "a:x:ok"},
		{"missing", "0/2 a:x:ok end", "a:x:ok shard 1/2:Come to an end:failed"},
		{"broken off", "0/1 a:x:ok", "a:x:ok shard 0/1:Come to an end:failed"},
		{"interrupted", "0/1 a:x:ok stopped", "a:x:ok shard 0/1:Come to an end:failed"},
		{"twice", "0/1 end 0/1 end", "Shard 0 is there twice"},
		{"of two runs", "0/1 end 1/2 end", "The shards are of different runs"},
		{"a check and a run", "0/2 end 1/2 checked", "The shards are of different runs"},
		{"damaged", `0/1 {"eve end`, "This line is damaged"},
		{"no shard", "a:x:ok end", "This is not the output of a shard"},
		{"empty", "", "there is no output of a shard"},
	} {
		var m Merger
		var got []string
		err := m.Read("log", output(c.shards))
		if err == nil {
			_, err = m.Emit(func(e event.Event) {
				if e.Kind == event.TaskEnded {
					got = append(got, e.Host+":"+e.Task+":"+string(e.Status))
				}
			})
		}
		if err != nil {
			assert.ErrorContains(t, err, c.want, c.name)
		} else {
			assert.Equal(t, c.want, strings.Join(got, " "), c.name)
		}
	}
}

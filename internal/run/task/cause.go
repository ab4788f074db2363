package task

import (
	"slices"
	"strings"
)

// Cause is the lines of Msg that say why a task failed. The others tell what it, or the other items of its loop, did.
func (o *Outcome) Cause() string {
	var causes []string
	for _, item := range o.Items {
		if msg := item.Field("msg"); item.Field("failed").IsTrue() && msg.IsString() {
			causes = append(causes, strings.Split(msg.AsString(), "\n")...)
		}
	}
	if causes == nil && o.Err != nil {
		causes = strings.Split(o.Err.Error(), "\n")
	} else if causes == nil {
		return ""
	}
	return strings.Join(slices.DeleteFunc(strings.Split(o.Msg, "\n"), func(line string) bool {
		return !slices.ContainsFunc(causes, func(cause string) bool { return cause != "" && strings.HasSuffix(line, cause) })
	}), "\n")
}

package event

import (
	"strings"

	"github.com/runner/runner/internal/value"
)

// nonZero is the msg of a command that has failed. Playbooks compare it, so only what people read gets the exit code.
const nonZero = "non-zero return code"

// withExitCodes adds rc to the message of a command, or to that of each item of a loop.
func withExitCodes(message string, result value.Value) string {
	results := result.Field("results").Items()
	if len(results) == 0 {
		results = []value.Value{result}
	}
	var told strings.Builder
	for _, one := range results {
		before, after, found := strings.Cut(message, nonZero)
		if found && one.Field("msg").AsString() == nonZero && one.Field("failed").IsTrue() && one.Field("rc").IsNumber() {
			told.WriteString(before + nonZero + " (rc " + one.Field("rc").Text() + ")")
			message = after
		}
	}
	return told.String() + message
}

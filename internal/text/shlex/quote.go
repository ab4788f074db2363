package shlex

import "strings"

const needsNoQuotes = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_@%+=:,./-"

// Quote makes text one word for a POSIX shell. All quoting in the program goes through it.
func Quote(text string) string {
	if text != "" && strings.TrimLeft(text, needsNoQuotes) == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'"'"'`) + "'"
}

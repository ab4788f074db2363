package execute

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/secret"
)

// unified writes the diffs with secrets hidden. A line that makes way for one with a secret is hidden too,
// since it may hold the old secret, which nothing else knows.
func unified(diffs []module.Diff, secrets *secret.Set) string {
	var out strings.Builder
	for _, d := range diffs {
		if d.Folded != nil {
			d = *d.Folded
		}
		before, after := secrets.Hide(d.Before), secrets.Hide(d.After)
		lines := slices.Collect(strings.Lines(udiff.Unified(d.Name, d.Name, before, after)))
		hasSecret := slices.ContainsFunc(lines, func(line string) bool { return line[0] == '+' && strings.Contains(line, secret.Mask) })
		for i, line := range lines {
			if hasSecret && i > 1 && line[0] == '-' && !strings.Contains(line, secret.Mask) && !d.Masked {
				line = "-" + secret.Mask + "\n"
			}
			out.WriteString(secrets.Hide(line))
		}
		if before == after && d.Before != d.After {
			out.WriteString(secrets.Hide(d.Name) + ": only secret values differ\n")
		}
	}
	return out.String()
}

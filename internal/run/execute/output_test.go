package execute

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/runner/runner/internal/host/transport"
)

func TestLiveOutputComesInWholeLines(t *testing.T) {
	const start, end = "<start>", "<end>"
	for name, c := range map[string]struct{ steps, want []string }{
		"a quick command":        {[]string{"a\n", end, start}, nil},
		"what came before":       {[]string{"a\nb", start}, []string{"a\n"}},
		"a word in two pieces":   {[]string{start, "pass", "word\nnext"}, []string{"password\n"}},
		"a progress bar":         {[]string{start, "1%\r2"}, []string{"1%\r"}},
		"no end to the last one": {[]string{start, "a\nb", end}, []string{"a\n", "b"}},
	} {
		var got []string
		live := &liveOutput{pending: map[transport.Stream][]byte{}, emit: func(_ transport.Stream, lines string) { got = append(got, lines) }}
		for _, step := range c.steps {
			switch step {
			case start:
				live.start()
			case end:
				live.end()
			default:
				live.add(transport.Stdout, []byte(step))
			}
		}
		assert.Equal(t, c.want, got, name)
	}
}

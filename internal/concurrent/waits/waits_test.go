package waits

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestSharesAddUpToTheWhole(t *testing.T) {
	type wait struct {
		kind       Kind
		start, end time.Duration
	}
	for name, c := range map[string]struct {
		waits []wait
		want  Shares
	}{
		"none":         {nil, Shares{Own: 100}},
		"in turn":      {[]wait{{Login, 0, 10}, {Network, 10, 15}, {Host, 15, 40}}, Shares{Login: 10, Network: 5, Host: 25, Own: 60}},
		"side by side": {[]wait{{Cluster, 10, 50}, {Cluster, 20, 60}, {Cluster, 30, 40}}, Shares{Cluster: 50, Own: 50}},
		"work first":   {[]wait{{Pause, 0, 100}, {Host, 20, 30}, {Network, 10, 25}}, Shares{Host: 10, Network: 10, Pause: 80}},
		"outside":      {[]wait{{Host, -50, 10}, {Network, 90, 150}}, Shares{Host: 10, Network: 10, Own: 80}},
		"no length":    {[]wait{{Host, 10, 10}}, Shares{Own: 100}},
	} {
		ctx, account := Open(t.Context())
		for _, w := range c.waits {
			NoteBetween(ctx, w.kind, account.opened.Add(w.start), account.opened.Add(w.end))
		}
		assert.Equal(t, &c.want, account.sharesUntil(100), name)
	}
}

func TestAPartCountsInTheWhole(t *testing.T) {
	_, none := OpenPart(t.Context())
	assert.Nil(t, none.Shares())

	ctx, whole := Open(t.Context())
	inPart, part := OpenPart(ctx)
	NoteBetween(inPart, Host, part.opened, part.opened.Add(time.Second))
	NoteBetween(ctx, Pause, part.opened.Add(time.Minute), part.opened.Add(2*time.Minute))
	assert.Equal(t, &Shares{Host: time.Second, Own: time.Hour - time.Second}, part.sharesUntil(time.Hour))
	assert.Equal(t, &Shares{Host: time.Second, Pause: time.Minute, Own: 59*time.Minute - time.Second}, whole.sharesUntil(time.Hour))
}

package python

import (
	"crypto/rand"
	"crypto/sha512"
	"encoding/binary"
	"fmt"
	"math/big"
	"strings"

	"github.com/runner/runner/internal/value"
)

// Random picks numbers. With a seed they are those of Python's random.Random, on which a playbook's "random" minute of cron depends.
type Random struct{ next func() uint32 }

// NewRandom returns a generator for a seed that is a string or a whole number, or for null one that cannot be predicted.
func NewRandom(seed value.Value) (Random, error) {
	n := new(big.Int)
	switch {
	case seed.IsNull():
		return Random{func() uint32 {
			var word [4]byte
			_, _ = rand.Read(word[:])
			return binary.BigEndian.Uint32(word[:])
		}}, nil
	case IsText(seed):
		digest := sha512.Sum512([]byte(seed.AsString()))
		n.SetBytes(append([]byte(seed.AsString()), digest[:]...))
	case IsInteger(seed):
		n.Abs(seed.AsBigInt())
	default:
		return Random{}, fmt.Errorf("a seed must be a string or a whole number, not %s", Describe(seed))
	}
	bytes := n.FillBytes(make([]byte, max((n.BitLen()+31)/32, 1)*4))
	var key []uint32
	for end := len(bytes); end > 0; end -= 4 {
		key = append(key, binary.BigEndian.Uint32(bytes[end-4:]))
	}
	return Random{newTwister(key).next}, nil
}

// Below returns a number from 0 up to a positive limit, without it.
func (r Random) Below(limit *big.Int) *big.Int {
	for {
		n := new(big.Int)
		for have := 0; have < limit.BitLen(); have += 32 {
			word := big.NewInt(int64(r.next() >> max(have+32-limit.BitLen(), 0)))
			n.Or(n, word.Lsh(word, uint(have)))
		}
		if n.Cmp(limit) < 0 {
			return n
		}
	}
}

// Index is Below for the length of a list.
func (r Random) Index(length int) int { return int(r.Below(big.NewInt(int64(length))).Int64()) }

// Text picks length characters from an alphabet that is not empty.
func (r Random) Text(alphabet string, length int) string {
	var out strings.Builder
	characters := Characters(alphabet)
	for range length {
		out.WriteString(characters[r.Index(len(characters))])
	}
	return out.String()
}

const twisterWords = 624

// twister is the Mersenne Twister, MT19937.
type twister struct {
	state [twisterWords]uint32
	at    int
}

func newTwister(key []uint32) *twister {
	t := &twister{}
	s := &t.state
	spread := func(i int, factor uint32) uint32 { return (s[i-1] ^ s[i-1]>>30) * factor }
	s[0] = 19650218
	for i := 1; i < twisterWords; i++ {
		s[i] = spread(i, 1812433253) + uint32(i)
	}
	keyed := max(twisterWords, len(key))
	for step := range keyed + twisterWords - 1 {
		i := step%(twisterWords-1) + 1
		if j := step % len(key); step < keyed {
			s[i] = s[i] ^ spread(i, 1664525) + key[j] + uint32(j)
		} else {
			s[i] = s[i] ^ spread(i, 1566083941) - uint32(i)
		}
		if i == twisterWords-1 {
			s[0] = s[i]
		}
	}
	s[0] = 1 << 31
	return t
}

func (t *twister) next() uint32 {
	s, i := &t.state, t.at
	joined := s[i]&(1<<31) | s[(i+1)%twisterWords]&^(1<<31)
	s[i] = s[(i+397)%twisterWords] ^ joined>>1 ^ joined&1*0x9908b0df
	t.at = (i + 1) % twisterWords
	y := s[i] ^ s[i]>>11
	y ^= y << 7 & 0x9d2c5680
	y ^= y << 15 & 0xefc60000
	return y ^ y>>18
}

package project

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/runner/runner/internal/source"
)

// shard is one of count shares of the hosts. The zero value holds them all.
type shard struct {
	index, count uint64
	// refusal is the first variable that was read although a shard cannot know it.
	refusal *atomic.Pointer[source.Problem]
}

// parseShard takes K modulo N, so that both 0 to N-1 and 1 to N name every shard once.
func parseShard(text string) (shard, error) {
	if text == "" {
		return shard{}, nil
	}
	k, n, _ := strings.Cut(text, "/")
	index, errIndex := strconv.ParseUint(k, 10, 32)
	count, errCount := strconv.ParseUint(n, 10, 32)
	if errIndex != nil || errCount != nil || count == 0 || index > count {
		return shard{}, fmt.Errorf("invalid --shard %q. Write K/N, with K from 0 to N-1, or from 1 to N", text)
	}
	return shard{index: index % count, count: count, refusal: new(atomic.Pointer[source.Problem])}, nil
}

// has depends on the name alone, so that adding a host moves no other.
func (s shard) has(host string) bool {
	if s.count == 0 {
		return true
	}
	sum := sha256.Sum256([]byte(host))
	return binary.BigEndian.Uint64(sum[:])%s.count == s.index
}

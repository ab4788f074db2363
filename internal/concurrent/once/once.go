// Package once holds the cache that lets many hosts share one piece of work.
package once

import (
	"sync"
)

// Map computes each key's result once, even if many goroutines ask at a time. The zero value is ready.
type Map[K comparable, V any] struct{ results sync.Map }

// Get returns the key's result, or its error, computing it if this is the first call.
func (m *Map[K, V]) Get(key K, compute func() (V, error)) (V, error) {
	result, ok := m.results.Load(key)
	if !ok {
		result, _ = m.results.LoadOrStore(key, sync.OnceValues(compute))
	}
	return result.(func() (V, error))()
}

// Forget makes the next Get of the key compute anew.
func (m *Map[K, V]) Forget(key K) { m.results.Delete(key) }

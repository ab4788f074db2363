// Package waits keeps account of what a run waits for, so that the rest of its time is known to be runner's own.
// An account travels in a context. Where there is none, nothing is kept.
package waits

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"
)

// Kind is what is waited for. Time in which several are waited for counts for the first of them in this list.
type Kind int

// The kinds of wait.
const (
	// Host and Cluster are their work on a request.
	Host Kind = iota
	Cluster
	// Login is connecting and starting a shell, in which the network and the host cannot be told apart.
	Login
	// Network is the way of a request, and that of its answer.
	Network
	// Pause is a wait on purpose, such as the delay between two tries.
	Pause
	kinds
)

// Shares divides a length of time. Own is the part in which nothing was waited for.
type Shares struct {
	Host, Cluster, Login, Network, Pause, Own time.Duration
}

// Account holds the waits of a run, or of a part of one. It is safe for concurrent use.
type Account struct {
	whole  *Account
	opened time.Time

	mu    sync.Mutex
	edges []edge
}

// edge is the start of a wait, with a step of 1, or its end, with -1.
type edge struct {
	at   time.Duration
	kind Kind
	step int
}

type accountKey struct{}

func accountOf(ctx context.Context) *Account {
	account, _ := ctx.Value(accountKey{}).(*Account)
	return account
}

// Open starts an account. Its waits also count in the one that ctx has.
func Open(ctx context.Context) (context.Context, *Account) {
	account := &Account{whole: accountOf(ctx), opened: time.Now()}
	return context.WithValue(ctx, accountKey{}, account), account
}

// OpenPart is Open where ctx has an account, and gives nil elsewhere.
func OpenPart(ctx context.Context) (context.Context, *Account) {
	if !IsKept(ctx) {
		return ctx, nil
	}
	return Open(ctx)
}

// IsKept reports whether ctx has an account.
func IsKept(ctx context.Context) bool { return accountOf(ctx) != nil }

// Note records a wait that ends now.
func Note(ctx context.Context, kind Kind, since time.Time) { NoteBetween(ctx, kind, since, time.Now()) }

// NoteBetween records a wait that has ended.
func NoteBetween(ctx context.Context, kind Kind, start, end time.Time) {
	for a := accountOf(ctx); a != nil; a = a.whole {
		a.mu.Lock()
		a.edges = append(a.edges, edge{start.Sub(a.opened), kind, 1}, edge{end.Sub(a.opened), kind, -1})
		a.mu.Unlock()
	}
}

// Shares divides the time from Open until now. It is nil for a nil account.
func (a *Account) Shares() *Shares {
	if a == nil {
		return nil
	}
	return a.sharesUntil(time.Since(a.opened))
}

func (a *Account) sharesUntil(end time.Duration) *Shares {
	a.mu.Lock()
	defer a.mu.Unlock()
	slices.SortFunc(a.edges, func(x, y edge) int { return cmp.Compare(x.at, y.at) })
	var underWay [kinds]int
	var spent [kinds]time.Duration
	var reached, waited time.Duration
	for _, e := range a.edges {
		at := min(max(e.at, 0), end)
		if kind := slices.IndexFunc(underWay[:], func(count int) bool { return count > 0 }); kind >= 0 {
			spent[kind] += at - reached
			waited += at - reached
		}
		reached = at
		underWay[e.kind] += e.step
	}
	return &Shares{
		Host: spent[Host], Cluster: spent[Cluster], Login: spent[Login], Network: spent[Network], Pause: spent[Pause], Own: end - waited,
	}
}

// Total is the time that was divided.
func (s Shares) Total() time.Duration {
	return s.Host + s.Cluster + s.Login + s.Network + s.Pause + s.Own
}

// Plus adds up two lengths of time.
func (s Shares) Plus(other Shares) Shares {
	return Shares{
		Host: s.Host + other.Host, Cluster: s.Cluster + other.Cluster, Login: s.Login + other.Login, Network: s.Network + other.Network,
		Pause: s.Pause + other.Pause, Own: s.Own + other.Own,
	}
}

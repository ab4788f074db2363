package module

import "context"

// LeftoverCounter is a Keeper that can tell what a role which is switched off has left behind.
type LeftoverCounter interface {
	// CountLeftovers only reads. It is 0 also when that cannot be told.
	CountLeftovers(context.Context, *Call) int
}

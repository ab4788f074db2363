package module

import "github.com/runner/runner/internal/host/transport"

// Route is how a task's own host is reached, for a module that has another program connect to it.
type Route struct {
	transport.Target
	Become transport.Become
	// Delegated says that the task has delegate_to, be it to that same host.
	Delegated bool
}

//go:build system

// Package system runs the built binary against Debian hosts with systemd, sshd, sudo and apt, as containers. It needs root.
package system

import (
	"testing"

	"github.com/runner/runner/tests/lab/labtest"
)

func TestMain(m *testing.M) { labtest.Main(m) }

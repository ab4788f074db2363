//go:build vm

// Package vm tests what needs a kernel of its own.
package vm

import (
	"testing"

	"github.com/runner/runner/tests/lab/labtest"
)

func TestMain(m *testing.M) { labtest.Main(m) }

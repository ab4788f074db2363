// Package faults cuts runs off, and feeds them oversized and secret input.
package faults

import (
	"testing"

	"github.com/runner/runner/tests/lab/labtest"
)

func TestMain(m *testing.M) { labtest.Main(m) }

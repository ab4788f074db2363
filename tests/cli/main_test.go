// Package cli tests the commands, the image, the manual and what earlier releases stored.
package cli

import (
	"testing"

	"github.com/runner/runner/tests/lab/labtest"
)

func TestMain(m *testing.M) { labtest.Main(m) }

// Package addons runs the built-in add-on roles against a real API server.
package addons

import (
	"testing"

	"github.com/runner/runner/tests/lab/labtest"
)

func TestMain(m *testing.M) { labtest.Main(m) }

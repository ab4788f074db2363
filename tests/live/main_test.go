//go:build live

// Package live runs the add-on roles and the pod networks for real: their pods, webhooks and controllers, on the lab's nodes.
// docs/contributing.md describes LIVE_IMAGES.
package live

import (
	"testing"

	"github.com/runner/runner/tests/lab/labtest"
)

func TestMain(m *testing.M) { labtest.Main(m) }

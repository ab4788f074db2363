// Package modules holds the modules to their contract, and compares them with Ansible's.
package modules

import (
	"testing"

	"github.com/runner/runner/tests/lab/labtest"
)

func TestMain(m *testing.M) { labtest.Main(m) }

type object = map[string]any

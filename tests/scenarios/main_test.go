// Package scenarios runs whole playbooks, from the scripts in testdata.
package scenarios

import (
	"testing"

	"github.com/runner/runner/tests/lab/labtest"
)

func TestMain(m *testing.M) { labtest.Main(m) }

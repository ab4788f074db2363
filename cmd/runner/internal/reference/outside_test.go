//go:build testdata

package reference

import (
	"testing"

	"github.com/runner/runner/tests/lab/labtest"
)

func TestTheSchemaAcceptsKubespraysSample(t *testing.T) {
	accepts(t, schemaValidator(t), labtest.OutsideData(t, "testdata/kubespray-sample")+"/group_vars/*/*.yml")
}

// Package kubeadm runs the kubeadm role and its playbooks on hosts that are folders.
package kubeadm

import (
	"testing"

	"github.com/runner/runner/tests/lab/labtest"
)

func TestMain(m *testing.M) { labtest.Main(m) }

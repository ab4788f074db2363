//go:build live

// Package live runs the add-on roles and the pod networks for real: their pods, webhooks and controllers, on the lab's nodes.
// docs/contributing.md describes LIVE_IMAGES.
package live

import (
	"testing"

	"github.com/runner/runner/tests/lab/labtest"
)

func TestMain(m *testing.M) { labtest.Main(m) }

// TestOnOneCluster has the tests that need no more than a running cluster. Only the last leaves pods running.
func TestOnOneCluster(t *testing.T) {
	shared := startCluster(t, 1, 2)
	for _, test := range []struct {
		name string
		run  func(*testing.T, *cluster)
	}{
		{"ChartHooks", testChartHooks},
		{"MetricsServer", testMetricsServer},
		{"KubeRay", testKubeRay},
		{"Job", testJob},
		{"Package", testPackage},
	} {
		t.Run(test.name, func(t *testing.T) {
			test.run(t, &cluster{Site: shared.For(t), nodes: shared.nodes})
		})
	}
}

package builtin

import (
	"github.com/runner/runner/internal/kube/client"
	"github.com/runner/runner/internal/kube/kubeadm"
	"github.com/runner/runner/internal/lang/funcs"
	"github.com/runner/runner/internal/value"
)

// Extensions returns the functions that the built-in roles need besides the languages' own.
func Extensions() funcs.Extensions {
	return funcs.Extensions{
		Functions: map[string]value.Func{
			"kubeadm_decide":        kubeadm.Function(),
			"kubeadm_plan_upgrade":  kubeadm.UpgradeFunction(),
			"kubeadm_unfit":         kubeadm.UnfitFunction(),
			"kubeadm_is_endpoint":   kubeadm.EndpointFunction(),
			"kubeadm_component":     kubeadm.ComponentFunction(),
			"kubeadm_ready_nodes":   kubeadm.ReadyFunction(),
			"kubeadm_network_signs": kubeadm.NetworkFunction(),
		},
		Kubeconfig: client.PortableKubeconfig,
	}
}

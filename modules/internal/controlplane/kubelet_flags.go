package controlplane

import (
	"context"

	"github.com/runner/runner/internal/kube/kubeadm"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
)

func kubeletFlagsModule() *module.Module {
	return &module.Module{
		Name:    "kubeadm_kubelet_flags",
		Summary: "Merges flags into those that kubeadm has written for the kubelet, and drops any that its version has lost.",
		Args: []module.Arg{
			module.Path("path", "kubeadm's file.").WithDefault("/var/lib/kubelet/kubeadm-flags.env"),
			module.TextList("flags", "Each as --name=value."),
			module.Flag("exclusive", false, "Drop all other flags, but for kubeadm's own."),
			module.Text("version", "The version of the kubelet that will read them.").AsRequired(),
		},
		Plan: planKubeletFlags,
	}
}

func planKubeletFlags(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	wanted := kubeadm.KubeletFlags{Flags: c.Args.Strings("flags"), Exclusive: c.Args.Bool("exclusive"), Version: c.Args.String("version")}
	err = fileplan.PlanEdit(ctx, c, &plan, c.Args.String("path"), false, fileplan.Writing{}, wanted.Merge)
	return plan, err
}

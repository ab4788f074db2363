package controlplane

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/runner/runner/internal/kube/kubeadm"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

func driftModule() *module.Module {
	return &module.Module{
		Name:    "kubeadm_drift",
		Summary: "For the role kubeadm: names the settings that a host does not run with, and those that must not be rolled out.",
		Args: []module.Arg{
			module.TextMap("digests", "The SHA-256 of each setting: a file by its path, or such as ClusterConfiguration.dns.").AsRequired(),
			module.Path("digests_file", "The host's file with the digests that it was last started with.").AsRequired(),
			module.TextList("files", "The files to look at. One that has no digest only has to exist."),
			module.Anything("wanted", "kubeadm's documents that concern the host, by kind."),
			module.Anything("stored", "Those that the cluster has stored."),
			module.Flag("take_over", false, "Allow flags to go that the inventory never named."),
		},
		Results: []string{"drift", "unshared", "refusals"},
		Plan:    planDrift,
	}
}

func planDrift(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	settings := kubeadm.Settings{
		Digests: c.Args.StringMap("digests"), Wanted: c.Args["wanted"], Stored: c.Args["stored"], TakeOver: c.Args.Bool("take_over"),
	}
	settings.Edited, err = editedFiles(ctx, c, settings.Digests)
	if err != nil {
		return plan, err
	}
	settings.Recorded, err = readDigests(ctx, c)
	plan.Set("drift", value.Strings(settings.Drift()))
	plan.Set("unshared", value.Strings(settings.Unshared()))
	plan.Set("refusals", value.Strings(settings.Refusals()))
	return plan, err
}

func editedFiles(ctx context.Context, c *module.Call, digests map[string]string) (edited []string, err error) {
	var sums []module.Probe
	for _, file := range c.Args.Strings("files") {
		sums = append(sums, module.Sum(file, "sha256"))
	}
	if err := c.Host.Prefetch(ctx, sums...); err != nil {
		return nil, err
	}
	for _, probe := range sums {
		sum, err := c.ReadText(ctx, probe)
		if err != nil {
			return nil, err
		}
		want, hasDigest := digests[probe.Subject]
		if sum == "" || hasDigest && sum != want {
			edited = append(edited, probe.Subject)
		}
	}
	return edited, nil
}

// readDigests returns nil for a host that has no such file.
func readDigests(ctx context.Context, c *module.Call) (digests map[string]string, err error) {
	file := c.Args.String("digests_file")
	text, err := host{Call: c}.optional(ctx, file)
	if text == nil {
		return nil, err
	}
	if err := json.Unmarshal(text, &digests); err != nil {
		return nil, fmt.Errorf("%s is damaged: %w. Delete it, and the host is compared with the cluster's configuration", file, err)
	}
	return digests, nil
}

package kubernetes

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/runner/runner/internal/concurrent/pause"
	"github.com/runner/runner/internal/kube/client"
	"github.com/runner/runner/internal/kube/node"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/internal/value/schema"
)

func (cs *clusters) k8sDrainModule() *module.Module {
	return &module.Module{
		Name:    "k8s_drain",
		Aliases: []string{"kubernetes.core.k8s_drain"},
		Summary: "Cordons, uncordons or drains a node, as Ansible's module does. Unlike kube_drain, it asks for each eviction only once.",
		Args: slices.Concat([]module.Arg{
			module.Text("name", "The node.").AsRequired(),
			module.Choice("state", "What to do to it.", "drain", "cordon", "uncordon"),
			module.TextList("pod_selectors", "Evict only the pods with these labels.").WithAlias("label_selectors"),
			{Name: "delete_options", Type: schema.MapOf(schema.Any()), Check: checkDeleteOptions,
				Doc: "force, ignore_daemonsets, delete_emptydir_data, disable_eviction, terminate_grace_period, wait_sleep, " +
					"and wait_timeout, without which it does not wait for the pods to end. 0 waits for ever."},
		}, k8sClusterArgs()),
		Results: []string{"result", "objects"},
		Plan:    cs.planK8sDrain,
	}
}

// deleteOptions has 0 or false for what is not given.
type deleteOptions struct {
	flags   map[string]bool
	seconds map[string]int
}

func parseDeleteOptions(given value.Value) (options deleteOptions, err error) {
	options = deleteOptions{map[string]bool{}, map[string]int{}}
	for key, setting := range given.Fields() {
		switch {
		case setting.IsNull():
		case slices.Contains([]string{"force", "ignore_daemonsets", "delete_emptydir_data", "disable_eviction"}, key):
			options.flags[key], err = setting.ToBool()
		case slices.Contains([]string{"terminate_grace_period", "wait_timeout", "wait_sleep"}, key):
			options.seconds[key], err = strconv.Atoi(setting.Text())
		default:
			return options, fmt.Errorf("it has no option %s", key)
		}
		if err != nil {
			return options, fmt.Errorf("%s cannot be %s", key, setting.Describe())
		}
	}
	return options, nil
}

func checkDeleteOptions(given value.Value) error {
	_, err := parseDeleteOptions(given)
	return err
}

func (cs *clusters) planK8sDrain(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	options, err := parseDeleteOptions(c.Args["delete_options"])
	if err != nil {
		return plan, err
	}
	cluster, _, err := cs.connect(ctx, c)
	if err != nil {
		return plan, err
	}
	drain := node.Drain{
		Node: c.Args.String("name"), PodSelector: strings.Join(c.Args.Strings("pod_selectors"), ","),
		GracePeriod: cmp.Or(options.seconds["terminate_grace_period"], -1), Force: options.flags["force"],
		DeleteEmptyDir: options.flags["delete_emptydir_data"], IgnoreDaemonSets: options.flags["ignore_daemonsets"],
	}
	cordon := node.Edit{Name: drain.Node, Cordon: new(c.Args.String("state") != "uncordon")}
	plan, err = planNodeEdit(ctx, c, cluster, cordon)
	if err != nil {
		return plan, err
	}
	var pods []node.Pod
	drains := c.Args.String("state") == "drain"
	if drains {
		pods, err = drain.Pods(ctx, cluster.Client)
	}
	plan.SetText("result", drainSentence(cordon, plan.Changed, len(pods)))
	plan.Changed = plan.Changed || len(pods) > 0
	if err != nil || !plan.Changed {
		return plan, err
	}
	return acting(ctx, c, plan, func(ctx context.Context, result *module.Result) error {
		if err := cordon.CarryOut(ctx, cluster.Client); err != nil || !drains {
			return err
		}
		pods, err := drain.Pods(ctx, cluster.Client) // more may have come until the cordon
		if err != nil {
			return err
		}
		if err := drain.Request(ctx, cluster.Client, pods, options.flags["disable_eviction"]); err != nil {
			return err
		}
		return awaitPods(ctx, cluster.Client, pods, options, result)
	})
}

// drainSentence has Ansible's words, since playbooks compare them.
func drainSentence(cordon node.Edit, changed bool, pods int) string {
	sentence := "node " + cordon.Name + " "
	if !changed {
		sentence += "already "
	}
	if !*cordon.Cordon {
		return sentence + "marked schedulable."
	}
	sentence += "marked unschedulable."
	if pods > 0 {
		sentence += fmt.Sprintf(" %d Pod(s) deleted from node.", pods)
	}
	return sentence
}

// awaitPods only warns of pods that outlast the time, as Ansible does.
func awaitPods(ctx context.Context, c *client.Client, pods []node.Pod, options deleteOptions, result *module.Result) error {
	seconds, waits := options.seconds["wait_timeout"]
	if !waits || c.InCheckMode() {
		return nil
	}
	limit := time.Duration(cmp.Or(seconds, math.MaxInt32)) * time.Second
	between := time.Duration(cmp.Or(options.seconds["wait_sleep"], 5)) * time.Second
	done, err := pause.Until(ctx, limit, between, func(ctx context.Context) (bool, error) {
		for _, pod := range pods {
			gone, err := pod.IsGone(ctx, c)
			if ctx.Err() != nil {
				return false, nil
			}
			if !gone {
				return false, err
			}
		}
		return true, nil
	})
	if err == nil && !done {
		warn(result, fmt.Sprintf("some evicted pods were still there after %s", limit))
	}
	return err
}

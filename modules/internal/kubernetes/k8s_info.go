package kubernetes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/runner/runner/internal/concurrent/pause"
	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/apply"
	"github.com/runner/runner/internal/kube/wait"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

func (cs *clusters) k8sInfoModule() *module.Module {
	return &module.Module{
		Name:    "k8s_info",
		Aliases: []string{"kubernetes.core.k8s_info", "community.kubernetes.k8s_info"},
		Summary: "Reads objects into resources, as Ansible's module does, and may wait for them.",
		Args:    append(k8sArgs("One object."), module.TextList("field_selectors", "Field selectors, which must all hold.")),
		Results: []string{"resources", "api_found"},
		Check:   checkK8sInfo,
		Plan:    cs.planK8sInfo,
	}
}

func checkK8sInfo(c *module.Call) error { return cmp.Or(needKind(c), checkAwaited(c.Args)) }

func checkAwaited(a module.Args) error {
	for key := range a.StringMap("wait_condition") {
		if key != "type" && key != "status" && key != "reason" {
			return errors.New("wait_condition takes type, status and reason, not " + key)
		}
	}
	return nil
}

func (cs *clusters) planK8sInfo(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	cluster, _, err := cs.connect(ctx, c)
	if err != nil {
		return plan, err
	}
	describe := func(result *module.Result, objects []*kube.Object) {
		result.Set("resources", shownObjects(c, objects))
	}
	served, errKind := cluster.Serves(ctx, ref(c.Args))
	objects, why, err := lookOnce(ctx, c, cluster, ref(c.Args))
	describe(&plan.Result, objects)
	plan.Set("api_found", value.Bool(served))
	if !served {
		plan.Msg = fmt.Sprintf("The cluster has no kind %s in %s.", c.Args.String("kind"), c.Args.String("api_version"))
	} else if c.Args.Bool("wait") && why != "" {
		plan.Unpredictable, plan.InCheckMode = true, func(context.Context) error { return nil }
		plan.Act = func(ctx context.Context, result *module.Result) error {
			objects, err := await(ctx, c, cluster, ref(c.Args), false)
			describe(result, objects)
			if objects == nil && errors.Is(err, errWaitedInVain) {
				return nil // As in Ansible, finding nothing is no failure.
			}
			return err
		}
	}
	return plan, cmp.Or(errKind, err)
}

// lookOnce also says why the objects are not as wait wants them, if they are not.
func lookOnce(ctx context.Context, c *module.Call, cluster *apply.Applier, ref kube.Ref) (objects []*kube.Object, why string, err error) {
	condition := c.Args.StringMap("wait_condition")
	awaited := wait.Awaited{Type: condition["type"], Status: condition["status"], Reason: condition["reason"]}
	if yes, err := value.String(awaited.Status).ToBool(); err == nil {
		awaited.Status = strconv.FormatBool(yes)
	}
	labels, fields := strings.Join(c.Args.Strings("label_selectors"), ","), strings.Join(c.Args.Strings("field_selectors"), ",")
	err = cluster.Each(ctx, ref, labels, fields, func(o *kube.Object) {
		objects = append(objects, o)
		if holds, reason := awaited.HoldsFor(o); !holds && why == "" {
			why = kube.RefOf(o).String() + ": " + reason
		}
	})
	if objects == nil {
		why = "there is no " + ref.String()
	}
	return objects, why, err
}

var errWaitedInVain = errors.New("timed out")

func await(ctx context.Context, c *module.Call, cluster *apply.Applier, ref kube.Ref, gone bool) (objects []*kube.Object, err error) {
	var why string
	limit, between := c.Args.Duration("wait_timeout"), max(c.Args.Duration("wait_sleep"), time.Second/10)
	done, err := pause.Until(ctx, limit, between, func(ctx context.Context) (bool, error) {
		found, reason, err := lookOnce(ctx, c, cluster, ref)
		if err != nil && ctx.Err() != nil {
			return false, nil
		}
		objects, why = found, reason
		if gone {
			why = ""
			if objects != nil {
				why = ref.String() + " is still there"
			}
		}
		if why != "" {
			c.Env.Progress("waiting: " + why)
		}
		return why == "", err
	})
	if err == nil && !done {
		err = fmt.Errorf("%w after %s: %s", errWaitedInVain, limit, why)
		if len(objects) > 0 {
			err = fmt.Errorf("%w%s", err, wait.Explain(ctx, cluster.Client, kube.RefOf(objects[0])))
		}
	}
	return objects, err
}

var pathStep = regexp.MustCompile(`\[([^\]]*)\]|([^.\[]+)`)

// shownObject is an object for a result, without its hidden_fields.
func shownObject(c *module.Call, o *kube.Object) value.Value {
	if o == nil {
		return value.Object(nil)
	}
	hideSecrets(c, o)
	shown := value.FromGo(o.Object)
	for _, path := range c.Args.Strings("hidden_fields") {
		var steps []string
		for _, match := range pathStep.FindAllStringSubmatch(path, -1) {
			steps = append(steps, match[1]+match[2])
		}
		shown = without(shown, steps)
	}
	return shown
}

// without also drops what is left empty on the way.
func without(v value.Value, steps []string) value.Value {
	if len(steps) == 0 {
		return v
	}
	rest := func(key string, item value.Value) (_ value.Value, keep bool) {
		if key != steps[0] || len(steps) > 1 && !item.IsMap() && !item.IsList() {
			return item, true
		}
		item = without(item, steps[1:])
		return item, len(steps) > 1 && item.Len() > 0
	}
	if v.IsList() {
		var items []value.Value
		for i, item := range v.Items() {
			if item, keep := rest(strconv.Itoa(i), item); keep {
				items = append(items, item)
			}
		}
		return value.List(items...)
	}
	var fields value.MapBuilder
	for key, item := range v.Entries() {
		if item, keep := rest(key.Text(), item); keep {
			fields.Put(key, item)
		}
	}
	return fields.Value()
}

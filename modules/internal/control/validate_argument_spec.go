package control

import (
	"context"
	"errors"
	"strings"

	"github.com/runner/runner/internal/ansible/argspec"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

func validateArgumentSpecModule() *module.Module {
	return &module.Module{
		Name:    "validate_argument_spec",
		Summary: "Checks variables against one of Ansible's argument specs. A role with meta/argument_specs.yml starts with it.",
		Args: []module.Arg{
			module.Anything("argument_spec", "The options, by name.").AsRequired(),
			module.Anything("provided_arguments", "Values to check instead of the variables of the same names."),
			module.Anything("validate_args_context", "Is put into the result as it is."),
		},
		Results: []string{"argument_errors", "argument_spec_data", "validate_args_context"},
		Probes:  module.NoProbes,
		Check: func(c *module.Call) error {
			if c.Host != nil {
				return nil
			}
			// Before the run, what is known by then is enough to refuse it.
			result, err := validateArguments(c)
			if result.Failed {
				return errors.New(strings.Replace(result.Msg, ":\n", ". ", 1))
			}
			return err
		},
		Plan: func(_ context.Context, c *module.Call) (plan module.Plan, err error) {
			plan.Result, err = validateArguments(c)
			return plan, err
		},
	}
}

func validateArguments(c *module.Call) (result module.Result, err error) {
	spec, provided := c.Args["argument_spec"], c.Args["provided_arguments"]
	if !spec.IsMap() || !provided.IsMap() && !provided.IsNull() {
		return result, errors.New("argument_spec and provided_arguments must be maps")
	}
	var given value.MapBuilder
	for _, name := range spec.Keys() {
		v, err := c.Env.Variable(name.Text())
		if err != nil {
			return result, err
		}
		isSetToNull := v.IsNull() && !v.IsOmitted() && c.Env.(module.Language).Definition(name.Text()) != nil
		if !v.IsNull() || isSetToNull {
			given.Put(name, v)
		}
	}
	for name, v := range provided.Entries() {
		given.Put(name, v)
	}
	result.SetAll(map[string]value.Value{"validate_args_context": value.Object(nil), "msg": value.String("The arg spec validation passed")})
	if c.Args.Has("validate_args_context") {
		result.Set("validate_args_context", c.Args["validate_args_context"])
	}
	if mistakes := argspec.Validate(spec, given.Value(), c.Env.Secrets().AddValue); len(mistakes) > 0 {
		result.Failed, result.Msg = true, "Validation of arguments failed:\n"+strings.Join(mistakes, "\n")
		result.SetAll(map[string]value.Value{"argument_errors": value.Strings(mistakes), "argument_spec_data": spec,
			"msg": value.String(result.Msg)})
	}
	return result, nil
}

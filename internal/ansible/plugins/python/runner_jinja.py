"""Filters, tests and lookups."""
from collections import abc

import jinja2
from ansible import errors
from ansible.plugins.loader import lookup_loader
from ansible.template import Templar

import runner_core
import runner_values
from runner_call import current


@jinja2.pass_context
def enter(context):
    try:
        current.outcome = (current.work(context), None)
    except BaseException as error:  # Ansible would wrap it in errors about our own template.
        current.outcome = (None, error)
    return ""


def failure(number):
    failed = current.call.failures[number]
    if not failed["undefined"]:
        current.call.fail(failed)
    return runner_values.stand_in(current.call, failed)


class Layer(abc.Mapping):
    """Lazy variables as a template of 2.19 or later sees them. lazify is how Ansible prepares a plain map of variables."""

    def __init__(self, variables, lazify):
        self.variables = variables
        self.lazify = lazify
        self.prepared = {}

    def __getitem__(self, name):
        if name not in self.prepared:
            (self.prepared[name],) = self.lazify({name: self.variables[name]})
        return self.prepared[name][name]

    def __contains__(self, name):
        return name in self.variables

    def __iter__(self):
        return iter(self.variables)

    def __len__(self):
        return len(self.variables)


def admit_lazy_maps():
    """Since 2.19, templates take only the classes of map that Ansible knows."""
    from ansible._internal._templating import _jinja_bits as bits

    lazify = bits._flatten_and_lazify_vars

    def layers(variables):
        if isinstance(variables, Layer):
            return [variables]
        return [Layer(variables, lazify)] if isinstance(variables, runner_values.Lazy) else lazify(variables)

    bits._flatten_and_lazify_vars = layers
    bits.register_known_types(runner_values.Lazy, runner_values.Variables, runner_values.Broken, type(enter))
    bits._FINALIZE_FAST_PATH_EXACT_MAPPING_TYPES |= {runner_values.Lazy}


def start():
    jinja2.defaults.DEFAULT_NAMESPACE.update(runner_enter=enter, runner_failure=failure)
    if runner_values.MARKS_TRUST:
        admit_lazy_maps()


def while_rendering(templar, work):
    """Runs work inside a template, where a plug-in finds all that Ansible sets up for it."""
    current.work = work
    templar.template(runner_values.as_template("{{ runner_enter() }}"))
    result, error = current.outcome
    if error is not None:
        raise error
    return result


def apply(call, body):
    request = call.decode(body)
    plugin = runner_core.jinja_plugin(request["kind"], request["name"])
    if plugin is None:
        raise errors.AnsibleError("ansible-core has no plug-in of that name")
    args, named = request["args"], request["named"] or {}
    if not getattr(plugin, "accept_args_markers", True):
        for arg in args + list(named.values()):
            if isinstance(arg, jinja2.Undefined):
                return call.encode(arg)

    def work(context):
        function = plugin.j2_function
        first = {"context": [context], "eval_context": [context.eval_ctx], "environment": [context.environment]}
        wanted = getattr(getattr(function, "jinja_pass_arg", None), "name", None)
        result = function(*first.get(wanted, []), *args, **named)
        return call.encode(bool(result) if request["kind"] == "test" else result)

    loader = runner_core.data_loader(request["dir"])
    return while_rendering(Templar(loader, variables=runner_values.Variables(request["variables"])), work)


def lookup(call, body):
    request = call.decode(body)
    loader = runner_core.data_loader(request["dir"])
    variables = runner_values.Variables(request["variables"])
    templar = Templar(loader, variables=variables)
    plugin = lookup_loader.get(request["name"], loader=loader, templar=templar)
    options = request["named"] or {}

    def work(_context):
        found = call.encode(plugin.run(request["args"], variables=variables, **options))
        if isinstance(found, dict) and "tuple" in found:
            return found["tuple"]
        if not isinstance(found, list):
            raise errors.AnsibleError("it did not return a list")
        return found

    try:
        return while_rendering(templar, work)
    finally:
        loader.cleanup_all_tmp_files()

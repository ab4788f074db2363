"""Inventory and vars plug-ins."""
import os

from ansible import constants, errors
from ansible.plugins.loader import inventory_loader, vars_loader

import runner_core


def build(listing):
    """Makes Ansible's inventory from runner's."""
    from ansible.inventory.data import InventoryData

    inventory = InventoryData()
    for group in listing["groups"]:
        inventory.add_group(group["name"])
    for host in listing["hosts"]:
        inventory.current_source = host["file"] or None
        inventory.add_host(host["name"])
        inventory.hosts[host["name"]].vars.update(host["vars"])
    for group in listing["groups"]:
        inventory.groups[group["name"]].vars.update(group["vars"])
        for name in group["children"]:
            inventory.groups[group["name"]].add_child_group(inventory.groups[name])
        for name in group["hosts"]:
            inventory.add_host(name, group["name"])
    return inventory


def news(entity, before):
    """The variables that a plug-in has set. runner keeps the others as they were written."""
    known = before.get(entity.name, {})
    changed = {name: item for name, item in entity.vars.items() if name not in known or known[name] is not item}
    return {name: item for name, item in changed.items() if name not in ("inventory_file", "inventory_dir")}


def describe_group(group, before):
    variables = news(group, before)
    if group.priority != 1:
        variables["ansible_group_priority"] = group.priority
    hosts, children = [host.name for host in group.hosts], [child.name for child in group.child_groups]
    return {"name": group.name, "vars": variables, "hosts": hosts, "children": children}


def as_seen_by(plugin, inventory, file):
    """Since 2.19, a plug-in works through a wrapper that says which of its texts are templates."""
    from ansible.inventory import manager

    if not hasattr(manager, "_InventoryDataWrapper"):
        return inventory
    return manager._InventoryDataWrapper(inventory, target_plugin=plugin, origin=manager.Origin(path=file))


def parse(call, body):
    request = call.decode(body)
    file = request["file"]
    plugin = inventory_loader.get(request["name"])
    if not plugin.verify_file(file):
        raise errors.AnsibleError("it does not take this file. Most plug-ins want a name with a certain ending")
    inventory = build(request["known"])
    inventory.processed_sources = request["sources"]
    inventory.current_source = file
    groups_before = {name: dict(group.vars) for name, group in inventory.groups.items()}
    hosts_before = {name: dict(host.vars) for name, host in inventory.hosts.items()}
    plugin.parse(as_seen_by(plugin, inventory, file), runner_core.data_loader(os.getcwd()), file, cache=request["cache"])
    if getattr(plugin, "_cache", None) is not None and hasattr(plugin, "update_cache_if_changed"):
        plugin.update_cache_if_changed()
    if hosts_before.keys() - inventory.hosts.keys() or groups_before.keys() - inventory.groups.keys():
        raise errors.AnsibleError("it removes hosts or groups of an earlier inventory, which runner does not support")
    groups = [describe_group(group, groups_before) for group in inventory.groups.values()]
    hosts = [{"name": name, "vars": news(host, hosts_before)} for name, host in inventory.hosts.items()]
    return call.encode({"groups": groups, "hosts": hosts}, templates=True)


def enabled_vars_plugins():
    from ansible.vars import plugins

    if hasattr(plugins, "_prime_vars_loader"):
        plugins._prime_vars_loader()
        return filter(None, map(vars_loader.get, list(vars_loader._plugin_instance_cache)))
    # Before 2.16, the loader also gives those that are switched off, and none of a collection's.
    names = constants.VARIABLE_PLUGINS_ENABLED
    local = [plugin for plugin in vars_loader.all() if not asks_to_be_enabled(plugin) or plugin.matches_name(names)]
    of_collections = [vars_loader.get(name) for name in names if name.count(".") >= 2 and not name.startswith("ansible.builtin.")]
    return filter(None, local + of_collections)


def asks_to_be_enabled(plugin):
    return getattr(plugin, "REQUIRES_ENABLED", getattr(plugin, "REQUIRES_WHITELIST", False))


def runs_for_tasks(plugin):
    """A plug-in that does not runs only beside an inventory."""
    try:
        stage = plugin.get_option("stage")
    except (AttributeError, KeyError):
        stage = None
    return stage in ("all", "task") if stage else constants.RUN_VARS_PLUGINS != "start"


@runner_core.alone
def vars_plugins():
    """Those that are switched on, in Ansible's order: before runner's own host_group_vars, and after it."""
    before, after, reads_files = [], [], False
    for plugin in enabled_vars_plugins():
        if runner_core.is_in_core(plugin._original_path):
            reads_files = True
        else:
            (after if reads_files else before).append(plugin)
    return before, after, reads_files


def gather(plugins, loader, query, entities):
    from ansible.utils.vars import combine_vars

    found = {}
    for plugin in plugins:
        if query["of_inventory"] or runs_for_tasks(plugin):
            found = combine_vars(found, plugin.get_vars(loader, query["dir"], entities))
    return found


def variables(call, body):
    from ansible.inventory.host import Host

    request = call.decode(body)
    before, after, reads_files = vars_plugins()
    if call.warnings:
        # Ansible passes over a file that it cannot load, and its variables would be missing.
        raise errors.AnsibleError(call.warnings.pop())
    inventory = build(request["known"])
    loader = runner_core.data_loader(request["dir"])
    answers = []
    for query in request["queries"]:
        entities = [inventory.groups[name] for name in query["groups"]]
        if query["host"]:
            entities = [inventory.hosts.get(query["host"]) or Host(query["host"])]
        answers.append({"before": gather(before, loader, query, entities), "after": gather(after, loader, query, entities)})
    return call.encode({"answers": answers, "reads_files": reads_files}, templates=True)

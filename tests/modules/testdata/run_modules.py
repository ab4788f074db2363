"""Runs Ansible's own modules on the cases in standard input, and prints their results.

Each runs in a fork of this process, which is some fifty times faster than a task of ansible-playbook.
With --arguments, it prints what the named modules document instead.
"""
import importlib
import json
import os
import sys

import yaml
from ansible.module_utils import basic

COLLECTIONS = ["ansible.posix", "community.general", "community.crypto", "kubernetes.core"]
PACKAGES = ["ansible.modules"] + [f"ansible_collections.{name}.plugins.modules" for name in COLLECTIONS]


def load(name):
    for package in PACKAGES:
        try:
            return importlib.import_module(package + "." + name)
        except ModuleNotFoundError:
            continue
    raise SystemExit("Ansible has no module " + name)


def arguments(name):
    documentation = yaml.safe_load(load(name).DOCUMENTATION)
    options = documentation.get("options") or {}
    fragments = documentation.get("extends_documentation_fragment", [])
    for fragment in [fragments] if isinstance(fragments, str) else fragments:
        if fragment.startswith("kubernetes.core."):
            shared = importlib.import_module("ansible_collections.kubernetes.core.plugins.doc_fragments." + fragment.split(".")[2])
            options = yaml.safe_load(shared.ModuleDocFragment.DOCUMENTATION)["options"] | options
        elif not fragment.removeprefix("ansible.builtin.").startswith(("action_", "community.")):
            file, _, part = fragment.removeprefix("ansible.builtin.").partition(".")
            fragment_class = importlib.import_module("ansible.plugins.doc_fragments." + file).ModuleDocFragment
            options = yaml.safe_load(getattr(fragment_class, part.upper() or "DOCUMENTATION"))["options"] | options
    return {key: {"aliases": o.get("aliases"), "choices": [str(c) for c in o.get("choices", [])]} for key, o in options.items()}


def run(case):
    name, args = case["module"], case["args"]
    if name == "shell":
        name, args = "command", args | {"_uses_shell": True}
    module = load(name)
    reader, writer = os.pipe()
    if os.fork() == 0:
        os.dup2(writer, 1)
        basic._ANSIBLE_ARGS = json.dumps({"ANSIBLE_MODULE_ARGS": args}).encode()
        basic._ANSIBLE_PROFILE = "legacy"
        try:
            module.main()
        except SystemExit:
            pass
        except Exception as error:
            print(json.dumps({"failed": True, "msg": repr(error)}))
        sys.stdout.flush()
        os._exit(0)
    os.close(writer)
    with os.fdopen(reader) as output:
        result = json.load(output)
    os.wait()
    return result


if sys.argv[1:2] == ["--arguments"]:
    json.dump({name: arguments(name) for name in sys.argv[2:]}, sys.stdout)
else:
    json.dump([run(case) for case in json.load(sys.stdin)], sys.stdout)

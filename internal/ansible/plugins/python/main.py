"""Runs the user's Ansible plug-ins for runner.

Requests come as lines of JSON on descriptor 3, and replies leave on descriptor 4. Each request has a thread, since
a plug-in may ask runner for a variable whose value needs another plug-in.
"""
import faulthandler
import json
import os
import shutil
import signal
import sys
import threading

HOME, CORE = sys.argv[1:3]
if os.path.dirname(CORE) not in sys.path:
    sys.path.insert(1, os.path.dirname(CORE))

import ansible

if not os.path.samefile(os.path.dirname(ansible.__file__ or "/"), CORE):
    sys.exit("%s is not a whole ansible-core that %s can import" % (CORE, sys.executable))

import runner_action
import runner_call
import runner_core
import runner_inventory
import runner_jinja

OPERATIONS = {
    "find": runner_core.find,
    "filter": runner_jinja.apply,
    "test": runner_jinja.apply,
    "lookup": runner_jinja.lookup,
    "inventory": runner_inventory.parse,
    "vars": runner_inventory.variables,
    "action": runner_action.run,
}


def serve(call, request):
    def work():
        runner_core.add_places(request["places"])
        return OPERATIONS[request["operation"]](call, request["body"])

    call.serve(work)


def main():
    faulthandler.enable()
    sys.dont_write_bytecode = True
    os.set_inheritable(3, False)
    os.set_inheritable(4, False)
    runner_core.start(sys.argv[3:])
    runner_jinja.start()
    runner_action.start()
    link = runner_call.Link(os.fdopen(4, "w"))
    for line in os.fdopen(3):
        message = json.loads(line)
        if "operation" in message:
            threading.Thread(target=serve, args=(link.open(message["id"]), message), daemon=True).start()
        else:
            link.deliver(message)
    # runner has gone. What a plug-in has started goes too.
    shutil.rmtree(HOME, ignore_errors=True)
    os.killpg(0, signal.SIGKILL)


main()

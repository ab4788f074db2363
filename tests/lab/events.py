"""Has Ansible print how each task ended, in the form of runner's --output json."""

import json

from ansible.plugins.callback import CallbackBase


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "stdout"
    CALLBACK_NAME = "events"

    def __init__(self):
        super().__init__()
        # A task's name is rendered only while its start is announced.
        self.names = {}

    def v2_playbook_on_task_start(self, task, is_conditional):
        self.names[task._uuid] = task.name

    def v2_playbook_on_handler_task_start(self, task):
        self.names[task._uuid] = task.name

    def report(self, ended, status):
        # Before 2.19, these attributes start with an underscore.
        prefix = "" if hasattr(ended, "task") else "_"
        task, host, result = (getattr(ended, prefix + name) for name in ("task", "host", "result"))
        name = self.names.get(task._uuid, task.name)
        event = {"event": "task", "task": name, "action": task.action, "host": host.name, "status": status, "result": result}
        self._display.display(json.dumps(event, default=str))

    def v2_runner_on_ok(self, result):
        self.report(result, "changed" if result.is_changed() else "ok")

    def v2_runner_on_failed(self, result, ignore_errors=False):
        self.report(result, "ignored" if ignore_errors else "failed")

    def v2_runner_on_skipped(self, result):
        self.report(result, "skipped")

    def v2_runner_on_unreachable(self, result):
        self.report(result, "unreachable")

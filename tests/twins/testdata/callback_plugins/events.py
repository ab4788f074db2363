"""Has Ansible print how each task ended, in the form of runner's --output json."""

import json

from ansible.plugins.callback import CallbackBase


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "stdout"
    CALLBACK_NAME = "events"

    def report(self, ended, status):
        event = {"event": "task", "task": ended.task.name, "host": ended.host.name, "status": status, "result": ended.result}
        self._display.display(json.dumps(event, default=str))

    def v2_runner_on_ok(self, result):
        self.report(result, "changed" if result.is_changed() else "ok")

    def v2_runner_on_failed(self, result, ignore_errors=False):
        self.report(result, "ignored" if ignore_errors else "failed")

    def v2_runner_on_skipped(self, result):
        self.report(result, "skipped")

    def v2_runner_on_unreachable(self, result):
        self.report(result, "unreachable")

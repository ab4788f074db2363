"""Evaluates each text of a JSON list as a variable's value, and writes what it comes to as Python prints it."""
import json

from ansible.errors import AnsibleUndefinedVariable
from ansible.plugins.action import ActionBase
from ansible.template import trust_as_template


class ActionModule(ActionBase):
    def verdict(self, text):
        try:
            return repr(self._templar.template(trust_as_template(text)))
        except AnsibleUndefinedVariable:
            return "undefined"
        except Exception:
            return "error"

    def run(self, tmp=None, task_vars=None):
        with open(self._task.args["file"], "r+") as file:
            verdicts = [self.verdict(text) for text in json.load(file)]
            file.seek(0)
            file.truncate()
            json.dump(verdicts, file)
        return {}

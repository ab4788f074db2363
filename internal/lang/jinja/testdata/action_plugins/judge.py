"""Evaluates each text of a JSON list as a variable's value, and writes what it comes to as Python prints it."""
import json

from ansible.errors import AnsibleUndefinedVariable
from ansible.plugins.action import ActionBase

try:
    from ansible.template import trust_as_template
except ImportError:  # before 2.19, every text is trusted
    trust_as_template = None


def with_lists(value):
    if isinstance(value, dict):
        return {key: with_lists(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [with_lists(item) for item in value]
    return value


class ActionModule(ActionBase):
    def verdict(self, text):
        try:
            if trust_as_template is None:
                shown = repr(with_lists(self._templar.template(text)))
                return shown.replace(self._templar.available_variables["omit"], "OMIT")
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

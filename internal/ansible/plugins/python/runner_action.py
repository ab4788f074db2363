"""Action plug-ins. Their modules, commands and files go back to runner, which has the connection."""
import os
import shlex
import sys
import types

from ansible import errors
from ansible.plugins import loader as loaders
from ansible.plugins.action import ActionBase
from ansible.plugins.connection import ConnectionBase
from ansible.template import Templar

import runner_core
import runner_values


class Become:
    """Stands for the become plug-in. runner's shell has become the user already, so it leaves a command as it is."""

    def __init__(self, request):
        self.name = self._load_name = request["become_method"]
        self.settings = {"become_user": request["become_user"]}

    def get_option(self, option, hostvars=None, playcontext=None):
        return self.settings[option]

    def build_become_command(self, cmd, shell):
        return cmd


def is_plugins_own(frame):
    """Ansible's own code also runs commands for a plug-in, as for its temporary folder. Those belong to the task's user."""
    if frame.f_code.co_name == "_low_level_execute_command":
        frame = frame.f_back
    return frame.f_globals is not globals() and not runner_core.is_in_core(frame.f_code.co_filename)


class Connection(ConnectionBase):
    transport = "ssh"
    has_pipelining = True

    def __init__(self, call, context, request):
        # 2.14 wants a standard input as the second argument.
        super().__init__(context, None, shell=loaders.shell_loader.get("sh"))
        self._shell.set_options()
        self.call = call
        self.transport = self._load_name = context.connection
        self.settings = {"host": context.remote_addr, "remote_addr": context.remote_addr, "port": context.port}
        self.settings["remote_user"] = context.remote_user
        self.environment = request["environment"]
        self.becomes = request["become"]
        self.is_other_user = request["other_user"]
        self.become = self.own_become = Become(request) if self.becomes else None
        self.action = None

    def ask(self, question, **body):
        return self.call.decode(self.call.ask(question, **body))

    def get_option(self, option, hostvars=None):
        return self.settings[option]

    def _connect(self):
        return self

    def exec_command(self, cmd, in_data=None, sudoable=True):
        caller = sys._getframe(1)
        if is_plugins_own(caller):
            refuse_changes(self.action)
            would_become = sudoable and caller.f_code.co_name == "_low_level_execute_command"
            if self.is_other_user and not would_become:
                self.ask("unsupported", what="runs a command as the login user in a task with become")
        ended = self.ask("run", command=cmd, input=in_data or "")
        return ended["status"], *(str.encode(ended[stream], errors="surrogateescape") for stream in ("stdout", "stderr"))

    def put_file(self, in_path, out_path):
        self.ask("put", here=in_path, there=out_path)

    def fetch_file(self, in_path, out_path):
        os.makedirs(os.path.dirname(os.path.abspath(out_path)), exist_ok=True)
        self.ask("fetch", there=in_path, here=out_path)

    def reset(self):
        self.ask("reset")

    def close(self):
        pass


def refuse_changes(action):
    """runner has reached the host by the time that a plug-in runs, so a plug-in cannot choose another way."""
    connection, task = action._connection, action._task
    if not isinstance(connection, Connection):
        raise errors.AnsibleError("it opens a connection of its own, and connection plug-ins are not run")
    switches = {bool(task.become), bool(action._play_context.become)}
    changed = {
        "become": switches != {connection.becomes} or task.become_user or connection.become is not connection.own_become,
        "environment": task.environment != [connection.environment],
    }
    for keyword in filter(changed.get, changed):
        connection.ask("unsupported", what="sets %s itself" % keyword)


def call_module(action, name, args):
    refuse_changes(action)
    result = action._connection.ask("module", name=name, args=args, check_mode=bool(action._task.check_mode))
    result["invocation"] = {"module_args": dict(args)}
    return result


def as_task(action, name, args):
    """Turns what Ansible's actions tell their modules into what a task would say."""
    short = name.removeprefix("ansible.legacy.").removeprefix("ansible.builtin.")
    if short == "command":
        name = "ansible.builtin.shell" if args.pop("_uses_shell", False) else name
        if "_raw_params" in args:
            args["cmd"] = args.pop("_raw_params")
    if short in ("copy", "unarchive"):
        args["remote_src"] = True
    if short == "stat":
        args.pop("get_size", None)
    if short in ("copy", "file") and args.get("_original_basename"):
        key = "dest" if "dest" in args else "path"
        if args[key].endswith("/") or action._connection.exec_command("test -d " + shlex.quote(args[key]))[0] == 0:
            args[key] = os.path.join(args[key], args["_original_basename"])
    args.pop("_original_basename", None)
    return name


def execute_module(action, module_name=None, module_args=None, *_, **__):
    args = dict(action._task.args if module_args is None else module_args)
    return call_module(action, as_task(action, module_name or action._task.action, args), args)


def fix_permissions(action, remote_paths, remote_user=None, execute=True):
    """Files are sent as the task's own user, who can read them already."""
    if execute:
        action._remote_chmod(remote_paths, "u+x")
    return remote_paths


def copy(action, tmp=None, task_vars=None):
    return call_module(action, "ansible.builtin.copy", action._task.args)


def replace_copy(action_class, **_):
    """Many plug-ins end by handing a file to Ansible's copy, and runner's own needs fewer round trips.

    This waits for Ansible to load the class, since a copy.py of the user's gets the same name among Python's modules.
    """
    file = getattr(sys.modules.get(action_class.__module__), "__file__", None) or ""
    if runner_core.is_in_core(file) and os.path.basename(file) == "copy.py":
        action_class.run = copy


def start():
    ActionBase._execute_module = execute_module
    ActionBase._fixup_perms2 = fix_permissions
    ActionBase.__init_subclass__ = classmethod(replace_copy)


def play_context(request, variables):
    from ansible.playbook.play_context import PlayContext

    context = PlayContext()
    context.connection = "local" if request["local"] else "ssh"
    context.check_mode, context.diff, context.become = request["check_mode"], request["diff"], request["become"]
    target = variables["hostvars"].get(request["host"], {}) if request["delegated"] else variables
    context.remote_addr = target.get("ansible_host", request["host"])
    context.remote_user, context.port = target.get("ansible_user"), target.get("ansible_port")
    return context


def new_task(request, variables, loader):
    from ansible.playbook.task import Task

    class RunningTask(Task):
        def get_search_path(self):
            return list(variables.get("ansible_search_path", [request["dir"]]))

    task = RunningTask()
    task.set_loader(loader)
    task.action, task.args = request["task"], request["args"]
    task.check_mode, task.diff, task.become, task.become_user = request["check_mode"], request["diff"], request["become"], None
    task.environment = [dict(request["environment"])]
    task.delegate_to = request["host"] if request["delegated"] else None
    task._resolved_action = request["task"]
    if "role_path" in variables:
        name = variables.get("role_name")
        task._role = types.SimpleNamespace(_role_path=variables["role_path"], _role_name=name, get_name=lambda *_, **__: name)
    return task


def run(call, body):
    request = call.decode(body)
    variables = runner_values.Variables(request["variables"])
    loader = runner_core.data_loader(request["dir"])
    context = play_context(request, variables)
    action = loaders.action_loader.get(
        request["name"], task=new_task(request, variables, loader), connection=Connection(call, context, request),
        play_context=context, loader=loader, templar=Templar(loader, variables=variables), shared_loader_obj=loaders)
    action._connection.action = action
    try:
        result = action.run(task_vars=variables)
    except (errors.AnsibleActionFail, errors.AnsibleActionSkip) as ended:
        result = dict(ended.result_contribution if hasattr(ended, "result_contribution") else ended.result)
        result.setdefault("msg", ended.message)
    finally:
        action.cleanup()
        loader.cleanup_all_tmp_files()
    if not isinstance(result, dict):
        raise errors.AnsibleError("it did not return a map")
    return call.encode({key: item for key, item in result.items() if key not in ("exception", "invocation")})

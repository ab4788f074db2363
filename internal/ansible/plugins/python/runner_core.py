"""Sets ansible-core up as a library, and finds plug-ins with its loaders."""
import functools
import os
import threading

import ansible
import jinja2
from ansible.parsing import vault
from ansible.parsing.dataloader import DataLoader
from ansible.plugins import loader as loaders
from ansible.utils.collection_loader import AnsibleCollectionConfig
from ansible.utils.display import Display

from runner_call import current

# Ansible's loaders are not made for threads.
loading = threading.RLock()
places = set()
playbook_dirs = []
# Ansible opens no vault unless it has a password. The real ones stay in runner, which does the opening.
NO_PASSWORDS = [("default", vault.VaultSecret(b"none"))]
OF_JINJA = {"filter": jinja2.defaults.DEFAULT_FILTERS, "test": jinja2.defaults.DEFAULT_TESTS}


def start(collections_paths):
    find_collections_in(collections_paths)
    for kind in (loaders.PluginLoader, loaders.Jinja2Loader):
        kind.get_with_context = alone(kind.get_with_context)
    loaders.PluginLoader.find_plugin_with_context = alone(loaders.PluginLoader.find_plugin_with_context)
    Display.warning = warn
    Display.error_as_warning = lambda self, msg, exception, **_: warn(self, "%s %s" % (msg or "", exception))
    Display.deprecated = lambda *_, **__: None
    vault.VaultLib.decrypt_and_get_vault_id = decrypt
    if hasattr(vault, "VaultSecretsContext"):
        vault.VaultSecretsContext.initialize(vault.VaultSecretsContext(NO_PASSWORDS))


def find_collections_in(paths):
    if hasattr(loaders, "init_plugin_loader"):
        loaders.init_plugin_loader(paths)
    else:
        # 2.14 has installed a finder by now, with only the settings' folders.
        settings = loaders.C
        loaders._AnsibleCollectionFinder(paths + settings.COLLECTIONS_PATHS, settings.COLLECTIONS_SCAN_SYS_PATH)._install()


def alone(function):
    @functools.wraps(function)
    def locked(*args, **kwargs):
        with loading:
            return function(*args, **kwargs)

    return locked


def warn(_display, msg, *_, **__):
    if hasattr(current, "call"):
        current.call.warnings.append(str(msg).strip())


def decrypt(_vault, vaulttext, *_, **__):
    text = current.call.decode(current.call.ask("decrypt", text=vaulttext))
    return (str.encode(text, errors="surrogateescape"),) + NO_PASSWORDS[0]


@alone
def add_places(given):
    for kind, folder in given:
        if (kind, folder) in places:
            continue
        places.add((kind, folder))
        jinja_plugin.cache_clear()
        if kind == "collections":
            playbook_dirs.append(os.path.dirname(folder))
            AnsibleCollectionConfig.playbook_paths = playbook_dirs
        else:
            loader_of(kind).add_directory(folder)


def loader_of(kind):
    return getattr(loaders, {"modules": "module"}.get(kind, kind) + "_loader")


@functools.cache
def jinja_plugin(kind, name):
    """Ansible goes through all of a collection's files each time that it is asked for one filter."""
    try:
        return loader_of(kind).get(name)
    except KeyError:
        return None


def data_loader(folder):
    loader = DataLoader()
    loader.set_vault_secrets(NO_PASSWORDS)
    loader.set_basedir(folder)
    return loader


def is_in_core(file):
    return file.startswith(os.path.dirname(ansible.__file__) + os.sep)


def find(call, body):
    """Loads a plug-in without running it. The answer is null if there is none."""
    request = call.decode(body)
    kind, name = request["kind"], request["name"]
    if kind in OF_JINJA:
        plugin = jinja_plugin(kind, name)
        file = plugin and plugin._original_path
    else:
        plugin, context = loader_of(kind).get_with_context(name, class_only=True)
        file = context.plugin_resolved_path
    if plugin is None:
        return call.encode({"file": "Jinja", "in_core": True} if name in OF_JINJA.get(kind, ()) else None)
    return call.encode({"file": file, "in_core": is_in_core(file), "runs_once": bool(getattr(plugin, "BYPASS_HOST_LOOP", False))})

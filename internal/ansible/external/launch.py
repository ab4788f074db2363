"""Runs one module. The file named first has a zip in base64 on each line, and the arguments come on standard input."""
import sys

sys.path[:] = [folder for folder in sys.path if folder]
import base64
import io
import resource
import runpy
import zipfile


def unpack(library):
    files = {}
    with open(library, "rb") as lines:
        for line in lines:
            part = zipfile.ZipFile(io.BytesIO(base64.b64decode(line)))
            files.update((name, part.read(name)) for name in part.namelist())
    for name in list(files):
        while "/" in name:
            name = name.rpartition("/")[0]
            files.setdefault(name + "/__init__.py", b"")
    with zipfile.ZipFile(library, "w") as merged:
        for name in files:
            merged.writestr(zipfile.ZipInfo(name), files[name])


def main(library, name, most_files):
    if int(most_files):
        hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard, int(most_files)), hard))
    unpack(library)
    del sys.argv[1:]
    sys.path.insert(0, library)
    arguments = getattr(sys.stdin, "buffer", sys.stdin).read()
    from ansible.module_utils import basic

    basic._ANSIBLE_ARGS = arguments
    basic._ANSIBLE_PROFILE = "legacy"
    # A module needs these two names to start itself again under another Python.
    runpy.run_module(name, {"_module_fqn": name, "_modlib_path": library}, "__main__", True)


main(*sys.argv[1:])

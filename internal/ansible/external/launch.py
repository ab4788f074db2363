"""Runs one module. Its library is a zip that holds it and its module_utils, and comes as pieces in base64, one on each line."""
import sys

sys.path[:] = [folder for folder in sys.path if folder]
import binascii
import resource
import runpy


def unpack(pieces):
    return b"".join(binascii.a2b_base64(piece) for piece in pieces)


def run_module(library, name, most_files, arguments):
    if int(most_files):
        hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard, int(most_files)), hard))
    del sys.argv[1:]
    sys.path.insert(0, library)
    from ansible.module_utils import basic

    basic._ANSIBLE_ARGS = arguments
    basic._ANSIBLE_PROFILE = "legacy"
    # A module needs these two names to start itself again under another Python.
    runpy.run_module(name, {"_module_fqn": name, "_modlib_path": library}, "__main__", True)


def run_once(library, name, most_files):
    """The file has the pieces, and the arguments come on standard input."""
    with open(library, "rb") as pieces:
        packed = unpack(pieces)
    with open(library, "wb") as file:
        file.write(packed)
    run_module(library, name, most_files, getattr(sys.stdin, "buffer", sys.stdin).read())

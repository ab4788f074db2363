"""Ends a fork as Python ends a program, but leaves the resident's own modules standing. Taking those apart costs more than most tasks."""
import atexit
import ctypes
import gc
import io
import sys

# Unlike os._exit, it lets the libraries that are written in C finish too.
c_exit = ctypes.PyDLL(None).exit


def status_of(program):
    try:
        program()
    except SystemExit as end:
        if end.code is None or isinstance(end.code, int):
            return (end.code or 0) & 0xFF
        print(end.code, file=sys.stderr)
        return 1
    except BaseException:
        sys.excepthook(*sys.exc_info())
        return 1
    return 0


def flush(files):
    for file in files:
        try:
            file.flush()
        except Exception:
            pass  # It is closed, or is not for writing.


def new_files():
    """The resident's objects are frozen, and so are not among these."""
    return [item for item in gc.get_objects() if issubclass(type(item), (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom))]


def run_to_end(program):
    inherited = set(sys.modules)
    status = status_of(program)
    if "threading" in sys.modules:
        sys.modules["threading"]._shutdown()
    atexit._run_exitfuncs()
    flush(new_files())
    for name in set(sys.modules) - inherited:
        del sys.modules[name]
    gc.collect()
    flush([sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__])
    c_exit(status)

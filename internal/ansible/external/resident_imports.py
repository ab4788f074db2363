"""Imports from a module's library, which is a file in memory. Each source is compiled once for all forks."""
import ctypes
import marshal
import os
import sys
import zipimport
from importlib.machinery import SourceFileLoader
from importlib.util import spec_from_file_location

CLOSE_ON_EXEC = 1


def memory_file(content):
    """Returns a descriptor, and a path under which this user's other processes can open it too."""
    # Some builds of Python have no os.memfd_create.
    descriptor = ctypes.CDLL(None).memfd_create(b"runner", CLOSE_ON_EXEC)
    path = "/proc/%d/fd/%d" % (os.getpid(), descriptor)
    with open(path, "r+b") as file:
        file.write(content)
    return descriptor, path


class Compiled:
    """The code of each source. A fork hands back what it has had to compile."""

    def __init__(self):
        self.code = {}
        self.descriptor, self.inbox = memory_file(b"")

    def get(self, name, source, path):
        key = (name, source)
        if key not in self.code:
            self.code[key] = compile(source, path, "exec", dont_inherit=True)
            self.hand_back(key)
        return self.code[key]

    def hand_back(self, key):
        try:
            with open(self.inbox, "ab", 0) as inbox:
                inbox.write(marshal.dumps((key, self.code[key])))
        except OSError:
            pass  # The module has given up its rights.

    def collect(self):
        with open(self.inbox, "r+b") as inbox:
            try:
                while True:
                    key, code = marshal.load(inbox)
                    self.code.setdefault(key, code)
            except (EOFError, ValueError, TypeError):
                inbox.truncate(0)


class LibraryLoader(SourceFileLoader):
    def __init__(self, name, path, library):
        super().__init__(name, path)
        self.library = library

    def get_data(self, path):
        return self.library.archive.get_data(path)

    def get_code(self, name):
        return self.library.compiled.get(self.name, self.get_data(self.path), self.path)


class Library:
    """A finder for sys.meta_path. Python's own would compile each file of a zip twice, in each fork."""

    def __init__(self, content, compiled):
        self.descriptor, self.path = memory_file(content)
        self.archive = zipimport.zipimporter(self.path)
        self.compiled = compiled
        sys.path_importer_cache[self.path] = self.archive

    def find_spec(self, name, path=None, target=None):
        if name.partition(".")[0] not in ("ansible", "ansible_collections"):
            return None
        stem = self.path + "/" + name.replace(".", "/")
        for file, folders in ((stem + "/__init__.py", [stem]), (stem + ".py", None)):
            if self.has(file):
                return spec_from_file_location(name, file, loader=LibraryLoader(name, file, self), submodule_search_locations=folders)
        return None

    def has(self, file):
        try:
            self.archive.get_data(file)
        except OSError:
            return False
        return True

    def import_basic(self):
        """Imports what every module starts with. It is the same in all libraries of one resident."""
        sys.meta_path.insert(0, self)
        import ansible.module_utils.basic

        sys.meta_path.remove(self)

    def install(self):
        sys.meta_path.insert(0, self)
        sys.modules["ansible"].__path__ = [self.path + "/ansible"]

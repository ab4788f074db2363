"""Tells whether a Python that started now would be the same as this one."""
import os
import shutil
import site
import sys

# What the C library, the loader and OpenSSL read once in a process.
READ_AT_START = """/etc/ld.so.cache /etc/ld.so.preload /etc/localtime /etc/nsswitch.conf /etc/host.conf /etc/gai.conf /etc/selinux/config
/usr/lib/locale /usr/lib/locale/locale-archive /etc/ssl/openssl.cnf /etc/pki/tls/openssl.cnf /etc/crypto-policies/state/current""".split()

RIGHTS = (b"Uid", b"Gid", b"Groups", b"Umask", b"Cap", b"NoNewPrivs", b"Seccomp", b"Cpus_allowed")


def or_none(function, *args):
    try:
        return function(*args)
    except OSError:
        return None


def read_file(path):
    with open(path, "rb", 0) as file:
        return file.read()


def version_of(path):
    info = or_none(os.stat, path)
    return info and (info.st_dev, info.st_ino, info.st_size, info.st_mtime_ns, info.st_ctime_ns)


def place_of(path):
    info = or_none(os.stat, path)
    return info and (info.st_dev, info.st_ino)


def login_of(shell):
    """Returns what a shell would hand down to a program."""
    folder = "/proc/%d/" % shell
    rights = [line for line in read_file(folder + "status").splitlines() if line.startswith(RIGHTS)]
    # sudo's command has a nonce in it.
    variables = sorted(entry for entry in read_file(folder + "environ").split(b"\0") if not entry.startswith(b"SUDO_COMMAND="))
    settings = [or_none(read_file, folder + name) for name in ("limits", "cgroup", "oom_score_adj", "attr/current")]
    places = [place_of(folder + name) for name in ("cwd", "root", "ns/mnt", "ns/net", "ns/uts", "ns/ipc")]
    return rights, variables, settings, places, os.getpriority(os.PRIO_PROCESS, shell)


def first_program(names):
    return next(filter(None, map(shutil.which, names)), "")


def is_started_by(names):
    """Is false for a wrapper, which may choose another Python next time."""
    return place_of(first_program(names)) == place_of("/proc/self/exe")


def mapped_files():
    fields = (line.split(None, 5) for line in os.fsdecode(read_file("/proc/self/maps")).splitlines())
    return {line[5] for line in fields if len(line) == 6 and line[5].startswith("/")}


def is_in_the_way():
    """Says that a command could stumble over this process: its files may be on a disk that is to be unmounted, or be written over."""
    return any(not file.startswith(("/usr/", "/lib", "/etc/")) or file.startswith("/usr/local/") for file in mapped_files())


def python_files(program):
    """Lists the files that have made this Python what it is, and the folders in which a new one would."""
    folders = set(sys.path + site.getsitepackages() + [site.getusersitepackages()])
    files = {program} | folders | mapped_files() | set(READ_AT_START)
    for folder in folders:
        files.update(os.path.join(folder, name) for name in or_none(os.listdir, folder) or () if name.endswith(".pth"))
    files.update(os.path.join(os.path.dirname(program), name) for name in ("pyvenv.cfg", "../pyvenv.cfg"))
    for module in list(sys.modules.values()):
        file = getattr(module, "__dict__", {}).get("__file__")
        if isinstance(file, str) and not file.startswith("/proc/"):
            files.add(file)
    return list(files)


class State:
    def __init__(self, names, shell):
        self.names = names
        self.files = python_files(first_program(names))
        self.at_start = self.now(shell)

    def now(self, shell):
        return first_program(self.names), login_of(shell), [version_of(file) for file in self.files]

    def holds_for(self, shell):
        return self.now(shell) == self.at_start

"""Stays on a host with module_utils imported, and forks for each module. transport.Fork describes what is said on its two streams."""
import gc
import json
import os
import select
import signal
import subprocess
import sys
import time

STARTED, STARTED_IN_THE_WAY, OUTDATED = range(3)
MOST_LIBRARIES = 64
STOP_GRACE = 2


def reply(request, status, output=b""):
    data = memoryview(b"%s\n%s %d\n" % (output, request["nonce"].encode(), status))
    while data:
        data = data[os.write(1, data):]


def become_fork(pipes, own):
    """Leaves the process as a new Python would find it: with a session of its own, an input that has ended, and no other open file."""
    os.setsid()
    gc.enable()
    signal.set_wakeup_fd(-1)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    for target, descriptor in enumerate((pipes[0][0], pipes[1][1], pipes[2][1])):
        os.dup2(descriptor, target)
    for descriptor in own + [end for pipe in pipes for end in pipe]:
        os.close(descriptor)


def drain(descriptor):
    """Has cat go on reading what a daemon writes, which would otherwise die of SIGPIPE."""
    subprocess.call("exec 3<&0; cat <&3 >/dev/null 2>&1 &", shell=True, env={"PATH": os.defpath},
                    stdin=descriptor, start_new_session=True)


class Fork:
    """Follows a module to its end."""

    def __init__(self, pid, streams, request):
        self.pid = pid
        self.request = request
        self.output = {stream: bytearray() for stream in streams}
        self.open = list(streams)
        self.status = None
        self.stopped = False

    def follow(self, wake):
        # When the connection is gone, the module goes on, as a command does.
        others = [wake, 0]
        while self.status is None:
            ready = self.read(others, None)
            if wake in ready:
                os.read(wake, 4096)
                self.reap()
            if 0 in ready:
                others.remove(0)
                if os.read(0, 1):
                    self.stop()
        self.linger()

    def linger(self):
        enough = time.monotonic() + self.request["linger"]
        while self.open and not self.stopped and time.monotonic() < enough and self.read([], self.request["quiet"]):
            pass
        for stream in self.open:
            drain(stream)

    def read(self, others, timeout):
        ready = select.select(self.open + others, [], [], timeout)[0]
        for stream in set(ready) & set(self.open):
            piece = os.read(stream, 1 << 16)
            self.output[stream] += piece
            if not piece:
                self.open.remove(stream)
            if len(self.output[stream]) > self.request["limit"]:
                self.stop()
        return ready

    def reap(self):
        while self.status is None:
            pid, status = os.waitpid(-1, os.WNOHANG)
            if pid == 0:
                return
            if pid == self.pid:
                self.status = 128 + os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)

    def signal(self, number):
        """Reports whether any process got it. The fork may not have made its group yet."""
        for target in [-self.pid] + [self.pid] * (self.status is None):
            try:
                os.kill(target, number)
                return True
            except OSError:
                pass
        return False

    def stop(self):
        self.stopped = True
        enough = time.monotonic() + STOP_GRACE
        self.signal(signal.SIGTERM)
        while self.signal(0) and time.monotonic() < enough:
            time.sleep(0.01)
            self.reap()
        self.signal(signal.SIGKILL)


class Resident:
    def __init__(self, names):
        self.names = names
        self.pieces = {}
        self.libraries = {}
        self.compiled = Compiled()
        self.state = None
        self.started = STARTED
        self.wake = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        signal.set_wakeup_fd(self.wake[1], warn_on_full_buffer=False)

    def receive(self):
        """Returns the next request, and its library."""
        # An empty line is a call to stop that has come too late.
        line = next((line for line in iter(sys.stdin.buffer.readline, b"") if line.strip()), None)
        if line is None:
            os._exit(0)
        request = json.loads(line)
        for name in request["sent"]:
            self.pieces[name] = sys.stdin.buffer.readline()
        request["stdin"] = sys.stdin.buffer.read(request["size"])
        if len(request["stdin"]) != request["size"]:
            os._exit(1)
        parts = tuple(request["parts"])
        if parts not in self.libraries:
            self.libraries[parts] = Library(unpack(self.pieces[name] for name in parts), self.compiled)
        return request, self.libraries[parts]

    def admit(self, request, library):
        if self.state is None:
            library.import_basic()
            self.state = State(self.names, request["shell"])
            self.started = STARTED_IN_THE_WAY if is_in_the_way() else STARTED
            sys.stdout.flush()
        elif len(self.libraries) > MOST_LIBRARIES or not self.state.holds_for(request["shell"]):
            reply(request, OUTDATED)
            os._exit(0)
        reply(request, self.started)

    def serve_one(self):
        """Returns the arguments of run_module in the fork, and None here."""
        request, library = self.receive()
        self.admit(request, library)
        pipes = [os.pipe() for _ in range(3)]
        # A collection in the fork would otherwise touch, and so copy, every page.
        gc.freeze()
        pid = os.fork()
        if pid == 0:
            become_fork(pipes, [*self.wake, self.compiled.descriptor] + [other.descriptor for other in self.libraries.values()])
            library.install()
            return (library.path, *request["args"], request["stdin"])
        for descriptor in (*pipes[0], pipes[1][1], pipes[2][1]):
            os.close(descriptor)
        fork = Fork(pid, [pipes[1][0], pipes[2][0]], request)
        fork.follow(self.wake[0])
        for stream, output in fork.output.items():
            os.close(stream)
            reply(request, fork.status or 0, output)
        self.compiled.collect()
        return None


def reside(names):
    """names are those of the programs of which the first on PATH was started. To end without a word is to decline."""
    if not is_started_by(names):
        os._exit(1)
    # Collecting would only slow the imports down, since they all stay.
    gc.disable()
    resident = Resident(names)
    module = None
    while module is None:
        module = resident.serve_one()
    run_to_end(lambda: run_module(*module))

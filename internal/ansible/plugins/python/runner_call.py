"""One request from runner: the questions that it puts back, and how it ends."""
import json
import os
import queue
import threading
import traceback

import ansible
import jinja2
from ansible import errors, template

import runner_values

current = threading.local()


class Refused(errors.AnsibleError):
    """runner's own error, which it finds again by its number."""

    def __init__(self, failure):
        super().__init__(failure["message"])
        self.failure = failure


class Unreachable(Refused, errors.AnsibleConnectionFailure):
    pass


class Link:
    def __init__(self, replies):
        self.replies = replies
        self.writing = threading.Lock()
        self.calls = {}

    def open(self, number):
        self.calls[number] = Call(self, number)
        return self.calls[number]

    def deliver(self, answer):
        self.calls[answer["id"]].answers.put(answer)

    def send(self, message):
        line = json.dumps(message) + "\n"
        with self.writing:
            self.replies.write(line)
            self.replies.flush()


class Call:
    def __init__(self, link, number):
        self.link = link
        self.number = number
        self.answers = queue.SimpleQueue()
        self.asking = threading.Lock()
        self.warnings = []
        # failures holds runner's errors by their numbers, and stand_ins the objects that were made for them.
        self.failures = {}
        self.stand_ins = {}

    def decode(self, data):
        return runner_values.decode(self, data)

    def encode(self, value, templates=False):
        return runner_values.Encoder(self, templates).encode(value)

    def ask(self, question, **body):
        """Returns runner's answer, still encoded."""
        message = {"id": self.number, "question": question, "body": self.encode(body)}
        with self.asking:
            if self.number not in self.link.calls:
                raise errors.AnsibleError("a plug-in has kept the variables of an earlier call, and they are gone")
            self.link.send(message)
            answer = self.answers.get()
        if "failure" in answer:
            self.fail(answer["failure"])
        return answer["body"]

    def fail(self, failure):
        raise (Unreachable if failure["unreachable"] else Refused)(failure)

    def serve(self, work):
        current.call = self
        reply = {"id": self.number, "warnings": self.warnings}
        try:
            reply["body"] = work()
        except BaseException as error:  # sys.exit() too ends only this call.
            reply["error"] = describe(error)
        with self.asking:
            del self.link.calls[self.number]
            self.link.send(reply)


def causes(error):
    chain = []
    while error is not None and not any(error is earlier for earlier in chain):
        chain.append(error)
        error = error.__cause__ or getattr(error, "__dict__", {}).get("orig_exc")
    return chain


def describe(error):
    undefined = isinstance(error, (errors.AnsibleUndefinedVariable, jinja2.UndefinedError))
    if runner_values.MARKS_TRUST:
        # Since 2.19, only the use of an undefined value gives one. Any other error stays an error.
        marker = getattr(error, "source", None) if undefined else None
        undefined = isinstance(marker, template.AnsibleUndefined)
        error = error if marker is None else marker._as_exception()
    chain = causes(error)
    described = {"message": message_of(chain), "place": place_of(chain[-1]), "undefined": undefined}
    for cause in chain:
        if isinstance(cause, Refused):
            described["failure"] = cause.failure["number"]
    return described


def message_of(chain):
    text = ""
    for error in chain:
        said = str(error)
        if not isinstance(error, (errors.AnsibleError, jinja2.TemplateError)):
            said = "%s: %s" % (type(error).__name__, said)
        if str(error) not in text or not text:
            text = (text.rstrip(".") + ": " + said) if text else said
    return text


def place_of(error):
    """The last line of the user's own code that the error has passed."""
    others = tuple(os.path.dirname(file) + os.sep for file in (__file__, ansible.__file__, jinja2.__file__))
    library = os.path.dirname(os.__file__)
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        in_library = frame.filename.startswith(library) and "-packages" not in frame.filename
        if not in_library and not frame.filename.startswith(others + ("<",)):
            return "%s line %d" % (frame.filename, frame.lineno)
    return ""

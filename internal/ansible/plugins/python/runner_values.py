"""Values on their way to and from runner. Every JSON object is a tag with its content; wire.go lists them."""
import base64
import copy
import datetime
import os
import secrets
from collections import abc

import jinja2
from ansible import errors, template

# Since 2.19, only a text that is marked as trusted is a template. Before, every text was one unless it was marked as unsafe.
MARKS_TRUST = hasattr(template, "trust_as_template")
if MARKS_TRUST:
    from ansible._internal._templating._utils import Omit as OMIT
    from ansible.parsing.vault import EncryptedString as Encrypted
else:
    from ansible.parsing.yaml.objects import AnsibleVaultEncryptedUnicode as Encrypted
    from ansible.utils.unsafe_proxy import wrap_var

    OMIT = "__omit_place_holder__" + secrets.token_hex(20)


def has_jinja(text):
    return "{{" in text or "{%" in text or "{#" in text


def as_data(text):
    return text if MARKS_TRUST or not has_jinja(text) else wrap_var(text)


def as_template(text):
    return template.trust_as_template(text) if MARKS_TRUST else text


def is_template(text):
    trusted = template.is_trusted_as_template(text) if MARKS_TRUST else not hasattr(text, "__UNSAFE__")
    return trusted and has_jinja(text)


def decode(call, data):
    if isinstance(data, str):
        return as_data(data)
    if isinstance(data, list):
        return [decode(call, item) for item in data]
    if not isinstance(data, dict):
        return data
    ((tag, content),) = data.items()
    if tag == "map":
        return {decode(call, key): decode(call, item) for key, item in zip(content[::2], content[1::2])}
    if tag == "tuple":
        return tuple(decode(call, content))
    if tag == "lazy":
        return Lazy(call, content)
    if tag == "failure":
        return stand_in(call, content)
    return SCALARS[tag](content)


SCALARS = {
    "float": float,
    "bytes": lambda text: as_data(base64.b64decode(text).decode(errors="surrogateescape")),
    "date": datetime.date.fromisoformat,
    "datetime": datetime.datetime.fromisoformat,
    "template": as_template,
    "omit": lambda _: OMIT,
}


def stand_in(call, failure):
    """The object for a value that runner could not work out. It fails only when it is used."""
    if not failure["undefined"]:
        thing = Broken(call, failure)
    elif MARKS_TRUST:
        thing = template.AnsibleUndefined(hint=failure["message"], _no_template_source=True)
    else:
        thing = template.AnsibleUndefined(hint=failure["message"], exc=errors.AnsibleUndefinedVariable)
    call.stand_ins[id(thing)] = (thing, failure["number"])
    return thing


class Broken:
    def __init__(self, call, failure):
        self._fail = lambda: call.fail(failure)

    def _use(self, *_):
        self._fail()

    __str__ = __repr__ = __bool__ = __len__ = __iter__ = __getitem__ = __contains__ = __eq__ = __lt__ = __gt__ = __hash__ = _use
    __int__ = __float__ = __add__ = __radd__ = _use


ABSENT = object()


class Lazy(abc.MutableMapping):
    """A map whose entries runner works out when they are read, such as hostvars. Changes stay in Python."""

    # Without this, Ansible before 2.19 would go through all entries in search of templates.
    __UNSAFE__ = True

    def __init__(self, call, number):
        self._call = call
        self._number = number
        self._read = {}
        self._changed = {}

    def _decode(self, data):
        return self._call.decode(data)

    def _fetch(self, key):
        found = self._call.ask("get", map=self._number, key=key)
        return self._decode(found[0]) if found else ABSENT

    def __getitem__(self, key):
        if key not in self._changed and key not in self._read:
            self._read[key] = self._fetch(key) if isinstance(key, str) else ABSENT
        item = self._changed[key] if key in self._changed else self._read[key]
        if item is ABSENT:
            raise KeyError(key)
        return item

    def __setitem__(self, key, item):
        self._changed[key] = item

    def __delitem__(self, key):
        self._changed[key] = ABSENT

    def _keys(self):
        keys = dict.fromkeys(self._call.decode(self._call.ask("keys", map=self._number)) + list(self._changed))
        return [key for key in keys if self._changed.get(key) is not ABSENT]

    def __iter__(self):
        return iter(self._keys())

    def __len__(self):
        return len(self._keys())

    def __repr__(self):
        return repr(dict(self))

    def copy(self):
        other = copy.copy(self)
        other._changed = dict(self._changed)
        return other

    def __deepcopy__(self, memo):
        other = self.copy()
        other._read = {}
        return other

    def __or__(self, entries):
        other = self.copy()
        other.update(entries)
        return other

    def __ror__(self, entries):
        other = self.copy()
        other.update({key: item for key, item in entries.items() if key not in self})
        return other


class Variables(Lazy):
    """A task's variables. Ansible hands them over as they are written, so one that fails does so only when it is rendered."""

    def __init__(self, lazy):
        super().__init__(lazy._call, lazy._number)
        self._read.update(runner_enter=ABSENT, runner_failure=ABSENT)
        if not MARKS_TRUST:
            self._changed["omit"] = OMIT

    def __bool__(self):
        return True

    def _fetch(self, key):
        return Lazy(self._call, self._number) if key == "vars" else super()._fetch(key)

    def _decode(self, data):
        if not isinstance(data, dict) or "failure" not in data:
            return super()._decode(data)
        failure = data["failure"]
        self._call.failures[failure["number"]] = failure
        return as_template("{{ runner_failure(%d) }}" % failure["number"])


class Encoder:
    """With templates, a text that Ansible would render is tagged as one. Without, every text is data."""

    def __init__(self, call, templates):
        self.call = call
        self.templates = templates

    def encode(self, value):
        if id(value) in self.call.stand_ins:
            return {"failure": self.call.stand_ins[id(value)][1]}
        if isinstance(value, jinja2.Undefined):
            value._fail_with_undefined_error()
        if value is OMIT or isinstance(value, str) and value == OMIT:
            return {"omit": True}
        if value is None or isinstance(value, (bool, int)):
            return value
        if isinstance(value, float):
            return {"float": repr(float(value))}
        if isinstance(value, (str, bytes)):
            return self.text(value)
        if isinstance(value, (Encrypted, os.PathLike)):
            return self.text(str(value))
        if isinstance(value, datetime.date):
            return {"datetime" if isinstance(value, datetime.datetime) else "date": value.isoformat()}
        return self.container(value)

    def text(self, value):
        if isinstance(value, str) and self.templates and is_template(value):
            return {"template": value}
        data = value if isinstance(value, bytes) else str.encode(value, errors="surrogateescape")
        try:
            return bytes.decode(data)
        except UnicodeDecodeError:
            return {"bytes": base64.b64encode(data).decode()}

    def container(self, value):
        if isinstance(value, Lazy) and not value._changed:
            return {"lazy": value._number}
        if isinstance(value, abc.Mapping):
            return {"map": [part for key, item in value.items() for part in (self.key(key), self.encode(item))]}
        if isinstance(value, tuple):
            return {"tuple": [self.encode(item) for item in value]}
        if isinstance(value, (abc.Sequence, abc.Set, abc.Iterator, abc.MappingView)):
            return [self.encode(item) for item in value]
        raise errors.AnsibleError("it gave an object of the class %s, and only data can leave Python" % type(value).__name__)

    def key(self, key):
        return Encoder(self.call, False).encode(key) if self.templates else self.encode(key)

"""Writes pprof and spark files from their field tables, without the program's own schemas."""

import struct

START_MS = 1_700_000_000_000


def varint(value):
    value &= 2**64 - 1
    more = value >> 7
    return bytes([value & 0x7F | 0x80]) + varint(more) if more else bytes([value])


def field(number, value):
    """An int, a float, a text, or a message's bytes. A list repeats the field."""
    if isinstance(value, list):
        return b"".join(field(number, item) for item in value)
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    if isinstance(value, float):
        return varint(number << 3 | 1) + struct.pack("<d", value)
    value = value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(value)) + value


def message(*pairs):
    """From alternating numbers and values."""
    return b"".join(field(number, value) for number, value in zip(pairs[::2], pairs[1::2]))


def packed(values):
    return b"".join(varint(v) if isinstance(v, int) else struct.pack("<d", v) for v in values)


class Pprof:
    """A stack is "root;leaf", where "outer+inner" is one location and "name:12" has a line."""

    def __init__(self, *types):
        self.strings, self.functions, self.locations = {"": 0}, {}, {}
        self.body = b"".join(field(1, self.value_type(kind)) for kind in types)

    def string(self, text):
        return self.strings.setdefault(text, len(self.strings))

    def value_type(self, kind):
        name, unit = kind.split("/")
        return message(1, self.string(name), 2, self.string(unit))

    def line(self, text):
        name, _, number = (
            text.rpartition(":") if text[-1].isdigit() and ":" in text else (text, 0, 0)
        )
        if name not in self.functions:
            self.functions[name] = 10 * len(self.functions) + 7
            self.body += field(5, message(1, self.functions[name], 2, self.string(name)))
        return message(1, self.functions[name], 2, int(number))

    def location(self, text):
        if text not in self.locations:
            self.locations[text] = 2**40 + len(self.locations)
            lines = [self.line(part) for part in reversed(text.split("+"))]
            self.body += field(4, message(1, self.locations[text], 4, lines))
        return self.locations[text]

    def label(self, key, value):
        if isinstance(value, str):
            return message(1, self.string(key), 2, self.string(value))
        return message(1, self.string(key), 3, value, 4, self.string("bytes"))

    def add(self, stack, *values, **labels):
        ids = [self.location(part) for part in reversed(stack.split(";")) if part]
        tags = [self.label(key, value) for key, value in labels.items()]
        return self.set(2, message(1, ids, 2, packed(values), 3, tags))

    def set(self, number, value):
        self.body += field(number, value)
        return self

    def __bytes__(self):
        return self.body + field(6, list(self.strings))


def spark_node(name, values, children=(), line=0):
    """`children` are nested nodes or indexes. One float as `values` is the oldest layout."""
    owner, _, method = name.rpartition(".")
    node = message(3, owner, 4, method, 6, line) + field(7, "(I)V" if owner != "native" else [])
    node += field(1, values) if isinstance(values, float) else field(8, packed(values))
    return node + b"".join(field(9 if isinstance(c, int) else 2, c) for c in children)


def spark_thread(name, nodes, roots=()):
    return message(1, name, 3, list(nodes), 5, list(roots))


def spark_window(index, ticks, tps):
    start = START_MS + index * 60_000
    return message(1, ticks, 4, tps, 5, 20.5, 6, 90.0, 9, -1, 11, start, 12, start + 60_000)


def spark_profile(threads, windows=(), metadata=b""):
    ids = [28_000_000 + i for i in range(len(windows))]
    head = message(2, START_MS, 3, 4000, 11, START_MS + 60_000 * max(1, len(ids))) + metadata
    statistics = [message(1, key, 2, window) for key, window in zip(ids, windows)]
    return message(1, head, 2, threads, 6, ids, 7, statistics[::-1])

"""Writes .hpl records, for tests and benchmarks."""

import random
import struct

START = 1_700_000_000 * 10**9  # 2023-11-14T22:13:20Z
FACT_ID = 0xFFFFFFFF534D0000


def text(value):
    raw = value if isinstance(value, bytes) else value.encode()
    return struct.pack(">I", len(raw)) + raw


def head(depth, thread=1, nanos=START):
    if nanos is None:
        return struct.pack(">Biq", 1, depth, thread)
    return struct.pack(">Biqqq", 11, depth, thread, *divmod(nanos, 10**9))


def frame(method, line=None, bytecode=0):
    if line is None:
        return struct.pack(">BiQ", 2, bytecode, method)
    return struct.pack(">BiiQ", 21, bytecode, line, method)


def method(number, owner, name, signature=None, file="Source.java"):
    if signature is None:
        return struct.pack(">BQ", 3, number) + text(file) + text(owner) + text(name)
    parts = (file, owner, "", name, signature, "")
    return struct.pack(">BQ", 31, number) + b"".join(map(text, parts))


def thread(number, name):
    return struct.pack(">Bq", 4, number) + text(name)


def fact(key, value):
    return method(FACT_ID, key, str(value), file="stackmill")


class Log:
    """A log as a recorder writes it: each method is defined after the first frame that uses it."""

    def __init__(self):
        self.parts = []
        self.methods = {}
        self.threads = {}

    def add(self, stack, thread_name="main", at=0.0, count=1):
        """`stack` is "a.B.m:12;a.C.n", root first, or a failed walk's depth. `at` is in seconds."""
        if thread_name not in self.threads:
            self.threads[thread_name] = len(self.threads) + 1
            self.parts.append(thread(self.threads[thread_name], thread_name))
        nanos = None if at is None else START + round(at * 10**9)
        frames = [] if isinstance(stack, int) else stack.split(";")[::-1]
        for _ in range(count):
            self.parts.append(head(len(frames) or stack, self.threads[thread_name], nanos))
            for name in frames:
                self._add_frame(*name.split(":"))
        return self

    def _add_frame(self, name, line=None):
        is_new = name not in self.methods
        number = self.methods.setdefault(name, len(self.methods) + 1)
        self.parts.append(frame(number, line and int(line)))
        if is_new:
            owner, _, short = name.rpartition(".")
            self.parts.append(method(number, f"L{owner.replace('.', '/')};", short))

    def __bytes__(self):
        return b"".join(self.parts)

    def save(self, path):
        path.write_bytes(bytes(self))
        return path


def random_log(seed, samples=300):
    """A log with recursion, lambdas, failed walks and times a little out of order."""
    rng = random.Random(seed)
    names = [f"{p}.C{c}.m{m}" for p in ("app", "java.util") for c in (1, 12) for m in (1, 10)]
    names += [f"app.C1$$Lambda${n}.0x00007f{n}.run" for n in (1, 2)]
    log = Log()
    for i in range(samples):
        frames = [f"{rng.choice(names)}:{rng.randrange(3)}" for _ in range(rng.randint(1, 6))]
        stack = -rng.randrange(13) if rng.random() < 0.2 else ";".join(frames)
        log.add(stack, rng.choice(["main", "pool-1", "pool-2", ""]), i / 100 + rng.random() / 20)
    return log

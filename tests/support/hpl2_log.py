"""Writes version 2 of the .hpl log, for tests."""

from hpl_log import START

MAGIC = b"\x89HPL\r\n\x1a\x02"
STATES = ["", "RUNNABLE", "BLOCKED", "WAITING", "TIMED_WAITING"]
MARKER, VM, NATIVE, KERNEL = range(4)


def number(value):
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + number(value >> 7)


def signed(value):
    return value * 2 if value >= 0 else -value * 2 - 1


def record(tag, *fields):
    body = b""
    for field in fields:
        body += (
            number(len(field.encode())) + field.encode() if type(field) is str else number(field)
        )
    return tag.encode() + number(len(body)) + body


class Recording:
    """A frame is "a.B.m", "a.B.m:12", (kind, owner, name), or a failed walk's code."""

    def __init__(self, event="cpu", **facts):
        self.data, self.time_us = MAGIC, 0
        self.frames, self.texts, self.threads, self.stacks = {}, {"": 0}, {"": 0}, {}
        for key, value in {"interval_ns": 10**7, "event": event, **facts}.items():
            self.add("F", key, str(value))
        self.progress(0)

    def add(self, tag, *fields):
        self.data += record(tag, *fields)
        return self

    def time(self, seconds):
        earlier, self.time_us = self.time_us, START // 1000 + round(seconds * 10**6)
        return signed(self.time_us - earlier)

    def text(self, text):
        if text not in self.texts:
            self.add("X", text).texts[text] = len(self.texts)
        return self.texts[text]

    def thread(self, name):
        if name not in self.threads:
            self.threads[name] = len(self.threads)
            self.add("T", self.threads[name], name)
        return self.threads[name]

    def frame(self, frame):
        if frame not in self.frames:
            self.frames[frame] = len(self.frames) + 1
            if isinstance(frame, str):
                owner, name = frame.rsplit(".", 1)
                self.add("M", "Source.java", f"L{owner.replace('.', '/')};", name, "()V")
            else:
                self.add(*(("W", frame) if isinstance(frame, int) else ("N", *frame)))
        return self.frames[frame]

    def stack(self, frames):
        """Root first, as a list or with semicolons."""
        stack = 0
        for frame in frames.split(";") if isinstance(frames, str) else frames:
            name, _, line = frame.partition(":") if isinstance(frame, str) else (frame, "", "")
            key = (stack, self.frame(name), signed(int(line or 0)))
            if key not in self.stacks:
                self.add("S", *key).stacks[key] = len(self.stacks) + 1
            stack = self.stacks[key]
        return stack

    def forget_stacks(self):
        self.stacks = {}
        return self.add("R")

    def sample(self, tag, frames, value=1, *, thread="main", at=0, state="", of="", **lock):
        fields = [
            self.thread(thread),
            self.stack(frames),
            value,
            STATES.index(state),
            self.text(of),
        ]
        if tag in "ko":
            fields += [self.thread(lock.get("holder", "")), lock.get("wait", 0)]
        return self.add(tag, self.time(at), *fields)

    def span(self, name, nanos, thread="main", at=0, **values):
        fields = [self.thread(thread), self.text(name), nanos]
        for key, value in values.items():
            fields += [self.text(key), value]
        return self.add("s", self.time(at), *fields)

    def progress(self, at, cpu_ns=0):
        return self.add("P", self.time(at), cpu_ns)

    def end(self, cause=""):
        return self.add("E", cause)

    def save(self, path):
        path.write_bytes(self.data)
        return path

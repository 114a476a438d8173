"""A strict reading of the agent's logs, with the facts and states that other readers pass over."""

import struct
from dataclasses import dataclass, field
from pathlib import Path

FACT_ID = 0xFFFFFFFF534D0000


@dataclass
class Sample:
    thread: str
    state: str
    time_ns: int
    depth: int  # zero or less for a failed walk
    frames: list[str] = field(default_factory=list)  # leaf first
    lines: list[int] = field(default_factory=list)


@dataclass
class Log:
    samples: list[Sample] = field(default_factory=list)
    facts: dict[str, str] = field(default_factory=dict)
    recordings: int = 0
    dropped: int = 0

    def of(self, thread: str) -> list[Sample]:
        return [sample for sample in self.samples if sample.thread == thread]

    def holding(self, frame: str) -> list[Sample]:
        return [sample for sample in self.samples if frame in sample.frames]

    def unattributed(self) -> float:
        return sum(sample.depth <= 0 for sample in self.samples) / len(self.samples)


class Cursor:
    def __init__(self, data: bytes):
        self.data, self.at = data, 0

    def take(self, layout: str) -> tuple:
        values = struct.unpack_from(layout, self.data, self.at)
        self.at += struct.calcsize(layout)
        return values

    def texts(self, count: int) -> list[str]:
        raws = [self.take(">%ds" % self.take(">I"))[0] for _ in range(count)]
        halves = [raw.decode("utf-8", "surrogatepass") for raw in raws]
        return [text.encode("utf-16", "surrogatepass").decode("utf-16") for text in halves]


def read(path: Path, may_be_cut: bool = False) -> Log:
    log, cursor = Log(), Cursor(Path(path).read_bytes())
    methods, threads = {0: "[unknown]"}, {}
    try:
        while cursor.at < len(cursor.data):
            read_record(cursor, log, methods, threads)
    except struct.error:
        assert may_be_cut, f"{path} ends within a record"
    for sample in log.samples[: -1 if may_be_cut else None]:
        assert len(sample.frames) == max(sample.depth, 0)
    return log


def read_record(cursor: Cursor, log: Log, methods: dict, threads: dict) -> None:
    (tag,) = cursor.take("B")
    if tag == 11:
        depth, thread, seconds, nanos = cursor.take(">iQqq")
        state = log.facts.get("state", "")
        log.samples.append(Sample(threads[thread], state, seconds * 10**9 + nanos, depth))
    elif tag in (2, 21):
        fields = cursor.take(">iQ" if tag == 2 else ">iiQ")
        log.samples[-1].frames.append(methods.get(fields[-1], "[unknown]"))
        log.samples[-1].lines.append(fields[1] if tag == 21 else 0)
    elif tag == 31:
        (method,) = cursor.take(">Q")
        _, owner, _, name, _, _ = cursor.texts(6)
        methods[method] = f"{owner[1:-1].replace('/', '.')}.{name}"
    elif tag == 4:
        (thread,) = cursor.take(">Q")
        (threads[thread],) = cursor.texts(1)
    else:
        assert tag == 3, f"record {tag} before byte {cursor.at}"
        (method,) = cursor.take(">Q")
        _, owner, name = cursor.texts(3)
        if method != FACT_ID:
            methods[method] = f"{owner}.{name}" if owner else name
        elif owner == "dropped":
            log.dropped += int(name)
        elif owner == "version":
            log.facts = {owner: name}
            log.recordings += 1
        else:
            log.facts[owner] = name

"""A strict second reading of the agent's logs, written from docs/hpl.md."""

from dataclasses import dataclass, field
from pathlib import Path

MAGIC = b"\x89HPL\r\n\x1a\x02"
STATES = ["", "RUNNABLE", "BLOCKED", "WAITING", "TIMED_WAITING"]
EVENTS = {"c": "cpu", "w": "wall", "a": "alloc", "l": "live", "k": "lock", "o": "lock"}
MARKER, VM, NATIVE, KERNEL = range(4)


@dataclass
class Sample:
    event: str
    thread: str
    time_ns: int
    depth: int  # zero or less for a failed walk
    frames: list[str]  # leaf first
    lines: list[int]
    native: list[str]  # the native functions and the stub above `frames`, leaf first
    value: int
    state: str
    type: str  # the signature of the class that was allocated or waited for
    holder: str


@dataclass
class Span:
    name: str
    thread: str
    time_ns: int
    duration_ns: int
    values: dict[str, int]


@dataclass
class Log:
    samples: list[Sample] = field(default_factory=list)  # cpu and wall: one for each interval
    allocations: list[Sample] = field(default_factory=list)
    live: list[Sample] = field(default_factory=list)  # the last set
    waits: list[Sample] = field(default_factory=list)
    open_waits: dict[int, Sample] = field(default_factory=dict)
    spans: list[Span] = field(default_factory=list)
    facts: dict[str, str] = field(default_factory=dict)  # of the last recording
    missing: list[str] = field(default_factory=list)
    libraries: dict[str, str] = field(default_factory=dict)  # by native function
    recordings: int = 0
    endings: list[str] = field(default_factory=list)
    dropped: int = 0
    process_cpu_ns: int = 0  # during the last recording
    skewed_ns: int = 0
    sizes: dict[str, int] = field(default_factory=dict)  # the bytes of each kind of record

    def of(self, thread: str) -> list[Sample]:
        return [sample for sample in self.samples if sample.thread == thread]

    def holding(self, frame: str) -> list[Sample]:
        return [sample for sample in self.samples if frame in sample.frames]

    def unattributed(self) -> float:
        return sum(not (s.frames or s.native) for s in self.samples) / len(self.samples)


class Fields:
    def __init__(self, data: bytes, at: int = 0):
        self.data, self.at = data, at

    def __bool__(self) -> bool:
        return self.at < len(self.data)

    def number(self) -> int:
        value = shift = 0
        more = bool(self)
        while more:
            byte = self.take(1)[0]
            value, shift, more = value | (byte & 0x7F) << shift, shift + 7, byte >= 0x80
        return value

    def signed(self) -> int:
        number = self.number()
        return ~(number >> 1) if number & 1 else number >> 1

    def take(self, size: int) -> bytes:
        if self.at + size > len(self.data):
            raise EOFError
        self.at += size
        return self.data[self.at - size : self.at]

    def string(self) -> str:
        halves = self.take(self.number()).decode("utf-8", "surrogatepass")
        return halves.encode("utf-16", "surrogatepass").decode("utf-16")


class Native(str):
    """The name of a frame that belongs in Sample.native."""


class Recording:
    """What one recording's numbers stand for. A failed walk's frame is its code."""

    def __init__(self, log: Log):
        self.log, self.time_us, self.next_live = log, 0, []
        self.frames, self.texts, self.threads = ["[unknown]"], [""], {0: ""}
        self.stacks, self.unfolded = [None], {}
        log.facts = {}
        log.recordings += 1

    def time(self, fields: Fields) -> int:
        self.time_us += fields.signed()
        return self.time_us * 1000

    def stack(self, number: int) -> tuple[int, list[str], list[int], list[str]]:
        if number not in self.unfolded:
            frames, lines, at = [], [], number
            while at:
                at, frame, line = self.stacks[at]
                frames.append(frame)
                lines.append(max(line, 0))
            codes = [frame for frame in frames if isinstance(frame, int)]
            above = max((i + 1 for i, f in enumerate(frames) if isinstance(f, Native)), default=0)
            whole = (len(frames) - above, frames[above:], lines[above:], frames[:above])
            self.unfolded[number] = (-codes[0], [], [], []) if codes else whole
        return self.unfolded[number]

    def define(self, tag: str, fields: Fields) -> None:
        if tag == "T":
            thread = fields.number()
            self.threads[thread] = fields.string()
        elif tag == "X":
            self.texts.append(fields.string())
        elif tag == "M":
            _, owner, name, _ = (fields.string() for _ in range(4))
            self.frames.append(f"{owner[1:-1].replace('/', '.')}.{name}")
        elif tag == "N":
            kind, owner, name = fields.number(), fields.string(), fields.string()
            if kind == NATIVE and owner != "[native]":
                self.frames.append(Native(name or f"[{owner}]"))
                self.log.libraries[self.frames[-1]] = owner
            elif (kind == VM and not owner) or name == "[partial: native code]":
                self.frames.append(Native(name))
            else:
                self.frames.append(f"{owner}.{name}" if owner else name)
        elif tag == "W":
            self.frames.append(fields.number())
        elif tag == "S":
            parent = fields.number()
            while fields:
                self.stacks.append((parent, self.frames[fields.number()], fields.signed()))
                parent = len(self.stacks) - 1
        else:
            self.stacks, self.unfolded = [None], {}

    def sample(self, tag: str, fields: Fields) -> None:
        time_ns = self.time(fields)
        thread, stack, value, state, text, holder, wait, _ = (fields.number() for _ in range(8))
        place = (self.threads[thread], time_ns, *self.stack(stack))
        labels = (STATES[state], self.texts[text], self.threads[holder])
        sample = Sample(EVENTS[tag], *place, value, *labels)
        if tag in "cw":
            self.log.samples += [sample] * value
        elif tag == "o":
            self.log.open_waits[wait] = sample
        elif tag == "k":
            self.log.open_waits.pop(wait, None)
            self.log.waits.append(sample)
        else:
            (self.log.allocations if tag == "a" else self.next_live).append(sample)

    def span(self, fields: Fields) -> None:
        time_ns, thread = self.time(fields), self.threads[fields.number()]
        span = Span(self.texts[fields.number()], thread, time_ns, fields.number(), {})
        while fields:
            name = self.texts[fields.number()]
            span.values[name] = fields.number()
        self.log.spans.append(span)

    def read(self, tag: str, fields: Fields) -> None:
        log = self.log
        if tag in "TXMNWSR":
            self.define(tag, fields)
        elif tag in EVENTS:
            self.sample(tag, fields)
        elif tag == "s":
            self.span(fields)
        elif tag == "L":
            log.live, self.next_live = self.next_live, []
        elif tag == "F":
            key = fields.string()
            log.facts[key] = fields.string()
            log.missing += [log.facts[key]] * (key == "missing")
        elif tag == "P":
            self.time(fields)
            log.process_cpu_ns, log.skewed_ns = fields.number(), fields.number()
        elif tag == "D":
            fields.number()
            log.dropped += fields.number()
        else:
            assert tag == "E", f"a record has the tag {tag!r}"
            log.endings.append(fields.string())
        assert not fields, f"a record with the tag {tag!r} has more fields"


def read(path: Path, may_be_cut: bool = False) -> Log:
    log, rest = Log(), Fields(Path(path).read_bytes())
    try:
        while rest:
            start = rest.at
            if rest.data.startswith(MAGIC, start):
                rest.take(len(MAGIC))
                recording = Recording(log)
                continue
            tag = rest.take(1).decode()
            if not rest:
                raise EOFError
            recording.read(tag, Fields(rest.take(rest.number())))
            log.sizes[tag] = log.sizes.get(tag, 0) + rest.at - start
    except EOFError:
        assert may_be_cut, f"{path} ends within a record"
    return log

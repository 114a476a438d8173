"""Writes JFR chunks, with ids and an order of fields that no JDK uses."""

import re
import struct

START = 1_700_000_000 * 10**9

# A field is "name type", where "*" marks a pool's key and "[]" an array.
EVENT = "startTime long,eventThread *java.lang.Thread,stackTrace *jdk.types.StackTrace"
SAMPLE = (
    "startTime long,state *jdk.types.ThreadState,sampledThread *java.lang.Thread,"
    "stackTrace *jdk.types.StackTrace"
)
ALLOCATION = EVENT + ",objectClass *java.lang.Class"
TYPES = {
    **{name: "" for name in ("boolean", "int", "long", "float", "java.lang.String")},
    "jdk.types.Symbol": "string java.lang.String",
    "jdk.types.FrameType": "description java.lang.String",
    "jdk.types.ThreadState": "name java.lang.String",
    "java.lang.Class": "hidden boolean,name *jdk.types.Symbol",
    "java.lang.Thread": "osName java.lang.String,javaName java.lang.String,javaThreadId long,"
    "virtual boolean",
    "jdk.types.Method": "name *jdk.types.Symbol,type *java.lang.Class,descriptor *jdk.types.Symbol",
    "jdk.types.StackFrame": "method *jdk.types.Method,lineNumber int,type *jdk.types.FrameType",
    "jdk.types.StackTrace": "truncated boolean,frames []jdk.types.StackFrame",
    "jdk.ExecutionSample": SAMPLE,
    "jdk.NativeMethodSample": SAMPLE,
    "profiler.WallClockSample": SAMPLE + ",samples int",
    "jdk.CPUTimeSample": EVENT + ",failed boolean,samplingPeriod long",
    "jdk.CPUTimeSamplesLost": "startTime long,lostSamples int",
    "jdk.ObjectAllocationSample": ALLOCATION + ",weight long",
    "jdk.ObjectAllocationInNewTLAB": ALLOCATION + ",allocationSize long,tlabSize long",
    "jdk.ObjectAllocationOutsideTLAB": ALLOCATION + ",allocationSize long",
    "jdk.JavaMonitorEnter": EVENT + ",duration long,monitorClass *java.lang.Class",
    "jdk.ThreadPark": EVENT + ",duration long,parkedClass *java.lang.Class,timeout long",
    "jdk.ThreadAllocationStatistics": "startTime long,allocated long,thread *java.lang.Thread",
    "jdk.ThreadEnd": "startTime long,thread *java.lang.Thread",
    "jdk.ActiveSetting": "startTime long,id long,name java.lang.String,value java.lang.String",
    "jdk.CPULoad": "startTime long,jvmUser float,jvmSystem float,machineTotal float",
    "jdk.GarbageCollection": "startTime long,duration long,gcId int,name java.lang.String,"
    "cause java.lang.String,sumOfPauses long,longestPause long",
    "jdk.GCPhasePause": "startTime long,duration long,gcId int,name java.lang.String",
    "jdk.GCHeapSummary": "startTime long,gcId int,when java.lang.String,heapUsed long",
}


def varint(value):
    value &= 2**64 - 1
    out = bytearray()
    while value > 0x7F and len(out) < 8:
        out.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes(out) + bytes([value])


def utf8(text):
    return b"\3" + varint(len(text.encode())) + text.encode()


def record(type_id, body):
    """Its size is padded to four bytes, as JDK 8 and 11 write it."""
    body = varint(type_id) + body
    size = len(body) + 4
    return bytes([size >> shift & 0x7F | 0x80 for shift in (0, 7, 14)] + [size >> 21]) + body


class Chunk:
    """A stack is "root;leaf", and a frame "pkg/Class.method[:line][@frame type]"."""

    def __init__(self, start=START, ticks_per_second=10**9, types=(), first_id=600):
        self.types = {**TYPES, **dict(types)}
        self.ids = {name: first_id + i for i, name in enumerate(self.types)}
        self.start, self.frequency = start, ticks_per_second
        self.pools, self.keys, self.events = {}, {}, []

    def constant(self, pool, value, key=None):
        """The key of an entry whose bytes are `value`."""
        key = self.keys.setdefault((pool, value), key or len(self.keys) + 1)
        self.pools.setdefault(pool, {})[key] = value
        return key

    def frame(self, text):
        text, _, kind = text.partition("@")
        name, line = re.fullmatch(r"(.*?)(?::(\d+))?", text).groups()
        owner, _, name = name.rpartition(".")
        method = self.encode("jdk.types.Method", name=name, type=owner, descriptor="(I)V")
        key = self.constant("jdk.types.Method", method)
        values = dict(method=key, lineNumber=int(line or 2**32 - 1), type=kind or "JIT compiled")
        return self.encode("jdk.types.StackFrame", **values)

    def pooled(self, pool, text):
        if pool == "jdk.types.StackTrace":
            frames = [self.frame(part) for part in text.removeprefix("...;").split(";")[::-1]]
            return bytes([text.startswith("...;")]) + varint(len(frames)) + b"".join(frames)
        if pool == "java.lang.Thread":
            return self.encode(
                pool,
                osName="os",
                javaName=text,
                javaThreadId=len(text),
                virtual=text.startswith("virtual"),
            )
        return self.encode(pool, name=text) if pool == "java.lang.Class" else utf8(text)

    def encode(self, kind, /, **values):
        """Fields that are not given are zero. Bytes stand as they are."""
        out = b""
        for name, of in (field.split() for field in self.types[kind].split(",")):
            value = values.get(name, 0)
            if isinstance(value, bytes):
                out += value
            elif isinstance(value, str) and of.startswith("*"):
                out += varint(self.constant(of[1:], self.pooled(of[1:], value)))
            elif isinstance(value, str):
                out += utf8(value)
            else:
                out += struct.pack(">f", value) if of == "float" else varint(value)
        return out

    def add(self, kind, /, **values):
        self.events.append(record(self.ids[kind], self.encode(kind, **values)))
        return self

    def sample(self, stack, thread="main", at=0, state="STATE_RUNNABLE"):
        values = dict(startTime=at, stackTrace=stack, sampledThread=thread, state=state)
        return self.add("jdk.ExecutionSample", **values)

    def setting(self, kind, name, value):
        return self.add("jdk.ActiveSetting", id=self.ids[kind], name=name, value=value)

    def metadata(self):
        strings = {}

        def element(name, attributes, children=()):
            texts = [name, *(str(text) for pair in attributes.items() for text in pair)]
            name, *pairs = (varint(strings.setdefault(text, len(strings))) for text in texts)
            return b"".join(
                [name, varint(len(attributes)), *pairs, varint(len(children)), *children]
            )

        def field(name, of):
            attributes = {"name": name, "class": self.ids.get(of.lstrip("*[]"), 9999)}
            attributes |= {"constantPool": "true"} if "*" in of else {}
            return element("field", attributes | ({"dimension": 1} if "[]" in of else {}))

        classes = [
            element(
                "class",
                {"id": self.ids[name], "name": name}
                | ({"superType": "jdk.jfr.Event"} if fields.startswith("startTime") else {}),
                [field(*text.split()) for text in fields.split(",") if text],
            )
            for name, fields in self.types.items()
        ]
        root = element("root", {}, [element("metadata", {}, classes), element("region", {})])
        return record(0, b"\0\0\0" + varint(len(strings)) + b"".join(map(utf8, strings)) + root)

    def checkpoint(self, delta):
        pools = [
            varint(self.ids[pool])
            + varint(len(entries))
            + b"".join(varint(key) + value for key, value in entries.items())
            for pool, entries in self.pools.items()
        ]
        return record(1, b"\0\0" + varint(delta) + b"\0" + varint(len(pools)) + b"".join(pools))

    def pack(self, duration=10**9, delta=0):
        events, metadata = b"".join(self.events), self.metadata()
        body = events + metadata + self.checkpoint(delta)
        places = (68 + len(body), 68 + len(events) + len(metadata), 68 + len(events))
        times = (self.start, duration, 0, self.frequency)
        return b"FLR\0" + struct.pack(">HH7qI", 2, 1, *places, *times, 1) + body

    __bytes__ = pack


def save(folder, *chunks):
    """Writes them as one file, and gives its path."""
    (folder / "in.jfr").write_bytes(b"".join(map(bytes, chunks)))
    return folder / "in.jfr"

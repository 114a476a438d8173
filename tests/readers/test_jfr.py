"""JFR recordings: the format, and samples. See also test_jfr_events.py and test_jfr_jvm.py."""

import collections
import functools
import random
import struct

import pytest
from jfr_file import START, Chunk, record, save, utf8, varint

SECOND = 10**9


@pytest.fixture
def saved(tmp_path):
    return functools.partial(save, tmp_path)


def totals(stackmill, *arguments):
    metrics = stackmill.summary(*arguments)["metrics"]
    return {name: (metric["total"], metric["events"]) for name, metric in metrics.items()}


def test_stacks_threads_lines_and_tiers(stackmill, saved):
    chunk = Chunk().sample("a/B.main:3;a/B.work:9@Interpreted").sample("a/B.main:3;a/B.work:9")
    path = saved(chunk.sample("...;a/B.work", "größe 😀").sample(0))
    assert stackmill.collapsed(path, "-t", "--lines", "--state", "runnable", "--strict") == {
        "[main];a.B.main:3;a.B.work:9": 2,
        "[größe 😀];[truncated];a.B.work": 1,
        "[main];[unknown]": 1,
    }


def test_a_lambda_has_the_name_that_other_formats_give(stackmill, saved):
    spellings = ["+0x00007f8c/992802731", "+0x00007f8c.992802731", "+0x00007f8c", ".0x00007f8c"]
    chunk = Chunk()
    for spelling in spellings:
        chunk.sample(f"a/B$$Lambda$83{spelling}.run")
    assert stackmill.collapsed(saved(chunk)) == {"a.B$$Lambda$83.0x00007f8c.run": 4}
    text = "".join(f"a.B$$Lambda$83{end}.run 1\n" for end in [*spellings, "/0x00007f8c"])
    assert stackmill.collapsed("-", input=text) == {"a.B$$Lambda$83.0x00007f8c.run": 5}


def test_repeated_samples_keep_their_kind_chunk_and_time(stackmill, saved):
    """Samples that differ only in time are counted without being decoded."""
    rng = random.Random(1)
    chunks = [Chunk(), Chunk()]
    expected = {"cpu": collections.Counter(), "native": collections.Counter()}
    for chunk in chunks:
        for at in range(2000):
            stack, thread = f"a/B.m{rng.randrange(150)}", rng.choice(["x", "y"])
            metric, kind = [("cpu", "Execution"), ("native", "NativeMethod")][at // 50 % 2]
            chunk.add(f"jdk.{kind}Sample", startTime=at, stackTrace=stack, sampledThread=thread)
            expected[metric][f"[{thread}];{stack.replace('/', '.')}"] += 1
    for metric, stacks in expected.items():
        assert stackmill.collapsed(saved(*chunks), "-t", "--metric", metric) == stacks
    late = Chunk().sample("a/B.c").sample("a/B.c").sample("a/B.c", at=500 * SECOND).sample("a/B.c")
    assert stackmill.collapsed(saved(late), "--from", "499s") == {"a.B.c": 1}
    assert totals(stackmill, saved(late)) == {"cpu": (4, 4)}


def test_ticks_need_not_be_nanoseconds(stackmill, saved):
    chunk = Chunk(ticks_per_second=2000).sample("a/B.early", at=1000).sample("a/B.late", at=3000)
    path = saved(chunk.add("jdk.JavaMonitorEnter", duration=500, stackTrace="a/B.lock"))
    assert stackmill.collapsed(path, "--from", "1s") == {"a.B.late": 1}
    assert totals(stackmill, path)["lock"] == (SECOND // 4, 1)


def test_two_measures_of_one_thing_are_not_added(stackmill, saved):
    chunk = Chunk().sample("a/B.java").add("jdk.NativeMethodSample", stackTrace="a/B.read@Native")
    chunk.add("jdk.CPUTimeSample", stackTrace="a/B.timed", samplingPeriod=10**7)
    chunk.add("jdk.CPUTimeSample", failed=1, samplingPeriod=2 * 10**7)
    chunk.add("jdk.ObjectAllocationSample", stackTrace="a/B.new", weight=999)
    chunk.add("jdk.ObjectAllocationInNewTLAB", stackTrace="a/B.new", allocationSize=8, tlabSize=64)
    chunk.add("jdk.ObjectAllocationOutsideTLAB", allocationSize=100, objectClass="[B")
    assert totals(stackmill, saved(chunk)) == {"cpu": (3, 2), "native": (1, 1), "alloc": (164, 2)}
    assert stackmill.collapsed(saved(chunk)) == {"a.B.timed": 1, "[failed_walk]": 2}
    assert stackmill.summary(saved(chunk))["metrics"]["cpu"]["unattributed"] == 2


def test_async_profilers_wall_samples(stackmill, saved):
    chunk = Chunk().sample("a/B.c;.unknown_Java@Native", state="STATE_DEFAULT")
    chunk.sample("a/B.c", state="STATE_SLEEPING")
    chunk.add("profiler.WallClockSample", stackTrace="a/B.c;libjvm.so.Heap::get@C++", samples=5)
    assert totals(stackmill, saved(chunk)) == {"cpu": (1, 1), "wall": (6, 6)}
    assert stackmill.collapsed(saved(chunk)) == {"a.B.c;[unknown_Java]": 1}
    old = Chunk().sample("a/B.c").add("jdk.ActiveSetting", name="event", value="wall")
    assert totals(stackmill, saved(old)) == {"wall": (1, 1)}


def test_the_period_comes_from_the_settings(stackmill, go_pprof, saved, tmp_path):
    chunk = Chunk().sample("a/B.c").sample("a/B.c")
    chunk.add(
        "jdk.ActiveSetting", id=chunk.ids["jdk.ExecutionSample"], name="period", value="20 ms"
    )
    stackmill("convert", saved(chunk), "-o", tmp_path / "out.pb")
    assert "of 40ms total" in go_pprof("-top", tmp_path / "out.pb")


def test_each_chunk_has_its_own_ids_and_may_name_an_earlier_stack(stackmill, saved):
    first = Chunk().sample("a/B.first")
    stacks = "jdk.types.StackTrace"
    first.constant(stacks, first.pooled(stacks, "a/B.waits"), key=2**63 + 5)
    second = Chunk(START + SECOND, first_id=30).sample("a/B.second").sample(2**63 + 5).sample(777)
    path = saved(first, second)
    expected = {"a.B.first": 1, "a.B.second": 1, "a.B.waits": 1, "[unknown]": 1}
    assert stackmill.collapsed(path) == expected
    assert "lacks the stacks of 1 event" in stackmill("summary", path).stderr


@pytest.mark.parametrize("padding", [0, 100_000, 1_100_000])
def test_no_output_depends_on_cores_or_on_reading_one_metric(stackmill, saved, tmp_path, padding):
    """Large chunks are indexed on another core, and --metric leaves other stacks unread."""
    rng, stacks, chunks = random.Random(2), "jdk.types.StackTrace", []
    for n in range(12):
        chunk = Chunk(START + n * SECOND, first_id=20 + n)
        chunk.constant("java.lang.String", utf8("x" * padding))
        for _ in range(30):
            chunk.sample(f"a/B.main;a/B.m{rng.randrange(40)}")
            chunk.add("jdk.ObjectAllocationOutsideTLAB", stackTrace=f"a/B.n{n}", allocationSize=1)
        chunk.constant(stacks, chunk.pooled(stacks, f"a/B.late{n}"), key=5000 + n)
        chunks.append(chunk.sample(5000 + n - 1) if n > 0 else chunk)
    path = saved(*chunks, b"FLR\0")
    outputs = set()
    for jobs in (1, 2):
        for others in ([], ["-o", tmp_path / "all.json"]):
            out = tmp_path / "out.pb"
            stackmill("convert", path, "--metric", "cpu", "-j", jobs, "-o", out, *others)
            outputs.add(out.read_bytes())
    assert len(outputs) == 1
    found = stackmill.collapsed(path, "--metric", "cpu")
    assert sum(found.values()) == 371 and all(found[f"a.B.late{n}"] == 1 for n in range(11))


def test_the_same_bytes_can_be_another_stack_in_the_next_chunk(stackmill, saved):
    stacks = ("a/B.c", "a/B.d", "a/B.d", "a/B.c")
    chunks = [Chunk(START + n * SECOND).sample(stack) for n, stack in enumerate(stacks)]
    assert stackmill.collapsed(saved(*chunks)) == {"a.B.c": 2, "a.B.d": 2}


@pytest.mark.parametrize("options", [[], ["--metric", "cpu"], ["--from", "0s"]])
def test_joined_dumps_of_one_recording_count_each_chunk_once(stackmill, saved, options):
    a, b, c = (Chunk(START + n * SECOND).sample(f"a/B.m{n}").sample("a/B.all") for n in range(3))
    a.add("jdk.GCPhasePause", duration=10**7, gcId=1, name="GC Pause")
    a.add("jdk.JavaMonitorEnter", duration=500, stackTrace="a/B.lock")
    b.constant("jdk.types.StackTrace", b.pooled("jdk.types.StackTrace", "a/B.late"), key=900)
    path = saved(a, b, a, b, c.sample(900))
    expected = {"a.B.m0": 1, "a.B.m1": 1, "a.B.m2": 1, "a.B.all": 3, "a.B.late": 1}
    assert stackmill.collapsed(path, "--strict", *options) == expected
    summary = stackmill.summary(path)
    weights = {name: (of["total"], of["excluded"]) for name, of in summary["metrics"].items()}
    assert (weights["cpu"], weights["lock"]) == ((7, 4), (500, 500))
    assert summary["gc"]["pause_count"] == 1
    assert "chunks that the file holds twice" in stackmill("summary", path).stdout


@pytest.mark.parametrize("order", [1, -1])
def test_a_chunk_that_was_copied_while_it_grew_counts_once(stackmill, saved, order):
    chunk = Chunk().sample("a/B.early").sample("a/B.early", at=5)
    early = bytearray(bytes(chunk))
    whole = early + chunk.sample("a/B.early", at=9).events[-1]
    struct.pack_into(">q", whole, 8, len(whole))
    early[64] = 1  # the state: unfinished
    cpu = stackmill.summary(saved(*[early, whole][::order]))["metrics"]["cpu"]
    assert (cpu["total"], cpu["excluded"]) == (3, 2)


def test_varints_of_every_length_within_a_stack(stackmill, saved):
    frames = [f"a/B.c:{2**63 * (n % 3 == 0) + 128 ** (n % 4)}" for n in range(50)]
    expected = ";".join(f"a.B.c:{128 ** (n % 4)}" for n in range(50))
    path = saved(Chunk().sample(";".join(frames)).sample("a/B.next"))
    assert stackmill.collapsed(path, "--lines") == {expected: 1, "a.B.next": 1}


def test_gc_events_and_cpu_load(stackmill, saved):
    first = Chunk().add("jdk.CPULoad", jvmUser=0.25, machineTotal=0.5)
    first.add("jdk.GCPhasePause", startTime=10**8, duration=3 * 10**7, gcId=4, name="GC Pause")
    second = Chunk(START + SECOND)
    for gc_id in (4, 5):
        values = dict(gcId=gc_id, name="G1New", cause="G1 Evacuation Pause", sumOfPauses=10**7)
        second.add("jdk.GarbageCollection", **values)
    summary = stackmill.summary(saved(first, second))
    gc = summary["gc"]
    assert (gc["collector"], gc["pause_count"], gc["pause_total_ms"]) == ("G1", 2, 40)
    assert gc["throughput_percent"] == 98
    assert summary["counters"]["jvmUser"]["last"] == 25


def patched(chunk, offset, value):
    return bytes(chunk)[:offset] + struct.pack(">q", value) + bytes(chunk)[offset + 8 :]


def good(**options):
    return Chunk(**options).sample("a/B.c")


@pytest.mark.parametrize(
    "tail",
    [bytes(good())[:-1], b"FL", patched(good(), 16, 0), patched(good(), 8, 2**62), b"garbage"],
    ids=["cut", "header", "unfinished", "huge", "garbage"],
)
def test_an_unfinished_last_chunk_keeps_the_earlier_ones(stackmill, saved, tail):
    path = saved(good(), patched(good(), 32, START + SECOND), tail)
    assert stackmill.collapsed(path) == {"a.B.c": 2}
    assert "the 2 chunks before it are kept" in stackmill("summary", path).stderr
    stackmill("summary", path, "--strict", status=2)
    stackmill("summary", saved(tail), status=2)


def with_event(body):
    chunk = good()
    chunk.events.append(body)
    return chunk


def with_constant(pool, value, types=()):
    chunk = good(types=types)
    chunk.constant(pool, value, key=99)
    return chunk


def checkpoint_cycle():
    chunk = good()
    chunk.events.append(record(1, b"\0\0" + varint(len(chunk.metadata()) + 11) + b"\0\0"))
    return chunk.pack(delta=-len(chunk.metadata()) - 11)


def doubling_types():
    levels = {f"T{n}": f"a T{n + 1},b T{n + 1}" for n in range(28)}
    return good(types={**levels, "T28": ""})


@pytest.mark.parametrize(
    "content, cause",
    [
        (patched(good(), 24, 2**40), "no whole metadata"),
        (patched(good(), 16, -5), "no whole checkpoint"),
        (patched(good(), 8, 3), "size, 3, is impossible"),
        (patched(good(), 56, 0), "ticks per second"),
        (b"FLR\0\0\0\0\x09" + bytes(100), "Oracle"),
        (checkpoint_cycle(), "checkpoints form a cycle"),
        (good(types={"Loop": "next Loop"}), "a type holds itself"),
        (good(types={"Odd": "field Missing"}), "does not describe"),
        (doubling_types(), "too many fields"),
        (with_event(b"\0"), "record's size"),
        (with_event(varint(2**40) + b"\5"), "record's size"),
        (with_event(record(good().ids["jdk.ExecutionSample"], b"\1")), "run past its end"),
        (with_constant("jdk.types.StackTrace", b"\0" + varint(2**50)), "run past its end"),
        (with_constant("Tree", b"\1" * 10**5, {"Tree": "children []Tree"}), "run past its end"),
        (
            with_constant("java.lang.String", b"\2\x63").add("jdk.ActiveSetting", name=b"\2\x63"),
            "text form a cycle",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_untrusted_numbers(stackmill, saved, content, cause):
    assert cause in stackmill("summary", saved(content), status=2, timeout=20).stderr


@pytest.mark.parametrize("limit", ["depth=1", "name=3", "block=500"])
def test_limits(stackmill, saved, limit):
    path = saved(Chunk().sample("a/B.main;a/B.work"))
    result = stackmill("summary", path, "--limit", limit, status=2)
    assert f"--limit {limit.split('=')[0]}=" in result.stderr

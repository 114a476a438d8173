"""What each kind of JFR event becomes. data/jfr/events.jfr is java/Events.java on JDK 25."""

import functools
import gzip
import json

import pytest
from jfr_file import ALLOCATION, EVENT, SAMPLE, START, Chunk, save

SECOND, MS, MIB = 10**9, 10**6, 2**20
TEXT = "java.lang.String"
LOCKS = "java/util/concurrent/locks/"


@pytest.fixture
def saved(tmp_path):
    return functools.partial(save, tmp_path)


@pytest.fixture
def metrics(stackmill, saved):
    return lambda *chunks: stackmill.summary(saved(*chunks))["metrics"]


@pytest.fixture
def real(data):
    return data / "jfr/events.jfr"


def shares(rows):
    return {row["name"]: row["total"] for row in rows}


def spans(stackmill, tmp_path, *arguments):
    """Each span's name and labels, from the output that shows every kind."""
    stackmill("convert", *arguments, "-o", tmp_path / "out.firefox.json")
    threads = json.loads((tmp_path / "out.firefox.json").read_text())["threads"]
    markers = [marker for thread in threads for marker in thread["markers"]["data"]]
    return [(marker["name"], marker["details"]) for marker in markers if marker["type"] == "Span"]


def allocates(chunk, thread, *weights):
    """The samples are written newest first, as buffers can be."""
    for at, weight in reversed(list(enumerate(weights, 1))):
        values = dict(eventThread=thread, stackTrace=f"a/B.{thread}", weight=weight)
        chunk.add("jdk.ObjectAllocationSample", startTime=at * MS, **values)
    return chunk


def counted(chunk, at, **threads):
    for later, (thread, count) in enumerate(threads.items()):
        values = dict(thread=thread.replace("_", "-"), allocated=count)
        chunk.add("jdk.ThreadAllocationStatistics", startTime=at + later, **values)
    return chunk


def test_a_first_allocation_sample_counts_from_the_recordings_start(stackmill, saved, metrics):
    chunk = counted(Chunk(), 0, old=4000, resampled=9000, ForkJoinPool_1_worker_1=70000)
    counted(chunk, SECOND, old=4030, born=500)
    allocates(chunk, "old", 4010, 20)
    allocates(chunk, "born", 100, 200)
    allocates(chunk, "resampled", 800, 7)
    allocates(chunk, "virtual", 70005, 6)
    expected = {"a.B.old": 30, "a.B.born": 300, "a.B.resampled": 7, "a.B.virtual": 11}
    assert stackmill.collapsed(saved(chunk)) == expected
    assert metrics(chunk)["alloc"]["excluded"] == 4000 + 800 + 70000


def test_without_the_threads_counts_a_heavy_first_sample_is_left_out_once(metrics):
    chunks = [allocates(Chunk(START + n * SECOND), "main", 4 * MIB, 20) for n in range(2)]
    alloc = metrics(allocates(chunks[0], "light", 3), chunks[1])["alloc"]
    assert (alloc["total"], alloc["excluded"]) == (4 * MIB + 43, 4 * MIB)


def cycle(chunk, number, name, before=0, after=0, **values):
    """It takes the second half of that tenth of a second."""
    start = number * 100 * MS + 50 * MS
    values |= dict(startTime=start, duration=50 * MS, gcId=number, name=name)
    chunk.add("jdk.GarbageCollection", **values)
    chunk.add("jdk.GCHeapSummary", gcId=number, when="Before GC", heapUsed=before * MIB)
    return chunk.add("jdk.GCHeapSummary", gcId=number, when="After GC", heapUsed=after * MIB)


@pytest.mark.parametrize("evidence", ["counts", "samples", "none"])
def test_what_is_allocated_during_a_cycle_counts(stackmill, saved, evidence):
    """1 MiB is allocated each millisecond, and each cycle ends with 60 MiB in use."""
    chunk = Chunk()
    for number in range(10):
        cycle(chunk, number, "Z", before=110, after=60)
    if evidence != "none":
        counted(chunk, 0, main=5 * MIB)
    if evidence == "counts":
        counted(chunk, SECOND, main=1005 * MIB)
    if evidence == "samples":
        allocates(chunk, "main", 6 * MIB, *[MIB] * 999)
    gc = stackmill.summary(saved(chunk))["gc"]
    if evidence == "none":
        assert gc["allocated_bytes"] is None and gc["freed_bytes"] is None
        return
    assert gc["allocated_bytes"] == gc["freed_bytes"] == pytest.approx(1000 * MIB)
    later = stackmill.summary(saved(chunk), "--from", "500ms")["gc"]
    assert later["allocated_bytes"] == pytest.approx(400 * MIB)


@pytest.mark.parametrize("end, allocated", [(1000, 1000), (60_000, 900)])
def test_a_thread_that_ends_went_on_after_its_last_sample(stackmill, saved, end, allocated):
    """The throttle lets one sample through each 200 ms, and the last count misses the thread."""
    chunk = counted(Chunk(), 0, main=0)
    for number in range(10):
        cycle(chunk, number, "Z", before=110, after=60)
    for at in range(200, 1000, 200):
        values = dict(eventThread="main", stackTrace="a/B.main", weight=200 * MIB)
        chunk.add("jdk.ObjectAllocationSample", startTime=at * MS, **values)
    chunk.add("jdk.ThreadEnd", startTime=end * MS, thread="main")
    assert stackmill.summary(saved(chunk))["gc"]["allocated_bytes"] == pytest.approx(
        allocated * MIB, rel=0.01
    )


def test_the_heap_shows_what_threads_without_samples_allocated(stackmill, saved):
    chunk = counted(counted(Chunk(), 0, main=0), SECOND, main=MIB)
    for number in range(10):
        cycle(chunk, number, "Z", before=110, after=60)
    assert stackmill.summary(saved(chunk))["gc"]["allocation_bytes_per_s"] >= 900 * MIB


def test_shenandoahs_young_cycles_are_not_the_live_set(stackmill, saved):
    chunk = Chunk()
    for number, (generation, after) in enumerate([("Young", 50), ("Global", 10), ("Young", 70)]):
        cycle(chunk, number, "Shenandoah", before=100, after=after)
        values = dict(gcId=number, name=f"Pause Init Mark ({generation})", duration=1)
        chunk.add("jdk.GCPhasePause", startTime=number * 100 * MS, **values)
    gc = stackmill.summary(saved(chunk))["gc"]
    assert gc["collector"] == "Generational Shenandoah"
    assert (gc["live_set"]["count"], gc["live_set"]["max_bytes"]) == (1, 10 * MIB)


def test_a_cycle_without_phase_events_keeps_its_pauses(stackmill, saved):
    chunk = cycle(Chunk(), 0, "ConcurrentMarkSweep", sumOfPauses=25 * MS, longestPause=20 * MS)
    gc = stackmill.summary(saved(chunk))["gc"]
    assert (gc["pause_count"], gc["pause_total_ms"], gc["pause_max_ms"]) == (2, 25, 20)


@pytest.mark.parametrize(
    "threads, apart, load, has_time",
    [(4, 1000, 1, True), (8, 1000, 0.5, False), (8, 10 * MS, 0.5, True), (8, 10 * MS, 1, False)],
    ids=["few", "full rounds", "one at a time", "crowded machine"],
)
def test_samples_tell_a_time_only_if_the_sampler_kept_up(metrics, threads, apart, load, has_time):
    chunk = Chunk().add("jdk.CPULoad", machineTotal=load).add("jdk.NativeMethodSample")
    for kind in ("jdk.ExecutionSample", "jdk.NativeMethodSample"):
        chunk.setting(kind, "period", "10 ms")
    for n in range(80):
        period, place = divmod(n, min(threads, 5))
        chunk.sample(
            "a/B.c", f"t{n % threads}", at=period * max(10 * MS, 5 * apart) + place * apart
        )
    found = metrics(chunk)
    assert found["cpu"]["time_ns"] == (800 * MS if has_time else None)
    assert found["native"]["time_ns"] is None


@pytest.mark.parametrize("event, period", [("cpu", 10 * MS), ("wall", 50 * MS)])
def test_async_profilers_interval_0_is_its_default(metrics, event, period):
    chunk = Chunk().sample("a/B.c", state="STATE_DEFAULT").setting("long", "event", event)
    assert (
        metrics(chunk.setting("jdk.ExecutionSample", "interval", "0"))[event]["time_ns"] == period
    )


def test_lock_is_contention_only(stackmill, saved, metrics):
    chunk = Chunk().add("jdk.JavaMonitorEnter", duration=1, stackTrace="a/B.monitor")
    for duration, method, parked, timeout in [
        (2, "lock", LOCKS + "ReentrantLock$NonfairSync", -(2**63)),
        (4, "tryLock", LOCKS + "StampedLock", 5),
        (8, "take", LOCKS + "AbstractQueuedSynchronizer$ConditionObject", 0),
        (16, "rest", 0, 5),
    ]:
        values = dict(duration=duration, parkedClass=parked, timeout=timeout)
        chunk.add("jdk.ThreadPark", stackTrace=f"a/B.{method}", **values)
    lock = metrics(chunk)["lock"]
    assert (lock["total"], lock["excluded"]) == (7, 24)
    for state, stacks in [
        ("blocked", {"a.B.monitor": 1}),
        ("waiting", {"a.B.lock": 2}),
        ("timed_waiting", {"a.B.tryLock": 4}),
    ]:
        assert stackmill.collapsed(saved(chunk), "--state", state) == stacks


def test_unread_events_are_listed_and_unread_samples_warned_of(stackmill, saved):
    chunk = Chunk(types={"jdk.Novel": "startTime long", "other.CpuSample": SAMPLE})
    first = bytes(chunk.add("jdk.Novel").add("jdk.Novel").add("other.CpuSample"))
    chunk.start += 10**9
    path = saved(first, chunk)
    [source] = stackmill.summary(path)["inputs"]
    assert source["unread_events"] == {"jdk.Novel": 4, "other.CpuSample": 2}
    assert source["warnings"] == [
        "it holds 2 samples of the type other.CpuSample, which cannot be read"
    ]
    assert "jdk.Novel (4)" in stackmill("summary", path).stdout
    odd = Chunk(types={"jdk.ExecutionSample": "startTime long,trace long"})
    assert "cannot be read" in stackmill("summary", saved(odd.add("jdk.ExecutionSample"))).stderr


def test_no_pause_is_evidence_only_if_pauses_were_recorded(stackmill, saved):
    chunk = Chunk().sample("a/B.c")
    assert "gc" not in stackmill.summary(saved(chunk))
    chunk.setting("jdk.GarbageCollection", "enabled", "true")
    stackmill("check", saved(chunk), "--max-pause", "1ms")


def test_only_the_last_list_of_live_objects_counts(metrics):
    types = {"jdk.OldObjectSample": EVENT + ",objectSize long"}
    chunk = Chunk(types=types)
    for at, size in [(1, 100), (2, 10), (2, 20), (1, 200)]:
        chunk.add("jdk.OldObjectSample", startTime=at, objectSize=size)
    live = metrics(chunk)["live"]
    assert (live["total"], live["excluded"], live["unit"]) == (30, 300, "bytes")


def test_async_profilers_other_events(stackmill, saved):
    types = {
        "profiler.Malloc": EVENT + ",size long",
        "profiler.LiveObject": ALLOCATION + ",allocationSize long",
        "profiler.NativeLock": EVENT + ",duration long",
        "profiler.Span": f"startTime long,duration long,eventThread *java.lang.Thread,tag {TEXT}",
    }
    chunk = Chunk(types=types).add("profiler.Malloc", size=5).add("profiler.NativeLock", duration=7)
    for at in (1, 2):
        chunk.add("profiler.LiveObject", startTime=at, allocationSize=3, objectClass="[B")
    summary = stackmill.summary(saved(chunk.add("profiler.Span", duration=2 * MS, tag="login")))
    totals = {name: metric["total"] for name, metric in summary["metrics"].items()}
    assert totals == {"nativemem": 5, "nativelock": 7, "live": 6}
    assert summary["spans"]["login"]["max_ms"] == 2


def test_datadogs_samples(metrics):
    sample = EVENT + ",state *jdk.types.ThreadState,weight long"
    sized = ALLOCATION + ",size long,weight float"
    types = {"datadog.ExecutionSample": sample, "datadog.MethodSample": sample}
    types |= {"datadog.ObjectSample": sized, "datadog.HeapLiveObject": sized}
    types |= {"datadog.DatadogProfilerConfig": "startTime long,cpuInterval long"}
    chunk = Chunk(types=types).add("datadog.DatadogProfilerConfig", cpuInterval=10)
    chunk.add("datadog.ExecutionSample", weight=2).add("datadog.MethodSample", weight=3)
    chunk.add("datadog.ObjectSample", size=16, weight=2.5)
    found = metrics(chunk.add("datadog.HeapLiveObject", size=8, weight=1.5))
    totals = {name: metric["total"] for name, metric in found.items()}
    assert totals == {"cpu": 2, "wall": 3, "alloc": 40, "live": 12}
    assert (found["cpu"]["time_ns"], found["wall"]["time_ns"]) == (20 * MS, None)


def test_the_container_and_the_code_cache(stackmill, saved):
    def fields(names):
        return ",".join(f"{name} long" for name in ["startTime", *names.split()])

    types = {
        "jdk.ContainerConfiguration": fields("cpuQuota cpuSlicePeriod memoryLimit"),
        "jdk.ContainerCPUThrottling": fields("cpuThrottledTime"),
        "jdk.CodeCacheStatistics": fields("startAddress reservedTopAddress unallocatedCapacity")
        + f",fullCount int,codeBlobType {TEXT}",
        "jdk.JVMInformation": fields("pid"),
    }
    chunk = Chunk(types=types)
    chunk.add("jdk.ContainerConfiguration", cpuQuota=150000, cpuSlicePeriod=100000, memoryLimit=-1)
    heap = dict(startAddress=1000, reservedTopAddress=2000, unallocatedCapacity=50)
    chunk.add("jdk.CodeCacheStatistics", codeBlobType="CodeHeap 'nmethods'", fullCount=2, **heap)
    for at, throttled in [(0, 900 * MS), (SECOND, 1200 * MS)]:
        chunk.add("jdk.ContainerCPUThrottling", startTime=at, cpuThrottledTime=throttled)
    summary = stackmill.summary(saved(chunk.add("jdk.JVMInformation", pid=7)))
    [jvm] = summary["jvms"]
    assert (jvm["pid"], jvm["cpu_quota"], jvm["memory_limit_bytes"]) == (7, 1.5, None)
    counters = summary["counters"]
    assert summary["metrics"]["cpu_throttled_time"]["total"] == 300 * MS
    assert counters["code_cache_used.nmethods"]["last"] == 95
    assert counters["code_cache_full"]["last"] == 2


def test_a_logs_uptime_counts_from_the_first_tick(stackmill, saved, tmp_path):
    """The JVM notes its start time some way into start-up."""
    chunk = Chunk(types={"jdk.JVMInformation": "startTime long,jvmStartTime long"})
    chunk.add("jdk.JVMInformation", jvmStartTime=START // MS + 700)
    values = dict(startTime=900 * MS, duration=20 * MS, sumOfPauses=20 * MS)
    chunk.add("jdk.GarbageCollection", name="G1Full", **values)
    log = tmp_path / "gc.log"
    log.write_text("[0.920s][info][gc] GC(0) Pause Full (System.gc()) 9M->3M(17M) 20.000ms\n")
    assert stackmill.summary(saved(chunk), log)["gc"]["pause_count"] == 1


def test_a_thread_dump_shows_its_deadlock_at_the_events_time(stackmill, saved):
    dump = "2001-02-03 04:05:06\nFull thread dump OpenJDK 64-Bit Server VM (17.0.1+2):\n\n"
    for number, (name, held, wanted) in enumerate([("a", 1, 2), ("b", 2, 1)], 1):
        dump += (
            f'"{name}" #{number} prio=5 tid=0x{number} nid=0x{number} waiting for monitor entry\n'
            f"   java.lang.Thread.State: BLOCKED (on object monitor)\n\tat a.B.{name}(B.java:1)\n"
            f"\t- waiting to lock <0x{wanted}> (a a.B)\n\t- locked <0x{held}> (a a.B)\n\n"
        )
    chunk = Chunk(types={"jdk.ThreadDump": f"startTime long,result {TEXT}"})
    path = saved(chunk.add("jdk.ThreadDump", startTime=500 * MS, result=dump + "JNI global refs"))
    assert stackmill.collapsed(path, "--from", "400ms", "--strict") == {"a.B.a": 1, "a.B.b": 1}
    assert "deadlock" in stackmill("check", path, "--no-stalls", status=1).stdout
    path = saved(chunk.add("jdk.ThreadDump", result="nothing"))
    assert "a thread dump cannot be read" in stackmill("summary", path).stderr


def test_a_real_recording(stackmill, real, tmp_path):
    summary = stackmill.summary(real, "--strict")
    found = summary["metrics"]
    thrown = shares(found["exceptions"]["classes"])
    assert thrown["java.lang.NumberFormatException"] == thrown["java.lang.StackOverflowError"] == 20
    assert stackmill.collapsed(real, "--metric", "exceptions")["Events.main;Events.parse"] == 20
    assert "Events.leaked" in shares(found["live"]["fields"])
    assert found["method_calls.Events.checkout()"]["total"] == 9
    assert {name: span["count"] for name, span in summary["spans"].items()} == {
        "shop.Order": 6,
        "Events.book()": 6,
    }
    [jvm] = summary["jvms"]
    assert (jvm["main"], jvm["flags"], jvm["heap_limit_bytes"]) == ("Events", ["-Xmx128m"], 2**27)
    listed = spans(stackmill, tmp_path, real)
    assert listed.count(("socket read", "bytes=100")) == 3
    assert ("java.lang.Object", "holder=pool-1-thread-1") in listed
    assert ("G1CollectFull", "safepoint=1, caller=main") in listed


def test_secrets_reach_no_output_unless_asked_for(stackmill, real, tmp_path):
    """The recording has one in an argument, a property, a file name, a message and a field."""
    endings = "pb.gz json md html svg folded firefox.json speedscope.json otlp".split()
    outputs = [word for ending in endings for word in ("-o", tmp_path / f"out.{ending}")]
    stackmill("convert", real, *outputs)
    stackmill("report", real, "-o", tmp_path / "report")
    for path in filter(lambda path: path.is_file(), tmp_path.rglob("*")):
        content = path.read_bytes()
        content = gzip.decompress(content) if path.suffix == ".gz" else content
        assert b"hunter2" not in content and b"localhost" not in content, path
    found = stackmill.summary(real, "--sensitive")["metrics"]
    assert "hunter2.dat" in shares(found["io"]["targets"])
    assert found["io"]["targets"][0]["name"].startswith("localhost:")
    assert shares(found["exceptions"]["messages"])["hunter2"] == 20
    listed = spans(stackmill, tmp_path, real, "--sensitive")
    assert listed.count(("shop.Order", "customer=hunter2, items=7, express=0")) == 6

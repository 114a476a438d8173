"""The events alloc, live and lock, against what the programs measure themselves."""

import signal

import pytest

from agent import jvms

pytestmark = pytest.mark.release_only

ATTACHABLE = "-XX:+StartAttachListener"
LOCKS = "Ljava/util/concurrent/locks/"


def truths(stdout):
    words = stdout.split()
    return {name: int(value) for name, value in zip(words[::2], words[1::2]) if int(value)}


def weight(samples, frame):
    return sum(sample.value for sample in samples if frame in sample.frames)


@pytest.fixture
def sampling_java(java):
    if java.jdk.version < 11:
        pytest.skip("JDK 8 samples no allocations")
    return java


@pytest.mark.parametrize(
    "option, events",
    [("", "cpu,alloc,live,lock"), ("event=all", "cpu,wall,alloc,live,lock")]
    + [("event=lock,wall,interval=5", "wall,lock"), ("event=live+lock", "live,lock")],
)
def test_the_log_names_what_is_recorded_and_what_cannot_be(java, stackmill, option, events):
    log = java.record(option, "Scenes", 0.2, "spin")
    lacking = {"alloc", "live"} & set(events.split(",")) if java.jdk.version == 8 else set()
    recorded = [event for event in events.split(",") if event not in lacking]
    assert log.facts["event"] == ",".join(recorded)
    assert {sample.event for sample in log.samples} == {"cpu", "wall"} & set(recorded)
    text = stackmill("summary", java.folder / "p.hpl", "--json").stdout
    assert ("only from JDK 11" in text) == bool(lacking)


def test_allocated_bytes_are_unbiased_and_have_classes(sampling_java):
    log = sampling_java.record("", "-Xmx256m", "Allocate", "sizes", 512)
    for (method, size), type in zip(truths(log.stdout).items(), ["[I", "[C", "[J"], strict=True):
        samples = [sample for sample in log.allocations if sample.type == type]
        assert weight(samples, f"Allocate.{method}") == pytest.approx(size, rel=0.05)


def test_small_objects_and_large_arrays_in_turn(sampling_java):
    log = sampling_java.record("", "-Xmx512m", "-XX:+UseG1GC", "Allocate", "mixed", 1024)
    for method, size in truths(log.stdout).items():
        assert weight(log.allocations, f"Allocate.{method}") == pytest.approx(size, rel=0.1)


@pytest.mark.parametrize("collector", ["G1", "Parallel"])
def test_live_holds_what_was_kept_and_no_garbage(sampling_java, stackmill, collector):
    flags = ["-Xmx512m", "-Xmn64m", f"-XX:+Use{collector}GC"]
    log = sampling_java.record("", *flags, "Allocate", "leak", 128)
    true = truths(log.stdout)
    # Each has about 65 samples, whose sum deviates by up to 7%.
    for method in ("keep", "hoard"):
        assert weight(log.live, f"Allocate.{method}") == pytest.approx(true[method], rel=0.25)
    for method in ("small", "large"):
        assert weight(log.live, f"Allocate.{method}") < 0.1 * true[method]
    metrics = stackmill.summary(sampling_java.folder / "p.hpl")["metrics"]
    assert metrics["live"]["total"] == sum(sample.value for sample in log.live)


@pytest.mark.jdks(since=17)
def test_live_is_whole_after_a_concurrent_cycle_that_freed_no_sampled_object(java):
    log = java.record("", "-Xmx4g", "-XX:+UseZGC", "Allocate", "late-leak", 64)
    true = truths(log.stdout)
    for method in ("keep", "hoard"):
        assert weight(log.live, f"Allocate.{method}") == pytest.approx(true[method], rel=0.08)
    assert weight(log.live, "Allocate.small") < 0.01 * true["small"]


@pytest.mark.jdks(since=24)
def test_live_is_unknown_long_after_generational_zgcs_last_major_collection(java, stackmill):
    flags = ["-Xmx4g", "-XX:+UseZGC", "-XX:-ZProactive", "-Duncollected=true"]
    java.record("", *flags, "Allocate", "late-leak", 32)
    assert "live" not in stackmill.summary(java.folder / "p.hpl")["metrics"]
    assert "generational ZGC" in " ".join(
        stackmill("summary", java.folder / "p.hpl").stdout.split()
    )


def test_live_is_unknown_until_a_collection_has_run(sampling_java, stackmill):
    log = sampling_java.record("", "-Xms256m", "-Xmn200m", "Allocate", "sizes", 1)
    assert log.missing == ["live: no garbage collection ran"]
    assert "live" not in stackmill.summary(sampling_java.folder / "p.hpl")["metrics"]


def test_waits_have_their_time_class_and_holder_and_idle_threads_have_none(java):
    log = java.record("", "Locks", "kinds")
    expected = {
        "monitor": ("LLocks$Till;", "BLOCKED", "main"),
        "reentrant": (LOCKS + "ReentrantLock$NonfairSync;", "WAITING", "main"),
        "reader": (LOCKS + "ReentrantReadWriteLock$NonfairSync;", "WAITING", "main"),
        "stamped": (LOCKS + "StampedLock;", "WAITING", ""),
    }
    true = truths(log.stdout)
    for thread, labels in expected.items():
        waits = [wait for wait in log.waits if wait.thread == thread and wait.value > 20e6]
        assert {(wait.type, wait.state, wait.holder) for wait in waits} == {labels}
        assert 0.8 * true[thread] < weight(waits, "Locks.pay") <= true[thread]
    assert not log.open_waits
    assert sum(wait.value for wait in log.waits if wait.thread == "idle") < 0.5e9


def test_a_wait_keeps_its_holder_though_the_lock_is_free_before_it_ends(java):
    log = java.record("", "Locks", "handover")
    assert [wait.holder for wait in log.waits if wait.value > 1e9] == ["main"]


def test_very_many_waits_are_thinned_to_the_same_total(java):
    log = java.record("", "Locks", "crowd")
    waits = [wait for wait in log.waits if wait.thread == "crowd"]
    total = sum(wait.value for wait in waits)
    assert total == pytest.approx(truths(log.stdout)["crowd"], rel=0.1) and log.dropped == 0


def check_deadlock(java, stackmill):
    path = java.folder / "p.hpl"
    (deadlock,) = stackmill.summary(path)["deadlocks"]
    assert "deadlock" in stackmill("check", path, "--no-stalls", status=1).stdout
    waits = [wait for wait in java.log(may_be_cut=True).open_waits.values() if wait.holder]
    assert [wait for wait in waits if "Locks.cross" in wait.frames] == waits
    return {wait.thread: wait.holder for wait in waits}


@pytest.mark.parametrize("locks", ["monitors", "mixed"])
def test_a_deadlock_shows_however_soon_the_program_ends(java, stackmill, locks):
    java.record("", "Locks", locks, 0)
    assert check_deadlock(java, stackmill) == {"left": "right", "right": "left"}


def has_open_waits(java):
    waits = java.log(may_be_cut=True).open_waits.values()
    return sum("Locks.pay" in wait.frames for wait in waits) == 2


def test_a_deadlock_shows_after_a_kill(java, stackmill):
    process = java.start("logPath=p.hpl", "Locks", "monitors", 600)
    jvms.wait_for(lambda: has_open_waits(java))
    process.kill()
    java.finish(process, -signal.SIGKILL)
    assert check_deadlock(java, stackmill) == {"left": "right", "right": "left"}


def test_an_attach_finds_a_deadlock_that_is_there_already(java, stackmill):
    process = java.start(None, ATTACHABLE, "-Xcheck:jni", "Locks", "mixed", 600)
    for _ in range(2):
        assert java.attach(process, "logPath=p.hpl") == 0 == java.attach(process, "stop")
        assert check_deadlock(java, stackmill) == {"left": "right", "right": "left"}
    process.terminate()
    assert "warning" not in java.finish(process, 143).stdout.lower()


@pytest.mark.jdks(since=21)
def test_virtual_threads_that_wait_for_monitors(java, stackmill):
    flags = ["-Djdk.virtualThreadScheduler.parallelism=2", "Locks", "virtual", 600]
    process = java.start("logPath=p.hpl", *flags)
    jvms.wait_for(lambda: has_open_waits(java))
    process.terminate()
    java.finish(process, 143)
    if java.jdk.version < 24:  # later, a thread that leaves its carrier takes its monitors along
        assert len(check_deadlock(java, stackmill)) == 2
    assert any(text.startswith("lock, for virtual threads") for text in java.log().missing)

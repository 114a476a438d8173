"""Version 2 of the .hpl log. tests/agent reads what the agent really writes."""

import random
from collections import Counter

import pytest
from hpl2_log import KERNEL, MAGIC, MARKER, NATIVE, VM, Recording, record
from hpl_log import START, Log


def warnings_of(stackmill, path):
    return stackmill.summary(path)["inputs"][0]["warnings"]


def totals_of(stackmill, path):
    return {name: metric["total"] for name, metric in stackmill.summary(path)["metrics"].items()}


@pytest.mark.parametrize("seed", range(3))
def test_random_samples_come_back(stackmill, tmp_path, seed):
    chance, log, expected = random.Random(seed), Recording(), Counter()
    for _ in range(500):
        stack = ";".join(f"p.C.m{chance.randrange(4)}" for _ in range(chance.randint(1, 6)))
        thread, weight = f"t{chance.randrange(3)}", chance.choice([1, 1, 2, 300])
        log.sample("c", stack, weight, thread=thread, at=chance.uniform(0, 100))
        expected[f"[{thread}];{stack}"] += weight
        if chance.random() < 0.02:
            log.forget_stacks()
    path = log.end().save(tmp_path / "a.hpl")
    assert stackmill.collapsed(path, "-t", "--strict") == expected
    assert stackmill.summary(path)["metrics"]["cpu"]["time_ns"] == expected.total() * 10**7


def test_frames_that_are_no_java_methods(stackmill, tmp_path):
    log = Recording()
    log.sample("c", ["a.B.m:-3", (NATIVE, "libz.so.1", "deflate"), (NATIVE, "libc.so.6", "")])
    log.sample("c", [(MARKER, "", "[truncated]"), "a.B.m:7", (VM, "", "sha512_implCompress")])
    log.sample("c", [(NATIVE, "[native]", "thread"), (KERNEL, "", "do_syscall_64")])
    log.sample("c", [(VM, "[JVM]", "gc")]).sample("c", [5], 2)
    path = log.end().save(tmp_path / "a.hpl")
    assert stackmill.collapsed(path) == {
        "a.B.m;deflate;[libc.so.6]": 1,
        "[truncated];a.B.m;sha512_implCompress": 1,
        "[native].thread;do_syscall_64": 1,
        "[JVM].gc": 1,
        "[unknown_Java]": 2,
    }
    assert stackmill.summary(path)["metrics"]["cpu"]["unattributed"] == 2


def test_cpp_names_are_demangled_within_a_limit(stackmill, tmp_path):
    # Each template argument holds the one before it twice.
    doubling = "".join(f"S_IS{digit}_S{digit}_E" for digit in "0123456789ABCDEFGHIJKLMNOPQRSTUVWXY")
    huge = f"_ZN1aIS_IiiE{doubling}E1fEv"
    names = {"_ZN2os13javaTimeNanosEv.cold": "os::javaTimeNanos", "_Zebra": "_Zebra", huge: huge}
    log = Recording()
    for name in names:
        log.sample("c", [(NATIVE, "libjvm.so", name)])
    assert set(stackmill.collapsed(log.end().save(tmp_path / "a.hpl"))) == set(names.values())


@pytest.mark.parametrize(
    "samples, used_s, found",
    [
        (10_000, 104, False),
        (10_000, 107, True),
        (10_000, 93, True),
        (25, 0.38, False),
        (0, 1, True),
    ],
)
def test_samples_are_held_against_the_cpu_time(stackmill, tmp_path, samples, used_s, found):
    log = Recording().sample("c", "a.B.m", samples)
    log.add("P", log.time(100), int(used_s * 1e9))
    log.sample("c", "a.B.afterTheLastProgress", 5000, at=101)
    findings = stackmill.summary(log.save(tmp_path / "a.hpl"))["findings"]
    assert ("cpu-time-mismatch" in [finding["id"] for finding in findings]) == found


@pytest.mark.parametrize("skewed_s, share", [(4, None), (30, "30.0%"), (10**9, "100%")])
def test_a_finding_tells_the_share_of_skewed_samples(stackmill, tmp_path, skewed_s, share):
    log = Recording().sample("c", "a.B.m", 10_000)
    log.add("P", log.time(100), 100 * 10**9, skewed_s * 10**9)
    findings = stackmill.summary(log.save(tmp_path / "a.hpl"))["findings"]
    messages = [finding["message"] for finding in findings if finding["id"] == "cpu-samples-skewed"]
    assert [message.split()[3] for message in messages] == ([share] if share else [])


def test_each_event_is_a_metric(stackmill, tmp_path):
    log = Recording("cpu,wall,alloc,lock").sample("w", "a.B.m", 3, state="WAITING")
    log.sample("a", "a.B.m", 4096, of="[B").add("D", ord("a"), 7)
    path = log.end().save(tmp_path / "a.hpl")
    assert totals_of(stackmill, path) == {"cpu": 0, "wall": 3, "alloc": 4096, "lock": 0}
    assert stackmill.summary(path)["metrics"]["alloc"]["dropped"] == 7


def test_only_the_last_whole_live_set_counts(stackmill, tmp_path):
    log = Recording("live").sample("l", "a.B.old", 100).add("L")
    log.sample("l", "a.B.kept", 20).sample("l", "a.B.kept", 3).add("L").sample("l", "a.B.cut", 5)
    assert stackmill.collapsed(log.save(tmp_path / "a.hpl"), "--metric", "live") == {"a.B.kept": 23}


def test_an_open_wait_counts_once_and_lasts_to_the_end(stackmill, tmp_path):
    log = Recording("lock").sample("o", "a.B.ends", 0, at=1, wait=1)
    log.sample("o", "a.B.stays", 0, thread="t", at=2, wait=2)
    log.sample("o", "a.B.stays", 0, thread="t", at=2, wait=2, holder="main")
    log.sample("k", "a.B.ends", 10**9, at=1, wait=1).progress(5)
    found = stackmill.collapsed(log.end().save(tmp_path / "a.hpl"), "--metric", "lock")
    assert found == {"a.B.ends": 10**9, "a.B.stays": 3 * 10**9}


@pytest.mark.parametrize("state, status", [("BLOCKED", 1), ("WAITING", 1), ("TIMED_WAITING", 0)])
def test_a_ring_of_open_waits_is_a_deadlock(stackmill, tmp_path, state, status):
    log = Recording("cpu,lock").sample("c", "a.B.main").sample("c", "a.B.other", at=20)
    log.sample("o", "a.B.pay", 0, thread="a", state="BLOCKED", of="La/Bank;", holder="b", wait=1)
    log.sample("o", "a.B.ship", 0, thread="b", state=state, holder="a", wait=2)
    log.sample("o", "a.B.behind", 0, thread="c", state="BLOCKED", holder="a", wait=3)
    path = log.progress(20).end().save(tmp_path / "a.hpl")
    assert len(stackmill.summary(path).get("deadlocks", [])) == status
    if status:
        assert "deadlock" in stackmill("check", path, "--no-stalls", status=1).stdout


def test_what_a_later_release_adds_is_skipped(stackmill, tmp_path):
    log = Recording(colour="blue").add("?", "anything", 5)
    log.add("c", log.time(1), log.thread("main"), log.stack("a.B.m"), 2, 99, 0, "more", 1)
    assert stackmill.collapsed(log.end().save(tmp_path / "a.hpl"), "--strict") == {"a.B.m": 2}


@pytest.mark.parametrize(
    "ending, cause",
    [(b"", "its JVM was killed"), (bytes(3), "its JVM was killed"), (record("E", "full"), "full")],
)
def test_an_early_end_shows(stackmill, tmp_path, ending, cause):
    path = tmp_path / "a.hpl"
    path.write_bytes(Recording().sample("c", "a.B.m").progress(2.5).data + ending)
    (warning,) = warnings_of(stackmill, path)
    assert f"the recording ended early, after 2.50 s: {cause}" in warning
    assert stackmill.collapsed(path) == {"a.B.m": 1}
    stackmill("summary", path, "--strict", status=2)


def test_a_log_cut_anywhere_keeps_its_whole_samples(stackmill, tmp_path):
    log, path = Recording().sample("c", "a.B.m"), tmp_path / "a.hpl"
    start = len(log.data)
    log.sample("c", "a.B.m;a.B.n", at=1)
    for size in range(start, len(log.data), 3):
        path.write_bytes(log.data[:size])
        summary = stackmill.summary(path)
        assert summary["metrics"]["cpu"]["total"] == 1 and summary["inputs"][0]["warnings"]


def test_logs_of_both_versions_can_be_joined(stackmill, tmp_path):
    old, new = bytes(Log().add("a.B.old")), Recording().sample("c", "a.B.new").end().data
    killed = Recording().sample("c", "a.B.killed").data
    path = tmp_path / "a.hpl"
    path.write_bytes(old + new + new + old + killed + old + killed + new)
    assert stackmill.collapsed(path) == {"a.B.old": 3, "a.B.new": 3, "a.B.killed": 2}


@pytest.mark.parametrize(
    "bad, message",
    [
        (record("c", 0, 1, 9, 1), "in a record of type 'c', a stack is not defined"),
        (record("c", 0, 9, 1, 1), "in a record of type 'c', its thread is not defined"),
        (record("a", 0, 1, 1, 1, 0, 9), "in a record of type 'a', a text is not defined"),
        (record("S", 0, 9, 0), "in a record of type 'S', a frame is not defined"),
        (record("c", 2**62, 1, 1, 1), "in a record of type 'c', its time is out of range"),
        (b"X\x02\x09a", "in a record of type 'X', a string is too long"),
        (b"c\x01\x80", "in a record of type 'c', a number has no end"),
        (b"c\xff\xff\xff\x7f" + bytes(9), "a record is longer than 1048576 bytes"),
    ],
)
def test_damage_is_named_and_what_came_before_is_kept(stackmill, tmp_path, bad, message):
    good, path = Recording().sample("c", "a.B.m").data, tmp_path / "a.hpl"
    path.write_bytes(good + bad)
    assert f"byte {len(good)}: {message}" in warnings_of(stackmill, path)[0]
    assert stackmill.collapsed(path) == {"a.B.m": 1}


def test_a_later_version_is_refused(stackmill, tmp_path):
    (tmp_path / "a.hpl").write_bytes(MAGIC[:-1] + b"\3")
    assert "is of version 3" in stackmill("summary", tmp_path / "a.hpl", status=2).stderr


def test_the_limit_on_depth_holds_across_records(stackmill, tmp_path):
    path = Recording().sample("c", ["a.B.m"] * 11).end().save(tmp_path / "a.hpl")
    assert "depth" in stackmill("summary", path, "--limit", "depth=10", status=2).stderr


def test_the_jvm_and_spans_reach_the_summary(stackmill, tmp_path):
    def recording(start, pid):
        facts = {"jvm_start_ns": start, "pid": pid, "main": "shop.Main", "flags": "-Xmx2g -Xint"}
        log = Recording(**facts).span("checkout", 4 * 10**6, at=pid, cpu_ns=5)
        log.sample("c", "a.B.within", at=pid + 0.002).sample("c", "a.B.after", at=pid + 0.005)
        return log.end().data

    path = tmp_path / "a.hpl"
    path.write_bytes(recording(START - 10**9, 1) * 2 + recording(START, 2))
    summary = stackmill.summary(path)
    jvms = [(jvm["pid"], jvm["main"], jvm["flags"]) for jvm in summary["jvms"]]
    assert jvms == [(pid, "shop.Main", ["-Xmx2g", "-Xint"]) for pid in (1, 2)]
    assert summary["spans"]["checkout"]["count"] == 3
    assert stackmill.collapsed(path, "--span", "checkout") == {"a.B.within": 3}

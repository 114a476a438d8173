"""Stalls in timed samples."""

import random
from json import loads

import pytest
from hpl2_log import Recording

from hpl_log import Log, fact

SPIN = "app.Main.run;app.Main.spin"
PARK = "java.util.concurrent.locks.LockSupport.park;jdk.internal.misc.Unsafe.park"


@pytest.fixture
def stalls(stackmill):
    def find(samples, *options, facts=()):
        """`samples` are (seconds, stack) of one thread."""
        log = Log()
        log.parts += [fact(*pair) for pair in facts]
        for at, stack in samples:
            log.add(stack, "worker", at)
        found = stackmill("summary", "--json", "-", *options, input=b"".join(log.parts), text=False)
        return [
            (s["start_s"], s["duration_s"], s["frames"][-1]) for s in loads(found.stdout)["stalls"]
        ]

    return find


def during(start, end, stack, step=0.1):
    """`stack` may be a function of the sample's number."""
    count = round((end - start) / step) + 1
    return [(start + i * step, stack(i) if callable(stack) else stack) for i in range(count)]


def busy(i):
    return f"app.Main.run;app.Work.step{i % 7}"


def test_start_and_length(stalls):
    samples = during(0, 2.9, busy) + during(3, 15, SPIN) + during(15.1, 20, busy)
    assert stalls(samples) == [(3, 12, "app.Main.spin")]
    assert stalls(samples, "--stall-after=12s") == [(3, 12, "app.Main.spin")]
    assert stalls(samples, "--stall-after=12.1s") == []
    assert stalls(samples, "--from=4s") == [(4, 11, "app.Main.spin")]


def test_lines_do_not_matter_but_callers_do(stalls):
    assert (
        len(stalls(during(0, 12, lambda i: f"app.Main.run:{i % 3 + 1};app.Main.spin:{i + 1}"))) == 1
    )
    assert stalls(during(0, 12, lambda i: f"app.Main.caller{i % 2};app.Main.spin")) == []


@pytest.mark.parametrize("every,count", [(50, 1), (10, 1), (5, 0), (2, 0)])
def test_a_few_samples_may_stray(stalls, every, count):
    samples = during(0, 12, lambda i: busy(i) if i % every == every - 1 else SPIN)
    assert stalls(samples) == [(0, 12, "app.Main.spin")] * count


def test_a_burst_of_strays_and_failed_walks(stalls):
    assert len(stalls(during(0, 12, lambda i: busy(0) if 50 <= i < 53 else SPIN))) == 1
    assert stalls(during(0, 12, lambda i: busy(0) if 50 <= i < 70 else SPIN)) == []
    assert len(stalls(during(0, 12, lambda i: -5 if i % 2 else SPIN))) == 1
    assert stalls(during(0, 12, -3)) == []


def test_one_stall_after_another(stalls):
    samples = during(0, 11, SPIN) + during(11.1, 31.1, "app.Main.other")
    assert stalls(samples) == [(11.1, 20, "app.Main.other"), (0, 11, "app.Main.spin")]


def test_samples_out_of_order(stalls):
    samples = during(0, 14.9, SPIN)
    generator = random.Random(3)
    assert stalls(sorted(samples, key=lambda s: s[0] + generator.random())) == [
        (0, 14.9, "app.Main.spin")
    ]
    assert stalls(samples[100:] + samples[:50] + samples[50:100]) == [(0, 14.9, "app.Main.spin")]


def test_a_thread_that_is_seldom_on_the_cpu(stalls):
    assert stalls(during(0, 60, SPIN, step=5)) == []
    timer = during(0, 20, SPIN, step=0.5)
    assert stalls(timer, facts=[("event", "cpu"), ("interval_ns", 10**7)]) == []
    assert len(stalls(timer, facts=[("event", "wall"), ("interval_ns", 5 * 10**8)])) == 1


@pytest.mark.parametrize(
    "stack,is_stall",
    [
        (f"java.util.concurrent.ThreadPoolExecutor.getTask;{PARK}", False),
        (f"java.util.concurrent.ForkJoinPool.awaitWork;{PARK}", False),
        ("app.Main.run;java.lang.Thread.sleep", False),
        ("app.Main.run;java.lang.Thread.join;java.lang.Object.wait0", False),
        ("app.Main.run;sun.nio.ch.NioSocketImpl.accept;sun.nio.ch.Net.poll", False),
        ("app.Main.run;java.net.PlainSocketImpl.socketAccept", False),
        ("app.Main.run;sun.nio.ch.EPollArrayWrapper.epollWait", False),
        ("app.Main.run;io.netty.channel.epoll.Native.epollWait0", False),
        (f"app.Main.run;java.util.concurrent.locks.ReentrantLock.lock;{PARK}", True),
        ("app.Db.query;sun.nio.ch.NioSocketImpl.read;sun.nio.ch.Net.poll", True),
        ("sun.nio.ch.SelectorImpl.select;app.Handler.accept", True),
    ],
)
def test_idle_stacks(stalls, stack, is_stall):
    assert len(stalls(during(0, 12, stack, step=1))) == is_stall


def test_long_waits_for_one_lock_are_one_stall_that_a_report_keeps(stackmill, tmp_path):
    log = Recording("cpu,lock").sample("c", "a.Main.main").sample("c", "a.Main.main", at=20)
    for n in range(3):
        wait = {"thread": f"http-{n}", "at": 1, "of": "La/Config;", "holder": "main"}
        log.sample("k", "a.Config.get", (12 + n) * 10**9, **wait)
    path = log.end().save(tmp_path / "profile.hpl")
    (stall,) = stackmill.summary(path)["stalls"]
    assert [stall[key] for key in ("duration_s", "threads", "lock", "held_by")] == [
        14,
        3,
        "a.Config",
        "main",
    ]
    stackmill("report", path, "-o", tmp_path / "report")
    stackmill("check", "--no-stalls", tmp_path / "report", status=1)

"""What the agent's log holds besides samples, and what it costs."""

import os
import signal
from collections import Counter

import pytest

pytestmark = pytest.mark.release_only


def test_the_jvm_is_described_without_secrets(java):
    plain = ["-Xmx64m", "-XX:+UseSerialGC", "-XX:MaxGCPauseMillis=50"]
    secret = ["-Dkey=hunter2", "-XX:HeapDumpPath=/hunter2", "-XX:OnError=hunter2"]
    log = java.record("", *plain, *secret, "Scenes", 0)
    assert log.facts["main"] == "Scenes" and log.facts["flags"].split() == plain
    assert log.facts["max_heap_bytes"] == str(64 << 20)
    assert log.facts["processors"] == str(len(os.sched_getaffinity(0)))
    content = (java.folder / "p.hpl").read_bytes()
    assert b"hunter2" not in content and bytes(java.programs.parent) not in content


def test_the_converter_reads_what_a_second_reading_does(java, stackmill):
    log = java.record("", "Split", 1)
    expected = Counter(";".join(reversed(s.frames)) for s in log.holding("Split.heavy"))
    found, without_native = stackmill.collapsed(java.folder / "p.hpl", "--strict"), Counter()
    for stack, count in found.items():
        if "Split.heavy" in stack:
            without_native[stack.partition("Split.heavy")[0] + "Split.heavy"] += count
    assert without_native == expected and expected.total() > 20
    assert sum(found.values()) == len(log.samples) and log.endings == [""]
    assert log.process_cpu_ns == pytest.approx(len(log.samples) * 10**7, rel=0.25)


def test_a_wall_sample_takes_at_most_12_bytes_and_a_kill_shows(java, stackmill):
    path = java.folder / "p.hpl"
    process = java.start(
        "logPath=p.hpl,event=wall,interval=2", "Scenes", 600, "spin", "idle", "naps"
    )
    java.wait_for_samples(count=1000)
    before = java.log(may_be_cut=True)
    java.wait_for_samples(count=len(before.samples) + 5000)
    process.kill()
    java.finish(process, -signal.SIGKILL)
    after = java.log(may_be_cut=True)
    size = sum(after.sizes.values()) - sum(before.sizes.values())
    assert size <= 12 * (len(after.samples) - len(before.samples))
    summary = stackmill.summary(path)
    assert summary["metrics"]["wall"]["total"] == len(after.samples)
    assert "ended early" in summary["inputs"][0]["warnings"][0]

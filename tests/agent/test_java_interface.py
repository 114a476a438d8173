"""stackmill.jar: Profiler.start, stop and span."""

import re
import struct
import zipfile

import pytest

from agent import jvms

pytestmark = pytest.mark.release_only


def figures(stdout):
    return {name: int(value) for name, value in re.findall(r"^(\S+) (-?\d+)$", stdout, re.M)}


def test_the_jar_is_whole_and_for_java_8(build_dir, agent):
    with zipfile.ZipFile(build_dir / jvms.JAR) as jar:
        for name in ("Profiler", "Span", "Agent"):
            assert struct.unpack_from(">H", jar.read(f"stackmill/{name}.class"), 6) == (52,)


def test_without_the_agent_nothing_happens(java):
    result = java.run(None, "Spans", "steer")
    found = {name: value for name, value in figures(result.stdout).items() if "true" not in name}
    assert found.pop("started") == 0 and set(found.values()) == {-1}
    assert result.stderr == "" and not list(java.folder.iterdir())


@pytest.mark.parametrize("option", ["start=0", "start=1"])
def test_start_and_stop_leave_the_rest_out_and_a_span_measures(java, stackmill, option):
    result = java.run(f"logPath=p.hpl,{option}", "-Xmn16m", "-Xcheck:jni", "Spans", "steer")
    log, read = java.log(), figures(result.stdout)
    assert result.stderr == "" and read["started"] == 1 and log.endings == ["", ""]
    assert not log.holding("Spans.warmUp") and not log.holding("Spans.between")
    assert log.holding("Spans.outside") and log.holding("Spans.checkout")

    first, span = log.spans
    assert (first.name, span.name, span.thread) == ("first", "checkout", "main")
    assert 250e6 < span.duration_ns == read["duration"] <= read["true_duration"]
    assert span.values == {name: read[name] for name in span.values}
    for name in ("cpu_ns", "alloc_bytes"):
        assert span.values[name] == pytest.approx(read[f"true_{name}"], rel=0.01)
    assert span.values["context-switches"] >= 20 and span.values["gc-count"] >= 5

    path = java.folder / "p.hpl"
    assert stackmill.summary(path, "--strict")["spans"]["checkout"]["count"] == 1
    within = stackmill.collapsed(path, "--span", "checkout")
    assert any("Spans.checkout" in stack for stack in within)
    assert not any("Spans.outside" in stack or "[JVM]" in stack for stack in within)


def test_odd_uses(java):
    log = java.record("", "Spans", "odd")
    assert [span.name for span in log.spans] == ["handed over", "€" * 200, "null"]
    assert (log.spans[0].thread, log.spans[0].values) == ("main", {})
    assert figures(log.stdout) == {"empty_bytes": 0, "refused": 1}


def test_a_flood_of_spans_is_kept(java, stackmill):
    java.run("logPath=p.hpl", "Spans", "flood", 300_000)
    assert stackmill.summary(java.folder / "p.hpl", "--strict")["spans"]["tiny"]["count"] == 300_000


def test_an_attach_gets_spans_and_the_program_cannot_stop_it(java):
    process = java.start(None, "-XX:+StartAttachListener", "Spans", "serve")
    assert java.attach(process, "logPath=p.hpl") == 0
    jvms.wait_for(lambda: len(java.log(may_be_cut=True).spans) > 5)
    assert java.attach(process, "stop") == 0
    assert {span.name for span in java.log().spans} == {"request"}


@pytest.mark.jdks(since=21)
def test_a_virtual_threads_span_has_only_its_duration(java):
    log = java.record("", "Spans", "virtual")
    (span,) = log.spans
    assert (span.thread, span.values) == ("virtual threads", {}) and span.duration_ns > 20e6
    assert any(text.startswith("spans, on virtual threads") for text in log.missing)

"""Recordings of real JVMs, against `jfr print`."""

import collections
import json
import re
import subprocess
from pathlib import Path

import pytest
from agent.jvms import find_jdks

JDKS = find_jdks()
# The default JDK and the newest. The corpus has the others.
TRIED = list(dict.fromkeys([*JDKS[:1], *sorted(JDKS, key=lambda jdk: jdk.version)[-1:]]))

pytestmark = [pytest.mark.release_only, pytest.mark.parametrize("jdk", TRIED, ids=str)]


def record(jdk, folder, program, *options, settings=""):
    """Runs a program of java/ with its arguments, and gives the recording."""
    source, path = Path(__file__).parent / f"java/{program[0]}.java", folder / "a.jfr"
    subprocess.run([jdk.tool("javac"), "-d", folder, source], check=True)
    start = f"-XX:StartFlightRecording=filename={path},settings=profile{settings}"
    command = [jdk.tool("java"), start, *options, "-cp", folder, *program]
    subprocess.run(command, check=True, capture_output=True, timeout=120, cwd=folder)
    return path


def printed(jdk, path, wanted):
    """Each event's fields, and its type without a package, for events of the types `wanted`."""
    command = [jdk.tool("jfr"), "-J-XX:TieredStopAtLevel=1", "print", "--json"]
    command += ["--stack-depth", "999", "--events", wanted, path]
    events = json.loads(subprocess.check_output(command))["recording"]["events"]
    return [{**event["values"], "kind": event["type"].rpartition(".")[2]} for event in events]


def of(events, *kinds):
    return [event for event in events if event["kind"] in kinds]


def printed_stacks(events, weigh):
    stacks = collections.Counter()
    for values in events:
        thread = values.get("sampledThread") or values["eventThread"]
        trace = values["stackTrace"] or {"frames": [], "truncated": False}
        frames = ["[truncated]"] * trace["truncated"]
        for frame in reversed(trace["frames"]):
            method, line = frame["method"], frame["lineNumber"]
            name = f"{method['type']['name'].replace('/', '.')}.{method['name']}"
            name = re.sub(r"\+(0x\w+)(\.\d+)?", r".\1", name)
            frames.append(f"{name}:{line}" if line > 0 else name)
        stacks[";".join([f"[{thread['javaName']}]", *(frames or ["[unknown]"])])] += weigh(values)
    return +stacks


def nanos(values):
    return round(float(re.fullmatch(r"PT([\d.]+)S", values["duration"])[1]) * 10**9)


def test_samples_and_pauses(stackmill, jdk, tmp_path):
    log = tmp_path / "gc.log"
    logging = f"-Xlog:gc*:file={log}" if jdk.version > 8 else f"-Xloggc:{log}"
    path = record(jdk, tmp_path, ["Work", "600"], "-Xmx48m", logging)
    events = printed(jdk, path, "ExecutionSample,ObjectAllocation*,GCPhasePause")
    summary = stackmill.summary(path)

    expected = printed_stacks(of(events, "ExecutionSample"), lambda values: 1)
    assert any("Work." in stack for stack in expected)
    assert stackmill.collapsed(path, "-t", "--lines", "--strict") == expected

    expected = printed_stacks(
        [event for event in events if "Allocation" in event["kind"]],
        lambda v: v.get("weight", v.get("tlabSize") or v.get("allocationSize")),
    )
    found = collections.Counter(stackmill.collapsed(path, "-t", "--lines", "--metric", "alloc"))
    assert any("Work.allocate" in stack for stack in found) and not found - expected
    assert sum((expected - found).values()) == summary["metrics"]["alloc"]["excluded"]
    assert not any("Work.allocate" in stack for stack in expected - found)

    pauses = [nanos(event) for event in of(events, "GCPhasePause")]
    assert summary["gc"]["pause_count"] == len(pauses) > 0
    assert summary["gc"]["pause_total_ms"] == pytest.approx(sum(pauses) / 10**6, abs=0.001)
    assert (
        stackmill.summary(path, log)["gc"]["pause_count"]
        == stackmill.summary(log)["gc"]["pause_count"]
    )


def test_waits_calls_exceptions_and_spans(stackmill, jdk, tmp_path):
    if jdk.version < 17:
        pytest.skip("settings cannot be changed on the command line")
    path = record(
        jdk, tmp_path, ["Events", "data"], settings=",jdk.JavaExceptionThrow#enabled=true"
    )
    calls = ["SocketRead", "SocketWrite", "FileRead", "FileWrite", "FileForce"]
    others = ["JavaMonitorEnter", "ThreadPark", "JavaExceptionThrow", "OldObjectSample", "Order"]
    events = printed(jdk, path, ",".join([*calls, *others, "SafepointBegin", "JVMInformation"]))
    summary = stackmill.summary(path, "--top", "all")
    metrics = summary["metrics"]

    parks = collections.defaultdict(list)
    for park in of(events, "ThreadPark"):
        parks["ReentrantLock" in (park["parkedClass"] or {"name": ""})["name"]].append(park)
    contention = of(events, "JavaMonitorEnter") + parks[True]
    for metric, kept in [("lock", contention), ("io", of(events, *calls))]:
        found = stackmill.collapsed(path, "-t", "--lines", "--strict", "--metric", metric)
        assert found == printed_stacks(kept, nanos) and any("Events." in stack for stack in found)
    assert metrics["lock"]["excluded"] == sum(map(nanos, parks[False])) > 0

    thrown = metrics["exceptions"]
    assert thrown["total"] + thrown["excluded"] == len(of(events, "JavaExceptionThrow"))
    old = of(events, "OldObjectSample")
    # The JDK's sampler may have kept no object.
    live = metrics["live"]["total"] if "live" in metrics else 0
    assert live == sum(event.get("objectSize", 1) for event in old)
    orders = [nanos(event) / 10**6 for event in of(events, "Order")]
    assert summary["spans"]["shop.Order"]["count"] == len(orders) == 6
    assert summary["spans"]["shop.Order"]["max_ms"] == pytest.approx(max(orders))
    assert metrics["time_to_safepoint"]["total"] == sum(map(nanos, of(events, "SafepointBegin")))
    [jvm], [told] = summary["jvms"], of(events, "JVMInformation")
    assert (jvm["pid"], jvm["main"]) == (told["pid"], "Events") and jvm["processors"] > 0


def test_an_error_counts_as_one_exception(stackmill, jdk, tmp_path):
    findings = stackmill.summary(record(jdk, tmp_path, ["Throws"]))["findings"]
    [found] = [finding for finding in findings if finding["id"] == "exceptions"]
    made = re.search(r"made ([\d,]+) exceptions", found["message"])[1]
    assert int(made.replace(",", "")) == pytest.approx(8000, rel=0.02)
    assert found["method"] == "Throws.fail"

"""Whether the samples say where the time went."""

import re
import resource
import subprocess
import time
from collections import Counter
from pathlib import Path

import pytest

from agent import agent_log, jvms

pytestmark = pytest.mark.release_only

# The serial collector leaves counted loops without safepoints, where a biased profiler is blind.
INLINED = ["-XX:+UseSerialGC", "-Xbatch", "-XX:-TieredCompilation"]
INLINED += ["-XX:+UnlockDiagnosticVMOptions", "-XX:+PrintInlining"]


def heavy_share(log):
    leaves = Counter(sample.frames[0] for sample in log.holding("Split.work"))
    assert leaves["Split.heavy"] + leaves["Split.light"] > 0.95 * sum(leaves.values())
    return 100 * leaves["Split.heavy"] / (leaves["Split.heavy"] + leaves["Split.light"])


def children_cpu():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def test_known_split_of_inlined_methods(java):
    log = java.record("", *INLINED, "Split", 3)
    assert re.search(r"Split::heavy .* inline \(hot\)", log.stdout)
    assert re.search(r"Split::light .* inline \(hot\)", log.stdout)
    assert heavy_share(log) == pytest.approx(75, abs=3)
    sample = next(s for s in log.holding("Split.work") if s.frames[0] == "Split.heavy")
    assert sample.frames == ["Split.heavy", "Split.round", "Split.work", "Split.main"]
    source = (Path(__file__).parent / "java/Split.java").read_text().splitlines()
    assert "light(heavy(" in source[sample.lines[1] - 1]


def test_known_split_across_threads(java):
    log = java.record("", "Split", 2, "threads")
    assert heavy_share(log) == pytest.approx(75, abs=3)
    for worker in range(4):
        assert len(log.of(f"worker-{worker}")) == pytest.approx(50, abs=5)


@pytest.mark.parametrize(
    "options, interval_ms", [("", 10), ("interval=1", 1), ("intervalMin=1,intervalMax=5", 3)]
)
def test_samples_add_up_to_the_cpu_time(java, options, interval_ms):
    before = children_cpu()
    log = java.record(options, "Split", 1)
    used = children_cpu() - before
    assert log.facts["interval_ns"] == str(interval_ms * 10**6)
    # The JVM's own start comes before any sampling.
    assert used * 0.93 - 0.15 < len(log.samples) * interval_ms / 1000 < used * 1.07


def test_short_lived_threads_keep_their_weight(java):
    before = children_cpu()
    log = java.record("interval=2", "-Drounds=80", "Stress", 0, 0, "churn")
    assert len(log.of("short-lived")) * 0.002 > 0.6 * (children_cpu() - before - 0.3)


@pytest.mark.parametrize("flags", [[], ["-XX:-UsePerfData"]])
def test_facts(java, flags):
    before = time.time_ns()
    process = java.launch("logPath=p.hpl", *flags, "Split", 0.1)
    java.finish(process)
    log = java.log()
    assert log.facts["event"].startswith("cpu,")
    assert log.facts["pid"] == str(process.pid) and "attached" not in log.facts
    assert log.facts["jvm_version"].startswith(("25.", str(java.jdk.version)))
    times = [sample.time_ns for sample in log.samples]
    assert before < int(log.facts["jvm_start_ns"]) < min(times) <= max(times) < time.time_ns()


def test_start_time_lines_up_with_the_gc_log(java):
    if java.jdk.version == 8:
        pytest.skip("needs unified logging")
    log = java.record("", "-Xlog:gc*:file=gc.log:timemillis,uptimemillis", "Split", 0)
    stamps = re.findall(r"^\[(\d+)ms\]\[(\d+)ms\]", (java.folder / "gc.log").read_text(), re.M)
    epoch_ms, uptime_ms = map(int, stamps[-1])
    assert int(log.facts["jvm_start_ns"]) / 1e6 == pytest.approx(epoch_ms - uptime_ms, abs=50)


def test_the_jvms_own_threads_are_named(java):
    log = java.record("", "-XX:+UseSerialGC", "-Drounds=20", "Stress", 1, 0, "stubs", "unload")
    named = {(sample.thread, *sample.frames) for sample in log.samples if sample.depth == 1}
    assert ("C2 CompilerThread", "[JVM].compiler") in named
    assert ("VM Thread", "[JVM].vm_operation") in named
    assert not log.holding("[native].thread")


@pytest.mark.parametrize("flag", ["-XX:+TieredCompilation", "-XX:TieredStopAtLevel=1"])
def test_walks_from_stubs_and_prologues_reach_the_root(java, flag):
    samples = java.record("interval=4", flag, "-Drounds=20", "Stress", 1.5, 0, "stubs").of("stubs")
    whole = [s for s in samples if s.frames[-1:] == ["java.lang.Thread.run"]]
    assert len(whole) > 0.9 * len(samples) > 0


def test_whole_stacks_under_other_roots_are_not_marked(java):
    log = java.record("interval=4", "Roots")
    samples = log.holding("Roots.burn")
    roots = Counter(sample.frames[-1] for sample in samples)
    handler = "java.lang.Thread.dispatchUncaughtException"
    whole = ["Roots.<clinit>", "Roots.main", "Roots$Failing.run", handler]
    assert all(roots[root] for root in whole)
    assert sum(roots[root] for root in whole) > 0.9 * len(samples)


def test_javac_is_attributed(jdk, agent, tmp_path):
    jdks = jvms.find_jdks()
    compilers = [jdk, *jdks]  # Distributions ship the sources apart, so any JDK may stand in.
    for compiler in compilers:
        if arguments := jvms.javac_arguments(compiler, jdks, tmp_path):
            break
    else:
        pytest.skip("no JDK has a src.zip")
    load = f"-J-agentpath:{agent}=logPath=p.hpl"
    command = [compiler.tool("javac"), load, *arguments]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=600)
    log = agent_log.read(tmp_path / "p.hpl")
    main = [sample for sample in log.of("main") if sample.depth > 0]
    rooted = sum(sample.frames[-1] == "com.sun.tools.javac.Main.main" for sample in main)
    print(f"{compiler}: {log.unattributed():.2%} of {len(log.samples)} samples unattributed")
    assert log.unattributed() < 0.02
    assert rooted > 0.95 * len(main) > 100
    roots = [sample.frames[-1] for sample in main]
    later = set(roots[roots.index("com.sun.tools.javac.Main.main") :])
    assert later <= {"com.sun.tools.javac.Main.main", "[truncated]"}
    assert len(log.holding("[unknown]")) < 0.01 * len(main)
    assert log.holding("[JVM].gc") and log.holding("[JVM].compiler") and log.dropped == 0


def test_wall_samples_waiting_threads_with_their_state(java):
    scenes = ["idle", "spin", "monitors", "locks", "hot-block", "naps"]
    log = java.record("event=wall", "-Xbatch", "Scenes", 2, *scenes)
    assert log.facts["event"] == "wall"
    for thread, state, frame in [
        ("spinner-1", "RUNNABLE", "Scenes.spin"),
        ("sleeper", "TIMED_WAITING", "java.lang.Thread.sleep"),
        ("monitor-a", "BLOCKED", "Scenes.crossMonitors"),
        ("hot-blocked", "BLOCKED", "Scenes.enter"),
        ("lock-a", "WAITING", "Scenes.crossLocks"),
        ("acceptor", "RUNNABLE", "java.net.ServerSocket.accept"),
        ("pool-1-thread-1", "WAITING", "java.util.concurrent.ThreadPoolExecutor.getTask"),
    ]:
        samples = log.of(thread)
        seconds = (samples[-1].time_ns - samples[0].time_ns) / 1e9
        assert len(samples) == pytest.approx(seconds * 100, rel=0.1) and seconds > 1.5, thread
        fitting = sum(s.state == state and frame in s.frames for s in samples)
        assert fitting > 0.6 * len(samples), thread
    assert not any("CountDownLatch" in str(s.frames) for s in log.of("hot-blocked")[-100:])
    short, long = (len(log.holding(f"Scenes.{name}Nap")) for name in ("short", "long"))
    assert long / (short + long) == pytest.approx(0.75, abs=0.08)
    assert log.unattributed() < 0.02


@pytest.mark.jdks(since=8)
def test_no_event_stops_the_jvm_beside_a_loop_without_safepoints(java):
    """The loop never ends, so no thread would wake again once a safepoint had been asked for."""
    flags = ["-XX:+UseSerialGC", "-Xbatch", "-XX:-UsePerfData"]
    flags += ["-XX:+UnlockDiagnosticVMOptions", "-XX:GuaranteedSafepointInterval=0"]
    flags += ["-XX:-UseBiasedLocking"] * (java.jdk.version <= 11)
    process = java.start("logPath=p.hpl,event=all", *flags, "Scenes", 600, "block-beside-loop")
    try:
        jvms.wait_for(lambda: java.log(may_be_cut=True).open_waits)
        samples = java.log(may_be_cut=True).of("main")
        jvms.wait_for(lambda: len(java.log(may_be_cut=True).of("main")) > len(samples) + 10)
    finally:
        process.kill()
    log = java.log(may_be_cut=True)
    assert log.of("counter")[-1].frames[0] == "Scenes.countedLoops"
    leaf = log.of("hot-blocked")[-1].frames[0]
    assert leaf.startswith(
        "Scenes.lambda$blockWhenHot" if java.jdk.version == 11 else "Scenes.enter"
    )


def test_the_converter_reads_the_log(java, stackmill):
    log = java.record("interval=4,maxFrames=3", "Split", 0.5)
    cpu = stackmill.summary(java.folder / "p.hpl")["metrics"]["cpu"]
    assert cpu["total"] == len(log.samples) and cpu["top"][0]["name"] == "Split.heavy"
    assert cpu["unattributed"] == round(log.unattributed() * len(log.samples))
    assert "[truncated];Split.work;Split.round;Split.heavy" in stackmill.collapsed(
        java.folder / "p.hpl"
    )


def test_an_odd_name_survives(java, stackmill):
    java.record("event=wall", "Scenes", 0.5, "odd-name", "idle")
    stacks = stackmill.collapsed(java.folder / "p.hpl", "-t")
    assert any(stack.startswith('[line break "é😀"];java.lang.Thread.run;') for stack in stacks)

"""Whether equal work weighs the same, against the CPU time that the programs measure themselves."""

import os
import resource
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from agent import jvms

pytestmark = pytest.mark.release_only


def finding_ids(stackmill, path):
    return [finding["id"] for finding in stackmill.summary(path)["findings"]]


BURSTS = [("pool", 1500), ("short", 700)]
WAITS = [(shape, 900) for shape in ["sleep", "wait", "socket", "selector"]]


@contextmanager
def crowded_core():
    """The settings for a process that is to share one core with a busy loop."""
    core = {min(os.sched_getaffinity(0))}
    pinned = {"preexec_fn": lambda: os.sched_setaffinity(0, core)}
    with subprocess.Popen(["sh", "-c", "while :; do :; done"], **pinned) as rival:
        try:
            yield pinned
        finally:
            rival.kill()


def check_bursts(log):
    for method, used_ns in zip(["first", "second"], map(int, log.stdout.split()), strict=True):
        assert len(log.holding(f"Bursts.{method}")) * 2e6 == pytest.approx(used_ns, rel=0.15)
    assert log.unattributed() < 0.03


def check_native_bursts(log):
    *used, mishaps = map(int, log.stdout.split())
    for function, used_ns in zip(["early_work", "late_work"], used, strict=True):
        samples = [sample for sample in log.samples if function in sample.native]
        assert len(samples) * 1e6 == pytest.approx(used_ns, rel=0.2)
    assert mishaps == 0


@pytest.mark.parametrize("shape, rounds", BURSTS)
def test_short_bursts_weigh_what_they_used(java, stackmill, shape, rounds):
    log = java.record("event=cpu,interval=2", "Bursts", shape, rounds)
    if "cpu_timer" in log.facts:
        pytest.skip("perf is forbidden here")
    check_bursts(log)
    assert len(log.samples) * 2e6 == pytest.approx(log.process_cpu_ns, rel=0.05)
    assert "cpu-time-mismatch" not in finding_ids(stackmill, java.folder / "p.hpl")


@pytest.mark.parametrize("shape, rounds", BURSTS + WAITS)
def test_without_perf_short_bursts_are_fair_on_a_crowded_core(java, shape, rounds):
    with crowded_core() as pinned:
        log = java.record("event=cpu,interval=2,cpuTimer=tick", "Bursts", shape, rounds, **pinned)
    assert log.facts["cpu_timer"] == "tick"
    check_bursts(log)


@pytest.mark.parametrize(
    "route, binding",
    [
        ("import", "-Wl,-z,lazy"),
        ("import", "-Wl,-z,now -fno-plt"),
        ("pointer", ""),
        ("lookup", ""),
        ("number", ""),
    ],
)
def test_without_perf_native_bursts_are_fair_however_it_sleeps(java, stackmill, route, binding):
    command = [*java.calls("waits", *binding.split()), "bursts", route]
    with crowded_core() as pinned:
        log = java.record("event=cpu,interval=1,cpuTimer=tick", *command, **pinned)
    check_native_bursts(log)
    assert "cpu-samples-skewed" not in finding_ids(stackmill, java.folder / "p.hpl")


@pytest.mark.parametrize("timer", ["auto", "tick"])
def test_brief_native_threads_weigh_what_they_used(java, timer):
    log = java.record(f"event=cpu,interval=1,cpuTimer={timer}", *java.calls("waits"), "threads")
    check_native_bursts(log)
    assert {sample.thread for sample in log.samples if "late_work" in sample.native} == {"brief"}
    assert not any("run_thread" in sample.native for sample in log.samples)


@pytest.mark.jdks(since=22)
def test_without_perf_bursts_after_a_foreign_call_are_fair(java):
    source = Path(__file__).parent / "java/22/Foreign.java"
    compile = [java.jdk.tool("javac"), "-cp", java.programs, "-d", java.folder, source]
    subprocess.run(compile, check=True)
    command = ["--enable-native-access=ALL-UNNAMED", "-cp", f"{java.programs}:.", "Foreign"]
    with crowded_core() as pinned:
        check_bursts(java.record("event=cpu,interval=2,cpuTimer=tick,start=0", *command, **pinned))


def test_bursts_that_only_ticks_sampled_decide_no_rule(java, stackmill):
    java.record("event=cpu,interval=1,cpuTimer=tick", *java.calls("waits"), "bursts", "unseen")
    path = java.folder / "p.hpl"
    assert "cpu-samples-skewed" in finding_ids(stackmill, path)
    for limit in [30, 70]:
        verdict = stackmill("check", path, f"--max-share=early_work={limit}%").stdout
        assert verdict.startswith("INCONCLUSIVE") and "skewed" in verdict


@pytest.mark.parametrize(
    "options, clock",
    [("event=cpu", "cpu"), ("event=cpu,cpuTimer=tick", "wall"), ("event=wall", "wall")],
)
def test_samples_do_not_keep_step_with_a_program(java, options, clock):
    log = java.record(f"{options},interval=2", "Rhythm", clock, 500)
    first, second = (len(log.holding(f"Rhythm.{method}")) for method in ["first", "second"])
    share = float(log.stdout) if options == "event=wall" else 0.5
    assert first / (first + second) == pytest.approx(share, abs=0.15)


def test_alarms_leave_the_jvm_most_of_its_pending_signals(java):
    limit = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_SIGPENDING, (1600, 1600))}
    process = java.launch(
        "logPath=p.hpl,event=cpu,cpuTimer=tick", "Bursts", "pool", 10**6, **limit
    )
    jvms.wait_for(lambda: jvms.resources(process.pid)["timers"] > 700)
    java.wait_for_samples(count=100)
    found = jvms.resources(process.pid)
    assert found["timers"] <= found["threads"] + 1600 / 8 + 8


def test_ticks_keep_the_total_of_a_busy_thread(java):
    log = java.record("event=cpu,cpuTimer=tick", "Split", 1)
    assert len(log.samples) * 1e7 == pytest.approx(log.process_cpu_ns, rel=0.1)


def test_timers_leave_the_program_its_descriptors(java):
    process = java.start(
        "logPath=p.hpl,event=cpu",
        *("-XX:-MaxFDLimit", "Load", 60, 300),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (512, 512)),
    )
    jvms.wait_for(lambda: jvms.resources(process.pid)["timers"] > 200)
    assert jvms.resources(process.pid)["descriptors"] < 16 + 512 / 8


def test_a_finding_says_when_cpu_time_is_missing(java, stackmill, jni_library):
    log = java.record("event=cpu,interval=1", f"-Dlibrary={jni_library}", "Natives", "deaf-thread")
    assert log.process_cpu_ns - len(log.samples) * 1e6 == pytest.approx(0.3e9, abs=0.1e9)
    assert "cpu-time-mismatch" in finding_ids(stackmill, java.folder / "p.hpl")


def test_every_intrinsic_is_walked(java):
    flags = ["-Xbatch", "-XX:-TieredCompilation"]
    log = java.record("event=cpu,interval=1", *flags, "Intrinsics", 50)
    for kind in log.stdout.split():
        samples = log.of(kind)
        whole = [sample for sample in samples if "Intrinsics.measure" in sample.frames]
        assert len(whole) > 0.8 * len(samples) > 0, kind
    for kind, stubs, caller in [
        ("copy", {"jbyte_disjoint_arraycopy", "forward_copy_longs"}, "Intrinsics.repeat"),
        ("multiply", {"multiplyToLen"}, "java.math.BigInteger.multiply"),
    ]:
        in_stub = [s for s in log.of(kind) if len(s.native) == 1 and s.native[0] in stubs]
        assert any(caller in sample.frames for sample in in_stub), kind


@pytest.mark.jdks(since=25)
def test_jfrs_cpu_time_sampler_works_beside_the_agent(java):
    jfr = "-XX:StartFlightRecording=filename=r.jfr,settings=none,+jdk.CPUTimeSample#enabled=true"
    log = java.record("event=cpu", f"{jfr},+jdk.CPUTimeSample#throttle=10ms", "Split", 1)
    command = [java.jdk.tool("jfr"), "print", "--events", "jdk.CPUTimeSample", "r.jfr"]
    events = subprocess.run(command, cwd=java.folder, capture_output=True, text=True, check=True)
    assert events.stdout.count("Split.work") > 50
    assert len(log.holding("Split.work")) >= 95


@pytest.mark.jdks(since=21)
@pytest.mark.parametrize("step", ["virtual", "burn"])
def test_a_wall_report_says_that_waiting_virtual_threads_are_missing(java, stackmill, step):
    java.record("event=wall", "-Drounds=1", "Stress", 0.5, 20, step)
    path, is_missing = java.folder / "p.hpl", step == "virtual"
    assert ("virtual-threads-missing" in finding_ids(stackmill, path)) == is_missing
    if is_missing:
        result = stackmill("check", path, "--no-stalls", "--stall-after", "400ms", status=None)
        assert "PASS" not in result.stdout and "virtual threads while they wait" in result.stdout

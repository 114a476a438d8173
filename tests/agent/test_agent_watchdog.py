"""The live watchdog."""

import os
import re
import select
import signal
import socket
import subprocess
import time
from collections import namedtuple
from pathlib import Path

import pytest

from agent import jvms

pytestmark = pytest.mark.release_only

BANNER = "======================= WATCH DOG =======================\n"
THREAD = r'thread "(?P<thread>.*)" (?P<state>[A-Z_]+)'
STUCK = rf"observed identical stack traces for (?P<seconds>[\d.]+) seconds, .* stuck {THREAD}"
LONG = rf"detected long running {THREAD} \[(?P<seconds>[\d.]+) seconds\]"

Report = namedtuple("Report", "stuck thread state seconds stack")


def reports_in(stderr):
    reports = []
    for block in stderr.split(BANNER)[1:]:
        head, stack = block.split("\n", 1)
        stuck = re.fullmatch(f"stackmill: {STUCK}", head)
        found = stuck or re.fullmatch(f"stackmill: {LONG}", head)
        seconds = float(found["seconds"])
        reports.append(Report(bool(stuck), found["thread"], found["state"], seconds, stack))
    return reports


def watch(java, options, seconds, *scenes, status=0, flags=()):
    arguments = [*flags, "Scenes", seconds, *scenes]
    result = java.run(f"logPath=p.hpl,{options}", *arguments, status=status)
    return reports_in(result.stderr)


def wait_until_all_threads_sleep(process):
    def sleeps():
        time.sleep(0.02)
        files = Path(f"/proc/{process.pid}/task").glob("*/stat")
        try:
            return all(path.read_text().rsplit(") ", 1)[1][0] == "S" for path in files)
        except OSError:  # a thread has just ended
            return False

    jvms.wait_for(lambda: sleeps() and sleeps() and sleeps())


def test_a_spinning_thread_is_stuck_at_doubling_gaps(java):
    reports = watch(java, r"watchdog=0.4,watchThreads=^spinner-\d$", 2.8, "spin", "monitors")
    assert {(report.thread, report.state) for report in reports} == {("spinner-1", "RUNNABLE")}
    stuck = [report for report in reports if report.stuck]
    assert [report.seconds for report in stuck] == pytest.approx([0.4, 0.8, 1.6], abs=0.2)
    assert re.match(r"\t(app//)?Scenes.spin\(Scenes.java:\d+\)\n", stuck[0].stack)


@pytest.mark.jdks(since=8)
def test_deadlocks_are_stuck_and_idle_threads_are_not(java):
    reports = watch(java, "watchdog=0.3", 1.2, "monitors", "locks", "idle")
    assert all(report.stuck and "Scenes.cross" in report.stack for report in reports)
    assert {(report.thread, report.state) for report in reports} == {
        ("monitor-a", "BLOCKED"),
        ("monitor-b", "BLOCKED"),
        ("lock-a", "WAITING"),
        ("lock-b", "WAITING"),
    }


@pytest.mark.jdks(since=8)
def test_a_loop_that_had_no_safepoint_is_caught(java):
    options = "watchdog=0.2,watchThreads=counter,watchdogExit=0.2"
    reports = watch(java, options, 5, "counted", status=84, flags=["-XX:+UseSerialGC", "-Xbatch"])
    assert reports[-1].stuck and "Scenes.countedLoops" in reports[-1].stack


def test_a_thread_that_makes_progress_is_long_running_and_never_ends_the_jvm(java):
    reports = watch(java, "watchdog=0.5,watchThreads=progress,watchdogExit=0.5", 1.5, "progress")
    assert reports and all(not r.stuck and "Scenes.progress" in r.stack for r in reports)


def test_a_healthy_program_raises_nothing(java):
    # On a crowded machine, main is rightly reported while it sets the scenes up.
    assert watch(java, "watchdog=0.8,watchThreads=^[^m]", 2, "idle", "tasks", "naps") == []
    assert watch(java, "watchdog=0.5,watchdogExit=0.5", 1.2, "idle", "progress") == []


def test_exit_flushes_the_log_and_gives_status_84(java):
    reports = watch(java, "watchdog=0.3,watchdogExit=1", 60, "odd-name", status=84)
    assert reports[-1].stuck and reports[-1].seconds >= 1
    assert reports[-1].thread == 'line break "é😀"'
    assert java.log().holding("Scenes.spin")


def test_a_paused_jvm_is_not_stuck(java):
    process = java.start("start=0,watchdog=1,watchdogExit=1", "Scenes", 1.8, "spin")
    time.sleep(0.3)
    process.send_signal(signal.SIGSTOP)
    time.sleep(1.3)
    process.send_signal(signal.SIGCONT)
    assert java.finish(process).stderr == ""


def test_an_attached_watchdog_ends_with_the_attach(java):
    process = java.start(None, "-XX:+StartAttachListener", "Scenes", 600, "monitors")
    assert java.attach(process, "logPath=p.hpl,watchdog=0.2,watchdogExit=1.5") == 0
    assert BANNER in iter(process.stderr.readline, "")
    assert java.attach(process, "stop") == 0
    time.sleep(1.6)
    assert process.poll() is None


@pytest.mark.jdks(since=8)
def test_an_attached_watchdog_needs_no_safepoint(java):
    """No safepoint can be reached from the moment that the loop starts, and it never ends."""
    flags = ["-XX:+StartAttachListener", "-XX:+UseSerialGC", "-Xbatch"]
    flags += ["-XX:+UnlockDiagnosticVMOptions", "-XX:GuaranteedSafepointInterval=0"]
    flags += ["-XX:-UseBiasedLocking"] * (java.jdk.version <= 11)
    scenes = ["monitors", "locks", "idle", "counted-on-input"]
    process = java.start(None, *flags, "Scenes", 600, *scenes, stdin=subprocess.PIPE)
    try:
        assert java.attach(process, "start=0,watchdog=1") == 110
        wait_until_all_threads_sleep(process)  # setting the scenes up takes safepoints of its own
        options = "logPath=p.hpl,watchdog=0.2,watchdogExit=1.5,watchThreads=^[^m]|monitor"
        assert java.attach(process, options) == 0
        process.stdin.write("\n")
        process.stdin.flush()
        stuck = [report for report in reports_in(java.finish(process, 84).stderr) if report.stuck]
    finally:
        process.kill()
    stacks = {(report.thread, report.state): report.stack for report in stuck}
    assert set(stacks) == {
        ("counter", "RUNNABLE"),
        ("monitor-a", "BLOCKED"),
        ("monitor-b", "BLOCKED"),
        ("lock-a", "WAITING"),
        ("lock-b", "WAITING"),
    }
    assert re.match(r"\tScenes.countedLoops\(Scenes.java(:\d+)?\)\n", stacks["counter", "RUNNABLE"])
    assert "Unsafe.park(Native Method)\n" in stacks["lock-a", "WAITING"]


@pytest.mark.jdks(since=21)
def test_attaching_during_a_loop_does_not_stop_the_other_threads(java):
    flags = ["-XX:+StartAttachListener", "-XX:+UseSerialGC", "-Xbatch"]
    flags += ["-XX:+UnlockDiagnosticVMOptions", "-XX:GuaranteedSafepointInterval=0"]
    flags += ["-XX:-UsePerfData"]  # which a JVM that is killed would leave behind
    process = java.start(
        None, *flags, "Scenes", 600, "counted-on-input", "alarm", stdin=subprocess.DEVNULL
    )
    try:
        time.sleep(0.3)
        request = f"1\0load\0{java.agent}\0true\0logPath=p.hpl,watchdog=9\0"
        with socket.socket(socket.AF_UNIX) as listener:
            listener.connect(f"/tmp/.java_pid{process.pid}")
            listener.sendall(request.encode())
            # No thread could wake from a sleep during a safepoint.
            assert select.select([process.stdout], [], [], 30)[0]
            assert "awake\n" in iter(process.stdout.readline, "")
    finally:
        process.kill()
        os.unlink(f"/tmp/.java_pid{process.pid}")


@pytest.mark.parametrize("is_timed", [False, True])
def test_the_watchdog_given_at_start_outlives_an_attached_one(java, is_timed):
    options = "start=0,watchdog=2,watchdogExit=2"
    process = java.start(options, "-XX:+StartAttachListener", "Scenes", 20, "monitors")
    duration = 0.1 if is_timed else 600
    assert java.attach(process, f"logPath=p.hpl,watchdog=60,duration={duration}") == 0
    assert is_timed or java.attach(process, "stop") == 0
    java.finish(process, 84)

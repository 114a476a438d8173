"""What the agent costs with its defaults, beside no agent and JFR's profile setting."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from measure import BUILD, ROOT, race, report

sys.path.append(str(ROOT / "tests/agent"))
import jvms  # noqa: E402

LIBRARY = BUILD / jvms.AGENT


def cpu_for_one_piece(process: subprocess.Popen) -> float:
    """The whole process's CPU time, so a profiler's own threads count too."""
    clock = ~process.pid << 3 | 2
    before = time.clock_gettime(clock)
    process.stdin.write(b"\n")
    process.stdout.readline()
    return time.clock_gettime(clock) - before


def overheads(process: subprocess.Popen, start, stop, rounds: int) -> list[float]:
    """Each profiled piece of work is compared with the unprofiled ones before and after it."""
    percentages = []
    before = cpu_for_one_piece(process)
    for _ in range(rounds):
        start()
        profiled = cpu_for_one_piece(process)
        stop()
        after = cpu_for_one_piece(process)
        percentages.append(100 * (2 * profiled / (before + after) - 1))
        before = after
    return percentages


def describe(percentages: list[float]) -> str:
    low, _, high = statistics.quantiles(percentages)
    error = 1.57 * (high - low) / len(percentages) ** 0.5  # of a median, at 95%
    return f"{statistics.median(percentages):+.1f}% ±{error:.1f}"


def steady_state(jdk: jvms.Jdk, folder: Path) -> bool:
    """Two JVMs differ by more than 2% through their compilers' choices, so one takes turns."""
    jar = jvms.build_programs(jdk, folder)
    command = [jdk.tool("java"), "-XX:+StartAttachListener", "-Xmx512m", "-Xms512m", "-cp", jar]
    command += [f"-agentpath:{LIBRARY}=start=0", "Steady"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen(command, cwd=folder, **pipes) as process:

        def settle(pieces: int) -> None:
            for _ in range(pieces):
                cpu_for_one_piece(process)

        def load(options: str) -> None:
            assert jvms.attach(process.pid, LIBRARY, options) == 0

        def jfr(words: str) -> None:
            assert jvms.tell(process.pid, "jcmd", f"JFR.{words} name=bench").startswith("0")
            settle(3)  # Starting and stopping JFR sets the compilers to work.

        settle(20)
        ours = overheads(
            process, lambda: load("logPath=p.hpl,counters=default"), lambda: load("stop"), 80
        )
        theirs = overheads(process, lambda: jfr("start settings=profile"), lambda: jfr("stop"), 12)
    measured = f"CPU time {describe(ours)}; JFR {describe(theirs)}"
    return report(
        f"agent, steady work, {jdk}", measured, "at most 2%", statistics.median(ours) <= 2
    )


def whole_run(jdks: list[jvms.Jdk], folder: Path) -> None:
    """With the JVM's start, class loading and compilation, but too noisy to hold to 2%."""
    for jdk in jdks:
        if arguments := jvms.javac_arguments(jdk, jdks, folder):
            flags = [
                [],
                [f"-J-agentpath:{LIBRARY}=logPath={folder}/p.hpl,counters=default"],
                [f"-J-XX:StartFlightRecording=settings=profile,filename={folder}/p.jfr"],
            ]
            quiet = ["sh", "-c", '"$@" 2>/dev/null', "sh", jdk.tool("javac")]
            plain, ours, theirs = race(*([*quiet, *flag, *arguments] for flag in flags), rounds=3)
            ratios = (
                f"{ours.seconds / plain.seconds:.3f}x; JFR {theirs.seconds / plain.seconds:.3f}x"
            )
            report(f"agent, a whole javac run, {jdk}", f"{plain.seconds:.1f} s alone; {ratios}")
            return


def run() -> bool:
    jdks = jvms.find_jdks()
    if not jdks or not LIBRARY.exists():
        return report("agent", "skipped: it needs a JDK")
    with tempfile.TemporaryDirectory() as folder:
        met = steady_state(jdks[0], Path(folder))
        whole_run(jdks, Path(folder))
    return met

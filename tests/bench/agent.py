"""What the agent's default events cost, beside no agent and JFR's profile setting.

Profiled and plain work take turns until the median's interval is narrower than the target.
STACKMILL_ALL_JDKS=1 measures every JDK, and STACKMILL_BENCH_TURNS limits the turns.
"""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from measure import BUILD, ROOT, report

sys.path.append(str(ROOT / "tests/agent"))
import jvms  # noqa: E402

LIBRARY = BUILD / jvms.AGENT
OPTIONS = "logPath=p.hpl,counters=default"
TARGET = 2  # percent
FEWEST_TURNS = 12
TURN_LIMIT = int(os.environ.get("STACKMILL_BENCH_TURNS", 10**6))


def margin(percentages: list[float]) -> float:
    """Half the width of the median's 95% interval."""
    low, _, high = statistics.quantiles(percentages)
    return 1.57 * (high - low) / len(percentages) ** 0.5


def is_settled(percentages: list[float]) -> bool:
    return len(percentages) >= FEWEST_TURNS and 2 * margin(percentages) < TARGET


def overheads(plain: Callable[[], float], profiled: Callable[[], float], turns: int) -> list[float]:
    """Each profiled piece of work is compared with the plain ones before and after it."""
    percentages: list[float] = []
    before = plain()
    while len(percentages) < max(min(turns, TURN_LIMIT), 2) and not is_settled(percentages):
        cost, after = profiled(), plain()
        percentages.append(100 * (2 * cost / (before + after) - 1))
        before = after
    return percentages


def describe(percentages: list[float]) -> str:
    median = statistics.median(percentages)
    return f"{median:+.1f}% ±{margin(percentages):.1f} in {len(percentages)} turns"


def judge(work: str, ours: list[float], theirs: list[float]) -> bool:
    measured = f"CPU time {describe(ours)}" + (f"; JFR {describe(theirs)}" if theirs else "")
    met = statistics.median(ours) <= TARGET and is_settled(ours)
    return report(f"agent, {work}", measured, f"at most {TARGET}%, ±{TARGET / 2:g}", met)


def cpu_for_one_piece(process: subprocess.Popen) -> float:
    """The whole process's CPU time, so a profiler's own threads count too."""
    clock = ~process.pid << 3 | 2
    before = time.clock_gettime(clock)
    process.stdin.write(b"\n")
    process.stdout.readline()
    return time.clock_gettime(clock) - before


def has_jfr(jdk: jvms.Jdk) -> bool:
    return Path(jdk.tool("jfr")).exists()


def steady_state(jdk: jvms.Jdk, jar: Path, folder: Path) -> bool:
    """Two JVMs differ by more than 2% through their compilers' choices, so one takes turns.

    Each turn is the start of a recording, when the agent spends the most on stacks.
    """
    command = [jdk.tool("java"), "-XX:+StartAttachListener", "-Xmx512m", "-Xms512m", "-cp", jar]
    command += [f"-agentpath:{LIBRARY}=start=0", "Steady"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen(command, cwd=folder, **pipes) as process:

        def work(pieces: int = 4) -> float:
            return sum(cpu_for_one_piece(process) for _ in range(pieces))

        def with_agent() -> float:
            assert jvms.attach(process.pid, LIBRARY, OPTIONS) == 0
            cost = work()
            assert jvms.attach(process.pid, LIBRARY, "stop") == 0
            return cost

        def jfr(words: str) -> None:
            assert jvms.tell(process.pid, "jcmd", f"JFR.{words} name=bench").startswith("0")
            work()  # Starting and stopping JFR sets the compilers to work.

        def with_jfr() -> float:
            jfr("start settings=profile")
            cost = work()
            jfr("stop")
            return cost

        work(20)
        ours = overheads(work, with_agent, 400)
        theirs = overheads(work, with_jfr, FEWEST_TURNS) if has_jfr(jdk) else []
    return judge(f"steady work, {jdk}", ours, theirs)


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def whole_run(jdk: jvms.Jdk, jdks: list[jvms.Jdk], folder: Path) -> bool:
    """With the JVM's start, class loading and compilation."""
    arguments = jvms.javac_arguments(jdk, jdks, folder)
    if not arguments:
        return report(f"agent, javac, {jdk}", "skipped: it needs a JDK's src.zip")

    def javac(*flags: str) -> float:
        before = cpu_of_children()
        command = [jdk.tool("javac"), *flags, *arguments]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        return cpu_of_children() - before

    javac()
    ours = overheads(javac, lambda: javac(f"-J-agentpath:{LIBRARY}={OPTIONS}"), 150)
    jfr = "-J-XX:StartFlightRecording=settings=profile,filename=p.jfr"
    theirs = overheads(javac, lambda: javac(jfr), 4) if has_jfr(jdk) else []
    return judge(f"a whole javac run, {jdk}", ours, theirs)


def spans(jdk: jvms.Jdk, jar: Path, folder: Path) -> bool:
    command = [jdk.tool("java"), f"-agentpath:{LIBRARY}={OPTIONS}", "-cp", jar]
    output = subprocess.check_output([*command, "Spans", "flood", "2000000"], cwd=folder)
    nanos = int(output.split()[-1])
    return report(f"agent, an empty span, {jdk}", f"{nanos} ns", "under 1,000", nanos < 1000)


def run() -> bool:
    jdks = jvms.find_jdks()
    if not jdks or not LIBRARY.exists():
        return report("agent", "skipped: it needs a JDK")
    met = []
    for jdk in jdks if os.environ.get("STACKMILL_ALL_JDKS") else jdks[:1]:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            jar = jvms.build_programs(jdk, folder)
            met += [spans(jdk, jar, folder), steady_state(jdk, jar, folder)]
            met += [whole_run(jdk, jdks, folder)]
    return all(met)

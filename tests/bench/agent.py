"""What the agent's default events cost, beside no agent and JFR's profile setting.

A machine's speed drifts by far more than the target. So two JVMs do the same work at the same time,
on a core each, and swap cores many times a second. One is profiled, and then the other, which
cancels what their compilers chose differently. Those two turns are a round. CPU time is the whole
process's, so a profiler's own threads and the collector's count too.

STACKMILL_ALL_JDKS=1 measures every JDK, and STACKMILL_BENCH_ROUNDS limits the rounds.
"""

import contextlib
import math
import os
import select
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from measure import BUILD, ROOT, report

sys.path.append(str(ROOT / "tests/agent"))
import jvms  # noqa: E402

LIBRARY = BUILD / jvms.AGENT
OPTIONS = "logPath=p.hpl,counters=default"
TARGET = 2  # percent
MOST_ROUNDS = 40
ROUND_LIMIT = max(int(os.environ.get("STACKMILL_BENCH_ROUNDS", 10**6)), 2)
CORES = sorted(os.sched_getaffinity(0))
SWAP_GAP = 0.02  # seconds
# A recording takes more stacks at first, so these seconds are counted apart from the later ones.
FIRST_SECONDS, LATER_SECONDS = 2, 4
# A JVM that found itself on one core would choose another collector.
FLAGS = ["-XX:ActiveProcessorCount=2"]
# Where a compilation's objects reach the old generation, javac's speed wanders by several percent.
JAVAC_HEAP = ["-Xms2g", "-Xmx2g", "-Xmn1500m", "-XX:+AlwaysPreTouch"]
JFR_FLAG = "-J-XX:StartFlightRecording=settings=profile"
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}

Pair = list[subprocess.Popen]
Switch = Callable[[int, bool], None]  # turns a profiler on or off in the JVM with a process id


def margin(values: list[float]) -> float:
    """Half the width of the mean's 95% interval, by a series for Student's t."""
    degrees = len(values) - 1
    t = 1.96 + 2.4 / degrees + 3 / degrees**2 + 5.4 / degrees**4
    return t * statistics.stdev(values) / len(values) ** 0.5


def describe(values: list[float], unit: str = "%") -> str:
    return f"{statistics.mean(values):+.1f}{unit} ±{margin(values):.1f} in {len(values)} rounds"


def is_narrow(values: list[float]) -> bool:
    return 2 * margin(values) < TARGET


def repeat(take_round: Callable[[], float], least: int, most: int) -> list[float]:
    """Takes rounds until their interval is narrower than the target."""
    values: list[float] = []
    while len(values) < min(most, ROUND_LIMIT) and (len(values) < least or not is_narrow(values)):
        values.append(take_round())
    return values


def judge(work: str, ours: list[float], theirs: list[float]) -> bool:
    measured = f"CPU time {describe(ours)}" + (f"; JFR {describe(theirs)}" if theirs else "")
    met = statistics.mean(ours) <= TARGET and is_narrow(ours)
    return report(f"agent, {work}", measured, f"at most {TARGET}%, ±{TARGET / 2:g}", met)


def percentage(ratios: list[float]) -> float:
    """Of a round, from each turn's ratio of profiled to plain CPU time."""
    return 100 * (statistics.geometric_mean(ratios) - 1)


def cpu_time(process: subprocess.Popen) -> float:
    """Without the JIT compilers', whose bursts go on for minutes in javac and drown the rest."""
    seconds = time.clock_gettime(~process.pid << 3 | 2)
    for thread in Path(f"/proc/{process.pid}/task").iterdir():
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            if (thread / "comm").read_text().startswith(("C1 Compiler", "C2 Compiler")):
                seconds -= int((thread / "schedstat").read_text().split()[0]) / 1e9
    return seconds


def pin(pid: int, core: int) -> None:
    for thread in os.listdir(f"/proc/{pid}/task"):
        with contextlib.suppress(ProcessLookupError):
            os.sched_setaffinity(int(thread), {core})


def await_readable(pair: Pair, files: list) -> None:
    """Swaps the JVMs' cores until each of the files can be read."""
    busy = set(files)
    while busy:
        swaps = math.floor(time.monotonic() / SWAP_GAP)
        for place, process in enumerate(pair):
            pin(process.pid, CORES[-((place + swaps) % 2)])
        rest = max((swaps + 1) * SWAP_GAP - time.monotonic(), 0)
        busy -= set(select.select(busy, [], [], rest)[0])


def work(pair: Pair, seconds: float) -> None:
    """Has both do the same number of Steady's pieces."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        for process in pair:
            process.stdin.write(b"\n")
        await_readable(pair, [process.stdout for process in pair])
        assert all(process.stdout.readline() for process in pair)


@contextlib.contextmanager
def warm_pair(command: list, folder: Path, seconds: float) -> Iterator[Pair]:
    with contextlib.ExitStack() as stack:
        homes = [tempfile.mkdtemp(dir=folder) for _ in range(2)]
        pair = [stack.enter_context(subprocess.Popen(command, cwd=h, **PIPES)) for h in homes]
        work(pair, seconds)
        yield pair


def switch_agent(pid: int, on: bool) -> None:
    assert jvms.attach(pid, LIBRARY, OPTIONS if on else "stop") == 0


def switch_jfr(pid: int, on: bool) -> None:
    words = "start settings=profile" if on else "stop"
    assert jvms.tell(pid, "jcmd", f"JFR.{words} name=bench").startswith("0")


def take_turn(pair: Pair, switch: Switch) -> tuple[list[float], list[float]]:
    """Profiles the first JVM. Returns the CPU times of both in the later seconds, and in the rest:
    starting, the first seconds and stopping."""
    marks = [[cpu_time(process) for process in pair]]
    switch(pair[0].pid, True)
    for seconds in (FIRST_SECONDS, LATER_SECONDS):
        work(pair, seconds)
        marks.append([cpu_time(process) for process in pair])
    switch(pair[0].pid, False)
    marks.append([cpu_time(process) for process in pair])
    by_jvm = list(zip(*marks))
    return [c - b for _, b, c, _ in by_jvm], [b - a + d - c for a, b, c, d in by_jvm]


def take_rounds(
    pair: Pair, switch: Switch, least: int, most: int
) -> tuple[list[float], list[float]]:
    """For each round, the percentage added in the later seconds, and the ms added in the rest."""
    milliseconds = []

    def take_round() -> float:
        later, rest = zip(take_turn(pair, switch), take_turn(pair[::-1], switch))
        milliseconds.append(1000 * statistics.mean(profiled - plain for profiled, plain in rest))
        return percentage([profiled / plain for profiled, plain in later])

    return repeat(take_round, least, most), milliseconds


def has_jfr(jdk: jvms.Jdk) -> bool:
    return Path(jdk.tool("jfr")).exists()


def warm_work(name: str, jdk: jvms.Jdk, jar: Path, arguments: list[str], warm_up: float) -> bool:
    """Both JVMs have the agent loaded. What that alone costs shows only in `whole_run`, and so does
    all that the agent costs the JIT compilers."""
    heap = JAVAC_HEAP if arguments else ["-Xms512m", "-Xmx512m"]
    command = [jdk.tool("java"), *FLAGS, "-XX:+StartAttachListener", *heap]
    command += [f"-agentpath:{LIBRARY}=start=0", "-cp", jar, "Steady", *arguments]
    with warm_pair(command, jar.parent, warm_up) as pair:
        ours, start = take_rounds(pair, switch_agent, 12, MOST_ROUNDS)
        # Starting JFR would undo javac's warm-up.
        theirs = take_rounds(pair, switch_jfr, 4, 4)[0] if has_jfr(jdk) and not arguments else []
    met = judge(f"{name}, {jdk}", ours, theirs)
    report(f"  its start, first {FIRST_SECONDS} s and stop", f"CPU time {describe(start, ' ms')}")
    return met


def whole_run(jdk: jvms.Jdk, arguments: list[str], folder: Path) -> bool:
    """With the JVM's start, class loading and compilation, and against a JVM with no agent."""
    javac = [jdk.tool("javac"), *(f"-J{flag}" for flag in FLAGS), *arguments]

    def ratio(flag: str, place: int) -> float:
        commands = [[*javac, flag] if i == place else javac for i in range(2)]
        silent = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with contextlib.ExitStack() as stack:
            homes = [tempfile.mkdtemp(dir=folder) for _ in range(2)]
            pair = [
                stack.enter_context(subprocess.Popen(command, cwd=home, **silent))
                for command, home in zip(commands, homes)
            ]
            ends = [stack.enter_context(open(os.pidfd_open(process.pid))) for process in pair]
            await_readable(pair, ends)
            _, statuses, usages = zip(*(os.wait4(process.pid, 0) for process in pair))
        assert statuses == (0, 0)
        times = [usage.ru_utime + usage.ru_stime for usage in usages]
        return times[place] / times[1 - place]

    def rounds(flag: str, least: int, most: int) -> list[float]:
        return repeat(lambda: percentage([ratio(flag, 0), ratio(flag, 1)]), least, most)

    ours = rounds(f"-J-agentpath:{LIBRARY}={OPTIONS}", 10, MOST_ROUNDS)
    theirs = rounds(JFR_FLAG, 4, 4) if has_jfr(jdk) else []
    loaded = rounds(f"-J-agentpath:{LIBRARY}=start=0", 10, 10)
    met = judge(f"a whole javac run, {jdk}", ours, theirs)
    report("  loaded, but not recording", f"CPU time {describe(loaded)}")
    return met


def javac_arguments(
    jdk: jvms.Jdk, jdks: list[jvms.Jdk], folder: Path, output: str
) -> list[str] | None:
    """For every eighth file of the tests' large source tree."""
    arguments = jvms.javac_arguments(jdk, jdks, folder)
    if not arguments:
        return None
    files = folder / "files"
    files.write_text("".join(files.read_text().splitlines(keepends=True)[::8]))
    arguments[arguments.index("-d") + 1] = output
    return ["-implicit:none", *arguments]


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
        # A javac that waited for a disk would fall out of step with the other.
        in_memory = tempfile.TemporaryDirectory(dir="/dev/shm")
        with tempfile.TemporaryDirectory() as name, in_memory as output:
            folder = Path(name)
            jar = jvms.build_programs(jdk, folder)
            met += [spans(jdk, jar, folder), warm_work("steady work", jdk, jar, [], 5)]
            if arguments := javac_arguments(jdk, jdks, folder, output):
                met += [warm_work("warm javac", jdk, jar, arguments, 100)]
                met += [whole_run(jdk, arguments, folder)]
            else:
                report(f"agent, javac, {jdk}", "skipped: it needs a JDK's src.zip")
    return all(met)

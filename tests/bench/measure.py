"""Timing for the benchmarks: commands take turns, and each one's median counts."""

import os
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("STACKMILL_BUILD", ROOT / "build/release")).resolve()
STACKMILL = BUILD / "bin/stackmill"
# Generated inputs are kept here between runs.
WORK = Path(os.environ.get("STACKMILL_BENCH_DIR", ROOT / "build/bench"))


@dataclass
class Timing:
    seconds: float
    megabytes: float  # peak resident memory


def run_once(command):
    """GNU time reports the peak, as a child of Python would start with Python's own."""
    with tempfile.NamedTemporaryFile("r") as peak:
        timed = ["/usr/bin/time", "-f", "%M", "-o", peak.name, *map(str, command)]
        start = time.perf_counter()
        subprocess.run(timed, check=True, stdout=subprocess.DEVNULL)
        return Timing(time.perf_counter() - start, int(peak.read()) * 1024 / 1e6)


def race(*commands, rounds=5):
    """A Timing for each command. A first round, which warms the page cache, does not count."""
    results = [[run_once(command) for command in commands] for _ in range(rounds + 1)][1:]
    return [
        Timing(statistics.median(t.seconds for t in runs), max(t.megabytes for t in runs))
        for runs in zip(*results)
    ]


def generated(name, write):
    """The input `name`, made by `write(path)` unless an earlier run left it."""
    path = WORK / name
    if not path.exists():
        WORK.mkdir(parents=True, exist_ok=True)
        write(WORK / "unfinished")
        (WORK / "unfinished").rename(path)
    return path


def report(work, measured, target="", met=True):
    """Prints one row of the results, and returns `met`."""
    verdict = f"  [{'met' if met else 'MISSED'}: {target}]" if target else ""
    print(f"{work:<44} {measured}{verdict}", flush=True)
    return met


def against_cat(work, path, arguments, times, megabytes=None):
    """Times stackmill with `arguments` beside `cat path`, and says whether it met its targets."""
    cat, ours = race(["cat", path], [STACKMILL, *arguments])
    ratio = ours.seconds / cat.seconds
    measured = f"{ratio:.1f} x cat ({ours.seconds:.2f} s / {cat.seconds:.3f} s)"
    target = f"{times} x" + (f", {megabytes} MB" if megabytes else "")
    met = ratio <= times and ours.megabytes <= (megabytes or ours.megabytes)
    return report(work, f"{measured}, {ours.megabytes:.0f} MB", target, met)


def tenfold(work, small, large, rounds=3):
    """Times stackmill with the arguments for an input, and for one ten times its size."""
    tenth, whole = race([STACKMILL, *small], [STACKMILL, *large], rounds=rounds)
    ratio = whole.seconds / tenth.seconds
    measured = f"{ratio:.1f} x the time, {tenth.megabytes:.0f} to {whole.megabytes:.0f} MB"
    return report(f"{work}, ten times the input", measured, "11 x", ratio <= 11)


def to_pprof(path):
    return ["convert", path, "-o", WORK / "out.pb.gz"]


def to_report(path):
    return ["report", path, "-o", WORK / "report"]

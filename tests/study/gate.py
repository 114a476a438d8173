"""Measures the gate and the trend on real recordings: their false alarms, and what they catch.

Usage: gate.py FOLDER [JDK [PROGRAM]]

The JDK is by default JAVA_HOME. PROGRAM is orders or javac, for which the JDK needs its
lib/src.zip; by default both run. Recordings that are already in FOLDER are used again.
README.md has the method and the figures.
"""

import collections
import json
import os
import random
import re
import statistics
import subprocess
import sys
import zipfile
from pathlib import Path
from typing import Iterable

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ.get("STACKMILL_BUILD", HERE.parent.parent / "build/release")).resolve()
POINTS = 3
UNCHANGED_RUNS, HEAVIER_RUNS, PILOT_RUNS = 22, 10, 2
RUNS_A_SIDE, HISTORY, CREEP, TRIALS = 5, 15, 15, 100
RULES = ["--max-regression=3%", "--max-increase=cpu=10%", "--max-increase=alloc=2%"]

GEN = "jdk.compiler/com/sun/tools/javac/jvm/Gen.java"
GEN_FIELDS = 'static final int EXTRA = Integer.getInteger("extra", 0); static long mixed;'
GEN_WORK = """long sum = mixed;
for (int i = 0; i < EXTRA; i++) sum = (sum ^ sum >>> 29) * 0x9E3779B97F4A7C15L + i;
mixed = sum;"""


def run(*command: object) -> str:
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    if result.returncode != 0 and not (result.returncode == 1 and "check" in command):
        sys.exit(f"{command[0]} failed:\n{result.stderr}")
    return result.stdout


class Subject:
    """A program with one method that the system property `extra` makes heavier."""

    name: str
    method: str
    first_guess: int
    can_creep = False  # the system property `percent` scales all its work

    def __init__(self, folder: Path, jdk: Path) -> None:
        self.folder, self.jdk = folder / self.name, jdk
        self.folder.mkdir(parents=True, exist_ok=True)

    def prepare(self) -> list[object]:
        """Builds it, and returns the arguments of `java`."""
        raise NotImplementedError


class Orders(Subject):
    name, method, first_guess = "orders", "Orders.checksum", 60
    can_creep = True

    def prepare(self) -> list[object]:
        run(self.jdk / "bin/javac", "-d", self.folder / "classes", HERE / "Orders.java")
        return ["-cp", self.folder / "classes", "Orders"]


class Javac(Subject):
    """It compiles java.logging. Both sides run the patched class, one with no extra work."""

    name, method, first_guess = "javac", "com.sun.tools.javac.jvm.Gen.genMethod", 300_000

    def prepare(self) -> list[object]:
        source, patch = self.folder / "source", self.folder / "patch"
        with zipfile.ZipFile(self.jdk / "lib/src.zip") as archive:
            names = [n for n in archive.namelist() if re.match(r"java\.logging/.*/.*\.java", n)]
            archive.extractall(source, [*names, GEN])
        patched, count = re.subn(
            r"void genMethod\([^)]*\) \{",
            lambda found: GEN_FIELDS + found[0] + GEN_WORK,
            (source / GEN).read_text(),
        )
        assert count == 1, "this JDK's Gen.java has no genMethod"
        (source / GEN).write_text(patched)
        module = f"--patch-module=jdk.compiler={source / 'jdk.compiler'}"
        run(self.jdk / "bin/javac", module, "-d", patch, source / GEN)
        return [
            f"--patch-module=jdk.compiler={patch}",
            *("-m", "jdk.compiler/com.sun.tools.javac.Main", "-proc:none"),
            f"--patch-module=java.logging={source / 'java.logging'}",
            *("-d", self.folder / "classes", *(source / name for name in names)),
        ]


def weigh(subject: Subject, log: Path) -> tuple[float, int]:
    """The method's share of a recording, in percent, and the recording's samples."""
    summary = json.loads(run(BUILD / "bin/stackmill", "summary", "--json", "--top=all", log))
    cpu = summary["metrics"]["cpu"]
    weight = sum(row["total"] for row in cpu["top"] if row["name"] == subject.method)
    return 100 * weight / cpu["total"], cpu["total"]


def record_pools(subject: Subject) -> None:
    arguments = subject.prepare()

    def record(name: str, extra: int, percent: int = 100) -> float:
        folder = subject.folder / "run"
        properties = f"-Dextra={extra}", f"-Dpercent={percent}"
        java = subject.jdk / "bin/java", "-Xmn16m", *properties, *arguments
        run(BUILD / "bin/stackmill", "record", "-o", folder, "--interval=2ms", "--", *java)
        run(BUILD / "bin/stackmill", "report", folder, "-o", subject.folder / name)
        return weigh(subject, subject.folder / name)[0]

    def odds(percent: float) -> float:
        return percent / (100 - percent)

    # Work that is added to a method adds in proportion to the odds of its share.
    usual, guessed = (
        statistics.mean(record("pilot", extra) for _ in range(PILOT_RUNS))
        for extra in (0, subject.first_guess)
    )
    wanted = (odds(usual + POINTS) - odds(usual)) / (odds(guessed) - odds(usual))
    plan = [(f"unchanged-{i:02}", 0) for i in range(UNCHANGED_RUNS)]
    plan += [(f"heavier-{i:02}", round(subject.first_guess * wanted)) for i in range(HEAVIER_RUNS)]
    random.Random(1).shuffle(plan)
    for name, extra in plan:
        record(name, extra)
    for i in range(CREEP if subject.can_creep else 0):
        record(f"creep-{i:02}", 0, 100 + i)
    (subject.folder / "complete").touch()


def check(before: Iterable[Path], after: Iterable[Path]) -> list[dict]:
    baselines = [f"--baseline={path}" for path in before]
    options = [*RULES, "--format=json", "-o-", "--top=1"]
    output = run(BUILD / "bin/stackmill", "check", *after, *baselines, *options)
    return json.loads(output)["check"]["rules"]


def carry(builds: list[Path], folder: Path) -> Path:
    """The last build's report, carrying the others."""
    earlier = [f"--history={path}" for path in builds[:-1]]
    run(BUILD / "bin/stackmill", "report", builds[-1], *earlier, "-o", folder)
    return folder


def trend(builds: Iterable[Path]) -> list[dict]:
    return json.loads(run(BUILD / "bin/stackmill", "trend", "--json", *builds))["changes"]


def describe_pool(subject: Subject, title: str, pool: list[Path]) -> None:
    shares, totals = zip(*(weigh(subject, log) for log in pool))
    print(
        f"  {title}: {len(pool)} runs of {statistics.mean(totals):.0f} samples; the method has"
        f" {statistics.mean(shares):.2f}% (standard deviation {statistics.stdev(shares):.2f});"
        f" the totals vary by {statistics.stdev(totals) / statistics.mean(totals):.1%}"
    )


def try_once(
    subject: Subject, unchanged: list[Path], heavier: list[Path], draw: random.Random
) -> Iterable[tuple[str, bool]]:
    """What happened in one draw of each kind, in which no run is used twice."""
    runs = draw.sample(unchanged, HISTORY + 1)
    history = carry(runs[:HISTORY], subject.folder / "history")
    sides = {
        "one run a side": (runs[:1], runs[-1:]),
        "five runs a side": (runs[:RUNS_A_SIDE], runs[-RUNS_A_SIDE:]),
        "a history": ([history], runs[-1:]),
    }
    for name, (before, after) in sides.items():
        for option, rule in zip(RULES, check(before, after)):
            yield f"false alarms of {option} with {name}", rule["verdict"] == "fail"
    yield "false alarms of the trend", bool(trend(runs))
    changes = trend(runs[:12] + (later := draw.sample(heavier, 8)))
    steps = [c["build"] for c in changes if c["kind"] == "step" and c["subject"] == subject.method]
    yield "steps found", bool(steps)
    yield "steps found at their build", steps == [later[0].name]


def study(subject: Subject) -> bool:
    unchanged, heavier, creep = (
        sorted(subject.folder.glob(f"{name}-*")) for name in ("unchanged", "heavier", "creep")
    )
    print(f"{subject.name}, {subject.method}")
    describe_pool(subject, "unchanged", unchanged)
    describe_pool(subject, "heavier", heavier)
    draw = random.Random(2)
    counts: collections.Counter[str] = collections.Counter()
    for _ in range(TRIALS):
        for what, happened in try_once(subject, unchanged, heavier, draw):
            counts[what] += happened
    for what, count in counts.items():
        print(f"  {what}: {count} in {TRIALS}")
    drifts = [c["subject"] for c in trend(creep) if c["kind"] == "drift"] if creep else None
    print(f"  drifts in {CREEP} builds that each do 1% more work: {drifts}")
    alarms = max(count for what, count in counts.items() if what.startswith("false"))
    found = counts["steps found at their build"]
    return alarms * 100 <= TRIALS and found * 10 >= TRIALS * 9 and drifts != []


def main() -> None:
    jdk = sys.argv[2] if len(sys.argv) > 2 else os.environ.get("JAVA_HOME")
    kinds = [kind for kind in (Orders, Javac) if sys.argv[3:] in ([], [kind.name])]
    if len(sys.argv) < 2 or not jdk or not kinds:
        sys.exit(__doc__)
    subjects = [kind(Path(sys.argv[1]).resolve(), Path(jdk)) for kind in kinds]
    for subject in subjects:
        if not (subject.folder / "complete").exists():
            record_pools(subject)
    if not all([study(subject) for subject in subjects]):
        sys.exit("A target was missed.")


if __name__ == "__main__":
    main()

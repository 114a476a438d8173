"""Measures `check --max-regression 3%` on real recordings: its false alarms, and what it catches.

Usage: gate.py FOLDER [JDK]

The JDK, by default JAVA_HOME, needs its lib/src.zip. Recordings that are already in FOLDER are
used again. docs/comparing.md has the method and the figures.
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
POINTS = 6
UNCHANGED_RUNS, HEAVIER_RUNS, PILOT_RUNS = 22, 10, 2
RUNS_A_SIDE, COMPARISONS = 5, 100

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

    def __init__(self, folder: Path, jdk: Path) -> None:
        self.folder, self.jdk = folder / self.name, jdk
        self.folder.mkdir(parents=True, exist_ok=True)

    def prepare(self) -> list[object]:
        """Builds it, and returns the arguments of `java`."""
        raise NotImplementedError


class Orders(Subject):
    name, method, first_guess = "orders", "Orders.checksum", 60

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

    def record(name: str, extra: int) -> float:
        log = subject.folder / f"{name}.hpl"
        agent = f"-agentpath:{BUILD}/lib/stackmill/libstackmill-agent.so=logPath={log},interval=2"
        run(subject.jdk / "bin/java", agent, f"-Dextra={extra}", *arguments)
        return weigh(subject, log)[0]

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
    (subject.folder / "complete").touch()


def check(before: Iterable[Path], after: Iterable[Path]) -> dict:
    baselines = [f"--baseline={path}" for path in before]
    options = ["--max-regression=3%", "--format=json", "-o-", "--top=1"]
    output = run(BUILD / "bin/stackmill", "check", *after, *baselines, *options)
    return json.loads(output)["check"]["rules"][0]


def describe_pool(subject: Subject, title: str, pool: list[Path]) -> None:
    shares, totals = zip(*(weigh(subject, log) for log in pool))
    print(
        f"  {title}: {len(pool)} runs of {statistics.mean(totals):.0f} samples; the method has"
        f" {statistics.mean(shares):.2f}% (standard deviation {statistics.stdev(shares):.2f})"
    )


def study(subject: Subject) -> bool:
    unchanged = sorted(subject.folder.glob("unchanged-*.hpl"))
    heavier = sorted(subject.folder.glob("heavier-*.hpl"))
    print(f"{subject.name}, {subject.method}")
    describe_pool(subject, "unchanged", unchanged)
    describe_pool(subject, "heavier", heavier)
    draw = random.Random(2)
    same: collections.Counter[str] = collections.Counter()
    changed: collections.Counter[str] = collections.Counter()
    single: collections.Counter[str] = collections.Counter()
    for _ in range(COMPARISONS):
        runs = draw.sample(unchanged, 2 * RUNS_A_SIDE)
        same[check(runs[:RUNS_A_SIDE], runs[RUNS_A_SIDE:])["verdict"]] += 1
        single[check(runs[:1], runs[-1:])["verdict"]] += 1
        rule = check(runs[:RUNS_A_SIDE], draw.sample(heavier, RUNS_A_SIDE))
        changed[rule["verdict"]] += 1
        names = [method["name"] for method in rule["methods"]]
        changed["named first"] += rule["verdict"] == "fail" and names[0] == subject.method
        changed["named alone"] += rule["verdict"] == "fail" and names == [subject.method]
    print(f"  {COMPARISONS} comparisons of unchanged code: {dict(sorted(same.items()))}")
    print(f"  the same with one run a side: {dict(sorted(single.items()))}")
    print(f"  {COMPARISONS} with the heavier method: {dict(sorted(changed.items()))}")
    return same["fail"] * 50 <= COMPARISONS and changed["named first"] * 10 >= COMPARISONS * 9


def main() -> None:
    jdk = sys.argv[2] if len(sys.argv) == 3 else os.environ.get("JAVA_HOME")
    if len(sys.argv) not in (2, 3) or not jdk:
        sys.exit(__doc__)
    subjects = [kind(Path(sys.argv[1]).resolve(), Path(jdk)) for kind in (Orders, Javac)]
    for subject in subjects:
        if not (subject.folder / "complete").exists():
            record_pools(subject)
    if not all([study(subject) for subject in subjects]):
        sys.exit("A target was missed.")


if __name__ == "__main__":
    main()

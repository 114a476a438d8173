"""Collapsed stacks to an SVG flame graph, beside flamegraph.pl."""

import random
import shutil
import subprocess
from pathlib import Path

from measure import ROOT, STACKMILL, WORK, generated, race, report

DEBIAN_SCRIPT = Path("/usr/share/perl5/Devel/NYTProf/flamegraph.pl")
TARGET = 15


def write_stacks(path):
    """12 MB of deep stacks, each of which leaves an earlier one, as calls in a program do."""
    rng = random.Random(1)
    names = [f"com.example.bench.p{n % 40}.Class{n // 8}.method{n}" for n in range(3000)]
    stacks, size = [names[:1]], 0
    while size < 12 * 10**6:
        callers = rng.choice(stacks)
        callers = callers[: rng.randint(len(callers) // 2 + 1, len(callers))][:110]
        stacks.append(callers + rng.choices(names, k=rng.randint(1, 24)))
        size += sum(len(name) + 1 for name in stacks[-1])
    lines = (f"{';'.join(stack)} {int(rng.paretovariate(1.5))}\n" for stack in stacks)
    path.write_text("".join(sorted(lines)))


def measure(work, script, path):
    theirs, ours = race(
        ["perl", script, path], [STACKMILL, "convert", path, "-o", WORK / "out.svg"]
    )
    ratio = theirs.seconds / ours.seconds
    measured = (
        f"{ratio:.1f} x as fast as flamegraph.pl ({ours.seconds:.3f} s / {theirs.seconds:.2f} s)"
    )
    return report(work, measured, f"{TARGET} x", ratio >= TARGET)


def run():
    work = "12 MB of collapsed stacks to SVG"
    script = shutil.which("flamegraph.pl") or DEBIAN_SCRIPT
    if not Path(script).exists():
        return report(work, "skipped: there is no flamegraph.pl")
    met = measure(work, script, generated("own.collapsed", write_stacks))
    javac = ROOT.parent / "shared/corpus/hpl/javac.hpl"
    if not javac.exists():
        return met
    command = [STACKMILL, "convert", "-q", javac, "--format=collapsed", "-o"]
    path = generated("javac.collapsed", lambda to: subprocess.run([*command, to], check=True))
    return measure("javac's 12 MB of collapsed stacks to SVG", script, path) and met

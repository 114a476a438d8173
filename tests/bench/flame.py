"""Collapsed stacks to an SVG flame graph, beside flamegraph.pl."""

import random
import shutil
import subprocess
from pathlib import Path

from measure import ROOT, STACKMILL, WORK, generated, race, report, tenfold

DEBIAN_SCRIPT = Path("/usr/share/perl5/Devel/NYTProf/flamegraph.pl")
TARGET = 15


def random_stacks(rng, methods=5000):
    """Without end. Each stack leaves an earlier one, as calls in a program do."""
    names = [f"org/bench/part{n % 60}/Component{n // 6}.operation{n}" for n in range(methods)]
    stacks = [names[:1]]
    while True:
        callers = rng.choice(stacks)
        kept = callers[: rng.randint(max(1, len(callers) * 3 // 4), len(callers))][:90]
        stacks.append(kept + rng.choices(names, k=rng.randint(1, 12)))
        yield ";".join(stacks[-1])


def write_stacks(path, megabytes, order=list):
    """async-profiler writes them in no order, and stackcollapse sorts them."""
    rng = random.Random(1)
    stacks, lines, size = random_stacks(rng), [], 0
    while size < megabytes * 10**6:
        lines.append(f"{next(stacks)} {int(rng.paretovariate(1.2))}\n")
        size += len(lines[-1])
    path.write_text("".join(order(lines)))


def to_svg(path):
    return ["convert", path, "-o", WORK / "out.svg"]


def measure(work, script, path, has_target):
    theirs, ours = race(["perl", script, path], [STACKMILL, *to_svg(path)])
    ratio = theirs.seconds / ours.seconds
    measured = (
        f"{ratio:.1f} x as fast as flamegraph.pl ({ours.seconds:.3f} s / {theirs.seconds:.2f} s)"
    )
    if not has_target:
        return report(work, measured)
    return report(work, measured, f"{TARGET} x", ratio >= TARGET)


def run():
    script = shutil.which("flamegraph.pl") or DEBIAN_SCRIPT
    if not Path(script).exists():
        return report("Collapsed stacks to SVG", "skipped: there is no flamegraph.pl")
    inputs = {
        "unsorted": generated("unsorted-12.collapsed", lambda to: write_stacks(to, 12)),
        "sorted": generated("sorted-12.collapsed", lambda to: write_stacks(to, 12, sorted)),
    }
    if (javac := ROOT.parent / "shared/corpus/hpl/javac.hpl").exists():
        command = [STACKMILL, "convert", "-q", javac, "--format=collapsed", "-o"]
        inputs["javac's"] = generated(
            "javac.collapsed", lambda to: subprocess.run([*command, to], check=True)
        )
    # Random stacks branch far more than a program's do, so cairo has more boxes to draw.
    met = [
        measure(f"12 MB of {name} stacks to SVG", script, path, has_target=name == "javac's")
        for name, path in inputs.items()
    ]
    large = generated("unsorted-120.collapsed", lambda to: write_stacks(to, 120))
    return all([*met, tenfold("Collapsed stacks", to_svg(inputs["unsorted"]), to_svg(large))])

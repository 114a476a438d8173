""".hpl to pprof, beside cat: our own generated logs, and with ../shared those of hpl.py grow."""

import random
import subprocess
import sys

from hpl_log import START, frame, head, method, thread
from measure import ROOT, against_cat, generated, report, tenfold, to_pprof, to_report

METHODS = 4000
STACKS = 6000
THREADS = 8


def random_stacks(rng):
    """Frame records, root first. Each stack leaves an earlier one, as calls in a program do."""
    stacks = [[frame(1, 1)]]
    while len(stacks) < STACKS:
        callers = rng.choice(stacks)
        stack = callers[: rng.randint(len(callers) * 2 // 3, min(len(callers), 110))] or stacks[0]
        for _ in range(rng.randint(1, 24)):
            number = rng.randint(1, METHODS)
            line = rng.randint(1, 3) if number % 30 else None
            stack = stack + [frame(number, line, line or 0)]
        stacks.append(stack[:128])
    return stacks


def write_log(path, megabytes):
    """Every stack is as likely as any other, which is the worst case for caches."""
    rng = random.Random(1)
    stacks = [(len(stack), b"".join(reversed(stack))) for stack in random_stacks(rng)]
    with open(path, "wb") as out:
        for number in range(1, METHODS + 1):
            out.write(method(number, f"Lbench/p{number % 40}/Class{number // 8};", f"m{number}"))
        for number in range(THREADS):
            out.write(thread(number, f"worker-{number}"))
        nanos = START
        while out.tell() < megabytes * 10**6:
            for index in rng.choices(range(STACKS), k=1000):
                depth, frames = stacks[index] if rng.random() < 0.9 else (-5, b"")
                nanos += 10**6
                out.write(head(depth, index % THREADS, nanos) + frames)


def grown(name, megabytes, *options):
    """A log from the second reader's generator, or None without ../shared."""
    shared = ROOT.parent / "shared"
    if not shared.is_dir():
        return None
    command = [sys.executable, shared / "tools/hpl.py", "grow", shared / "corpus/hpl/javac.hpl"]
    return generated(
        name, lambda path: subprocess.run([*command, path, str(megabytes), *options], check=True)
    )


def measure(work, small, large, times, megabytes):
    if not large:
        return report(work, "skipped: there is no ../shared")
    met = against_cat(f"{work}, 1 GB to pprof", large, to_pprof(large), times, megabytes)
    return tenfold(work, to_pprof(small), to_pprof(large)) and met


def measure_with_times(work, small, large):
    """A window and a report need each sample's own time."""
    return not large or all(
        [
            against_cat(f"{work}, with --from", large, [*to_pprof(large), "--from=10s"], 4),
            against_cat(f"{work}, to a report", large, to_report(large), 8, 200),
            tenfold(f"{work}, to a report", to_report(small), to_report(large)),
        ]
    )


def run():
    sizes = (100, 1000)
    own = [generated(f"own-{n}.hpl", lambda path: write_log(path, n)) for n in sizes]
    plain = [grown(f"grown-{n}.hpl", n) for n in sizes]
    diverse = [grown(f"diverse-{n}.hpl", n, "--diverse") for n in sizes]
    return all(
        [
            measure(".hpl", *own, 2.5, 150),
            measure("hpl.py grow", *plain, 2.5, 150),
            measure_with_times("hpl.py grow", *plain),
            measure("hpl.py grow --diverse", *diverse, 12, 300),
        ]
    )

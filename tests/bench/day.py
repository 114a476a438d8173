"""A day's recording of 200 threads with every event, to a report."""

import random

from hpl2_log import Recording
from measure import STACKMILL, generated, race, report, tenfold, to_report

THREADS = 200
INTERVAL = 0.2  # seconds
BUSY = 4  # threads on the CPU at a time
STACKS = 3000
PARKED = "java.lang.Thread.run;java.util.concurrent.ThreadPoolExecutor.getTask;sun.misc.Unsafe.park"


def random_stacks(rng):
    stacks = [["java.lang.Thread.run"]]
    while len(stacks) < STACKS:
        callers = rng.choice(stacks)[:60]
        numbers = (rng.randrange(4000) for _ in range(rng.randint(1, 8)))
        stacks.append(callers + [f"shop.p{n % 40}.Class{n // 8}.m{n}:{n % 90}" for n in numbers])
    return stacks


def record_interval(log, rng, stacks, at):
    """Each second has 20 requests, 50 allocation samples and 5 waits for a lock."""
    busy = {f"worker-{n}": rng.choice(stacks) for n in rng.sample(range(THREADS), BUSY)}
    for name in (f"worker-{n}" for n in range(THREADS)):
        state = "RUNNABLE" if name in busy else "WAITING"
        log.sample("w", busy.get(name, PARKED), thread=name, at=at, state=state)
    for name, stack in busy.items():
        log.sample("c", stack, thread=name, at=at)
        log.span(f"GET /{len(stack) % 9}", rng.randrange(10**8), name, at, cpu_ns=10**6)
    for name, stack in rng.choices(list(busy.items()), k=10):
        log.sample("a", stack, 1 << 19, thread=name, at=at, of=f"Lshop/Type{len(stack)};")
    log.sample("k", stack, 10**7, thread=name, at=at, of="Lshop/Cache;", holder="worker-0")


def write_log(path, minutes):
    """Times are differences, so five minutes that define nothing new can be repeated."""
    log, blocks = Recording("cpu,wall,alloc,live,lock", interval_ns=round(INTERVAL * 1e9)), []
    stacks, steps = random_stacks(random.Random(1)), round(300 / INTERVAL)
    for block in range(2):
        rng, pieces = random.Random(2), []
        for step in range(steps):
            record_interval(log, rng, stacks, (block * steps + step + 1) * INTERVAL)
            pieces.append(log.data)
            log.data = b""
        for stack in stacks[:100]:
            log.sample("l", stack, 1 << 19, at=(block + 1) * 300, of="[B")
        blocks.append(b"".join(pieces) + log.add("L").data)
        log.data = b""
    with open(path, "wb") as out:
        out.writelines([blocks[0], *[blocks[1]] * (minutes // 5 - 1), log.end().data])


def run():
    tenth, day = (generated(f"day-{n}.hpl", lambda path: write_log(path, n)) for n in (145, 1440))
    (timing,) = race([STACKMILL, *to_report(day)], rounds=1)
    measured = f"{timing.seconds:.1f} s, {timing.megabytes:.0f} MB"
    is_met = timing.seconds <= 30 and timing.megabytes <= 500
    work = f"A day, {day.stat().st_size / 1e6:.0f} MB, to a report"
    report(work, measured, "30 s, 500 MB", is_met)
    return tenfold("A day", to_report(tenth), to_report(day), rounds=1) and is_met

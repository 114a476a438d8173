"""Inputs for the report's tests: one run's samples, GC log and counters, whose clocks tie."""

import datetime
import random

from hpl_log import START, Log, fact, random_log

HOSTILE = [
    "</script><script>window.hit=1</script>",
    "<img src=x onerror=window.hit=1><!--",
    "\"quoted\" 'too' &amp; ]]>",
    "**bold** [link](https://example.com) `code` | @someone",
]


def gc_log(pauses, dated=True):
    """A G1 log of (start in seconds, milliseconds) pauses, of which every tenth is a full one."""

    def line(uptime, tags, message):
        date = datetime.datetime.fromtimestamp(START / 1e9 + uptime, datetime.timezone.utc)
        stamp = f"[{date:%Y-%m-%dT%H:%M:%S}.{date.microsecond // 1000:03}+0000]" if dated else ""
        return f"{stamp}[{uptime:.3f}s][info][{tags}] {message}\n"

    lines = [line(0, "gc", "Using G1")]
    for i, (start, length) in enumerate(pauses):
        what = "Full (System.gc())" if i % 10 == 9 else "Young (Normal) (G1 Evacuation Pause)"
        sizes = f"{60 + i % 7}M->{10 + i % 5}M(128M) {length:.3f}ms"
        lines.append(line(start + length / 1000, "gc", f"GC({i}) Pause {what} {sizes}"))
    return "".join(lines)


def jstat(seconds):
    """`jstat -gcutil -t` at two readings a second."""
    rows = ["Timestamp S0 S1 E O M CCS YGC YGCT FGC FGCT GCT"]
    for i in range(1, 2 * seconds):
        rows.append(
            f"{i / 2:.1f} 0.00 100.00 {i * 37 % 100}.00 {20 + i}.50 95.00 90.00 "
            f"{i} {i / 100:.3f} 0 0.000 {i / 100:.3f}"
        )
    return "\n".join(rows) + "\n"


WORK = "java.lang.Thread.run;shop.Cart.add"
IN_IO = "java.lang.Thread.run;shop.Db.ask;sun.nio.ch.NioSocketImpl.read"
BLOCKED = (
    "java.lang.Thread.run;shop.Cart.pay;java.util.concurrent.locks.ReentrantLock.lock;"
    "java.util.concurrent.locks.LockSupport.park;jdk.internal.misc.Unsafe.park"
)
IDLE = (
    "java.lang.Thread.run;java.util.concurrent.ThreadPoolExecutor.getTask;"
    "java.util.concurrent.locks.LockSupport.park;jdk.internal.misc.Unsafe.park"
)


def write_wall(path):
    """100 wall-clock samples each of eight idle threads and of "worker", which is idle in 40."""
    log = Log()
    log.parts.append(fact("event", "wall"))
    for i, stack in enumerate([WORK] * 30 + [IN_IO] * 20 + [BLOCKED] * 10 + [IDLE] * 40):
        log.add(stack, "worker", at=i / 10)
        for number in range(8):
            log.add(IDLE, f"idle-{number}", at=i / 10)
    return log.save(path)


def write_run(folder, seed=1):
    """Twelve seconds of a JVM."""
    rng = random.Random(seed)
    folder.mkdir(parents=True)
    random_log(seed, 1200).save(folder / "profile.hpl")
    pauses = [(i / 4 + rng.random() / 10, rng.uniform(1, 60)) for i in range(1, 47)]
    (folder / "gc.log").write_text(gc_log(pauses))
    (folder / "jstat.txt").write_text(jstat(12))
    return folder

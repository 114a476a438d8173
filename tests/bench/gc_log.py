"""A G1 log of -Xlog:gc*,safepoint to the summary, beside cat."""

import random
from datetime import datetime, timedelta

from measure import against_cat, generated, tenfold

START = datetime(2026, 1, 31)
PHASES = {
    "Pre Evacuate Collection Set": 0.03,
    "Merge Heap Roots": 0.02,
    "Evacuate Collection Set": 0.8,
    "Post Evacuate Collection Set": 0.1,
    "Other": 0.02,
}
MARKING = ["Scan Root Regions", "Mark From Roots", "Preclean", "Rebuild Remembered Sets"]


class Log:
    def __init__(self, out):
        self.out, self.rng = out, random.Random(1)
        self.uptime, self.id, self.old = 0.0, 0, 100
        self.wait(10)

    def wait(self, millis):
        self.uptime += millis / 1000
        date = (START + timedelta(seconds=self.uptime)).isoformat(timespec="milliseconds")
        self.stamp = f"[{date}+0000][{self.uptime:.3f}s][info]"

    def say(self, tags, text):
        self.out.write(f"{self.stamp}[{tags:<12}] {text}\n")

    def gc(self, tags, text):
        self.say(tags, f"GC({self.id}) {text}")

    def pause(self, title, before, after, millis):
        self.gc("gc", f"Pause {title} {before}M->{after}M(1024M) {millis:.3f}ms")
        self.gc("gc,cpu", f"User={millis / 250:.2f}s Sys=0.00s Real={millis / 1000:.2f}s")
        reaching, at = self.rng.randint(2000, 90000), int(millis * 1e6) + 50000
        self.wait(0.2)
        self.say(
            "safepoint",
            f'Safepoint "G1CollectForAllocation", Time since last: 512345678 ns, Reaching'
            f" safepoint: {reaching} ns, At safepoint: {at} ns, Total: {reaching + at} ns",
        )

    def young(self, kind):
        title = f"Young ({kind}) (G1 Evacuation Pause)"
        millis, eden = self.rng.lognormvariate(2, 0.6), self.rng.randint(300, 600)
        old = 100 if kind == "Mixed" else self.old + self.rng.randint(0, 9)
        self.wait(self.rng.uniform(200, 900))
        self.gc("gc,start", f"Pause {title}")
        self.gc("gc,task", "Using 4 workers of 4 for evacuation")
        self.wait(millis)
        for name, share in PHASES.items():
            self.gc("gc,phases", f"  {name}: {millis * share:.1f}ms")
        self.gc("gc,heap", f"Eden regions: {eden}->0(600)")
        self.gc("gc,heap", "Survivor regions: 12->12(77)")
        self.gc("gc,heap", f"Old regions: {self.old}->{old}")
        self.gc("gc,heap", "Humongous regions: 4->4")
        used = "15804K(16128K)->15804K(16128K)"
        self.gc("gc,metaspace", f"Metaspace: {used} NonClass: {used} Class: {used}")
        self.pause(title, eden + self.old + 16, old + 16, millis)
        self.id, self.old = self.id + 1, old

    def cycle(self):
        self.gc("gc", "Concurrent Mark Cycle")
        for name in MARKING:
            millis = self.rng.uniform(1, 40)
            self.gc("gc,marking", f"Concurrent {name}")
            self.wait(millis)
            self.gc("gc,marking", f"Concurrent {name} {millis:.3f}ms")
        for title in ("Remark", "Cleanup"):
            self.gc("gc,start", f"Pause {title}")
            self.wait(2)
            self.pause(title, self.old + 40, self.old + 40, self.rng.uniform(0.1, 2))
        self.gc("gc", "Concurrent Mark Cycle 90.000ms")
        self.id += 1


def write_log(path, megabytes):
    with open(path, "w") as out:
        log = Log(out)
        log.say("gc", "Using G1")
        log.say("gc,init", "Heap Region Size: 1M")
        while out.tell() < megabytes * 10**6:
            for kind in ["Normal"] * 20 + ["Concurrent Start"]:
                log.young(kind)
            log.cycle()
            log.young("Prepare Mixed")
            log.young("Mixed")


def run():
    small, large = (generated(f"g1-{n}.log", lambda path: write_log(path, n)) for n in (20, 200))
    met = against_cat("200 MB G1 log to summary", large, ["summary", large], 6, 100)
    return tenfold("G1 log", ["summary", small], ["summary", large]) and met

"""What real JVMs leave behind: stalls and deadlocks, and the JDK's own counter dumps."""

import subprocess
import time

import pytest

pytestmark = pytest.mark.release_only

TROUBLE = ["spin", "monitors", "locks"]
HEALTHY = ["idle", "progress", "naps"]
STUCK = {"spinner-1", "monitor-a", "monitor-b", "lock-a", "lock-b"}


def stalled(summary):
    return {stall["thread"] for stall in summary["stalls"]}


def tool(java, name, *arguments):
    command = [java.jdk.tool(name), *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True, timeout=60).stdout


@pytest.mark.parametrize(
    "event,scenes,wanted",
    [("wall", TROUBLE + HEALTHY + ["tasks"], STUCK), ("cpu", ["spin", "idle"], {"spinner-1"})],
)
def test_a_recording_shows_only_the_stuck_threads(java, stackmill, event, scenes, wanted):
    java.run(f"logPath=p.hpl,event={event}", "Scenes", 2.5, *scenes)
    summary = stackmill.summary(java.folder / "p.hpl", "--stall-after=1.5s")
    assert stalled(summary) == wanted
    assert ["Scenes.spin"] in [stall["frames"][-1:] for stall in summary["stalls"]]


@pytest.mark.parametrize("scenes,wanted", [(TROUBLE + ["idle"], STUCK), (HEALTHY, set())])
def test_a_series_of_jstack_dumps(java, stackmill, scenes, wanted):
    process = java.start(None, "Scenes", 120, *scenes)
    for number in range(4):
        time.sleep(1)  # JDK 8 dates its dumps only to the second
        (java.folder / f"dump-{number}.txt").write_text(tool(java, "jstack", process.pid))
    summary = stackmill.summary(java.folder, "--strict", "--stall-after=2s")
    # Two dumps may find a busy thread in one of its hundred stacks twice; four do not.
    assert {s["thread"] for s in summary["stalls"] if s["samples"] == 4} == wanted
    rings = [{t["thread"] for t in ring["threads"]} for ring in summary.get("deadlocks", [])]
    assert set().union(*rings) == wanted - {"spinner-1"} and len(rings) == 2 * bool(wanted)


def test_the_watchdogs_own_reports(java, stackmill):
    result = java.run("logPath=p.hpl,watchdog=0.3", "Scenes", 1.2, "spin", "monitors", "idle")
    findings = stackmill.summary("-", "--strict", input=result.stderr)["findings"]
    assert {f["id"] for f in findings} == {"watchdog-stuck-thread"}
    assert {f["message"].split('"')[1] for f in findings} == {"spinner-1", "monitor-a", "monitor-b"}


def test_jstat_and_jcmd_agree(java, stackmill):
    process = java.start(None, "Scenes", 120, "idle")
    tool(java, "jcmd", process.pid, "GC.run")
    printed = tool(java, "jcmd", process.pid, "PerfCounter.print")
    declared = stackmill.summary("-", "--strict", input=printed)["counters"]
    table = "".join(tool(java, "jstat", option, "-t", process.pid) for option in ("-gc", "-class"))
    counters = stackmill.summary("-", "--strict", input=table)["counters"]
    assert counters["FGC"]["total"] == declared["sun.gc.collector.1.invocations"]["total"] == 1
    assert counters["Loaded"]["total"] > 100 and counters["Bytes#2"]["unit"] == "KiB"

"""Runs the stress program on every JDK at once, with all of the agent's events and beside JFR, and
looks for crashes, hangs and leaks."""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import agent_log
import jvms
import trend

# A fixed, touched heap and a small code cache keep the JVM's own growth out of the figures.
FLAGS = ["-Xms64m", "-Xmx64m", "-XX:+AlwaysPreTouch", "-XX:ReservedCodeCacheSize=16m"]
MOST_GROWTH = {"resident_kib": 32 * 1024, "descriptors": 8, "timers": 64}
READINGS = 240


def jfr_flags(jdk: jvms.Jdk) -> list[str]:
    if not Path(jdk.tool("jfr")).exists():
        print(f"{jdk}: it has no JFR to run beside")
        return []
    settings = f"settings=profile,maxsize=16m,filename={jdk}.jfr"
    if jdk.version >= 25:
        settings += ",jdk.CPUTimeSample#enabled=true"
    return [f"-XX:StartFlightRecording={settings}"]


def start(jdk: jvms.Jdk, jar: Path, args: argparse.Namespace) -> subprocess.Popen:
    load = f"-agentpath:{args.build.resolve() / jvms.AGENT}=logPath={jdk}.hpl,{args.options}"
    library = f"-Dlibrary={jar.parent}/libnatives.so"
    program = [library, "Stress", str(args.seconds), str(args.rest), *jdk.stress_steps()]
    flags = FLAGS + (jfr_flags(jdk) if args.jfr else [])
    command = [jdk.tool("java"), *flags, load, f"-javaagent:{jar}", "-cp", jar, *program]
    with open(jar.parent / f"{jdk}.out", "w") as output:
        return subprocess.Popen(command, cwd=jar.parent, stdout=output, stderr=output)


def watch(processes: list[subprocess.Popen], seconds: float) -> list[list[dict[str, int]]]:
    """Each JVM's readings, from when it is warm until just before its end, or until it fails."""
    begin = time.monotonic()
    readings: list[list[dict[str, int]]] = [[] for _ in processes]
    for i in range(READINGS):
        time.sleep(max(begin + seconds * (0.3 + 0.68 * i / READINGS) - time.monotonic(), 0))
        for process, own in zip(processes, readings):
            if process.poll() is None:
                own.append(jvms.resources(process.pid))
    return readings


def judge(jdk: jvms.Jdk, process: subprocess.Popen, readings: list[dict], folder: Path) -> bool:
    try:
        status = process.wait(timeout=120)
    except subprocess.TimeoutExpired:
        print(f"{jdk}: HANGS")
        return False
    output = (folder / f"{jdk}.out").read_text()
    if status != 0 or len(readings) < READINGS:
        print(f"{jdk}: FAILED with status {status}\n{output}")
        return False
    log = agent_log.read(folder / f"{jdk}.hpl")
    series = {name: [reading[name] for reading in readings] for name in readings[0]}
    steady = all(trend.growth(series[name]) < most for name, most in MOST_GROWTH.items())
    recorded = log.facts["event"].split(",")
    found = {"alloc": log.allocations, "live": log.live, "lock": log.waits}
    for event in ("cpu", "wall"):
        found[event] = [sample for sample in log.samples if sample.event == event]
    counts = {event: len(found[event]) for event in recorded if event in found}
    counts["span"] = len(log.spans)
    whole = log.endings == [""] and all(counts.values())
    verdict = "LEAK" if not steady else "ok" if whole else "LOST EVENTS"
    print(f"{jdk}: {verdict}, {counts}, {log.dropped} dropped, {output.splitlines()[-1]}")
    for name, values in series.items():
        print(f"  {name}: {min(values)} to {max(values)}, trend {trend.growth(values):+.0f}")
    return steady and whole


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--rest", type=int, default=500, help="milliseconds after each step")
    parser.add_argument("--options", default="event=all,interval=4,maxFrames=256,watchdog=60")
    parser.add_argument("--jfr", action=argparse.BooleanOptionalAction, default=True)
    parser.add_argument("--jdk", type=int, action="append", help="only this version")
    args = parser.parse_args()
    jdks = [jdk for jdk in jvms.find_jdks() if not args.jdk or jdk.version in args.jdk]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        jar = jvms.build_programs(jdks[0], folder)
        jvms.build_jni_library(jdks[0], folder)
        processes = [start(jdk, jar, args) for jdk in jdks]
        try:
            readings = watch(processes, args.seconds)
            results = [judge(*row, folder) for row in zip(jdks, processes, readings)]
        finally:
            for process in processes:
                process.kill()
            for crash in folder.glob("hs_err_pid*"):
                print(crash.read_text()[:8000])
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())

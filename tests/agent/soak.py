"""Runs the stress program on every JDK at once, with all of the agent's events and beside JFR, and
looks for crashes, hangs and leaks."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import jvms
import trend

# A fixed, touched heap and a small code cache keep the JVM's own growth out of the figures.
FLAGS = ["-Xms64m", "-Xmx64m", "-XX:+AlwaysPreTouch", "-XX:ReservedCodeCacheSize=16m"]
# Without these, malloc keeps the hundreds of MiB that one compilation may have taken for a moment,
# and each of its arenas grows in turn to the most that it ever held.
ENVIRONMENT = {"MALLOC_MMAP_THRESHOLD_": "30000", "MALLOC_ARENA_MAX": "1"}
MOST_GROWTH = {"resident_kib": 12 * 1024, "threads": 16, "descriptors": 8, "mappings": 64}
MOST_GROWTH |= {"timers": 64}
# Until then the agent's queues and tables, and JFR's, are still touching pages for the first time.
WARM_UP_SECONDS = 200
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
    timer = "tick" if jdk.version in (8, 21) else "auto"
    options = f"logPath={jdk}.hpl,event=all,cpuTimer={timer},{args.options}"
    load = f"-agentpath:{args.build.resolve() / jvms.AGENT}={options}"
    library = f"-Dlibrary={jar.parent}/libnatives.so"
    program = [
        library,
        "-DoneMore=true",
        "Stress",
        str(args.seconds),
        str(args.rest),
        *jdk.stress_steps(),
    ]
    flags = FLAGS + (jfr_flags(jdk) if args.jfr else [])
    command = [jdk.tool("java"), *flags, load, f"-javaagent:{jar}", "-cp", jar, *program]
    with open(jar.parent / f"{jdk}.out", "w") as output:
        settings = {"cwd": jar.parent, "env": os.environ | ENVIRONMENT}
        return subprocess.Popen(command, stdout=output, stderr=output, **settings)


def has_begun(jdk: jvms.Jdk, process: subprocess.Popen, folder: Path) -> bool:
    return process.poll() is not None or "ready" in (folder / f"{jdk}.out").read_text()


def watch(processes: list[subprocess.Popen], seconds: float) -> list[list[dict[str, int]]]:
    """Each JVM's readings, from when it is warm until just before its end, or until it fails."""
    begin = time.monotonic() + min(WARM_UP_SECONDS, seconds / 2)
    length = time.monotonic() + 0.98 * seconds - begin
    readings: list[list[dict[str, int]]] = [[] for _ in processes]
    for i in range(READINGS):
        time.sleep(max(begin + length * i / READINGS - time.monotonic(), 0))
        for process, own in zip(processes, readings):
            if process.poll() is None:
                own.append(jvms.resources(process.pid))
    return readings


def totals(log: Path, build: Path) -> dict[str, int]:
    """Of each metric and of the spans. Empty unless the log is whole."""
    command = [build / "bin/stackmill", "summary", log, "--strict", "--json"]
    result = subprocess.run(command, stdout=subprocess.PIPE)
    if result.returncode != 0:
        return {}
    summary = json.loads(result.stdout)
    found = {name: metric["total"] for name, metric in summary["metrics"].items()}
    return found | {"spans": sum(span["count"] for span in summary.get("spans", {}).values())}


def judge(
    jdk: jvms.Jdk,
    process: subprocess.Popen,
    readings: list[dict],
    folder: Path,
    args: argparse.Namespace,
) -> bool:
    try:
        status = process.wait(timeout=120)
    except subprocess.TimeoutExpired:
        print(f"{jdk}: HANGS")
        return False
    output = (folder / f"{jdk}.out").read_text()
    if status != 0 or len(readings) < READINGS:
        print(f"{jdk}: FAILED with status {status}\n{output}")
        return False
    series = {name: [reading[name] for reading in readings] for name in readings[0]}
    is_long = args.seconds >= 2 * WARM_UP_SECONDS
    grown = [name for name, most in MOST_GROWTH.items() if trend.growth(series[name]) >= most]
    found = totals(folder / f"{jdk}.hpl", args.build)
    expected = ["cpu", "wall", "lock", "spans"] + ["alloc", "live"] * (jdk.version > 8)
    lost = [name for name in expected if not found.get(name)]
    faults = [f"LEAK of {name}" for name in grown if is_long] + [f"LOST {name}" for name in lost]
    verdict = ", ".join(faults) or ("ok" if is_long else "ok, but too short to show a leak")
    print(f"{jdk}: {verdict}; {found}; {output.splitlines()[-1]}")
    for name, values in series.items():
        print(f"  {name}: floors {trend.floors(values)}, trend {trend.growth(values):+.0f}")
    return not faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--rest", type=int, default=500, help="milliseconds after each step")
    parser.add_argument("--options", default="interval=4,maxFrames=256,watchdog=60")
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
            jvms.wait_for(lambda: any(has_begun(*row, folder) for row in zip(jdks, processes)))
            readings = watch(processes, args.seconds)
            results = [judge(*row, folder, args) for row in zip(jdks, processes, readings)]
        finally:
            for process in processes:
                process.kill()
            for crash in folder.glob("hs_err_pid*"):
                print(f"The crash log is {shutil.copy(crash, args.build)}")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())

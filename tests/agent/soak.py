"""Runs the stress program under the agent on every JDK at once, and looks for crashes and leaks."""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import agent_log
import jvms

# A fixed, touched heap and a small code cache keep the JVM's own growth out of the figures.
FLAGS = ["-Xms64m", "-Xmx64m", "-XX:+AlwaysPreTouch", "-XX:ReservedCodeCacheSize=16m"]
MOST_GROWTH_KIB = 32 * 1024


def start(jdk: jvms.Jdk, jar: Path, args: argparse.Namespace) -> subprocess.Popen:
    load = f"-agentpath:{args.build.resolve() / jvms.AGENT}=logPath={jdk}.hpl,{args.options}"
    program = ["Stress", str(args.seconds), str(args.rest), *jdk.stress_steps()]
    command = [jdk.tool("java"), *FLAGS, load, f"-javaagent:{jar}", "-cp", jar, *program]
    with open(jar.parent / f"{jdk}.out", "w") as output:
        return subprocess.Popen(command, cwd=jar.parent, stdout=output, stderr=output)


def measure(processes: list[subprocess.Popen]) -> list[dict[str, int] | None]:
    return [jvms.resources(p.pid) if p.poll() is None else None for p in processes]


def judge(jdk: jvms.Jdk, process: subprocess.Popen, early: dict, late: dict, folder: Path) -> bool:
    output = (folder / f"{jdk}.out").read_text()
    if process.wait(timeout=120) != 0 or not late:
        print(f"{jdk}: FAILED with status {process.returncode}\n{output}")
        return False
    log = agent_log.read(folder / f"{jdk}.hpl")
    changes = ", ".join(f"{name} {early[name]} -> {late[name]}" for name in late)
    steady = late["resident_kib"] - early["resident_kib"] < MOST_GROWTH_KIB
    steady &= late["descriptors"] < early["descriptors"] + 8 and late["timers"] < 200
    summary = (folder / f"{jdk}.out").read_text().splitlines()[-1]
    print(f"{jdk}: {'ok' if steady else 'LEAK'}, {len(log.samples)} samples, ", end="")
    print(f"{log.dropped} dropped, {summary}; {changes}")
    return steady


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--rest", type=int, default=500, help="milliseconds after each step")
    parser.add_argument("--options", default="interval=4,maxFrames=256,watchdog=60")
    parser.add_argument("--jdk", type=int, action="append", help="only this version")
    args = parser.parse_args()
    jdks = [jdk for jdk in jvms.find_jdks() if not args.jdk or jdk.version in args.jdk]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        jar = jvms.build_programs(jdks[0], folder)
        processes = [start(jdk, jar, args) for jdk in jdks]
        try:
            time.sleep(args.seconds * 0.3)
            early = measure(processes)
            time.sleep(args.seconds * 0.68)
            late = measure(processes)
            results = [judge(*row, folder) for row in zip(jdks, processes, early, late)]
        finally:
            for process in processes:
                process.kill()
            for crash in folder.glob("hs_err_pid*"):
                print(crash.read_text()[:8000])
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())

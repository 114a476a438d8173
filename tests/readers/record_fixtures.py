"""Records tests/data/recorded anew, from java/Incident.java on real JVMs.

Usage: record_fixtures.py JDK_HOME...
"""

import gzip
import re
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
OUT = HERE.parent / "data/recorded"
COLLECTORS = ("Serial", "Parallel", "ConcMarkSweep", "Shenandoah", "Z")
# What a crash log says of the machine, up to the line that is kept again.
MACHINE = (
    r"^Host: .*?$",
    r"^(Registers|Register to memory mapping):.*?(?=^-+  P R O C E S S)",
    r"^Java Threads:.*?(?=^VM Arguments:)",
    r"^Launcher Type:.*",
)
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}


def save(name, text):
    for pattern in MACHINE if "hs_err" in name else ():
        text = re.sub(pattern, "", text, flags=re.M | re.S)
    text = re.sub(r"(?<=[\s=\"':(\[])/[\w.+-]+(/[\w.+-]+)+/?", "PATH", text)
    text = re.sub(r'-adhoc\.[\w.]+|(?<=by ")\w+(?=")|(?<=-internal-)[a-z]+_[\d_]+', "", text)
    (OUT / f"{name}.gz").write_bytes(gzip.compress(text.encode(), mtime=0))


def start(home, folder, version, *flags):
    log = ["-Xlog:gc*,safepoint:gc.log:time,uptime,level,tags"]
    if version == 8:
        log = ["-Xloggc:gc.log", "-XX:+PrintGCDetails", "-XX:+PrintGCDateStamps"]
    command = [home / "bin/java", "-Xmx64m", "-Xms16m", *log, *flags, "-cp", ".", "Incident"]
    return subprocess.Popen(command, cwd=folder, text=True, **PIPES)


def step(jvm):
    try:
        print(file=jvm.stdin, flush=True)
    except BrokenPipeError:
        return False
    return "stepped\n" in jvm.stdout


def record_incident(home, folder, version):
    def take(name, tool, *arguments):
        command = [tool if tool == "top" else home / "bin" / tool, *map(str, arguments)]
        text = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        save(f"jdk{version}-{name}.txt", text)

    flags = ["-XX:+UseG1GC", "-XX:NativeMemoryTracking=summary", "-XX:+CrashOnOutOfMemoryError"]
    with start(home, folder, version, *flags) as jvm:
        for number in (1, 2):
            step(jvm)
            take(f"histogram-{number}", "jcmd", jvm.pid, "GC.class_histogram")
        take("threads", "jcmd", jvm.pid, "Thread.print", "-l")
        take("native", "jcmd", jvm.pid, "VM.native_memory", "summary")
        take("jstat", "jstat", "-gc", "-t", jvm.pid, 100, 3)
        take("top", "top", "-H", "-b", "-n2", "-d0.5", "-p", jvm.pid)
        jvm.communicate()
    save(f"jdk{version}-hs_err.log", (folder / f"hs_err_pid{jvm.pid}.log").read_text())
    save(f"jdk{version}-G1.log", (folder / "gc.log").read_text())


def record_collector(home, folder, version, collector):
    with start(home, folder, version, f"-XX:+Use{collector}GC") as jvm:
        has_run = step(jvm) and step(jvm)
        jvm.terminate()
    if has_run:
        save(f"jdk{version}-{collector}.log", (folder / "gc.log").read_text())


def main():
    for home in map(Path, sys.argv[1:]):
        said = subprocess.run([home / "bin/java", "-version"], capture_output=True, text=True)
        version = int(re.search(r'"(?:1\.)?(\d+)', said.stderr)[1])
        with tempfile.TemporaryDirectory() as scratch:
            source = HERE / "java/Incident.java"
            subprocess.run([home / "bin/javac", "-d", scratch, source], check=True)
            record_incident(home, Path(scratch), version)
            for collector in COLLECTORS:
                record_collector(home, Path(scratch), version, collector)


if __name__ == "__main__":
    main()

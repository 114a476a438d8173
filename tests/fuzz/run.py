"""Runs the libFuzzer targets, seeded from tests/data.

Usage: run.py BUILD [SECONDS [TARGET]...]

SECONDS is processor time for each target, so a busy machine makes a run longer, not weaker.
An input that breaks a target is saved in tests/data/fuzz, where the tests replay it.
STACKMILL_FUZZ_JOBS says how many targets run at once; by default one a core.
"""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "tests/data"


def fixtures_by_target(build):
    """A reader starts from the fixtures of its own format, and others from their own folder."""
    found = {"anything": []}
    for path in sorted(path for path in DATA.rglob("*") if path.is_file()):
        command = [build / "bin/stackmill", "summary", "--json", path]
        output = subprocess.run(command, capture_output=True).stdout
        target = json.loads(output)["inputs"][0]["format"] if output else path.parent.name
        found.setdefault(target, []).append(path)
        found["anything"].append(path)
        if target in ("hpl", "gc-unified"):
            found.setdefault("previews", []).append(path)
        if path.parent.name == "exports" and target != "exports":
            found.setdefault("exports", []).append(path)
    return found


def dictionary(target):
    """The strings in a reader's source are the words of its format."""
    sources = set()
    for source in (ROOT / "readers").rglob("*.c"):
        if re.search(rf'(\.name = |_READER\(.*)"{target}"', source.read_text()):
            sources |= {source} if source.parent.name == "readers" else {*source.parent.glob("*.c")}
    code = "".join(re.sub(r"#include .*", "", source.read_text()) for source in sources)
    strings = re.findall(r'"((?:[^"\\\n]|\\.)*)"', code)
    words = {word for string in strings for word in re.split(r"\{\w*\}|\\.", string)}
    return "".join(f'"{word}"\n' for word in sorted(words) if re.fullmatch(r"[ -~]{2,64}", word))


def processor_seconds(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def run_for(seconds, command, **options):
    process = subprocess.Popen(command, **options)
    while process.poll() is None and processor_seconds(process) < seconds:
        time.sleep(0.5)
    process.send_signal(signal.SIGUSR1)  # libFuzzer finishes its input and prints its figures
    return process.wait()


def fuzz(build, target, seconds, seeds):
    corpus = build / "corpus" / target
    corpus.mkdir(parents=True, exist_ok=True)
    for seed in seeds:
        shutil.copy(seed, corpus)
    words = build / f"{target}.dict"
    words.write_text(dictionary(target))
    options = [
        *([f"-dict={words}"] if words.stat().st_size else []),
        f"-artifact_prefix={DATA}/fuzz/{target}-",
        "-timeout=60",
        "-report_slow_units=60",
        "-entropic=0",  # its bookkeeping would take a third of the time
        "-malloc_limit_mb=256",
        "-print_final_stats=1",
    ]
    log = build / f"{target}.log"
    with open(log, "w") as output:
        environment = {**os.environ, "STACKMILL_FUZZ_TARGET": target}
        command = [build / "bin/fuzzer", *options, corpus]
        status = run_for(seconds, command, stderr=output, env=environment)
    runs = re.findall(r"executed_units: (\d+)", log.read_text(errors="replace")) or ["?"]
    print(
        f"{target:<16} {runs[-1]:>10} runs  {f'FAILED: see {log}' if status else 'ok'}", flush=True
    )
    return status == 0


def main():
    build = Path(sys.argv[1])
    seconds = int(sys.argv[2]) if len(sys.argv) > 2 else 600
    targets = sys.argv[3:] or subprocess.check_output([build / "bin/fuzzer"], text=True).split()
    seeds = fixtures_by_target(build)
    (DATA / "fuzz").mkdir(exist_ok=True)
    with ThreadPoolExecutor(int(os.environ.get("STACKMILL_FUZZ_JOBS", os.cpu_count()))) as pool:
        passed = list(pool.map(lambda t: fuzz(build, t, seconds, seeds.get(t, [])), targets))
    sys.exit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()

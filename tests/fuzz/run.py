"""Runs the libFuzzer targets, seeded from tests/data.

Usage: run.py BUILD [SECONDS [TARGET]...]

An input that breaks a target is saved in tests/data/fuzz, where the tests replay it.
STACKMILL_FUZZ_JOBS says how many targets run at once; by default one a core.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

DATA = Path(__file__).resolve().parents[1] / "data"


def fixtures_by_target(build):
    """A reader starts from the fixtures of its own format, and others from their own folder."""
    found = {"anything": []}
    for path in sorted(path for path in DATA.rglob("*") if path.is_file()):
        command = [build / "bin/stackmill", "summary", "--json", path]
        output = subprocess.run(command, capture_output=True).stdout
        target = json.loads(output)["inputs"][0]["format"] if output else path.parent.name
        found.setdefault(target, []).append(path)
        found["anything"].append(path)
    return found


def fuzz(build, target, seconds, seeds):
    corpus = build / "corpus" / target
    corpus.mkdir(parents=True, exist_ok=True)
    for seed in seeds:
        shutil.copy(seed, corpus)
    options = [
        f"-max_total_time={seconds}",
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
        status = subprocess.run(command, stderr=output, env=environment).returncode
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

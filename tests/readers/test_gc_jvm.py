"""The pauses read from a real JVM's log, against those that JFR recorded in the same run."""

import csv
import io
import shutil
import statistics
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest

pytestmark = pytest.mark.release_only
COLLECTORS = {"Serial": "Serial", "Parallel": "Parallel", "ConcMarkSweep": "CMS", "G1": "G1"}
COLLECTORS |= {"Shenandoah": "Shenandoah", "Z": "ZGC"}


@pytest.fixture(scope="module")
def classes(tmp_path_factory):
    if not shutil.which("javac"):
        pytest.skip("there is no JDK")
    folder = tmp_path_factory.mktemp("classes")
    subprocess.run(["javac", "-d", folder, Path(__file__).parent / "java/Garbage.java"], check=True)
    return folder


@pytest.mark.parametrize("collector", COLLECTORS)
def test_pauses_agree_with_jfr(stackmill, classes, tmp_path, collector):
    log, recording = tmp_path / "gc.log", tmp_path / "run.jfr"
    java = ["java", "-XX:+UnlockExperimentalVMOptions", f"-XX:+Use{collector}GC", "-Xmx96m"]
    if subprocess.run([*java, "-version"], capture_output=True).returncode != 0:
        pytest.skip("this JVM lacks the collector")
    java += ["-Xlog:disable", f"-Xlog:gc*,safepoint:file={log}", "-cp", classes]
    printed = subprocess.run([*java, "Garbage", recording], check=True, stdout=subprocess.PIPE)

    recorded, logged = defaultdict(list), defaultdict(list)
    for number, nanos in map(bytes.split, printed.stdout.splitlines()):
        recorded[int(number)].append(int(nanos) / 1e6)
    table = stackmill("convert", "--strict", "--format=csv", "--table=gc", "-o-", log).stdout
    for row in csv.DictReader(io.StringIO(table)):
        if row["type"] == "pause":
            logged[int(row["gc_id"])].append(float(row["duration_ms"]))

    # The recording may start and stop within a cycle.
    inner = range(min(recorded) + 1, max(recorded))
    assert len(inner) >= 1
    assert [len(logged[i]) for i in inner] == [len(recorded[i]) for i in inner]
    # The two timers start and stop apart, and a busy machine can come between them.
    errors = [abs(sum(logged[i]) - sum(recorded[i])) - sum(recorded[i]) / 4 for i in inner]
    assert statistics.median_low(errors) < 1

    alone, both = stackmill.summary(log)["gc"], stackmill.summary(log, recording)["gc"]
    assert COLLECTORS[collector] in alone["collector"]
    for key in ("runs", "pause_count", "pause_total_ms", "freed_bytes"):
        assert both[key] == alone[key]

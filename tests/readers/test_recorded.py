"""What real JVMs wrote, against what java/Incident.java does and what a search of the text finds.

record_fixtures.py made the files."""

import gzip
import re
from pathlib import Path

import pytest

FOLDER = Path(__file__).resolve().parent.parent / "data/recorded"
GC_LOGS = sorted(path.name for path in FOLDER.glob("jdk*-[A-Z]*.log.gz"))
UNIFIED_PAUSE = r"GC\(\d+\) (?:[YyO]: )?Pause .* ([\d.]+)ms$"


def text_of(name):
    return gzip.decompress((FOLDER / name).read_bytes()).decode()


@pytest.mark.parametrize("name", GC_LOGS)
def test_a_gc_log_gives_the_pauses_that_it_prints(stackmill, name):
    summary = stackmill.summary("--strict", FOLDER / name)
    assert summary["jvms"][0]["heap_limit_bytes"] == 64 << 20
    if name.startswith("jdk8"):
        starts = re.findall(r": \[(?:Full )?GC (?!concurrent|ref-proc)", text_of(name))
        assert summary["gc"]["pause_count"] == len(starts) > 0
    else:
        pauses = [float(ms) for ms in re.findall(UNIFIED_PAUSE, text_of(name), re.M)]
        assert summary["gc"]["pause_count"] == len(pauses) > 0
        assert summary["gc"]["pause_total_ms"] == pytest.approx(sum(pauses))


@pytest.mark.parametrize("jdk", ["jdk8", "jdk25"])
def test_an_incidents_files_give_what_the_program_did(stackmill, jdk):
    summary = stackmill.summary(
        "--strict", *FOLDER.glob(f"{jdk}-[a-z]*"), FOLDER / f"{jdk}-G1.log.gz"
    )
    (death,) = summary["deaths"]
    assert (death["reason"], death["thread"]) == ("Java heap space", "main")
    assert death["heap_limit_bytes"] == 64 << 20
    grown = {row["class"]: row["more_instances"] for row in summary["class_histograms"][0]["grown"]}
    assert grown["Incident$Session"] == 50_000
    assert [(q["threads"], q["held_by"]) for q in summary["lock_queues"]] == [(12, "reloader")]
    assert summary["busy_threads"][0]["frames"][-1] == "Incident.reload"
    uses = {row["name"]: row for row in summary["native_memory"][0]["categories"]}
    assert uses["Java Heap"]["reserved_bytes"] == 64 << 20
    assert summary["counters"]["FGC"]["last"] == 2  # one for each histogram


def test_the_files_hold_nothing_of_the_machine():
    texts = [text_of(path.name) for path in FOLDER.iterdir()]
    assert len(texts) > 20
    assert not [text for text in texts if re.search(r"/(home|root|tmp|usr)/|^PATH=", text, re.M)]

"""Files that a release wrote open, whole, in every later one. Never change these or an archive."""

import json
import tarfile
from pathlib import Path

import pytest

RELEASED = Path(__file__).resolve().parents[1] / "released"


@pytest.fixture
def version_1(tmp_path):
    with tarfile.open(RELEASED / "version-1.tar.gz") as archive:
        archive.extractall(tmp_path)
    return tmp_path


@pytest.mark.parametrize("name", ["run/profile.hpl", "report/profile.pb.gz", "report"])
def test_a_profile_of_version_1(stackmill, version_1, name):
    assert stackmill.collapsed(version_1 / name, "-t") == {"[main];Tiny.main;Tiny.spin": 11}
    summary = stackmill.summary(version_1 / name, "--strict")
    assert summary["metrics"]["cpu"]["time_ns"] == 110_000_000
    assert {len(source["warnings"]) for source in summary["inputs"]} == {0}


def test_counters_of_version_1(stackmill, version_1):
    counters = stackmill.summary(version_1 / "run/counters.tsv", "--strict")["counters"]
    assert (counters["cpu-time"]["points"], counters["cpu-time"]["total"]) == (2, 237185614)


def test_a_report_of_version_1_keeps_its_gc_figures(stackmill, version_1):
    stackmill("check", version_1 / "report", "--max-pause", "24.6ms")
    stackmill("check", version_1 / "report", "--max-pause", "24.5ms", status=1)


@pytest.fixture
def version_2(tmp_path):
    """The agent wrote run/profile.hpl. Records that take a long run are in a log made by hand."""
    with tarfile.open(RELEASED / "version-2.tar.gz") as archive:
        archive.extractall(tmp_path)
    return tmp_path


def totals(summary):
    return {name: metric["total"] for name, metric in summary["metrics"].items()}


def test_a_log_of_version_2(stackmill, version_2):
    path = version_2 / "run/profile.hpl"
    summary = stackmill.summary(path, "--strict")
    assert totals(summary) == {
        "cpu": 9,
        "wall": 527,
        "alloc": 10650005,
        "lock": 2061128704,
        "live": 4358485,
    }
    assert summary["metrics"]["cpu"]["time_ns"] == 180_000_000
    assert [entry["name"] for entry in summary["metrics"]["alloc"]["classes"]] == ["byte[]"]
    (jvm,) = summary["jvms"]
    assert (jvm["pid"], jvm["main"]) == (21259, "Tiny")
    assert jvm["flags"] == ["-Xmx64m", "-XX:+UseSerialGC"]
    assert summary["spans"]["checkout"]["count"] == 1 and len(summary["deadlocks"]) == 1
    stacks = stackmill.collapsed(path, "-t")
    assert sum(count for stack, count in stacks.items() if ";deflate;" in stack) == 3


def test_the_rare_records_of_version_2(stackmill, version_2):
    path = version_2 / "rare-records.hpl"
    expected = {"[unknown_Java]": 1, "[truncated];a.B.before": 1, "a.B.after;schedule": 2}
    assert stackmill.collapsed(path) == expected
    summary = stackmill.summary(path)
    assert totals(summary) == {"cpu": 4, "lock": 601_000_000}
    assert summary["metrics"]["cpu"]["dropped"] == 4


def test_a_report_of_version_2(stackmill, version_2):
    """It is of the pinned log and a GC log, and carries one earlier build."""
    with tarfile.open(RELEASED / "version-2-report.tar.gz") as archive:
        archive.extractall(version_2)
    report, log = version_2 / "report", version_2 / "run/profile.hpl"
    for path in (report, report / "profile.pb.gz"):
        assert totals(stackmill.summary(path, "--strict")) == totals(stackmill.summary(log))
        assert stackmill.collapsed(path, "-t") == stackmill.collapsed(log, "-t")
    assert stackmill.summary(report)["spans"]["checkout"]["count"] == 1
    stackmill("check", report, "--max-pause", "40ms")
    stackmill("check", report, "--max-pause", "39ms", status=1)
    stackmill("check", report, "--no-stalls", status=1)
    builds = json.loads(stackmill("trend", "--json", report).stdout)["builds"]
    assert [build["label"] for build in builds] == ["b1", "b2"]

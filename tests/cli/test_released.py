"""Files that a release wrote open, whole, in every later one. Never change these or an archive."""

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

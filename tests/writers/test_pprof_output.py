"""Our pprof files, as `go tool pprof` reads them."""

import collections
import gzip
import re

import pytest
from hpl_log import Log, random_log

EVERY_ROW = ["-nodecount=100000", "-nodefraction=0", "-edgefraction=0"]


def rows(top):
    """name: (flat, cumulative) of a -top listing."""
    found = re.findall(r"^ *(\d+) +\S+% +\S+% +(\d+) +\S+% +(.*)$", top, re.M)
    return {name: (int(flat), int(cumulative)) for flat, cumulative, name in found}


@pytest.fixture(params=["random", "javac"])
def log(request, tmp_path):
    if request.param == "javac":
        return request.getfixturevalue("corpus") / "hpl/javac.hpl"
    return random_log(3).save(tmp_path / "random.hpl")


def test_top_tags_and_lines_agree_with_the_summary(stackmill, go_pprof, log, tmp_path):
    profile = tmp_path / "profile.pb.gz"
    stackmill("convert", log, "-o", profile)
    cpu = stackmill.summary(log, "--top", "all")["metrics"]["cpu"]
    top = go_pprof("-top", *EVERY_ROW, profile)
    assert f"of {cpu['total']} total" in top
    assert rows(top) == {row["name"]: (row["self"], row["total"]) for row in cpu["top"]}

    tags = re.findall(r"^ *([\d.]+) \( *[\d.]+%\): (.*)$", go_pprof("-tags", profile), re.M)
    threads = {row["name"]: row["total"] for row in cpu["threads"]}
    tagged = collections.Counter()
    for count, name in tags:
        tagged[re.sub(r"^tid=(0|-\d+)$", "unnamed threads", name)] += float(count)
    assert tagged == threads

    by_line = {}
    for name, (flat, _) in rows(go_pprof("-top", "-lines", *EVERY_ROW, profile)).items():
        name = re.sub(r" \S+?(:\d+)?$", lambda place: place[1] or "", name)
        by_line[name] = by_line.get(name, 0) + flat
    lines = stackmill.summary(log, "--top", "all", "--lines")["metrics"]["cpu"]["top"]
    assert by_line == {row["name"]: row["self"] for row in lines}


def test_time_is_added_only_when_the_interval_is_known(stackmill, go_pprof, tmp_path):
    log = Log().add("a.B.main:4;a.B.work:9", count=2).add(-5, at=2.5).save(tmp_path / "a.hpl")
    stackmill("convert", log, "-o", tmp_path / "a.pb", "-o", tmp_path / "a.pprof")
    assert gzip.decompress((tmp_path / "a.pprof").read_bytes()) == (tmp_path / "a.pb").read_bytes()
    raw = go_pprof("-raw", tmp_path / "a.pb")
    assert "samples/count" in raw and "nanoseconds\n" not in raw
    assert "Time: 2023-11-1" in raw and "Duration: 2.5s" in raw
    assert re.findall(r"^ +(\d+): 0x0", raw, re.M) == ["1", "2", "3"]
    assert "a.B.work Source.java:9" in raw

    stackmill("convert", log, "--interval", "4ms", "-o", tmp_path / "b.pb.gz")
    raw = go_pprof("-raw", tmp_path / "b.pb.gz")
    assert "PeriodType: cpu nanoseconds\nPeriod: 4000000\n" in raw
    assert "samples/count cpu/nanoseconds" in raw
    assert re.search(r"^ +2 +8000000:", raw, re.M)

"""Every row of the corpus's expected tables for JFR, spark, pprof, collapsed and perf script."""

import csv
import functools
import re

import pytest


@pytest.fixture(scope="module")
def summary(stackmill):
    return functools.cache(stackmill.summary)


@pytest.fixture
def table(corpus):
    def rows(name):
        with open(corpus / name, encoding="utf-8") as lines:
            found = list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))
        assert found
        return [{**row, "path": (corpus / name).parent / row["file"]} for row in found]

    return rows


def check(metric, row, scale=1):
    assert metric["total"] == float(row["total"]) * scale, row
    assert metric["top"][0]["self"] == float(row["top_leaf_self"]) * scale, row
    assert row["top_leaf"] in ("-", metric["top"][0]["name"]), row


def check_in_pprof(stackmill, go_pprof, row, sample_type, scratch):
    """For figures that only a pprof file shows by method."""
    stackmill("convert", row["path"], "-o", scratch / "out.pb")
    top = go_pprof("-top", f"-sample_index={sample_type}", "-unit=ns", scratch / "out.pb")
    assert re.search(rf"of {row['total']}(ns)? total", top), row
    first = re.search(r"^ *(\d+)(?:ns)? +\S+% +\S+% +\S+ +\S+% +(\S+)", top, re.M)
    assert first.groups() == (row["top_leaf_self"], row["top_leaf"]), row


def test_jfr_counts_and_weights(table, summary):
    for row in table("jfr/expected.tsv"):
        metric = summary(row["path"])["metrics"][row["metric"]]
        assert metric["events"] == int(row["total"]), row
        if metric["unit"] == "samples":
            check(metric, row)
    for row in table("jfr/weights.tsv"):
        metric = summary(row["path"])["metrics"][row["metric"]]
        assert metric["total"] + metric["excluded"] == int(row["total"]), row
        assert metric["top"][0]["name"] == row["top_leaf"], row
        assert 0 <= int(row["top_leaf_self"]) - metric["top"][0]["self"] <= metric["excluded"], row


def test_jfr_events_by_method(table, stackmill, go_pprof, tmp_path):
    for row in table("jfr/expected.tsv"):
        if row["metric"] in ("alloc", "lock"):
            check_in_pprof(stackmill, go_pprof, row, row["metric"] + "_events", tmp_path)


def test_jfr_other_events(table, summary):
    for row in table("jfr/events.tsv"):
        found, count = summary(row["path"]), int(row["count"])
        assert found["inputs"][0]["warnings"] == []
        if row["event"] == "jdk.GCPhasePause":
            assert found["gc"]["pause_count"] == count and found["gc"]["collector"]
        elif row["event"] == "jdk.CPULoad":
            assert found["counters"]["machineTotal"]["points"] == count
        elif row["event"] == "jdk.NativeMethodSample":
            assert found["metrics"]["native"]["total"] == count


def test_spark(table, summary):
    for row in table("spark/expected.tsv"):
        metric = summary(row["path"])["metrics"][row["metric"]]
        check(metric, row, 10**6 if row["metric"] == "wall" else 1)
        assert metric["events"] is None


def test_spark_windows(table, stackmill):
    windows = {}
    for row in table("spark/windows.tsv"):
        windows.setdefault(row["path"], []).append(row)
    for path, rows in windows.items():
        for count, row in enumerate(rows, 1):
            # A window's figures are read at its end, and the last one ends with the file.
            until = [] if count == len(rows) else ["--to", f"{60 * count + 5}s"]
            counters = stackmill.summary(path, *until)["counters"]
            for name in ("ticks", "tps", "mspt_median", "mspt_max"):
                assert counters[name]["points"] == count, row
                assert counters[name]["last"] == pytest.approx(float(row[name]), abs=1e-9), row


def test_pprof(table, summary):
    for row in table("pprof/expected.tsv"):
        check(summary(row["path"])["metrics"][row["metric"]], row)


def test_pprof_to_pprof_reads_the_same_in_go(table, stackmill, go_pprof, tmp_path):
    def listing(path, metric):
        every = ["-nodecount=100000", "-nodefraction=0", "-symbolize=none"]
        return sorted(
            re.sub(r"^ *(\S+) +\S+% +\S+% +", r"\1 ", line).split()
            for line in go_pprof("-top", *every, f"-sample_index={metric}", path).splitlines()
            # pprof shows a sample without a stack in no row.
            if re.match(r" *\d\S* +\S+% +\S+% ", line) and "[unknown]" not in line
        )

    for row in table("pprof/expected.tsv"):
        stackmill("convert", row["path"], "-o", tmp_path / "out.pb")
        theirs = listing(row["path"], row["metric"])
        assert theirs and listing(tmp_path / "out.pb", row["metric"]) == theirs, row


def test_collapsed(table, summary):
    for row in table("collapsed/expected.tsv"):
        check(summary(row["path"])["metrics"]["samples"], row)


def test_perf_script(table, summary, stackmill, go_pprof, tmp_path):
    for row in table("perf-script/expected.tsv"):
        assert summary(row["path"])["inputs"][0]["unparsed_lines"] == 0
        check(summary(row["path"])["metrics"][row["metric"]], row)
    for row in table("perf-script/weights.tsv"):
        check_in_pprof(stackmill, go_pprof, row, "cpu", tmp_path)


def test_no_other_file_is_taken_for_one_of_these(corpus, stackmill):
    folders = ("jfr", "spark", "pprof", "collapsed", "perf-script")
    for path in sorted(corpus.glob("*/*")):
        is_note = path.suffix in (".md", ".tsv")
        if path.parent.name not in folders or is_note:
            found = stackmill("summary", "--json", path, status=None)
            assert "looks like both" not in found.stderr
            assert not re.search(rf'"format": "({"|".join(folders)})"', found.stdout), path

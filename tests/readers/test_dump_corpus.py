"""Every row of the corpus's expected tables, for counter dumps and thread dumps."""

import csv
from collections import defaultdict

import pytest


def rows_of(path):
    with open(path, encoding="utf-8") as table:
        return list(csv.DictReader(table, delimiter="\t"))


def test_every_counter(stackmill, corpus):
    expected = defaultdict(dict)
    for row in rows_of(corpus / "counters/expected.tsv"):
        ends = (None if row[end] == "-" else float(row[end]) for end in ("first", "last"))
        expected[row["file"]][row["counter"]] = (int(row["points"]), *ends)
    assert len(expected) >= 29
    for name, wanted in expected.items():
        summary = stackmill.summary("--strict", corpus / "counters" / name)
        found = {
            key: (c["points"], c["first"], c["last"]) for key, c in summary["counters"].items()
        }
        if "perfcounter" in name or "hsperfdata" in name:
            found = {key: found[key] for key in wanted}
        assert (name, found) == (name, wanted)
        assert summary["inputs"][0]["warnings"] == []


@pytest.mark.parametrize("jdk", [8, 25])
def test_names_give_the_kinds_that_the_jvm_declares(stackmill, corpus, jdk):
    declared = stackmill.summary(corpus / f"counters/jdk{jdk}.hsperfdata")["counters"]
    printed = stackmill.summary(corpus / f"counters/perfcounter-jdk{jdk}.txt")["counters"]
    assert {key: c["kind"] for key, c in printed.items()} == {
        key: c["kind"] for key, c in declared.items()
    }
    differing = {key for key in printed if printed[key]["unit"] != declared[key]["unit"]}
    assert all("policy" in key or key == "sun.cls.defineAppClasses" for key in differing)


def test_every_thread_dump(stackmill, corpus):
    counts = {row["file"]: row for row in rows_of(corpus / "thread-dumps/threads.tsv")}
    rows = rows_of(corpus / "thread-dumps/expected.tsv")
    assert len(rows) >= 13
    for row in rows:
        path, more = corpus / "thread-dumps" / row["file"], counts[row["file"]]
        summary = stackmill.summary("--strict", path)
        metric = summary["metrics"][row["metric"]]
        assert metric["total"] == int(row["total"]) == int(more["with_frames"]), path
        assert metric["top"][0]["self"] == int(row["top_leaf_self"]), path
        assert row["top_leaf"] in ("-", metric["top"][0]["name"]), path
        assert len(summary.get("deadlocks", [])) == int(more["deadlock_reports"]), path
        if not row["file"].startswith("graal"):
            assert summary["inputs"][0]["facts"]["dumps"] == more["dumps"], path
        for state, column in (("runnable", "runnable_with_frames"), ("blocked", "blocked")):
            if more[column] != "-":
                kept = stackmill.collapsed("--state", state, path)
                assert sum(kept.values()) == int(more[column]), (path, state)


def test_a_busy_compiler_has_no_stalls(stackmill, corpus):
    assert stackmill.summary(corpus / "run/profile.hpl", "--stall-after=2s")["stalls"] == []

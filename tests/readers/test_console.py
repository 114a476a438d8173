"""A console log holds several formats amid an application's output."""

import gzip
import html
import json
import random
from pathlib import Path

import pytest

GC_LOGS = ["g1.log", "zgc.log", "cms.log", "g1-jdk8.log", "shenandoah-jdk8.log", "j9.xml"]
NOISE = "GET /GC.html 200 [12 ms]\n"


def without_places(value):
    """A summary but for what tells where in the file each thing stood."""
    if isinstance(value, dict):
        return {k: without_places(v) for k, v in value.items() if k not in ("line", "evidence")}
    return [without_places(item) for item in value] if isinstance(value, list) else value


@pytest.fixture
def read(stackmill):
    def figures(text, *options):
        summary = without_places(stackmill.summary("-", "--strict", *options, input=text))
        summary["inputs"].sort(key=lambda source: source["format"])
        return summary

    return figures


def formats(summary):
    return [source["format"] for source in summary["inputs"]]


@pytest.mark.parametrize("gc_log", GC_LOGS)
def test_any_order_of_the_parts_gives_the_same_result(read, data, gc_log):
    names = [f"gc/{gc_log}", "dumps/console.log", "dumps/watchdog.log", "counters/perf-stat.txt"]
    parts = [(data / name).read_text() + "\n" for name in names]
    expected = read("".join([*parts, NOISE * 99]))
    assert expected["gc"] == read(parts[0])["gc"]
    assert expected["deadlocks"] == read(parts[1])["deadlocks"]
    assert expected["counters"] == read(parts[3])["counters"]
    chance = random.Random(gc_log)
    for _ in range(5):
        assert read("".join(chance.sample([*parts, NOISE * 99], 5))) == expected


@pytest.mark.parametrize("gc_log", ["g1.log", "zgc.log"])
def test_gc_lines_may_land_anywhere_in_a_dump(read, data, gc_log):
    logs = [(data / name).read_text() for name in (f"gc/{gc_log}", "dumps/console.log")]
    lines = [iter(log.splitlines(True)) for log in logs]
    turns = [n for n, log in enumerate(logs) for _ in log.splitlines()]
    random.Random(gc_log).shuffle(turns)
    assert read("".join(next(lines[n]) for n in turns)) == read("".join(logs))


@pytest.mark.parametrize("step", [1, -1])
def test_a_format_may_begin_however_late(stackmill, data, tmp_path, step):
    first, second = [(data / n).read_text() for n in ("gc/cms.log", "dumps/console.log")][::step]
    gap = ("x" * 999 + "\n") * 17_000
    (tmp_path / "log").write_bytes(gzip.compress((first + gap + second).encode(), 1))
    summary = stackmill.summary(tmp_path, "--strict")
    assert (summary["gc"]["pause_count"], summary["metrics"]["wall"]["total"]) == (4, 8)


TABLES = sorted(
    path.name
    for path in (Path(__file__).parents[1] / "data/counters").iterdir()
    if path.name.startswith(("perf", "jstat", "ubench"))
)


@pytest.mark.parametrize("name", TABLES)
def test_a_table_of_counters_may_begin_however_late(read, data, name):
    log, table = (data / "gc/g1.log").read_text(), (data / "counters" / name).read_text()
    early, late = read(log + table), read(log + NOISE * (300_000 // len(NOISE)) + table)
    assert late["counters"] == early["counters"] != {} and late["gc"] == early["gc"]


def test_a_late_table_may_be_copied_from_a_terminal(read, data):
    log = (data / "gc/g1.log").read_text() + NOISE * 9000
    table = (data / "counters/perf-stat.txt").read_text()
    copied = table.replace("Performance counter", "\x1b[1mPerformance\xa0counter\x1b[0m")
    assert copied != table and read(log + copied)["counters"] == read(log + table)["counters"]


def test_a_second_kind_of_table_is_a_loss_however_late(stackmill, data):
    first, second = [(data / "counters" / n).read_text() for n in ("jstat.txt", "perf-stat.txt")]
    summary = stackmill.summary("-", input=first + NOISE * (200_000 // len(NOISE)) + second)
    assert "another format" in str(summary["losses"])


def test_only_a_part_may_be_wrapped(read, data):
    gc, dumps = ((data / name).read_text() for name in ("gc/g1.log", "dumps/console.log"))
    wrapped = "".join(json.dumps({"log": line}) + "\n" for line in dumps.splitlines(True))
    summary, plain = read(NOISE * 500 + gc + wrapped), read(gc + dumps)
    assert {**summary, "inputs": 0} == {**plain, "inputs": 0}


def test_input_format_picks_one(read, data):
    log = (data / "gc/g1.log").read_text() + (data / "dumps/console.log").read_text()
    assert formats(read(log)) == ["gc-unified", "thread-dump"]
    for name in ("gc-unified", "thread-dump"):
        assert formats(read(log, "--input-format", name)) == [name]


def test_a_dump_within_vm_output(read, data):
    dumps = (data / "dumps/console.log").read_text()
    log = (data / "gc/vmlog.xml").read_text().replace("<tty>\n", "<tty>\n" + html.escape(dumps))
    summary = read(log)
    assert (summary["gc"]["pause_count"], summary["deadlocks"]) == (2, read(dumps)["deadlocks"])


def test_a_false_start_costs_nothing_else(stackmill, data):
    log = (data / "gc/g1.log").read_text() + "Full thread dump follows:\nor not\n"
    summary = stackmill.summary("-", input=log)
    assert summary["gc"]["pause_count"] == 4 and "no thread dump" in summary["skipped"][0]["reason"]


def test_a_cut_is_damage_to_every_format(stackmill, data):
    log = (data / "gc/g1.log").read_text() + (data / "dumps/console.log").read_text()
    summary = stackmill.summary("-", input=gzip.compress(log.encode())[:-4], text=False)
    assert ["cut off" in str(source["warnings"]) for source in summary["inputs"]] == [True, True]

"""GC logs: worked values, the forms in which people bring them, and the findings."""

import csv
import gzip
import io
import json
import math
import os
import random
import zipfile

import pytest
from hpl_log import Log

MIB = 1 << 20
# file: format, collector, count, total and maximum in ms
FIXTURES = {
    "g1.log": ("gc-unified", "G1", 4, 100, 40),
    "zgc.log": ("gc-unified", "Generational ZGC", 2, 0.03, 0.02),
    "cms.log": ("gc-legacy", "CMS", 4, 220, 200),
    "g1-jdk8.log": ("gc-legacy", "G1", 2, 13, 10),
    "shenandoah-jdk8.log": ("gc-legacy-shenandoah", "Shenandoah", 2, 32, 30),
    "vmlog.xml": ("gc-legacy-vmlog", "Parallel", 2, 60, 50),
    "j9.xml": ("gc-j9-xml", "J9", 2, 6, 5),
    "j9-old.xml": ("gc-j9-xml-old", "J9", 1, 25, 25),
}
YOUNG = "Young (Normal) (G1 Evacuation Pause)"


def pauses(gc):
    return gc["pause_count"], gc["pause_total_ms"], gc["pause_max_ms"]


def pause(number, title=YOUNG, millis=10, after=10):
    """A line of GC(number), which ends one second after the one before."""
    figures = f"200M->{after}M(256M) {millis:.3f}ms"
    return f"[{number + 1}.000s][info][gc] GC({number}) Pause {title} {figures}\n"


def rows(stackmill, *arguments, **options):
    table = stackmill("convert", "--format=csv", "--table=gc", "-o-", *arguments, **options)
    return list(csv.DictReader(io.StringIO(table.stdout)))


@pytest.fixture
def read(stackmill):
    return lambda text, *options: stackmill.summary("-", *options, input=text)


def test_every_row_of_the_corpus(stackmill, corpus):
    with open(corpus / "gc/expected.tsv") as table:
        expected = list(csv.DictReader(table, delimiter="\t"))
    assert len(expected) > 100
    for row in expected:
        files = sorted((corpus / "gc").glob(row["file"]), reverse=True)
        summary = json.loads(stackmill("summary", "--json", "--strict", *files).stdout)
        assert summary["inputs"][-1]["format"] == "gc-" + row["dialect"], row["file"]
        if row["pause_count"] == "unknown":
            assert pauses(summary["gc"]) == (None, None, None), row["file"]
            assert summary["gc"]["flags_for_unknown"]["pause_count"] == "-Xlog:gc*"
            continue
        assert pauses(summary["gc"]) == pytest.approx(tuple(map(float, pauses(row))), abs=0.002)
        total = summary["metrics"]["gc_pause"]["total"]
        assert total == round(summary["gc"]["pause_total_ms"] * 1e6), row["file"]


@pytest.mark.parametrize("name", FIXTURES)
def test_dialect(stackmill, data, name):
    summary = stackmill.summary("--strict", data / "gc" / name)
    gc = summary["gc"]
    assert (summary["inputs"][0]["format"], gc["collector"], *pauses(gc)) == FIXTURES[name]
    assert sum(stackmill.collapsed(data / "gc" / name).values()) == gc["pause_total_ms"] * 1e6


def test_worked_figures(stackmill, data):
    summary = stackmill.summary(data / "gc/g1.log")
    expected = {
        "pause_mean_ms": 25,
        "pause_p50_ms": 20,
        "pause_p90_ms": 40,
        "elapsed_s": 10,
        "throughput_percent": 99,
        "stopped_total_ms": 55,
        "stopped_max_ms": 44,
        "allocated_bytes": 200 * MIB,  # 110 - 10, 70 - 20 and 120 - 70
        "allocation_bytes_per_s": 50 * MIB,  # from 2 s to 6 s
        "promoted_bytes": 20 * MIB,
        "promotion_bytes_per_s": 4 * MIB,  # the first 4 MiB came before those 4 s
        "freed_bytes": 270 * MIB,
        "footprint_bytes": 512 * MIB,
        "heap_peak_bytes": 120 * MIB,
        "metaspace_peak_bytes": 2 * MIB,
        "cpu_user_ms": 20,
    }
    gc = summary["gc"]
    assert {key: gc[key] for key in expected} == pytest.approx(expected)
    assert (gc["pause_max_at"]["file"], gc["pause_max_at"]["line"]) == ("g1.log", 27)
    assert gc["pause_max_at"]["time"] == "2026-01-31T12:00:05.960Z"
    assert gc["heap_after_gc"]["mean_bytes"] == 20 * MIB
    assert gc["heap_after_gc"]["trend_bytes_per_s"] == pytest.approx(5 * MIB, rel=0.01)
    assert (gc["intervals"]["max_ms"], gc["time_to_safepoint"]["max_ms"]) == (1990, 4)
    assert (gc["concurrent_phases"]["total_ms"], gc["cycles"]["total_ms"]) == (500, 1100)
    assert summary["findings"] == []


def test_call_tree(stackmill, data):
    assert stackmill.collapsed(data / "gc/g1.log") == {
        "G1;Remark": 30e6,
        "G1;Young (Concurrent Start);G1 Evacuation Pause": 20e6,
        "G1;Young (Normal);G1 Evacuation Pause": 40.5e6,
        "G1;Young (Normal);G1 Evacuation Pause;Evacuate Collection Set": 8e6,
        "G1;Young (Normal);G1 Evacuation Pause;Other": 1.5e6,
    }


@pytest.mark.parametrize(
    "name, kind, expected",
    [
        ("cms.log", "Young", {"old_after_bytes": MIB, "phases": "ParNew=9", "user_ms": 20}),
        ("cms.log", "Full", {"failure": "concurrent mode", "real_ms": 200, "line": 10}),
        ("cms.log", "concurrent-mark", {"uptime_s": 2.002, "duration_ms": 1100}),
        ("g1-jdk8.log", "Young (Initial Mark)", {"phases": "Parallel Time=8; Other=1.5"}),
        ("g1-jdk8.log", "Young (Initial Mark)", {"old_after_bytes": 2 * MIB, "gc_id": 0}),
        ("zgc.log", "Mark End (Old)", {"cause": "Warmup"}),
        ("zgc.log", "Major Collection", {"heap_capacity_bytes": 72 * MIB}),
        ("zgc.log", "Allocation Stall", {"cause": "worker (1)", "duration_ms": 12}),
        ("shenandoah-jdk8.log", "Concurrent marking", {"duration_ms": 50, "cause": "Learning"}),
        ("vmlog.xml", "Full", {"time": "2026-01-31T12:00:02.000Z"}),
        ("j9.xml", "scavenge", {"heap_after_bytes": 1800, "old_before_bytes": 1000}),
        ("j9-old.xml", "global", {"heap_after_bytes": 3000, "phases": "mark=20; sweep=4"}),
    ],
)
def test_event(stackmill, data, name, kind, expected):
    row = next(row for row in rows(stackmill, data / "gc" / name) if row["kind"] == kind)
    assert {key: row[key] for key in expected} == {k: str(v) for k, v in expected.items()}


def test_table_is_safe_in_a_spreadsheet(stackmill):
    assert rows(stackmill, "-", input=pause(0, "Young (=1+1)"))[0]["cause"] == "'=1+1"


@pytest.mark.parametrize("count", [1, 2, 100, 1001])
def test_percentiles_are_by_nearest_rank(read, count):
    rng = random.Random(count)
    durations = [round(rng.lognormvariate(0, 2), rng.choice([0, 3])) for _ in range(count)]
    gc = read("".join(pause(i, millis=d) for i, d in enumerate(durations)))["gc"]
    for key, per_mille in {"50": 500, "90": 900, "95": 950, "99": 990, "999": 999}.items():
        assert gc[f"pause_p{key}_ms"] == sorted(durations)[math.ceil(count * per_mille / 1000) - 1]


def prefixed(prefix):
    return lambda text: "".join(prefix + line for line in text.splitlines(True)).encode()


SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "no final newline": lambda text: text.rstrip().encode(),
    "prompt": lambda text: b"$ cat gc.log\n\ncaf\xe9\n" + text.encode(),
    "hole": lambda text: bytes(100_000) + text.encode(),
    "docker": prefixed("2026-02-01T08:00:00.123456789Z "),
    "compose": prefixed("\x1b[36mapp-1  | \x1b[0m"),
    "cri": prefixed("2026-02-01T08:00:00.123456789+01:00 stdout F "),
    "kubectl": prefixed("[pod/shop-5d9/app] "),
    "journalctl": prefixed("Feb 01 08:00:00 host java[812]: "),
    "syslog": prefixed("Feb  1 08:00:00 host java: "),
    "jenkins": prefixed("[2026-02-01T08:00:00.123Z] "),
    "thread": lambda text: b"8:00 [Concurrent worker] done in [12 ms]\n" + text.encode(),
    "collector": lambda text: "".join(
        json.dumps({"message": line}).replace("<", "\\u003c") + "\n" for line in text.splitlines()
    ).encode(),
    "json": lambda text: "".join(
        json.dumps({"log": line, "stream": "stdout"}) + "\n" for line in text.splitlines(True)
    ).encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_saved_forms_read_alike(stackmill, data, tmp_path, form):
    for name in FIXTURES:
        if name == "vmlog.xml" and form not in list(SAVED)[:8]:
            continue  # The JVM writes it to a file, never to a console.
        (tmp_path / name).write_bytes(SAVED[form]((data / "gc" / name).read_text()))
        plain, saved = (rows(stackmill, "--strict", f / name) for f in (data / "gc", tmp_path))
        assert [{**row, "line": 0} for row in saved] == [{**row, "line": 0} for row in plain]


@pytest.mark.parametrize(
    "decorate, elapsed",
    [
        (lambda s: "", None),
        (lambda s: "[812][815] ", None),
        (lambda s: f"[{s}000ms] ", 2.01),
        (lambda s: f"[176986080{s}000ms][host][812][info][gc] ", 2.01),
        (lambda s: f"[9{s}000000000ns][{s}000000000ns] ", 2.01),
        (lambda s: f"[2026-01-31T12:00:0{s}.000+0100][2026-01-31T11:00:0{s}.000+0000] ", 2.01),
    ],
)
def test_decorators(read, decorate, elapsed):
    lines = [f"{decorate(s)}GC({s}) Pause {YOUNG} 20M->10M(64M) 10,000ms\n" for s in (1, 2, 3)]
    gc = read("".join(lines))["gc"]
    assert (*pauses(gc), gc["elapsed_s"]) == (3, 30, 10, elapsed)
    assert ("throughput_percent" in gc["flags_for_unknown"]) == (elapsed is None)


def test_application_output_is_passed_over(read, data):
    noise = "[2030-01-01T00:00:00.000+0000][info][app] Pause 5ms [GC is fine] [Pause x, 2 min]\n"
    for name in ("g1.log", "cms.log", "shenandoah-jdk8.log"):
        text = (data / "gc" / name).read_text()
        summary = read(text.replace("\n", "\n" + noise), "--strict")
        assert pauses(summary["gc"]) == FIXTURES[name][2:]
        assert summary["gc"]["elapsed_s"] == read(text)["gc"]["elapsed_s"]


@pytest.mark.parametrize("name", FIXTURES)
def test_restart_is_another_run(read, data, name):
    text = (data / "gc" / name).read_text()
    if name == "shenandoah-jdk8.log" or name == "g1-jdk8.log":
        text = (data / "gc/cms.log").read_text().splitlines(True)[0] + text
    once, twice = read(text)["gc"], read(text * 2)["gc"]
    assert (twice["runs"], twice["pause_count"]) == (2, 2 * once["pause_count"])
    assert twice["throughput_percent"] == pytest.approx(once["throughput_percent"])


def test_rotated_set_in_any_order(stackmill, read, tmp_path):
    lines = [pause(i, millis=i + 1) for i in range(9)]
    whole = read("".join(lines))["gc"]
    with zipfile.ZipFile(tmp_path / "logs.zip", "w") as archive:
        for name, first in (("gc.log.0", 3), ("gc.log", 6), ("gc.log.1", 0)):
            archive.writestr(name, "".join(lines[first:][:3]))
        archive.extractall(tmp_path / "logs")
    keys = ["runs", "pause_total_ms", "throughput_percent", "allocation_bytes_per_s", "intervals"]
    for given in ([tmp_path / "logs.zip"], [tmp_path / "logs"], (tmp_path / "logs").iterdir()):
        gc = stackmill.summary(*given)["gc"]
        assert [gc[key] for key in keys] == [whole[key] for key in keys]
    (tmp_path / "logs/gc.log.0").unlink()
    summary = stackmill.summary(tmp_path / "logs")
    assert summary["gc"]["elapsed_s"] == pytest.approx(2.001 + 2.007)
    assert "before GC(6) is missing" in summary["inputs"][0]["warnings"][0]


def test_a_copy_counts_once(stackmill, data):
    summary = stackmill.summary(data / "gc/g1.log", "-", input=(data / "gc/g1.log").read_text())
    assert summary["gc"]["pause_count"] == 4
    assert summary["inputs"][1]["left_out"] == "it is a copy of g1.log"


def warnings(summary):
    return [text for entry in summary["inputs"] for text in entry["warnings"]]


def test_a_partial_copy_with_other_decorators_counts_once(stackmill, tmp_path):
    lines = [pause(i, millis=10 + i) for i in range(9)]
    (tmp_path / "gc.log").write_text("".join(lines))
    (tmp_path / "console").write_text("".join(line.split("] ", 1)[1] for line in lines[4:]))
    summary = stackmill.summary(tmp_path)
    assert (summary["gc"]["pause_count"], warnings(summary)) == (9, [])


@pytest.mark.parametrize("ahead", [30, 5000])
def test_several_jvms_in_one_log_are_pointed_out(read, ahead):
    lines = [f"a | {pause(i + 100)}b | {pause(i + 100 + ahead)}" for i in range(9)]
    summary = read("".join(lines))
    assert summary["gc"]["pause_count"] == 18
    assert len(warnings(summary)) == 1 and "several JVMs" in warnings(summary)[0]
    assert warnings(read("".join(map(pause, range(9))) * 9)) == []


@pytest.mark.parametrize("behind", [0, 1, 2])
def test_jvms_that_collect_in_step_have_no_throughput(read, behind):
    lines = [f"a | {pause(i + behind, millis=300)}b | {pause(i)}" for i in range(1, 9)]
    summary = read("".join(lines))
    assert (summary["gc"]["pause_count"], summary["gc"]["throughput_percent"]) == (16, None)
    assert len(warnings(summary)) == 1 and "several JVMs" in warnings(summary)[0]


STOPPED = (
    "Total time for which application threads were stopped: 0.011 seconds, "
    "Stopping threads took: 0.001 seconds\n"
)


def test_stopped_times_alone_do_not_tell_the_pauses(read):
    gc = read(f"1.000: {STOPPED}9.000: {STOPPED}")["gc"]
    assert (gc["pause_count"], gc["throughput_percent"], gc["stopped_count"]) == (None, None, 2)


def test_safepoint_log_beside_the_gc_log_is_the_same_run(stackmill, tmp_path):
    (tmp_path / "gc.log").write_text("".join(map(pause, range(3))))
    stops = (f"[{s}.000s][info][safepoint] {STOPPED}" for s in (1, 2, 3))
    (tmp_path / "safepoint.log").write_text("".join(stops))
    gc = stackmill.summary(tmp_path)["gc"]
    assert (gc["runs"], gc["elapsed_s"], gc["stopped_count"]) == (1, 2.01, 3)
    assert "pause_count" not in gc["flags_for_unknown"]


def test_a_comment_that_never_ends(read, data):
    log = (data / "gc/j9.xml").read_text()
    stray = log.replace("<exclusive-start", "the application says <!--\n<exclusive-start")
    assert pauses(read(stray, "--strict")["gc"]) == (2, 6, 5)
    assert "a comment never ends" in warnings(read(log + "<!--\n" + log))[0]


def test_a_negative_time_is_no_pause(read):
    summary = read("".join(f"1.000: [GC 9K->5K(20K), {s} secs]\n" for s in ("-4.0", "0.01")))
    assert (*pauses(summary["gc"]), summary["inputs"][0]["unparsed_lines"]) == (1, 10, 10, 1)


@pytest.mark.parametrize("stamp", ["", "5.000: ", "2026-01-31T12:00:05.000+0000: 5.000: "])
def test_a_message_in_a_bracket_is_no_part_of_its_kind(stackmill, stamp):
    log = f"1.000: [Pause Init Mark, 1.000 ms]\n4.000: [Concurrent marking{stamp}{STOPPED}"
    table = rows(stackmill, "-", input=log + " 50M->52M(64M), 1500.000 ms]\n")
    assert [row["kind"] for row in table] == ["Init Mark", "", "Concurrent marking"]


def test_initial_mark_of_jdk_9_promotes(read):
    lines = ["Eden regions: 23->0(21)", "Old regions: 2->5"]
    log = "[0.1s][info][gc,heap] Heap region size: 1M\n"
    log += "".join(f"[1.000s][info][gc,heap] GC(0) {line}\n" for line in lines)
    gc = read(log + pause(0, "Initial Mark (G1 Evacuation Pause)"))["gc"]
    assert gc["promoted_bytes"] == 3 * MIB


@pytest.mark.parametrize("name", [name for name in FIXTURES if name.endswith(".log")])
def test_a_copy_from_a_web_page_reads_alike(read, data, name):
    text = (data / "gc" / name).read_text()
    assert read(text.replace(" ", "\N{NO-BREAK SPACE}"))["gc"] == read(text)["gc"]


def test_our_reports_are_no_gc_logs(stackmill, tmp_path):
    log = Log().add(-2).save(tmp_path / "a.hpl")
    stackmill("convert", log, "-o", tmp_path / "a.md", "-o", tmp_path / "a.html")
    assert "gc" not in stackmill.summary(tmp_path)


def test_a_log_without_events(stackmill, read):
    assert read("1.000: [Pause Init Mark, start]\n")["gc"]["pause_count"] == 0
    refused = stackmill("summary", "--input-format=gc-unified", "-", input="hello\n", status=2)
    assert "no line of a GC log" in refused.stderr


def test_window(stackmill, data):
    summary = stackmill.summary(data / "gc/g1.log", "--from=3s", "--to=5500ms")
    assert pauses(summary["gc"]) == (2, 50, 30)
    assert summary["gc"]["throughput_percent"] == 98
    assert summary["metrics"]["gc_pause"]["total"] == 50e6


def test_a_pause_within_another_counts_once(read):
    text = "GC(8) Pause Full (Allocation Failure) 9M->4M(9M) 30.000ms\n"
    text += "GC(7) Pause Young (Allocation Failure) 9M->4M(9M) 31.000ms\n"
    assert pauses(read(text)["gc"]) == (1, 31, 31)


@pytest.mark.parametrize(
    "text",
    [
        "1.000: [GCorder 5 shipped\n 9K->1K(9K), 0.0100000 secs]\n",
        "[Full GC 1.000: [Class Histogram:\n 1: 9 9 [C\n, 0.001 secs] 9K->1K(9K), 0.01 secs]",
        "[GC 9K->1K(9K), 0.01 secs]\n[GC concurrent-string-deduplication, 9K->1K(8K), 0.2 secs]\n",
        "GC(1) Pause Init Mark 10.000ms\nGC(1) Pause Init Mark (G)     12000 us\n",
        "GC(1) Pause Mark Start 10.000ms\nGC(1) Pause Roots (ZWorker#0) 2.000ms\n",
        "GC(1) Pause Young (Allocation Failure) 9M->1M(9M) (1.000s, 1.010s) 10.000ms\n",
    ],
)
def test_one_pause_amid_lookalikes(read, text):
    assert pauses(read(text, "--strict")["gc"]) == (1, 10, 10)


def test_zgc_without_its_tables_does_not_tell_what_was_allocated(read):
    line = "[{0}.000s][info][gc] GC({0}) Garbage Collection (Warmup) 52M(10%)->16M(3%)\n"
    gc = read("".join(map(line.format, range(1, 4))))["gc"]
    assert (gc["allocated_bytes"], gc["freed_bytes"], gc["heap_peak_bytes"]) == (
        None,
        None,
        52 * MIB,
    )


def test_zgc_reports_what_it_reclaimed(stackmill, data):
    assert stackmill.summary(data / "gc/zgc.log")["gc"]["freed_bytes"] == 42 * MIB


def test_none_is_not_unknown(read):
    heap = "[1.0s][info][gc] Heap: 64M reserved, 32M (50.00%) committed, 3M (5.02%) used\n"
    gc = read("[0.0s][info][gc] Using Epsilon\n" + heap)["gc"]
    assert (*pauses(gc), gc["footprint_bytes"]) == (0, 0, 0, 32 * MIB)
    gc = read("[1.0s][info][gc] GC(0) Garbage Collection (Warmup) 52M(10%)->16M(3%)\n")["gc"]
    assert (*pauses(gc), gc["throughput_percent"], gc["cycles"]["count"]) == (None,) * 4 + (1,)
    assert read(pause(0))["gc"]["throughput_percent"] is None


@pytest.mark.parametrize(
    "text",
    [
        pause(0) + pause(1)[:-12] + "\n" + pause(2),
        "1.000: [GC 9K->1K(9K), 0.01 secs]\n2.000: [GC 9K->\n3.000: [GC 9K->1K(9K), 0.01 secs]\n",
        "[Pause Init Mark, 10.0 ms]\n[Pause Final Mark 9M->\n[Pause Init Mark, 10.0 ms]\n",
    ],
)
def test_a_broken_line_is_reported(stackmill, read, text):
    summary = read(text)
    assert (*pauses(summary["gc"]), summary["inputs"][0]["unparsed_lines"]) == (2, 20, 10, 1)
    assert summary["inputs"][0]["warnings"][0].startswith("line 2: not understood")
    stackmill("summary", "--strict", "-", input=text, status=2)


def test_xml_entities_are_not_expanded(stackmill, data, tmp_path):
    (tmp_path / "secret").write_text("leaked")
    doctype = f'<!DOCTYPE a [<!ENTITY a "leaked"><!ENTITY b SYSTEM "{tmp_path}/secret">]>\n'
    text = (data / "gc/j9.xml").read_text().replace('"scavenge"', '"&a;&b;"')
    result = stackmill("summary", "-q", "--json", "-", input=doctype + text)
    assert "leaked" not in result.stdout and result.stderr == ""
    assert pauses(json.loads(result.stdout)["gc"]) == (2, 6, 5)


SLOW_STOP = 'Safepoint "A", Time since last: 1 ns, Reaching safepoint: 90000000 ns, Total: 1 ns\n'


@pytest.mark.parametrize(
    "text, expected",
    [
        (pause(0, "Full (G1 Compaction Pause)"), ["gc-full"]),
        (pause(0, "Full (System.gc())"), ["gc-explicit"]),
        (pause(0, "Full (Heap Dump Initiated GC)"), []),
        (pause(0, YOUNG + " (Evacuation Failure: Allocation)"), ["gc-evacuation-failure"]),
        ("GC(0) To-space exhausted\n" + pause(0), ["gc-evacuation-failure"]),
        (
            "1.000: [GC 1.000: [CMS (concurrent mode failure): 9K->5K(9K), 0.1 secs], 0.2 secs]\n",
            ["gc-full", "gc-concurrent-mode-failure"],
        ),
        (pause(0, "Degenerated GC (Mark)"), ["gc-degenerated"]),
        ("[1.0s][info][gc] Allocation Stall (main) 9.0ms\n", ["gc-allocation-stall"]),
        (pause(0, "Young (Concurrent Start) (G1 Humongous Allocation)"), ["gc-humongous"]),
        (pause(0, "Young (Concurrent Start) (Metadata GC Threshold)"), ["gc-metaspace"]),
        (pause(0, "Young (Metadata GC Threshold)") + "".join(map(pause, range(1, 9))), []),
        (
            "".join(pause(i, "Young (Mixed)", after=20 + 10 * i) for i in range(8)),
            ["gc-live-set-growth"],
        ),
        ("".join(pause(i, "Young (Mixed)", after=min(20 + 30 * i, 90)) for i in range(8)), []),
        ("".join(pause(i, after=20 + 10 * i) for i in range(8)), []),
        (pause(0) + SLOW_STOP, ["gc-slow-safepoint"]),
        (pause(0, millis=900) + "GC(0) User=0.05s Sys=0.01s Real=0.90s\n", ["gc-real-time"]),
    ],
)
def test_findings(read, text, expected):
    findings = read(text)["findings"]
    assert [finding["id"] for finding in findings] == expected
    assert all(", line " in finding["evidence"] and finding["next_step"] for finding in findings)


def test_a_long_log_gives_its_sums_on_any_number_of_cores(stackmill, tmp_path):
    rng = random.Random(1)
    micros = [int(rng.lognormvariate(8, 1.5)) + 1 for _ in range(30000)]
    lines = (
        f"[{100 * n + 100}.{n % 1000:03}s][info][gc] GC({n}) Pause Young (Normal)"
        f" (G1 Evacuation Pause) {n % 900 + 9}M->8M(999M) {pause / 1000:.3f}ms\n"
        for n, pause in enumerate(micros)
    )
    (tmp_path / "gc.log").write_text("".join(lines))
    command, one_core = ["summary", "--json", tmp_path / "gc.log"], {min(os.sched_getaffinity(0))}
    alone = stackmill(*command, preexec_fn=lambda: os.sched_setaffinity(0, one_core))
    assert alone.stdout == stackmill(*command).stdout
    summary = stackmill.summary(tmp_path / "gc.log")
    assert summary["metrics"]["gc_pause"]["total"] == sum(micros) * 1000
    assert summary["gc"]["pause_p99_ms"] == sorted(micros)[29699] / 1000


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_the_number_of_cores_changes_no_byte_of_a_mixed_log(stackmill, data, tmp_path, line_end):
    rng = random.Random(1)
    logs = [(data / "gc" / name).read_text() for name in ("g1.log", "zgc.log", "cms.log")]
    noise = ["", "[1.000s][info][os] Text of another log, which is long enough", "[1] [INFO] app"]
    lines = []
    for _ in range(3000):
        for line in rng.choice(logs).splitlines():
            lines += [line] if rng.random() < 0.9 else [line, rng.choice([*noise, line[:70]])]
    (tmp_path / "gc.log").write_bytes(line_end.join(lines).encode())
    assert (tmp_path / "gc.log").stat().st_size > 3 * MIB
    command = ["convert", tmp_path / "gc.log", "--format=csv", "--table=gc", "-o-"]
    one_core = {min(os.sched_getaffinity(0))}
    alone = stackmill(*command, preexec_fn=lambda: os.sched_setaffinity(0, one_core))
    both = stackmill(*command)
    assert (both.stdout, both.stderr) == (alone.stdout, alone.stderr)

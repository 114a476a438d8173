"""GC figures and counters: compared with a baseline's, and checked against limits."""

import re
import shutil

import pytest
from runs import baselines, write_folder


@pytest.fixture
def old(tmp_path):
    return write_folder(tmp_path / "old", [10, 20, 70], 3)


@pytest.fixture
def new(tmp_path):
    return write_folder(tmp_path / "new", [10, 10, 40, 140], 12)


def test_figures_stand_side_by_side_after_the_methods(stackmill, old, new):
    comparison = stackmill.summary(new, "--baseline", old)["comparison"]
    longest, young = comparison["gc"]["pause_max_ms"], comparison["counters"]["YGC"]
    assert (longest["before"], longest["after"], longest["ratio"]) == (70, 140, 2)
    assert (young["before"], young["after"], young["of"]) == (3, 12, "total")
    text = stackmill("summary", new, "--baseline", old, "--full").stdout
    parts = "YGC (total) rose", "No method changed", "Longest pause", "YGC  ", "Self %"
    places = [text.index(part) for part in parts]
    assert places == sorted(places)


@pytest.mark.parametrize("dropped", [[], ["stacks.txt"], ["stacks.txt", "gc.log"]])
def test_a_report_gives_the_same_figures_as_its_inputs(stackmill, old, new, tmp_path, dropped):
    for name in dropped:
        (old / name).unlink()
    stackmill("report", old, "-o", tmp_path / "report")
    expected = stackmill.summary(new, "--baseline", old)["comparison"]
    archive = shutil.make_archive(tmp_path / "artifact", "gztar", tmp_path / "report")
    for baseline in tmp_path / "report", archive:
        found = stackmill.summary(new, "--baseline", baseline)["comparison"]
        for part in "gc", "counters":
            befores = {key: figure["before"] for key, figure in expected[part].items()}
            assert {key: f["before"] for key, f in found[part].items()} == pytest.approx(befores)


def test_totals_are_per_run_and_peaks_are_of_all(stackmill, old, new, tmp_path):
    stackmill("report", old, "-o", tmp_path / "report")
    gc = stackmill.summary(new, *baselines([tmp_path / "report", new]))["comparison"]["gc"]
    assert (gc["pause_total_ms"]["before"], gc["pause_max_ms"]["before"]) == (150, 140)


def test_a_damaged_summary_is_not_passed_over(stackmill, old, new, tmp_path):
    stackmill("report", old, "-o", tmp_path / "report")
    (tmp_path / "report/summary.json").write_text('{"schema": 1, "gc": {')
    assert "not JSON" in stackmill("summary", new, "--baseline", tmp_path / "report").stderr


@pytest.mark.parametrize(
    "rule, passing, failing, measured",
    [
        ("--max-pause=", "70ms", "69.999ms", "70 ms"),
        ("--max-pause-p99=", "1s", "20ms", "70 ms"),
        ("--min-throughput=", "99%", "99.1%", "99%"),
        ("--max-counter=YGC=", "3", "2", "total 3"),
        ("--max-counter=OU=", "2048", "2047", "peak 2048 KiB"),
        ("--max-counter=OU=", "2M", "1M", "peak 2048 KiB"),
        ("--max-counter=OU=", "2m", "1m", "peak 2048 KiB"),
        ("--max-counter=GCT=", "300ms", "299ms", "total 0.3 s"),
        ("--max-counter=GCT=", "1m", "0.001m", "total 0.3 s"),
    ],
)
def test_limits_on_a_run_and_on_its_report(
    stackmill, old, tmp_path, rule, passing, failing, measured
):
    stackmill("report", old, "-o", tmp_path / "report")
    for run in old, tmp_path / "report":
        assert stackmill("check", run, rule + passing).stdout.startswith("PASS")
        assert f": {measured}, limit" in stackmill("check", run, rule + failing, status=1).stdout


def test_a_report_of_a_log_that_hides_its_pauses_passes_no_limit(stackmill, old, tmp_path):
    stop = 'Safepoint "A", Time since last: 1 ns, Reaching safepoint: 9 ns, Total: 900000000 ns'
    (old / "other.log").write_text(f"[5000.000s][info][safepoint] {stop}\n")
    stackmill("report", old, "-o", tmp_path / "report")
    for run in old, tmp_path / "report":
        assert "not show its pauses" in stackmill("check", run, "--max-pause=1s", status=2).stderr


@pytest.mark.parametrize(
    "peak, limit, line",
    [
        ("409552.7", "512M", "peak 409,552.7 KiB, limit 524,288 KiB"),
        ("4096.0", "12345.25", "peak 4,096 KiB, limit 12,345.25 KiB"),
    ],
)
def test_a_value_and_its_limit_group_their_digits_alike(stackmill, old, peak, limit, line):
    path = old / "jstat.txt"
    path.write_text(path.read_text().replace("2048.0", peak))
    assert line in stackmill("check", path, f"--max-counter=OU={limit}").stdout


def test_what_these_inputs_cannot_answer(stackmill, old):
    for arguments, message in [
        ((old / "gc.log", "--max-share=.=100%"), "no sampled stacks"),
        ((old / "gc.log", "--baseline", old, "--max-regression=3%"), "no sampled stacks"),
        ((old, "--baseline", old / "gc.log", "--max-regression=3%"), "baseline has no metric"),
        ((old / "gc.log", "--from=1h", "--max-pause=1s"), "covers no time"),
        ((old / "gc.log", "--no-stalls"), "no timed samples"),
        ((old, "--max-counter=YGC=1s"), "give a plain number"),
        ((old, "--max-counter=ygc=1"), "they have CCSC"),
    ]:
        assert message in stackmill("check", *arguments, status=2).stderr


@pytest.mark.parametrize("name", ["gc.log", "jstat.txt"])
@pytest.mark.parametrize("part", ["", "profile.pb.gz"])
def test_a_report_of_pauses_or_counters_holds_no_methods(stackmill, old, tmp_path, name, part):
    report, stacks = tmp_path / "report" / part, old / "stacks.txt"
    stackmill("report", old / name, "-o", tmp_path / "report")
    for arguments, message in [
        ((report, "--max-share=parse=1%"), "no sampled stacks"),
        ((report, "--baseline", stacks, "--max-regression=3%"), "no sampled stacks"),
        ((stacks, "--baseline", report, "--max-regression=3%"), "baseline has no metric"),
    ]:
        assert message in stackmill("check", *arguments, status=2).stderr
    for after, before in (stacks, report), (report, stacks):
        assert "metrics" not in stackmill.summary(after, "--baseline", before)["comparison"]
        stackmill("convert", after, "--baseline", before, "-o", tmp_path / "diff.svg", status=2)
    assert "Hottest method" not in stackmill("convert", report, "--format=html", "-o-").stdout


@pytest.mark.parametrize("options", [[], ["--reverse"]])
def test_pprof_of_a_counter_by_thread_holds_no_methods(stackmill, data, tmp_path, options):
    tree = tmp_path / "tree.pb.gz"
    stackmill("convert", data / "counters/counters.tsv", "--metric=cpu-time", *options, "-o", tree)
    assert "no sampled stacks" in stackmill("check", tree, "--max-share=parse=1%", status=2).stderr
    stackmill("check", tree, "--metric=cpu-time", "--max-share=cpu-time=99%", status=1)


def test_a_report_of_several_runs_keeps_its_totals_per_run(stackmill, old, new, tmp_path):
    stackmill("report", old, new, "-o", tmp_path / "report")
    comparison = stackmill.summary(old, new, "--baseline", tmp_path / "report")["comparison"]
    pauses, young = comparison["gc"]["pause_count"], comparison["counters"]["YGC"]
    assert (pauses["before"], pauses["after"]) == (3.5, 3.5)
    assert (young["before"], young["after"]) == (7.5, 7.5)


@pytest.mark.parametrize("name", ["report", "report/summary.json"])
def test_a_report_is_an_ordinary_input(stackmill, old, tmp_path, name):
    log = old / "gc.log"
    version = "[0.000s][info][gc,init] Version: 21.0.2+13 (release)\n"
    full = "Full (System.gc()) 90M->10M(256M) 70"
    log.write_text(version + re.sub(r"Young.* 70", full, log.read_text()))
    stackmill("report", old, "-o", tmp_path / "report")
    direct, again = stackmill.summary(old), stackmill.summary(tmp_path / name)
    for key in "gc", "counters", "jvms", "findings":
        assert again[key] == direct[key] and direct[key]
    for form in "text", "html":
        text = stackmill("convert", tmp_path / name, "--format", form, "-o-").stdout
        assert "Longest pause" in text and "70.0 ms" in text and "YGCT" in text


def test_reports_join_their_totals_and_peaks_but_not_their_percentiles(
    stackmill, old, new, tmp_path
):
    stackmill("report", old, "-o", tmp_path / "report")
    summary = stackmill.summary(new, tmp_path / "report")
    gc = summary["gc"]
    assert (gc["pause_count"], gc["pause_total_ms"], gc["pause_max_ms"]) == (7, 300, 140)
    assert (gc["pause_p50_ms"], gc["throughput_percent"]) == (None, 98.5)
    assert summary["counters"]["YGC"]["total"] == 15

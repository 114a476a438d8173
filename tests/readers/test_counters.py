"""Counter dumps: figures, missing values, trees, and files as people save them."""

import csv
import io
import random
import shutil
import subprocess

import pytest


@pytest.fixture
def files(data):
    return data / "counters"


@pytest.fixture
def read(stackmill):
    return lambda text, *options: stackmill.summary("-", *options, input=text)


def figures(summary, name, *keys):
    return tuple(summary["counters"][name][key] for key in keys)


def warnings(summary):
    return " ".join(summary["inputs"][0]["warnings"])


def test_an_error_code_enters_no_sum_and_no_ratio(stackmill, files):
    summary = stackmill.summary(files / "ubench.tsv")
    assert figures(summary, "PAPI:PAPI_TOT_INS", "points", "missing", "total") == (2, 1, 4000)
    assert "line 4: PAPI:PAPI_TOT_INS is -7" in warnings(summary)
    assert figures(summary, "JVM:compilations", "mean", "p50", "rate_per_s") == (2, 1, 1500)
    assert [(r["name"], r["value"]) for r in summary["counter_ratios"]] == [
        ("instructions_per_cycle", 2)
    ]


def test_raw_readings_count_only_from_a_start_to_its_stop(stackmill, files):
    summary = stackmill.summary("--strict", files / "ubench-raw.txt")
    assert list(summary["counters"]) == ["JVM:compilatio", "SYS:wallclock-"]
    assert figures(summary, "JVM:compilatio", "points", "last", "total") == (7, 31, 5)
    assert figures(summary, "SYS:wallclock-", "unit", "total") == ("nanoseconds", 3000)


def test_a_value_wider_than_its_column(read):
    table = " JVM:compilatio SYS:wallclock-\n" + f"{3:15}{10**15 + 1}\n"
    assert figures(read(table), "SYS:wallclock-", "total") == (10**15 + 1,)


@pytest.mark.parametrize("separator", ["\t", ",", ";", " ", "|", ", ", " | ", ":", "#", "/"])
def test_any_separator(read, separator):
    rows = [["SYS:thread-time", "PAPI:perf::PAGE-FAULTS"], ["100", "200"], ["3000", "4"]]
    summary = read("".join(separator.join(row) + "\n" for row in rows), "--strict")
    assert {name: c["total"] for name, c in summary["counters"].items()} == {
        "SYS:thread-time": 3100,
        "PAPI:perf::PAGE-FAULTS": 204,
    }


@pytest.mark.parametrize(
    "cell", ['"1,234,000"', "1.234.000", "1\u202f234\u202f000", "1234000.00", '"12,34,000"']
)
def test_a_spreadsheets_numbers(read, cell):
    table = f'\ufeffResults,,\r\n"SYS:thread-time","JVM:compilations",\r\n,,\r\n{cell},"1,500",'
    summary = read(table, "--strict")
    assert [c["total"] for c in summary["counters"].values()] == [1234000, 1500]


def test_rounded_and_broken_cells_are_reported(read):
    summary = read("SYS:thread-time;JVM:compilations\n8,97205E+11;1\n#REF!;2\n5\n")
    assert [c["total"] for c in summary["counters"].values()] == [897205000000, 3]
    assert "lost digits" in warnings(summary) and "line 3: a value of" in warnings(summary)
    assert summary["inputs"][0]["unparsed_lines"] == 1


def test_repeated_and_absent_names(stackmill, read):
    assert list(read("JVM:compilations,JVM:compilations,x\n1,2,3\n")["counters"]) == [
        "JVM:compilations",
        "JVM:compilations#2",
        "x",
    ]
    assert list(read("1;2\n3;4\n")["counters"]) == ["#1", "#2"]
    stackmill("summary", "-", input="a,b\n1,2\n3,4\n", status=2)
    assert list(read("a,b\n1,2\n3,4\n", "--input-format=ubench")["counters"]) == ["a", "b"]


@pytest.mark.parametrize("group,point", [(",", "."), (".", ","), ("\u202f", ","), (" ", ",")])
def test_perf_stat_in_any_locale(read, files, group, point):
    text = (files / "perf-stat.txt").read_text().translate({ord(","): group, ord("."): point})
    summary = read(text, "--strict")
    assert figures(summary, "task-clock", "unit", "total") == ("milliseconds", 1500.25)
    assert figures(summary, "page-faults", "total", "rate_per_s") == (9000, 4500)
    assert figures(summary, "cache-misses", "points", "total", "first") == (0, None, None)
    assert [r["value"] for r in summary["counter_ratios"]] == [1.5, 0.02]


def test_perf_stat_intervals(stackmill, read, files):
    path = files / "perf-stat.csv"
    summary = stackmill.summary("--strict", path)
    assert figures(summary, "task-clock", "points", "total", "rate_per_s") == (2, 1000, 400)
    assert figures(summary, "software/config=2,period=1000/", "total") == (300,)
    late = stackmill.summary(path, "--from=2.1s")
    assert figures(late, "task-clock", "total", "rate_per_s") == (199.5, 399)
    assert late["metrics"]["task-clock"]["filtered"] == 800.5
    with_totals = path.read_text() + "summary,1000.00,msec,task-clock,1000000000,100.00,0.4,CPUs\n"
    assert figures(read(with_totals), "task-clock", "total") == (1000,)


def test_processors_add_up(stackmill, files):
    path = files / "perf-stat.json"
    assert figures(stackmill.summary(path), "cpu-clock", "points", "total") == (1, 19.75)
    assert stackmill.collapsed(path) == {"[CPU0];cpu-clock": 10.5, "[CPU1];cpu-clock": 9.25}


def test_a_wrapped_count_is_missing(read):
    summary = read("18446744073709551000,,cycles,10,100.00,,\n5,,instructions,10,100.00,,\n")
    assert figures(summary, "cycles", "points", "total") == (0, None)
    assert "wrapped" in warnings(summary) and "counter_ratios" not in summary


@pytest.mark.parametrize("form", [[], ["-x,"], ["-x;"], ["-j"]])
@pytest.mark.parametrize("mode", [[], ["-I", "20"], ["-r", "2"]])
def test_the_real_perf_stat(stackmill, tmp_path, form, mode):
    command = ["perf", "stat", *form, *mode, "-e", "task-clock,page-faults", "-o", tmp_path / "out"]
    if not shutil.which("perf") or subprocess.run([*command, "sleep", "0.05"]).returncode:
        pytest.skip("perf stat does not run here")
    counters = stackmill.summary("--strict", tmp_path / "out")["counters"]
    (clock, faults) = counters.values()
    assert (clock["unit"], faults["unit"]) in {("milliseconds", "count"), ("nanoseconds", "count")}
    assert 10 < faults["total"] < 10000


@pytest.mark.parametrize(
    "save", [str, lambda t: t.replace(".", ","), lambda t: t.replace(" ", "\xa0")]
)
def test_jstat(read, files, save):
    summary = read("$ jstat -gccause -t 1\n" + save((files / "jstat.txt").read_text()), "--strict")
    assert list(summary["counters"]) == ["S0", "E", "YGC", "YGCT", "CGC"]
    assert figures(summary, "E", "kind", "peak", "mean", "p50") == ("gauge", 90.25, 40.25, 20)
    assert figures(summary, "YGC", "kind", "total", "rate_per_s") == ("cumulative", 6, 3)
    assert figures(summary, "YGCT", "first", "total") == (0.04, 0.06)
    assert figures(summary, "CGC", "points", "missing", "total") == (0, 3, None)


def test_resets_never_enter_a_sum(read):
    generator = random.Random(5)
    values = [generator.randrange(1000) for _ in range(200)]
    rises = sum(max(b - a, 0) for a, b in zip(values, values[1:]))
    summary = read("YGC FGC EU\n" + "".join(f"{value} 0 1.5\n" for value in values))
    assert figures(summary, "YGC", "points", "total") == (200, rises)
    assert summary["metrics"]["YGC"]["total"] == rises
    assert "reset" in warnings(summary)


def test_jstat_of_a_restarted_jvm(read):
    summary = read("Timestamp YGC FGC\n5.0 10 0\n6.0 12 0\n1.0 50 0\n2.0 51 0\n")
    assert figures(summary, "YGC", "total", "rate_per_s") == (3, 1.5)
    assert "line 4" in warnings(summary)


def test_both_forms_of_the_jvms_counters_agree(stackmill, files):
    binary = stackmill.summary("--strict", files / "jvm.hsperfdata")
    assert binary["counters"] == stackmill.summary(files / "perfcounter.txt")["counters"]
    assert figures(binary, "sun.gc.collector.0.invocations", "total", "rate_per_s") == (8, 2)
    assert figures(binary, "sun.gc.collector.0.time", "unit") == ("nanoseconds",)


def test_snapshots_of_one_jvm_are_one_series(stackmill, files, tmp_path):
    text = (files / "perfcounter.txt").read_text()
    (tmp_path / "later").write_text(text.replace("ons=8", "ons=11").replace("ticks=4", "ticks=6"))
    summary = stackmill.summary(tmp_path / "later", files / "perfcounter.txt")
    assert figures(summary, "sun.gc.collector.0.invocations", "first", "total") == (8, 3)


@pytest.mark.parametrize("form", ["json", "md", "csv", "collapsed", "html"])
def test_no_command_line_reaches_an_output(stackmill, files, form):
    broken = 'java.rt.vmArgs="-Da=\nhunter2.x=secret y"\nsun.rt.x=/srv/secret\n'
    text = (files / "perfcounter.txt").read_text() + broken
    result = stackmill("convert", files, "-", f"--format={form}", "-o-", input=text)
    assert "secret" not in result.stdout + result.stderr and "hunter2" not in result.stdout


def test_the_agents_counters(stackmill, files):
    path = files / "counters.tsv"
    summary = stackmill.summary("--strict", path)
    assert figures(summary, "cpu-time", "points", "total", "rate_per_s") == (3, 3e9, 1e9)
    assert figures(summary, "rss", "points", "missing", "peak") == (2, 1, 8 << 20)
    tree = {
        "[main];cpu-time": 1.9e9,
        '[C2 "Compiler"];cpu-time': 0.5e9,
        "[other threads];cpu-time": 0.6e9,
    }
    assert stackmill.collapsed(path) == stackmill.collapsed(path, "-t") == tree
    assert stackmill.collapsed(path, "--thread=main") == {"[main];cpu-time": 1.9e9}


def test_the_agents_counters_from_a_spreadsheet(stackmill, read, files):
    saved = io.StringIO()
    rows = [line.split("\t") for line in (files / "counters.tsv").read_text().splitlines()]
    csv.writer(saved, delimiter=";", quoting=csv.QUOTE_ALL).writerows(
        (r + [""] * 7)[:8] for r in rows
    )
    assert (
        read(saved.getvalue())["counters"] == stackmill.summary(files / "counters.tsv")["counters"]
    )


def test_a_cut_row_and_a_newer_version(stackmill, read, files):
    text = (files / "counters.tsv").read_text()
    summary = read(text + "4000\t1000\t\t77")
    assert figures(summary, "cpu-time", "total") == (3e9,) and "line 13" in warnings(summary)
    newer = stackmill("summary", "-", input=text.replace("counters\t1", "counters\t2"), status=2)
    assert "version" in newer.stderr


def test_a_counter_as_pprof(stackmill, go_pprof, files, tmp_path):
    stackmill("convert", files / "jstat.txt", "--metric=YGC", "-o", tmp_path / "a.pb.gz")
    assert "of 6 total" in go_pprof("-top", tmp_path / "a.pb.gz")


def test_a_gauge_is_no_tree(stackmill, files):
    options = ["--format=collapsed", "-o-"]
    named = stackmill("convert", files / "jstat.txt", "--metric=E", *options, status=2)
    alone = stackmill("convert", "-", *options, input="YGC EU OU\n- 1.0 2.0\n", status=2)
    assert all("gauge" in r.stderr and "do not add up" in r.stderr for r in (named, alone))


def test_the_table(stackmill, files):
    table = stackmill("summary", files / "jstat.txt", "--table=counters").stdout
    rows = [r for r in csv.DictReader(io.StringIO(table)) if r["counter"] in ("YGC", "CGC")]
    assert [(r["time_s"], r["value"], r["amount"]) for r in rows[:4]] == [
        ("0", "4", ""),
        ("1", "6", "2"),
        ("2", "10", "4"),
        ("0", "", ""),
    ]


def test_our_outputs_for_people_are_no_inputs(stackmill, data, tmp_path):
    for path in [*(data / "counters").iterdir(), *(data / "dumps").iterdir()]:
        outputs = [tmp_path / f"{path.name}.{ending}" for ending in ("md", "csv")]
        stackmill("convert", path, *(f"--output={output}" for output in outputs))
        (tmp_path / f"{path.name}.out").write_text(stackmill("summary", path).stdout)
    assert "no file of a known format" in stackmill("summary", tmp_path, status=2).stderr


@pytest.mark.parametrize(
    "limit,text",
    [
        ("counters=2", "YGC FGC EU\n1 2 3\n"),
        ("points=100", "YGC FGC EU\n" + "1 2 3\n" * 50),
        ("runs=3", "Timestamp YGC FGC\n" + "2 1 1\n1 1 1\n" * 5),
    ],
)
def test_limits(stackmill, limit, text):
    stackmill("summary", "-", input=text)
    result = stackmill("summary", "-", "--limit", limit, input=text, status=2)
    assert f"--limit {limit.split('=')[0]}=N" in result.stderr


def test_a_row_of_totals_is_not_counted_again(read):
    summary = read("SYS:wallclock-time\tPAPI:A\tPAPI:B\n1\t2\t3\n1\t4\t5\nTotal\t6\t8\n")
    assert figures(summary, "PAPI:A", "total") == (6,)
    assert 'line 4: the row "Total"' in warnings(summary)


def test_rows_before_jstats_first_header_are_pointed_out(read, files):
    summary = read((files / "jstat.txt").read_text().split("\n", 1)[1])
    assert warnings(summary).startswith("line 1: the rows before the first header")


def test_a_row_of_no_thread_is_not_taken_for_one(read, files):
    text = (files / "counters.tsv").read_text()
    clean = read(text)["counters"]
    assert read(text.replace("608\tprocess", "608\tProcess"))["counters"] == clean
    head, names, rows = text.partition("uptime_ms")
    assert read(head + names + rows.replace("\t", ";"))["counters"] == clean
    assert "line 7: not understood" in warnings(read(text.replace("608\tprocess", "608\tproc")))

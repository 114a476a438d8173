"""What is missing from a GC log is noticed, and its time is in no figure."""

import gzip
import re

import pytest

MIB = 1 << 20
YOUNG = "Young (Normal) (G1 Evacuation Pause)"


def line(second, number, text):
    return f"[{second:.3f}s][info][gc] GC({number}) {text}\n"


def pause(number, title=YOUNG, second=None):
    """It takes 100 ms, and ends one second after the one before, with 190 MiB allocated since."""
    return line(second or number + 1, number, f"Pause {title} 200M->10M(256M) 100.000ms")


def using(collector):
    return f"[0.005s][info][gc] Using {collector}\n"


def warnings(summary):
    return [text for entry in summary["inputs"] for text in entry["warnings"]]


@pytest.fixture
def read(stackmill):
    return lambda *lines, options=(): stackmill.summary("-", *options, input="".join(lines))


@pytest.mark.parametrize("resumes, lack", [(3, "1 collection"), (900, "898 collections")])
def test_a_hole_has_no_time_and_passes_no_rule(stackmill, read, resumes, lack):
    log = "".join(map(pause, [0, 1, resumes, resumes + 1]))
    summary = read(log)
    assert warnings(summary) == [
        f"line 3: the part between GC(1) and GC({resumes}) is missing; "
        f"the figures lack {lack} in all"
    ]
    gc = summary["gc"]
    assert gc["elapsed_s"] == pytest.approx(2.2)
    assert gc["throughput_percent"] == pytest.approx(100 - 40 / 2.2, abs=0.01)
    assert gc["allocation_bytes_per_s"] == pytest.approx(190 * MIB)
    assert (gc["intervals"]["count"], gc["intervals"]["max_ms"]) == (2, 1000)
    verdicts = stackmill("check", "-", "--max-pause=1s", "--min-throughput=70%", input=log).stdout
    assert verdicts.count("INCONCLUSIVE") == 2


def test_a_window_keeps_its_part_of_a_hole(read):
    gc = read(*map(pause, [0, 1, 10, 11]), options=["--from=5s"])["gc"]
    assert (gc["pause_count"], gc["elapsed_s"]) == (2, pytest.approx(1.1))


def test_a_hole_after_the_first_lines(read):
    summary = read(using("G1"), pause(50), pause(51))
    assert summary["gc"]["elapsed_s"] == pytest.approx(1.1)
    assert "before GC(50) is missing" in warnings(summary)[0]


def test_a_cycle_that_spans_a_lost_file_does_not_hide_it(stackmill, tmp_path):
    (tmp_path / "gc.log.0").write_text(pause(0) + pause(1) + line(2, 2, "Concurrent Cycle"))
    ending = line(50, 2, "Concurrent Cycle 48000.000ms")
    (tmp_path / "gc.log.2").write_text(ending + pause(50) + pause(51))
    summary = stackmill.summary(tmp_path)
    assert summary["gc"]["elapsed_s"] == pytest.approx(2.2)
    assert "lack 47 collections" in warnings(summary)[0]


@pytest.mark.parametrize(
    "names, is_lost",
    [
        (("gc.log.0", "gc.log.2.current"), True),
        (("gc.log.4", "gc.log.1.current"), True),
        (("gc.log.3", "gc.log.1"), True),
        (("gc.log.0", "gc.log.1.current"), False),
        (("gc.log.4", "gc.log.0.current"), False),
        (("gc.log.2", "gc.log.1"), False),
        (("gc.log.1", "gc.log"), False),
        (("gc.log.005", "gc.log.001"), False),
        (("gc-2026-01-05.log", "gc-2026-01-09.log"), False),
        (("gc.log.20260105", "gc.log.20260109"), False),
    ],
)
def test_without_ids_the_names_tell_of_a_lost_file(stackmill, tmp_path, names, is_lost):
    event = "{}.000: [GC (Allocation Failure)  24000K->4000K(256000K), 0.1000000 secs]\n"
    for name, first in zip(names, (1, 101)):
        (tmp_path / name).write_text(event.format(first) + event.format(first + 1))
    summary = stackmill.summary(tmp_path)
    assert summary["gc"]["elapsed_s"] == pytest.approx(2.2 if is_lost else 101.1)
    assert len(warnings(summary)) == len(summary["losses"]) == is_lost


START = "Young (Concurrent Start) (G1 Humongous Allocation)"
WHOLE = {
    "a cycle from the file before": [pause(3, "Remark", 20), pause(20), pause(21)],
    "a cycle that is logged late": [pause(1), pause(3), pause(2, "Remark", 4.5), pause(4)],
    "a cycle that still runs": [pause(1, START), line(2, 2, "Concurrent Mark Cycle"), pause(3)],
    "only the lines of pauses": [pause(1, START), pause(3)],
    "only the marking": [line(n, n, "Concurrent Mark From Roots 1.000ms") for n in (4, 9, 30)],
    "a full collection within a young one": [
        using("Serial"),
        pause(1, "Full (Allocation Failure)", 1),
        pause(0, "Young (Allocation Failure)"),
        pause(2, "Young (Allocation Failure)"),
    ],
    "a cycle that is cancelled at once": [
        using("Shenandoah"),
        pause(0, "Init Mark"),
        pause(2, "Degenerated GC (Outside of Cycle)"),
    ],
    "a major cycle that is aborted": [
        using("The Z Garbage Collector"),
        line(1, 0, "Major Collection (Warmup) 52M(10%)->16M(3%) 0.031s"),
        line(1, 1, "Minor Collection (Timer) 52M(10%)->16M(3%) 0.031s"),
        line(2, 2, "Major Collection (Timer)"),
        line(3, 3, "Minor Collection (Timer) 52M(10%)->16M(3%) 0.031s"),
        line(4, 2, "Major Collection (Timer) Aborted"),
    ],
}


@pytest.mark.parametrize("case", WHOLE)
def test_ids_that_a_whole_log_skips_are_no_hole(read, case):
    assert not [text for text in warnings(read(*WHOLE[case])) if "missing" in text]


@pytest.mark.parametrize("collector", ["G1", "Parallel", "Serial", "Z"])
def test_one_id_taken_from_a_real_log_is_missed(read, data, collector):
    log = gzip.decompress((data / f"recorded/jdk25-{collector}.log.gz").read_bytes()).decode()
    assert warnings(read(log)) == []
    summary = read(re.sub(r".*GC\(0\).*\n", "", log))
    assert "lack 1 collection in" in warnings(summary)[0]


@pytest.mark.parametrize(
    "window, count, longest",
    [
        (["--from=2026-03-07T09:00:15Z"], 1, 300),
        (["--to=2026-03-07T09:00:15Z"], 12, 5),
        (["--from=2026-03-07T09:00:09Z", "--to=2026-03-07T09:00:11Z"], 0, 0),
        (["--from=259200s"], 1, 300),
    ],
)
def test_a_date_in_a_window_meets_the_date_on_a_line(stackmill, data, window, count, longest):
    log = data / "gc/clock-drift.log"
    summary = stackmill.summary(log, *window)
    assert (summary["gc"]["pause_count"], summary["gc"]["pause_max_ms"]) == (count, longest)
    assert summary["metrics"]["gc_pause"]["total"] == summary["gc"]["pause_total_ms"] * 1e6

"""GC events and counters that two inputs hold count once, and long recordings of counters open."""

import csv
import io
import random

import pytest
from hpl2_log import Recording
from report_inputs import gc_log

HEAD = (
    "#stackmill-counters\t1\n#jvm_start\t2023-11-14T22:13:{second:02}.000Z\n#pid\t{pid}\n"
    "#counter\tcpu-time\tns\tdelta\tthread\n#counter\trss\tbytes\tgauge\tprocess\n"
    "uptime_ms\tspan_ms\ttid\tcpu-time\trss\trole\tthread\n"
)
# What is left of "[date][uptime][info][gc] message".
DECORATORS = {
    "both": lambda date, uptime, rest: date + uptime + rest,
    "uptime": lambda date, uptime, rest: uptime + rest,
    "date": lambda date, uptime, rest: date + rest,
    "none": lambda date, uptime, rest: rest.split(" ", 1)[1],
}


def pauses(seed, count=40):
    rng = random.Random(seed)
    return [(i + 1, rng.randrange(1000, 90000) / 1000) for i in range(count)]


def decorate(lines, decorators):
    parts = (line.split("]", 2) for line in lines)
    return "".join(DECORATORS[decorators](f"{a}]", f"{b}]", rest) for a, b, rest in parts)


@pytest.mark.parametrize("seed", range(24))
def test_pieces_of_one_gc_log_give_its_figures(stackmill, tmp_path, seed):
    rng = random.Random(seed)
    logged = pauses(seed)
    lines = gc_log(logged).splitlines(keepends=True)
    middle = rng.randrange(8, 30)
    pieces = [(0, middle + 4), (middle, 41)]
    pieces += [
        (start, start + rng.randrange(4, 20)) for start in rng.sample(range(36), rng.randrange(3))
    ]
    kinds = list(DECORATORS)[: 4 if seed % 2 else 3]
    read = 0
    for name, (first, end) in zip(rng.sample("abcd", 4), pieces):
        (tmp_path / name).write_text(decorate(lines[first:end], rng.choice(kinds)))
        read += sum(length for _, length in logged[max(first - 1, 0) : end - 1])
    summary = stackmill.summary(tmp_path)
    gc, metric = summary["gc"], summary["metrics"]["gc_pause"]
    assert gc["pause_count"] == 40
    assert gc["pause_total_ms"] == pytest.approx(sum(length for _, length in logged))
    assert metric["total"] + metric["excluded"] == pytest.approx(read * 10**6)
    if seed % 2 == 0:
        assert gc["elapsed_s"] == pytest.approx(40 + logged[-1][1] / 1000, abs=0.01)
        assert summary["losses"] == []
        assert gc["allocated_bytes"] >= 37 * 46 * 2**20


def test_a_console_log_that_misses_a_line_is_left_out_with_its_damage(stackmill, tmp_path):
    lines = gc_log(pauses(1)).splitlines(keepends=True)
    (tmp_path / "gc.log").write_text("".join(lines))
    lines[9] = lines[9].replace("->", "hello")
    (tmp_path / "console").write_text(decorate(lines, "uptime"))
    summary = stackmill.summary(tmp_path)
    assert summary["gc"]["pause_count"] == 40 and summary["losses"] == []
    assert summary["inputs"][0]["left_out"] == "the same GC events are in gc.log"


@pytest.mark.parametrize("change", ["later pauses", "dates"])
def test_logs_of_two_jvms_that_begin_alike_both_count(stackmill, tmp_path, change):
    (tmp_path / "a.log").write_text(gc_log(pauses(1)))
    if change == "dates":
        (tmp_path / "b.log").write_text(gc_log(pauses(1)).replace("2023", "2024"))
    else:
        (tmp_path / "b.log").write_text(gc_log(pauses(1)[:9] + pauses(2)[9:]))
    assert stackmill.summary(tmp_path)["gc"]["pause_count"] == 80


def test_two_recordings_that_share_a_chunk(stackmill, corpus, tmp_path):
    for path in sorted(corpus.glob("**/*.jfr"), key=lambda path: path.stat().st_size):
        data = path.read_bytes()
        size = int.from_bytes(data[8:16], "big")
        if data.startswith(b"FLR\0") and size < len(data):
            (tmp_path / "first.jfr").write_bytes(data[:size])
            first = stackmill.summary(tmp_path / "first.jfr").get("gc", {})
            if first.get("pause_count"):
                break
    alone, both = stackmill.summary(path), stackmill.summary(path, tmp_path / "first.jfr")
    for key in "pause_count", "pause_total_ms", "elapsed_s":
        assert both["gc"][key] == pytest.approx(alone["gc"][key])
    excluded = both["metrics"]["gc_pause"]["excluded"]
    assert excluded == pytest.approx(first["pause_total_ms"] * 10**6)


def test_gc_figures_say_that_they_cover_more_than_was_sampled(stackmill, tmp_path):
    (tmp_path / "gc.log").write_text(gc_log(pauses(1)))
    log = Recording().sample("c", "a.B.c", at=0).sample("c", "a.B.c", at=10).progress(10).end()
    log.save(tmp_path / "profile.hpl")
    assert stackmill.summary(tmp_path)["gc"]["sampled_s"] == 10
    assert "sampled for only 10.0 s" in stackmill("summary", tmp_path).stdout
    assert "sampled_s" not in stackmill.summary(tmp_path, "--to=10s")["gc"]


def counters(seconds, threads=lambda second: [(7, "main")], second=20, pid=1, rss=5):
    """Each second, the process takes 1,000 ns and each thread 10."""
    rows = [HEAD.format(second=second, pid=pid)]
    for at in seconds:
        rows.append(f"{round(at * 1000)}\t1000\t\t1000\t{rss}\tprocess\n")
        rows += [f"{round(at * 1000)}\t1000\t{i}\t10\t\tjava\t{name}\n" for i, name in threads(at)]
    return "".join(rows)


@pytest.mark.parametrize(
    "other, total, rate",
    [
        (counters(range(3, 7), rss=9), 10000, 1000),
        (counters(range(6, 16), rss=9), 15000, 1000),
        (counters([at + 0.5 for at in range(6, 16)], rss=9), 15500, 1000),
        (counters(range(21, 26), rss=9), 15000, 1000),
        (counters(range(1, 11), pid=2, rss=9), 20000, 2000),
        (counters(range(1, 11), second=25, rss=9), 20000, 20000 / 15),
    ],
    ids=["within", "overlapping", "out of step", "later", "another JVM", "a later JVM"],
)
def test_two_files_of_counters(stackmill, tmp_path, other, total, rate):
    (tmp_path / "a.tsv").write_text(counters(range(1, 11)))
    (tmp_path / "b.tsv").write_text(other)
    summary = stackmill.summary(tmp_path)
    cpu, metric = summary["counters"]["cpu-time"], summary["metrics"]["cpu-time"]
    assert (cpu["total"], cpu["rate_per_s"]) == (total, pytest.approx(rate))
    assert metric["total"] + metric["excluded"] == 1000 * (10 + other.count("\tprocess\n") - 1)
    assert summary["counters"]["rss"]["peak"] == 9
    assert stackmill.collapsed(tmp_path)["[main];cpu-time"] == pytest.approx(total / 100, abs=5)


def life(seed):
    """What `jstat -gcutil -t` would print of one JVM at each tenth of a second."""
    rng, count, millis, rows = random.Random(seed), 0, 0, []
    for tenth in range(10, 610):
        if rng.random() < 0.4:
            count, millis = count + 1, millis + rng.randint(3, 40)
        time = f"{millis / 1000:.3f}"
        rows.append([f"{tenth / 10:.1f}", f"{rng.randint(0, 99)}.00", str(count), time, "0", time])
    return rows


def write_jstat(path, rows, is_timed=True):
    path.parent.mkdir(exist_ok=True)
    rows = ["Timestamp E YGC YGCT FGC GCT".split(), *rows]
    path.write_text("".join(" ".join(row[0 if is_timed else 1 :]) + "\n" for row in rows))
    return path


@pytest.mark.parametrize("seed", range(12))
def test_overlapping_jstats_of_one_jvm_count_once(stackmill, tmp_path, seed):
    rng, rows = random.Random(seed), life(seed)
    pieces = [rows[:400:10], rows[103:300:7], rows[205::5], rows[:200:10]]
    paths = [
        write_jstat(tmp_path / f"{i * (seed % 2)}/{i}.txt", piece, seed % 3 > 0 or i == 1)
        for i, piece in enumerate(pieces)
    ]
    rng.shuffle(paths)
    summary = stackmill.summary(*paths)
    first, last = rows[0], pieces[2][-1]
    counters = summary["counters"]
    assert counters["YGC"]["total"] == int(last[2]) - int(first[2])
    assert counters["YGCT"]["total"] == pytest.approx(float(last[3]) - float(first[3]))
    assert counters["E"]["max"] == max(float(row[1]) for piece in pieces for row in piece)
    metric = summary["metrics"]["YGC"]
    assert metric["total"] + metric["excluded"] == sum(int(p[-1][2]) - int(p[0][2]) for p in pieces)
    if seed % 3 > 0:
        rate = counters["YGC"]["total"] / (float(last[0]) - float(first[0]))
        assert counters["YGC"]["rate_per_s"] == pytest.approx(rate)


@pytest.mark.parametrize("is_timed", [True, False])
def test_jstats_of_like_jvms_add_up(stackmill, tmp_path, is_timed):
    lives = [life(seed)[seed % 10 : 300 : 10] for seed in range(30)]
    for number, rows in enumerate(lives):
        write_jstat(tmp_path / f"{number}.txt", rows, is_timed)
    total = sum(int(rows[-1][2]) - int(rows[0][2]) for rows in lives)
    assert stackmill.summary(tmp_path)["counters"]["YGC"]["total"] == total


def test_pieces_of_one_perf_stat_count_once(stackmill, tmp_path):
    def rows(seconds, nanos=123):
        return "".join(f"{s}.000000{nanos},{s},,page-faults,1000,100.00,,\n" for s in seconds)

    (tmp_path / "a.csv").write_text(rows(range(1, 7)))
    (tmp_path / "b.csv").write_text(rows(range(4, 11)))
    faults = stackmill.summary(tmp_path)["counters"]["page-faults"]
    assert (faults["total"], faults["rate_per_s"]) == (55, pytest.approx(5.5))
    (tmp_path / "other.csv").write_text(rows(range(1, 7), nanos=456))
    assert stackmill.summary(tmp_path)["counters"]["page-faults"]["total"] == 55 + 21


def test_threads_keep_their_totals_when_their_values_are_too_many_to_hold(stackmill, tmp_path):
    threads = [(i, f"w-{i}") for i in range(1, 91)]
    (tmp_path / "counters.tsv").write_text(counters(range(1, 6001), lambda _: threads))
    (tmp_path / "a.tsv").write_text(counters(range(1, 3), second=19, pid=2))
    stacks = stackmill.collapsed(tmp_path, "--from=100s", "--to=5001s")
    assert {stacks[f"[{name}];cpu-time"] for _, name in threads} == {49010}
    table = stackmill("summary", tmp_path, "--table=counters", "--from=100s", "--to=103s").stdout
    rows = [row for row in csv.DictReader(io.StringIO(table)) if row["thread"] == "w-5"]
    assert [(row["time_s"], row["value"]) for row in rows] == [(f"10{i}", "10") for i in range(3)]


def test_threads_past_the_first_twenty_thousand_are_added_up_by_name(stackmill, tmp_path):
    def threads(second):
        return [(second * 100 + i, f"pool-{second}-%22-{i}") for i in range(50)]

    (tmp_path / "counters.tsv").write_text(counters(range(1, 501), threads))
    stacks = stackmill.collapsed(tmp_path)
    assert stacks['[pool-*-"-*];cpu-time'] == 50000 and stacks['[pool-400-"-49];cpu-time'] == 10
    assert sum(stacks.values()) == 500000


def test_snapshots_without_times_may_come_in_any_order(stackmill, tmp_path):
    for name, count in ("a", 30), ("b", 10), ("c", 20):
        (tmp_path / name).write_text(
            "4242:\njava.ci.totalTime=1\nsun.rt.createVmBeginTime=1700000000000\n"
            f"sun.gc.collector.0.invocations={count}\nsun.os.hrt.frequency=1000000000\n"
        )
    summary = stackmill.summary(tmp_path)
    assert summary["counters"]["sun.gc.collector.0.invocations"]["total"] == 20
    assert summary["losses"] == []


def test_a_log_that_two_jvms_wrote_at_once_has_no_figures_over_time(stackmill, tmp_path):
    early, late = (gc_log(pauses(seed), False).splitlines(keepends=True) for seed in (1, 2))
    (tmp_path / "gc.log").write_text("".join(a + b for a, b in zip(early[20:], late[25:])))
    gc = stackmill.summary(tmp_path)["gc"]
    assert gc["pause_count"] == 32
    assert (gc["throughput_percent"], gc["allocation_bytes_per_s"]) == (None, None)

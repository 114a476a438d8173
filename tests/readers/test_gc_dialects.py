"""GC logs of native images and of OpenJ9's other policies, and what logs tell besides pauses."""

import csv
import io
import re

import pytest

MIB = 1 << 20


def pauses(gc):
    return gc["pause_count"], gc["pause_total_ms"], gc["pause_max_ms"]


@pytest.fixture
def log(data):
    return lambda name: (data / "gc" / name).read_text()


@pytest.fixture
def read(stackmill):
    return lambda text, *options: stackmill.summary("-", "--strict", *options, input=text)


@pytest.fixture
def events(stackmill):
    def rows(text, *options):
        table = stackmill("convert", "-", "--format=csv", "--table=gc", "-o-", *options, input=text)
        return list(csv.DictReader(io.StringIO(table.stdout)))

    return rows


@pytest.mark.parametrize(
    "name, change",
    [
        ("graal-17-stamped.log", str),
        ("graal-17-verbose.log", str),
        ("graal-17-verbose.log", lambda text: re.sub(r".* secs]\n", "", text)),
        ("graal-21-printgc.log", str),
        ("graal-21-printgc.log", lambda text: re.sub(r"(GC\(\d\)) ", r"\1 Pause ", text)),
    ],
)
def test_native_images(read, log, name, change):
    gc = read(change(log(name)))["gc"]
    assert (gc["collector"], *pauses(gc), gc["elapsed_s"]) == (
        "Native Image Serial",
        3,
        30,
        20,
        0.604,
    )
    assert gc["flags_for_unknown"] == {}


def test_a_native_image_without_stamps(read, log):
    gc = read(re.sub(r"\d+ msec: ", "", log("graal-17-stamped.log")))["gc"]
    assert (*pauses(gc), gc["freed_bytes"], gc["elapsed_s"]) == (3, 30, 20, 72000 << 10, None)


def test_an_unknown_collection_without_tags_is_not_lost_in_silence(stackmill):
    summary = stackmill.summary("-", input="[1.0s] GC(0) Tidy Up 9.00M->3.00M 4.000ms\n")
    assert summary["inputs"][0]["unparsed_lines"] == 1


def test_metronome_tells_totals_and_no_percentiles(read, log):
    gc = read(log("j9-metronome.xml"))["gc"]
    assert (*pauses(gc), gc["pause_p99_ms"], gc["intervals"]) == (100, 300, 40, None, None)
    assert gc["pause_max_at"]["line"] == 10


def test_metronome_lists_only_the_pause_that_it_tells(stackmill, data, tmp_path):
    log = data / "gc/j9-metronome.xml"
    assert [row["duration_ms"] for row in stackmill.summary(log)["gc"]["longest_pauses"]] == [40]
    table = stackmill("convert", log, "--format=csv", "--table=gc", "-o-").stdout
    assert table.count(",pause,") == 1
    result = stackmill("check", log, "--max-pause=1ms", "--format=json", status=1)
    assert "At least 1 of 100 pauses is past the limit" in result.stderr
    assert '"pauses_past_limit": null' in result.stdout
    stackmill("report", log, "-o", tmp_path)
    assert "Number of pauses by length" not in (tmp_path / "index.html").read_text()


def test_a_window_of_averaged_pauses_has_no_longest(stackmill, data):
    window = [data / "gc/j9-metronome.xml", "--from=7.5s"]
    gc = stackmill.summary(*window)["gc"]
    assert gc["pause_count"] > 0 and (gc["pause_max_ms"], gc["pause_max_at"]) == (None, None)
    assert "do not tell how long" in stackmill("check", *window, "--max-pause=9ms", status=2).stderr


def test_a_logged_pause_does_not_hide_a_longer_averaged_one(stackmill, log):
    short = """<gc-op id="7" type="syncgc" timems="5.0" timestamp="2026-03-04T05:06:10.000">
    </gc-op>\n</verbosegc>"""
    text = log("j9-metronome.xml").replace("</verbosegc>", short)
    assert stackmill.summary("-", "--from=7.5s", input=text)["gc"]["pause_max_ms"] is None
    stackmill("check", "-", "--from=7.5s", "--max-pause=9ms", input=text, status=2)


def test_metronome_falls_back_on_a_whole_collection(read, log):
    synchronous = """<gc-op id="7" type="syncgc" timems="500.0" timestamp="2026-03-04T05:06:10.000">
      <syncgc-info reason="out of memory" totalBytesRequested="24" />
      <free-mem-delta type="heap" bytesBefore="0" bytesAfter="1048576" />
    </gc-op>\n"""
    summary = read(log("j9-metronome.xml").replace("</verbosegc>", synchronous))
    assert (*pauses(summary["gc"]), summary["gc"]["freed_bytes"]) == (101, 800, 500, MIB)
    assert "gc-full" in [finding["id"] for finding in summary["findings"]]


def test_a_count_of_quanta_past_belief_is_refused(stackmill, log):
    text = log("j9-metronome.xml").replace('"100"', '"4000000000"')
    assert "line 10: not understood" in stackmill("summary", "-", input=text).stderr


def test_balanced(read, events, log):
    gc = read(log("j9-balanced.xml"))["gc"]
    assert (*pauses(gc), gc["concurrent_phases"]["total_ms"]) == (2, 12, 9, 500)
    assert (gc["freed_bytes"], gc["live_set"]["mean_bytes"]) == (4192, 2000)
    (partial,) = (row for row in events(log("j9-balanced.xml")) if row["kind"] == "partial gc")
    assert partial["phases"] == "sweep=1; copy forward=7"


def test_a_remark_may_split_a_young_pause(stackmill, read, events, log):
    text = log("cms-split-parnew.log")
    assert pauses(read(text)["gc"]) == (2, 1950, 1800)
    assert [row["kind"] for row in events(text) if row["type"] == "pause"] == ["Young", "Remark"]
    cut = stackmill.summary("-", input=text[: text.index("Desired")])
    assert (cut["gc"]["pause_count"], cut["inputs"][0]["warnings"]) == (
        1,
        ["line 1: not understood"],
    )


def test_shenandoah_of_jdk_16(read, log):
    assert read(log("shenandoah-16-rendezvous.log"))["gc"]["concurrent_phases"]["total_ms"] == 9.05


def test_a_date_is_the_one_on_its_line(read, events, log):
    text = log("clock-drift.log")
    assert [row["time"][:23] for row in events(text)] == [line[:23] for line in text.splitlines()]
    assert read(text)["gc"]["pause_max_at"]["time"] == "2026-03-07T09:00:16.000Z"
    unified = re.sub(r"(\S+): (\S+): .*", r"[\1][\2s] GC(9) Pause Young 9M->1M(9M) 0ms", text)
    assert [row["time"] for row in events(unified)] == [row["time"] for row in events(text)]
    assert events(text, "--offset=stdin=2030-01-01T00:00:00Z")[0]["time"].startswith("2030")


def test_lines_not_understood_reach_no_file(stackmill, data, tmp_path):
    path = data / "gc/application-output.log"
    assert "hunter2" in stackmill("report", path, "-o", tmp_path / "report").stderr
    rule = ["--max-pause=1s", "--junit", tmp_path / "junit.xml"]
    shown = stackmill("check", path, *rule, status=None).stdout + stackmill("summary", path).stdout
    files = [file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()]
    assert any(b"line 11: not understood" in content for content in files)
    assert not any(b"hunter2" in content for content in [*files, shown.encode()])


UNIFIED_HEADER = """[0.004s][info][gc] Using G1
[0.005s][info][gc,init] Version: 21.0.5+10 (release)
[0.005s][info][gc,init] CPUs: 16 total, 2 available
[0.005s][info][gc,init] Heap Max Capacity: 256M
[1.000s][info][gc] GC(0) Pause Young (Normal) (G1 Evacuation Pause) 9M->1M(9M) 2.000ms
"""


def test_each_run_tells_of_its_jvm(read):
    jvms = read(UNIFIED_HEADER + UNIFIED_HEADER.replace("21.0.5", "25.0.1"))["jvms"]
    assert [jvm["version"] for jvm in jvms] == ["21.0.5+10", "25.0.1+10"]
    assert (jvms[0]["processors"], jvms[0]["heap_limit_bytes"]) == (2, 256 * MIB)


def test_only_tuning_flags_are_told(read, log):
    flags = "CommandLine flags: -Dkey=hunter2 -XX:MaxHeapSize=4096 -XX:HeapDumpPath=/hunter2\n"
    (old,) = read(flags + "1.000: [GC 9K->1K(9K), 0.01 secs]\n")["jvms"]
    assert (old["flags"], old["heap_limit_bytes"]) == (["-XX:MaxHeapSize=4096"], 4096)
    (j9,) = read(log("j9-balanced.xml"))["jvms"]
    assert (j9["pid"], j9["flags"], j9["heap_limit_bytes"]) == (77, ["-Xgcpolicy:balanced"], 8192)
    assert read(log("vmlog.xml"))["jvms"][0]["pid"] == 100

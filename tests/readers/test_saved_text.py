"""Text as people save it and append to it, whatever its format."""

import random
import re

import pytest

WIDE = ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]
MARK = "\ufeff"
FILES = [
    "collapsed/dialects.txt",
    "counters/counters.tsv",
    "counters/jstat.txt",
    "counters/perf-stat.csv",
    "counters/perf-stat.json",
    "counters/perf-stat.txt",
    "counters/perfcounter.txt",
    "counters/ubench.tsv",
    "dumps/console.log",
    "dumps/dump-to-file.json",
    "perf-script/java.txt",
]


@pytest.fixture
def read(stackmill):
    def figures(content):
        summary = stackmill.summary("-", input=content, text=False)
        return {key: value for key, value in summary.items() if key != "inputs"}

    return figures


SAVED = {
    "prompt": lambda text: "user@host:~/runs$ cat saved\n" + text + "user@host:~/runs$ ",
    "title": lambda text: "Results of the night\n\n" + text,
    "double spacing": lambda text: text.replace("\n", "\n\n"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "no final newline": lambda text: text.rstrip("\n"),
}


@pytest.mark.parametrize("name", [*FILES, "counters/ubench-raw.txt", "gc/cms.log", "gc/vmlog.xml"])
def test_saved_forms_read_alike(read, data, name):
    text = (data / name).read_text()

    def figures(saved):
        return re.sub(r"\bline'?:? \d+", "line", repr(read(saved.encode())))

    clean = figures(text)
    assert [form for form in SAVED if figures(SAVED[form](text)) != clean] == []


@pytest.mark.parametrize(
    "name", ["counters/perf-stat.txt", "counters/ubench-raw.txt", "perf-script/java.txt"]
)
def test_no_break_spaces_hide_no_format(read, data, name):
    text = (data / name).read_text()
    assert read(text.replace(" ", "\N{NO-BREAK SPACE}").encode()) == read(text.encode())


@pytest.mark.parametrize("name", [*FILES, "gc/g1.log"])
def test_utf_16_needs_no_mark_and_may_go_on_in_utf_8(read, data, name):
    text = (data / name).read_text()
    clean = read(text.encode())
    assert read(text.encode("utf-16-be")) == clean
    half = text.index("\n", len(text) // 3) + 1
    assert read(text[:half].encode("utf-16") + text[half:].encode()) == clean


@pytest.mark.parametrize("name", [n for n in FILES if "collapsed" not in n and "file" not in n])
def test_what_powershell_appends_to_utf_8_is_read(read, data, name):
    text = (data / name).read_text()
    appended = text.replace("\n", "\r\n").encode("utf-16")
    assert read(text.encode() + appended) == read(text.encode() * 2)


def test_utf_16_appended_to_a_json_dump_is_damage(stackmill, data):
    text = (data / "dumps/dump-to-file.json").read_text()
    summary = stackmill.summary("-", input=text.encode() + text.encode("utf-16"), text=False)
    assert "UTF-16" in summary["inputs"][0]["warnings"][0]


@pytest.mark.parametrize("seed", range(16))
def test_runs_of_any_encoding_and_script(stackmill, seed):
    chance = random.Random(seed)
    wide = WIDE[seed % 4]
    names = ["work", "café", "Привет", "上下文", "これはとてもながいなまえです" * 3, "a😀"]
    content, expected = b"", {}
    for run in range(8):
        count = chance.choice([1, 2, 900])
        stacks = [f"main.application.start;{chance.choice(names)}" for _ in range(count)]
        text = "".join(stack + chance.choice([" 1\n", " 1\r\n"]) for stack in stacks)
        if run == 0 and seed % 8 < 4:
            text = "main.application.start;work 0\n" * 20 + text
        elif run % 2 == 0 and (run == 0 or chance.random() < 0.5):
            text = MARK + text
        content += text.encode("utf-8" if run % 2 else wide)
        for stack in stacks:
            expected[stack] = expected.get(stack, 0) + 1
    found = stackmill.collapsed("-", "--strict", input=content, text=False)
    assert {stack: count for stack, count in found.items() if count} == expected


@pytest.mark.parametrize("first", ["main;ab 1\n", "main;abc 1\n"])
def test_a_first_line_in_utf_8_is_not_taken_for_utf_16(stackmill, first):
    content = first.encode() + ("main;other 1\n" * 9).encode("utf-16-le")
    result = stackmill("summary", "-", "--input-format=collapsed", input=content, text=False)
    assert first.split()[0].split(";")[1].encode() in result.stdout and result.stderr


def test_half_a_surrogate_pair_costs_one_character(stackmill):
    content = "a;b\ud800c 1\na;d 2\n".encode("utf-16", "surrogatepass")
    assert stackmill.collapsed("-", input=content, text=False) == {"a;b\ufffdc": 1, "a;d": 2}


@pytest.mark.parametrize(
    "first, gap, second, other",
    [
        ("dumps/console.log", 9000, "gc/g1.log", "gc-unified"),
        ("dumps/console.log", 9000, "gc/cms.log", "gc-legacy"),
        ("gc/g1.log", 0, "dumps/console.log", "thread-dump"),
        ("gc/g1.log", 0, "dumps/watchdog.log", "thread-dump"),
        ("gc/g1.log", 0, "counters/perf-stat.txt", "perf-stat"),
    ],
)
def test_a_log_of_two_formats_names_the_one_not_read(stackmill, data, first, gap, second, other):
    log = (data / first).read_text() + "GET /GC.html 200\n" * gap + (data / second).read_text()
    remedy = f"--input-format {other} reads"
    assert stackmill("summary", "-", input=log).stderr.count(remedy) == 1
    assert (
        stackmill.summary("-", "--input-format", other, input=log)["inputs"][0]["format"] == other
    )


@pytest.mark.parametrize("zeros", [1, 8, 4096])
@pytest.mark.parametrize(
    "text",
    [
        "[1.0s][info][gc] GC(0) Pause Full 9M->1M(9M) 2ms\n[2.0s] GC(1) Pause Full 1{}512ms\n",
        "SYS:wallclock-time\tJVM:compilations\n100\t1\n200\t1\n1{}512\t1\n",
    ],
)
def test_zeros_join_no_digits(stackmill, read, text, zeros):
    content = text.format("\0" * zeros).encode()
    assert read(content) != read(text.format("").encode())
    stackmill("summary", "--strict", "-", input=content, text=False, status=2)


def test_no_break_spaces_may_group_digits(read):
    text = "SYS:wallclock-time JVM:compilations\n1_200 3\n1_300_000 4\n900 5\n"
    assert read(text.replace("_", "\N{NO-BREAK SPACE}").encode()) == read(
        text.replace("_", "").encode()
    )


@pytest.mark.parametrize("name", ["gc/j9.xml", "gc/vmlog.xml", "gc/cms.log"])
def test_a_gc_log_may_go_on_in_utf_16(read, data, name):
    text = (data / name).read_text()
    half = text.index("\n", len(text) // 2) + 1
    appended = text[half:].replace("\n", "\r\n").encode("utf-16")
    assert read(text[:half].encode() + appended)["gc"] == read(text.encode())["gc"]


@pytest.mark.parametrize("name", ["晚上", "晚晚晚晚晚晚上"])
def test_chinese_that_ends_in_a_line_feeds_byte_is_no_utf_8(stackmill, name):
    content = f"{MARK}main;{name} 12\n".encode("utf-16-be")
    assert stackmill.collapsed("-", "--strict", input=content, text=False) == {f"main;{name}": 12}


def test_a_benchmark_may_be_called_sum(read):
    table = "bench,SYS:wallclock-time\nsort,400\nsum,300\nmean,200\n"
    (counter,) = read(table.encode())["counters"].values()
    assert counter["total"] == 900


@pytest.mark.parametrize("lead", range(4))
def test_a_long_unit_is_cut_between_characters(stackmill, lead):
    unit = "x" * lead + "€" * 20
    row = f" Performance counter stats for 'app':\n\n  1200 {unit} energy group\n"
    command = ["convert", "-", "--input-format=perf-stat", "--format=svg", "-o-"]
    svg = stackmill(*command, input=row).stdout
    assert f"1,200 {unit.encode()[:31].decode(errors='ignore')} " in svg.replace("<", " ")

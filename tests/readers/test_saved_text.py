"""Text as people save it and append to it, whatever its format."""

import random
import re
from collections import Counter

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
def test_a_mark_names_the_encoding(read, data, name):
    text = (data / name).read_text()
    for encoding in ["utf-8", *WIDE]:
        assert read((MARK + text).encode(encoding)) == read(text.encode())


@pytest.mark.parametrize("encoding", WIDE)
def test_text_without_its_mark_is_refused_with_the_cause(stackmill, data, encoding):
    content = (data / "gc/g1.log").read_text().encode(encoding)
    refused = stackmill("summary", "-", input=content, text=False, status=2)
    assert b"needs a byte order mark" in refused.stderr


@pytest.mark.parametrize("name", ["gc/g1.log", "gc/j9.xml", "dumps/console.log"])
def test_utf_16_appended_to_utf_8_is_damage(stackmill, data, name):
    text = (data / name).read_text()
    summary = stackmill.summary("-", input=text.encode() + text.encode("utf-16"), text=False)
    assert "appended as UTF-16" in str(summary["inputs"][0]["warnings"])


@pytest.mark.parametrize("encoding", WIDE)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("name", ["gc/g1.log", "dumps/console.log", "counters/jstat.txt"])
def test_utf_8_appended_to_wide_text_is_damage(stackmill, data, name, ending, encoding):
    text = (data / name).read_text()
    content = (MARK + text).encode(encoding) + (text.rstrip() + ending).encode()
    summary = stackmill.summary("-", input=content, text=False)
    assert "UTF-8 was appended" in str(summary["inputs"]) and summary["losses"]


def test_utf_16_appended_to_a_json_dump_is_damage(stackmill, data):
    text = (data / "dumps/dump-to-file.json").read_text()
    summary = stackmill.summary("-", input=text.encode() + text.encode("utf-16"), text=False)
    assert "UTF-16" in summary["inputs"][0]["warnings"][0]


@pytest.mark.parametrize("encoding", WIDE)
def test_any_script_survives(stackmill, encoding):
    chance = random.Random(encoding)
    names = ["数据上-1", "慢" * 140, "晚上", "café", "Привет", "a😀"]
    stacks = [f"{chance.choice(names)};{chance.choice(names)}" for _ in range(4000)]
    content = (MARK + "".join(f"{stack} 1\r\n" for stack in stacks)).encode(encoding)
    assert stackmill.collapsed("-", "--strict", input=content, text=False) == Counter(stacks)


@pytest.mark.parametrize("rest", ["\ud800c 1\n".encode("utf-16-le", "surrogatepass"), b"a"])
def test_text_that_cannot_be_decoded_is_damage(stackmill, rest):
    summary = stackmill.summary("-", input="a;d 2\n".encode("utf-16") + rest, text=False)
    assert summary["metrics"]["samples"]["total"] == 2
    assert summary["inputs"][0]["warnings"][0].startswith("byte 14: the text is marked as UTF-16")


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

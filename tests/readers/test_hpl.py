"""Reading .hpl logs."""

import fcntl
import subprocess
import sys

import pytest
from hpl_log import FACT_ID, START, Log, fact, frame, head, method, thread

CORPUS_LOGS = [
    "hpl/example.hpl",
    "hpl/example-first-method-removed.hpl",
    "hpl/example_with_new_method_signature.hpl",
    "hpl/javac.hpl",
    "hpl/log0.hpl",
    "hpl/odd-names-jdk8.hpl",
]
TWO_SAMPLES = bytes(Log().add("a.B.main;a.B.work").add("a.B.main"))
TWO_STACKS = {"a.B.main": 1, "a.B.main;a.B.work": 1}


@pytest.fixture
def log(tmp_path):
    def save(*parts):
        (tmp_path / "test.hpl").write_bytes(b"".join(parts))
        return tmp_path / "test.hpl"

    return save


@pytest.mark.parametrize("options", [[], ["--lines"], ["--threads"], ["--lines", "--threads"]])
@pytest.mark.parametrize("name", CORPUS_LOGS)
def test_collapsed_stacks_equal_those_of_a_second_reading(stackmill, corpus, name, options):
    fold = [sys.executable, corpus.parent / "tools/hpl.py", "fold", corpus / name, *options]
    expected = subprocess.run(fold, capture_output=True, check=True).stdout
    ours = stackmill("convert", corpus / name, *options, "--format=collapsed", "-o-", text=False)
    assert ours.stdout == expected


def test_failed_walks_of_a_real_log_are_counted_and_explained(stackmill, corpus):
    cpu = stackmill.summary(corpus / "hpl/javac.hpl")["metrics"]["cpu"]
    assert (cpu["total"], cpu["events"], cpu["unattributed"]) == (16735, 16735, 10434)
    assert sum(kind["total"] for kind in cpu["failed_walks"]) == 10434
    text = stackmill("summary", corpus / "hpl/javac.hpl", "--full").stdout
    assert "62.3%" in text and "The garbage collector was running" in text


def test_all_seven_records(stackmill, log):
    path = log(
        thread(7, "worker"),
        head(2, 7, None) + frame(1) + method(1, "La/B;", "leaf") + frame(2, 12),
        method(2, "La/B;", "root", "(I[[Ljava/lang/String;)V"),
        head(1, -3) + frame(2, -100),
        head(-2, 7) + head(0, 7) + head(-42, 7),
    )
    assert stackmill.collapsed(path, "-t", "--lines", "--signatures") == {
        "[worker];a.B.root(int, java.lang.String[][]):12;a.B.leaf": 1,
        "[tid=-3];a.B.root(int, java.lang.String[][])": 1,
        "[worker];[GC_active]": 1,
        "[worker];[no_Java_frame]": 1,
        "[worker];[error_42]": 1,
    }


def test_names_that_come_late_or_never(stackmill, log):
    sample = head(2, 5) + frame(1) + frame(2)
    path = log(sample, sample, thread(5, ""), sample, method(1, "LA;", "late"), thread(5, "late"))
    assert stackmill.collapsed(path, "-t") == {"[late];[unknown];A.late": 3}


def test_joined_logs_may_reuse_ids(stackmill, log):
    first = Log().add("a.A.root;a.A.leaf", "one", count=3)
    second = Log().add("b.B.root;b.B.leaf", "two", count=2)
    assert stackmill.collapsed(log(bytes(first), bytes(second)), "-t") == {
        "[one];a.A.root;a.A.leaf": 3,
        "[two];b.B.root;b.B.leaf": 2,
    }


def test_modified_utf8_and_separators_in_names(stackmill, log):
    name = b"\xed\xa0\xbd\xed\xb8\x80 \xc0\x80 a;b\nc \xff"
    path = log(head(1), frame(1), method(1, "LA;", name))
    assert stackmill.collapsed(path) == {"A.\U0001f600 \0 a:b c \ufffd": 1}
    top = stackmill.summary(path)["metrics"]["cpu"]["top"]
    assert top[0]["name"] == "A.\U0001f600 \0 a;b\nc \ufffd"


def test_lines_sort_bytewise_whatever_the_names(stackmill, log):
    names = ["m", "m 1", "m 2x", "m$", "m\t", "m0", "m<", "m;", "m:"]
    parts = [method(i, "LA;", name) for i, name in enumerate(names)]
    for i in range(len(names)):
        parts += [head(1) + frame(i)] * (i + 1) + [head(2) + frame(0) + frame(i)]
    output = stackmill("convert", log(*parts), "--format=collapsed", "-o-", text=False).stdout
    lines = output.splitlines(keepends=True)
    assert lines == sorted(lines)
    assert len(lines) == len({line.rsplit(b" ", 1)[0] for line in lines}) == 16


@pytest.mark.parametrize("kept", [1, 28, 29, 29 + 13, 29 + 14])
def test_a_cut_log_keeps_its_whole_samples(stackmill, log, kept):
    path = log(TWO_SAMPLES, (head(2) + frame(1) + frame(2))[:kept])
    assert stackmill.collapsed(path) == TWO_STACKS
    warning = stackmill("summary", path).stderr
    assert "test.hpl" in warning and f"byte {len(TWO_SAMPLES)}" in warning and "cut off" in warning
    assert stackmill("summary", "-q", path).stderr == ""
    assert "cut off" in stackmill("summary", "--strict", path, status=2).stderr


@pytest.mark.parametrize(
    "damage, cause",
    [
        (b"\x63", "unknown record type 99"),
        (frame(1), "a frame belongs to no sample"),
        (b"\x04" + bytes(8) + (70000).to_bytes(4, "big"), "name length 70000 exceeds 65535"),
    ],
)
def test_damage_keeps_what_came_before(stackmill, log, damage, cause):
    path = log(TWO_SAMPLES, damage, TWO_SAMPLES)
    unread = len(damage) + len(TWO_SAMPLES)
    assert stackmill.collapsed(path) == TWO_STACKS
    (source,) = stackmill.summary(path)["inputs"]
    assert source["unread_bytes"] == unread
    assert source["warnings"] == [
        f"byte {len(TWO_SAMPLES)}: {cause}; the last {unread} bytes were not read"
    ]
    assert cause in stackmill("summary", "--strict", path, status=2).stderr


def test_unwritten_space_is_no_damage_unless_data_follows(stackmill, log):
    assert stackmill.collapsed(log(TWO_SAMPLES, bytes(5000)), "--strict") == TWO_STACKS
    path = log(TWO_SAMPLES, bytes(5000), b"x")
    assert "more data follows" in stackmill("summary", path, "--strict", status=2).stderr


def test_a_sample_short_of_frames_is_left_out_with_a_warning(stackmill, log):
    path = log(TWO_SAMPLES, head(3), frame(1), TWO_SAMPLES)
    assert stackmill.collapsed(path) == {stack: 2 for stack in TWO_STACKS}
    assert "1 of its 3 frames" in stackmill("summary", path).stderr


def test_our_agents_facts(stackmill, log):
    sample = head(2) + frame(1) + frame(FACT_ID + 1)
    path = log(
        fact("version", 1) + fact("event", "wall") + fact("interval_ns", 10**7),
        fact("jvm_start_ns", START) + fact("of_a_later_release", "x"),
        method(FACT_ID + 1, "", "[truncated]") + method(1, "LA;", "m"),
        fact("state", "BLOCKED") + sample * 2,
        fact("state", "RUNNABLE") + fact("interval_ns", 10**6) + sample + fact("dropped", 4),
    )
    wall = stackmill.summary(path, "--strict")["metrics"]["wall"]
    assert (wall["events"], wall["dropped"], wall["time_ns"]) == (3, 4, 21 * 10**6)
    assert (wall["total"], wall["period_ns"]) == (21, 10**6)
    assert stackmill.collapsed(path, "--state", "blocked") == {"[truncated];A.m": 20}


@pytest.mark.parametrize("ending", ["collapsed", "pb.gz", "json", "md", "csv"])
@pytest.mark.parametrize("options", [[], ["--reverse", "--threads"]])
def test_a_stack_20000_frames_deep(stackmill, tmp_path, ending, options):
    path = Log().add(";".join(["a.B.down", "a.B.up"] * 10000), count=2).save(tmp_path / "deep.hpl")
    stackmill("convert", path, *options, "-o", tmp_path / f"out.{ending}")
    if ending in ("collapsed", "pb.gz"):
        ((stack, count),) = stackmill.collapsed(tmp_path / f"out.{ending}").items()
        assert (stack.count("a.B."), count) == (20000, 2)
    else:
        assert "a.B.up" in (tmp_path / f"out.{ending}").read_text()


@pytest.mark.release_only
def test_offsets_past_4_gb(stackmill, tmp_path):
    block = (head(3000) + frame(1, 1) * 3000) * 100
    blocks = 2**32 // len(block) + 1
    command = [stackmill, "summary", "-", "--json"]
    pipes = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    with subprocess.Popen(command, **pipes) as process:
        fcntl.fcntl(process.stdin, fcntl.F_SETPIPE_SZ, 2**20)
        for _ in range(blocks):
            process.stdin.write(block)
        output, errors = process.communicate(b"\x63")
    assert f'"total": {blocks * 100},'.encode() in output
    assert f"byte {blocks * len(block)}: unknown record".encode() in errors

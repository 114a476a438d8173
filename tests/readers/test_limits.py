"""Hostile inputs meet a stated limit, under a cap on memory and processor time."""

import gzip
import io
import lzma
import resource
import zipfile

import pytest
from hpl_log import Log, frame, head, random_log

LOG = bytes(Log().add("a.B.main;a.B.work"))


@pytest.fixture
def capped(stackmill, sanitized, tmp_path):
    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
        if not sanitized:
            resource.setrlimit(resource.RLIMIT_AS, (600 << 20, 600 << 20))

    def run(content, *options, status=2):
        (tmp_path / "input").write_bytes(content)
        return stackmill("summary", tmp_path / "input", *options, status=status, preexec_fn=cap)

    return run


def bomb(start, filler, megabytes):
    """gzip within gzip: a few kilobytes that unpack to `start` and then `filler` over and over."""
    member = gzip.compress(filler * (2**20 // len(filler)))
    return gzip.compress(gzip.compress(start) + member * megabytes)


def test_a_decompression_bomb(capped):
    packed = bomb(LOG, b"\0", 20_000)
    assert len(packed) < 200_000
    assert "--limit expansion=" in capped(packed).stderr


def test_an_archived_report_waits_in_memory_and_not_on_disk(stackmill, capped, tmp_path):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("report/profile.collapsed", "a;b 1\n" * 100_000)
    assert "--limit block=" in capped(packed.getvalue(), "--limit", "block=20").stderr
    capped(packed.getvalue(), "--limit", "block=1K", status=0)

    def forbid_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    command = ["convert", tmp_path / "input", "--format=collapsed", "-o-"]
    assert stackmill(*command, preexec_fn=forbid_files).stdout == "a;b 100000\n"


def test_a_low_block_limit_refuses_no_usual_window(capped):
    assert "a.B.work" in capped(lzma.compress(LOG), "--limit", "block=1M", status=0).stdout


def test_a_line_without_end(capped):
    packed = bomb(b"a;b 1\n" * 50, b"x", 100)
    assert "--limit line=" in capped(packed, "--limit", "expansion=1G").stderr


def test_nesting(capped):
    packed = LOG
    for _ in range(9):
        packed = gzip.compress(packed)
    assert "--limit nesting=" in capped(packed).stderr
    capped(packed, "--limit", "nesting=9", status=0)


def test_depth(capped):
    deep = head(1_000_001) + frame(1) * 1_000_001
    assert "1,000,000 frames in one stack; raise it with --limit depth=" in capped(deep).stderr
    capped(deep, "--limit", "depth=2M", status=0)


def test_a_claimed_depth_allocates_nothing(capped):
    assert "cut off" in capped(LOG + head(2**31 - 1) + frame(1), status=0).stderr


def test_paths_past_the_limit_are_truncated_and_still_counted(stackmill, tmp_path):
    log = random_log(6).save(tmp_path / "a.hpl")
    stacks = stackmill.collapsed(log, "--limit", "nodes=50")
    assert sum(stacks.values()) == 300
    assert any(stack.endswith(";[truncated]") for stack in stacks)
    result = stackmill("summary", log, "--limit", "nodes=50", "--strict", status=2)
    assert "--limit nodes=" in result.stderr


def test_a_pattern_that_backtracks_for_ever(capped):
    log = bytes(Log().add("a.B." + "a" * 60 + "!"))
    assert "--limit match=" in capped(log, "-I", "(a+)+$").stderr


def test_xml_entities_are_not_expanded(capped, tmp_path):
    (tmp_path / "secret").write_text("swordfish")
    entities = "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(12))
    document = f"""<?xml version="1.0"?>
        <!DOCTYPE verbosegc [<!ENTITY e0 "lol">{entities}
          <!ENTITY file SYSTEM "file://{tmp_path}/secret">]>
        <verbosegc xmlns="http://www.ibm.com/j9/verbosegc">
        <exclusive-start id="1" timestamp="2024-01-01T00:00:00.000" intervalms="1"/>
        <sys-start id="2" reason="&e12;">&file;&e12;</sys-start>
        <exclusive-end id="3" timestamp="2024-01-01T00:00:00.005" durationms="5"/>
        </verbosegc>"""
    result = capped(document.encode(), status=None)
    assert result.returncode in (0, 2) and "out of memory" not in result.stderr
    assert "swordfish" not in result.stdout + result.stderr and "lollol" not in result.stdout

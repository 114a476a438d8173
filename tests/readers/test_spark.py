"""spark profiles."""

import pytest
from protobuf_files import field, message, varint
from protobuf_files import spark_node as node
from protobuf_files import spark_profile as profile
from protobuf_files import spark_thread as thread
from protobuf_files import spark_window as window

WINDOWS = [window(0, 1200, 20.0), window(1, 900, 15.25)]
FLAT = [
    node("native.read", [1.0, 0.5]),
    node("a.B.tick", [4.0, 2.0], [0], line=7),
    node("a.B.run", [4.0, 6.0], [1]),
]
NESTED = node("a.B.run", [4.0, 6.0], [node("a.B.tick", [4.0, 2.0], [FLAT[0]], line=7)])
OLDEST = node("a.B.run", 10.0, [node("a.B.tick", 6.0, [node("native.read", 1.5)], line=7)])


@pytest.fixture
def saved(tmp_path):
    def save(*arguments, **options):
        (tmp_path / "in").write_bytes(profile(*arguments, **options))
        return tmp_path / "in"

    return save


@pytest.mark.parametrize(
    "nodes, roots, windows",
    [(FLAT, [2], WINDOWS), ([NESTED], [], WINDOWS), ([OLDEST], [], [])],
    ids=["flat", "nested", "oldest"],
)
def test_every_layout_gives_the_same_stacks(stackmill, saved, nodes, roots, windows):
    path = saved([thread("Server", nodes, roots)], windows)
    assert stackmill.collapsed(path, "-t", "--lines", "--signatures", "--strict") == {
        "[Server];a.B.run(int)": 4_000_000,
        "[Server];a.B.run(int);a.B.tick(int):7": 4_500_000,
        "[Server];a.B.run(int);a.B.tick(int):7;read": 1_500_000,
    }


def test_windows_give_times_and_counters(stackmill, saved):
    path = saved([thread("Server", FLAT, [2])], WINDOWS)
    assert stackmill.summary(path, "--from", "1m")["metrics"]["wall"]["total"] == 6_000_000
    counters = stackmill.summary(path)["counters"]
    assert set(counters) == {"tps", "mspt_median", "mspt_max", "ticks"}
    assert (counters["tps"]["first"], counters["tps"]["last"]) == (20, 15.25)


def test_allocation_is_in_bytes(stackmill, saved):
    path = saved([thread("Server", [node("a.B.run", [4096.0])])], WINDOWS, field(15, 1))
    alloc = stackmill.summary(path)["metrics"]["alloc"]
    assert (alloc["total"], alloc["unit"]) == (4096, "bytes")


def test_the_player_and_the_settings_reach_no_output(stackmill, saved, tmp_path):
    private = message(1, message(2, "SECRET", 3, "SECRET"), 6, "SECRET", 9, message(7, "SECRET"))
    private += message(10, message(1, "server.properties", 2, "SECRET"), 14, message(1, "SECRET"))
    path = saved([thread("Server", FLAT, [2])], WINDOWS, private)
    outputs = [tmp_path / f"out.{end}" for end in ("pb", "folded", "svg", "json", "md", "html")]
    stackmill("convert", path, *(f"--output={output}" for output in outputs))
    for output in outputs:
        assert b"a.B.tick" in output.read_bytes() and b"SECRET" not in output.read_bytes()


@pytest.mark.parametrize(
    "nodes, roots, cause",
    [
        ([node("a.B.c", [1.0], [1]), node("a.B.d", [1.0], [0])], [0], "cycle"),
        ([node("a.B.c", [2.0], [1, 1]), node("a.B.d", [1.0])], [0], "shared node"),
        ([node("a.B.c", [1.0], [5])], [0], "index 5 is out of range"),
        ([node("a.B.c", [1.0])], [-1], "index -1 is out of range"),
        ([node("a.B.c", [1.0] * 3)], [0], "3 values for 2 time windows"),
        ([node("a.B.c", [float("nan")])], [0], "impossible"),
        ([node("a.B.c", [8e12, 8e12])], [0], "byte 31: the total of wall does not fit"),
        ([node("a.B.c", [1e300])], [0], "impossible"),
        ([node("a.B.c", [1.0]) + b"\x12\xff\xff\xff\xff\x0f"], [0], "runs past its end"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_untrusted_numbers(stackmill, saved, nodes, roots, cause):
    path = saved([thread("Server", nodes, roots)], WINDOWS)
    assert cause in stackmill("summary", path, status=2, timeout=20).stderr


def test_joined_profiles_are_refused(stackmill):
    twice = profile([thread("Server", FLAT, [2])], WINDOWS) * 2
    assert (
        b"a second profile" in stackmill("summary", "-", input=twice, text=False, status=2).stderr
    )


@pytest.mark.parametrize(
    "nodes, tail, cause",
    [
        (FLAT, b"", "ends before its time windows"),
        (FLAT, message(6, [5, 5], 7, message(1, 5, 2, WINDOWS[0])), "window 5 is listed twice"),
        (FLAT[:2] + [node("a.B.run", [4.0], [1])], field(6, [5, 6]), "less than their callees"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_parts_that_disagree_are_damage(stackmill, nodes, tail, cause):
    content = profile([thread("Server", nodes, [2])]) + tail
    summary = stackmill.summary("-", input=content, text=False)
    assert cause in summary["inputs"][0]["warnings"][0]
    assert summary.get("counters", {}).get("ticks", {}).get("total") in (None, 1200)


def test_deep_nesting_does_not_recurse(stackmill, saved):
    leaf = node("a.B.c", 1.0)
    heads, size = [], len(leaf)
    for _ in range(200_000):
        heads.append(leaf + b"\x12" + varint(size))
        size += len(heads[-1])
    path = saved([thread("Server", [b"".join(heads[::-1]) + leaf])])
    assert stackmill.summary(path, timeout=30)["metrics"]["wall"]["total"] == 10**6
    assert "--limit depth=" in stackmill("summary", path, "--limit", "depth=999", status=2).stderr

"""pprof files from other producers."""

import gzip
import re

import pytest
from protobuf_files import Pprof, field, message


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (tmp_path / "in.pb").write_bytes(bytes(content))
        return tmp_path / "in.pb"

    return save


def heap():
    profile = Pprof("objects/count", "space/bytes", "wait/microseconds")
    profile.set(14, profile.string("space")).set(11, profile.value_type("heap/bytes")).set(12, 512)
    profile.add("main:3;outer:8+inner:20", 2, 64, 0, thread="worker", size=32, tenant="a")
    return profile.add("main:4;a/b/C.run", 1, 16, 7).set(9, 10**18).set(10, 3 * 10**9)


def test_types_labels_and_inlined_frames(stackmill, saved):
    path = saved(gzip.compress(bytes(heap())))
    metrics = stackmill.summary(path)["metrics"]
    found = {name: (metric["total"], metric["unit"]) for name, metric in metrics.items()}
    assert found == {"space": (80, "bytes"), "objects": (3, "count"), "wait": (7, "microseconds")}
    assert stackmill.collapsed(path, "-t", "--lines") == {
        "[worker];main:3;outer:8;inner:20": 64,
        "main:4;a.b.C.run": 16,
    }


def test_pprof_to_pprof_keeps_them(stackmill, go_pprof, saved, tmp_path):
    path, out = saved(heap()), tmp_path / "out.pb"
    stackmill("convert", path, "-o", out)
    raw = go_pprof("-raw", out)
    assert "objects/count space/bytes[dflt] wait/microseconds" in raw
    assert "PeriodType: heap bytes\nPeriod: 512\nTime: 2001-09-09" in raw and "Duration: 3s" in raw
    assert re.search(r"inner :20.*\n +outer :8", raw)
    assert go_pprof("-tags", out) == go_pprof("-tags", path)
    assert "Showing nodes accounting for 0, 0% of 80B" in go_pprof("-top", "-diff_base", path, out)


def test_the_last_type_is_the_default_and_no_stack_is_unknown(stackmill, saved):
    path = saved(Pprof("a/count", "b/count").add("", 1, 2).add("f", 3, 4))
    assert stackmill.collapsed(path) == {"[unknown]": 2, "f": 4}
    assert "no times" in stackmill("summary", saved(heap()), "--from", "1s", status=2).stderr


def test_negative_values_are_kept_with_a_warning(stackmill, saved):
    path = saved(Pprof("space/bytes").add("f", 3).add("g", -5))
    assert stackmill("summary", path).stderr.count("negative values") == 1
    assert stackmill.summary(path)["metrics"]["space"]["total"] == -2
    assert stackmill("summary", saved(heap())).stderr == ""


def test_dropped_frames_are_those_that_pprof_drops(stackmill, go_pprof, saved):
    profile = Pprof("space/bytes")
    profile.set(7, profile.string("mall.*")).set(8, profile.string("mallard"))
    profile.add("main;malloc(int);brk", 1).add("main;a+malloc;brk", 2).add("main;mallard;x", 4)
    profile.add("malloc;main;b", 8)
    expected = {"main": 1, "main;a": 2, "main;mallard;x": 4, "malloc;main;b": 8}
    assert stackmill.collapsed(saved(profile)) == expected
    assert "brk" not in go_pprof("-top", saved(profile))


def test_a_count_of_samples_merges_with_collapsed_stacks(stackmill, saved):
    path = saved(Pprof("samples/count", "cpu/nanoseconds").add("a;b", 2, 20))
    found = stackmill.collapsed("-", path, "--metric", "samples", input="a;b 0.5\n")
    assert found == {"a;b": 2.5}


def test_fractions_are_honest_in_pprof(stackmill, go_pprof, tmp_path):
    text = "".join(f"main;f{n} 10.4\n" for n in range(20))
    stackmill("convert", "-", "-o", tmp_path / "out.pb", input=text)
    assert "of 208 total" in go_pprof("-top", tmp_path / "out.pb")
    assert "of 2080 total" in go_pprof("-top", "-sample_index=samples_x10", tmp_path / "out.pb")


def good():
    return Pprof("samples/count").add("a;b", 1)


@pytest.mark.parametrize(
    "content, cause",
    [
        (good().set(2, message(1, 99, 2, 1)), "location 99, which does not exist"),
        (good().set(4, message(1, 5, 4, message(1, 99))), "function 99, which does not exist"),
        (good().set(5, message(1, 5, 2, 2**40)), "string index 1099511627776 is out of range"),
        (good().set(5, message(1, 5, 2, -1)), "string index -1 is out of range"),
        (good().set(1, message(1, 99)), "string index 99 is out of range"),
        (good().set(14, 98), "string index 98 is out of range"),
        (bytes(good()) * 2, "if two profiles were joined"),
        (good().set(5, message(1, 7)), "function id 7 is used twice"),
        (good().set(4, message(2, 1)), "location id 0"),
        (good().add("a", 1, 2), "2 values for 1 sample type"),
        (good().add("a", 2**63 - 1), "does not fit 64 bits"),
        (good().set(9, 5).set(9, 6), "a second profile"),
        (good().set(1, [message(1, 1)] * 1000), "more than 1000 sample types"),
        (bytes(good())[:-1], "cut off"),
        (bytes(good()) + b"\x12\xff\xff\xff\xff\xff\x7f", "runs past the end"),
        (good().body + field(6, ["x", "y", "z", "w", "v"]), "first string"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_untrusted_numbers(stackmill, saved, content, cause):
    error = stackmill("summary", saved(content), status=2, timeout=20).stderr
    assert cause in error and ("in.pb: byte " in error or "sample types" in cause)


def test_a_long_inlined_chain_is_not_followed_for_every_sample(stackmill, saved):
    profile = Pprof("samples/count")
    sample = message(1, profile.location("+".join(["f"] * 100_000)), 2, 1)
    path = saved(profile.set(2, [sample] * 100_000))
    assert stackmill.summary(path, timeout=20)["metrics"]["samples"]["total"] == 100_000

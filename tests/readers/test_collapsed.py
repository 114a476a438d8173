"""Collapsed stacks as an input, and the names that text formats share."""

import pytest


@pytest.fixture
def read(stackmill):
    return lambda text, *options: stackmill.collapsed("-", *options, input=text)


@pytest.mark.parametrize(
    "spelled",
    [
        "org/x/Y$Z.wrap",
        "org.x.Y$Z.wrap_[j]",
        "org/x/Y$Z.wrap_[0]",
        "org/x/Y$Z:.wrap_[j]_[i]",
        "Lorg/x/Y$Z:::wrap",
        "org.x.Y$Z::wrap",
        "byte[] org.x.Y$Z.wrap_[j]",
    ],
)
def test_a_java_method_has_one_name(read, spelled):
    text = f"main;{spelled} 2\nmain;org.x.Y$Z.wrap 3\n"
    assert read(text) == {"main;org.x.Y$Z.wrap": 5}
    assert read(text, "--simple") == {"main;Y$Z.wrap": 5}


@pytest.mark.parametrize(
    "name",
    [
        "net/http.(*conn).serve",
        "net/http.HandlerFunc.ServeHTTP",
        "text/template.addValueFuncs",
        "type:.hash.cmd/compile/internal/ssa.vkey",
        "/usr/lib/libZ.so",
        "src/Main.py:12",
        "run (app/Server.py:12)",
        "oopDesc* Copy::conjoint<true>(void*, int) [clone .part.3]",
        "__kmalloc_reserve.isra.26",
        "#hash",
        "Thread 12",
    ],
)
def test_other_names_keep_their_text(read, name):
    text = f"{name};{name} 2\nmain;other 1\n"
    assert read(text, "--simple", "--norm") == {f"{name};{name}": 2, "main;other": 1}


def test_a_name_is_not_taken_for_an_earlier_one_that_it_starts_with(read):
    lines = ["r;ab;x", "q", "r;abc;x", "q;y", "r;ab", "q;y;z", "r;a;x", "q;y_[j];z"]
    found = read("".join(f"{line} 1\n" for line in lines))
    assert found == {**dict.fromkeys(lines[:-1], 1), "q;y;z": 2}


def test_lambdas_are_normalised(read):
    text = "a/B$$Lambda$5/694452085.run;x 1\na/B$$Lambda.0x00007f6e94001638.run;x 1\n"
    assert read(text, "--norm") == {"a.B$$Lambda.run;x": 2}


def test_fractions_comments_and_bad_lines(stackmill):
    text = "# mode: 12\n\na;b 1.25\na;b\t2\nnonsense\na;c .5x\n  a;c 0.0500  \na;d 0"
    assert stackmill.collapsed("-", input=text) == {"a;b": 3.25, "a;c": 0.05}
    summary = stackmill.summary("-", input=text)
    assert summary["inputs"][0]["unparsed_lines"] == 2
    assert summary["metrics"]["samples"]["events"] is None
    assert "line 5" in stackmill("summary", "-", "--strict", input=text, status=2).stderr


def test_noise_in_a_fraction_is_rounded_with_a_warning(stackmill):
    result = stackmill("convert", "-", "--format=collapsed", "-o-", input="a;b 0.30000000000000004")
    assert result.stdout == "a;b 0.3\n" and "rounded" in result.stderr


def test_two_counts_on_every_line_are_before_and_after(read):
    text = "a;b 3 5\na;c 2 0\n"
    assert read(text) == {"a;b": 5}
    assert read(text, "--metric", "before") == {"a;b": 3, "a;c": 2}
    assert read(text * 20_000 + "a;d 1\n") == {"a;b 3": 100_000, "a;d": 1}


def test_a_thread_root_is_a_thread_too(read):
    text = "[pool 1 tid=7];a.B.run 2\n[main tid=1];a.B.main 3\n"
    assert read(text, "--thread", "^pool") == {"[pool 1 tid=7];a.B.run": 2}
    assert read(text, "--threads") == {"[pool 1];a.B.run": 2, "[main];a.B.main": 3}


def test_failed_walks_are_unattributed(stackmill):
    text = "[GC_active] 2\n[unknown_Java];a.B.c 1\n[JVM].gc 4\n[truncated];a.B.c 8\n"
    assert stackmill.summary("-", input=text)["metrics"]["samples"]["unattributed"] == 3


@pytest.mark.parametrize(
    "text",
    [
        "We have read it; the answer is 42\nSee page 7\n",
        "# Stacks\n\n```\nmain;work 3\nmain;rest 2\nmain;idle 2\n```\n",
        "2026-01-31 12:00:00 INFO a;b took 12\n2026-01-31 12:00:01 INFO a;c took 7\n",
        "[0.1s][info] Lx;y 12\n",
        "1;2;3 4\n5;6;7 8\n",
        "Total: 12\nFree: 3\n",
    ],
)
def test_other_text_is_not_taken_for_stacks(stackmill, text):
    result = stackmill("summary", "--json", "-", input=text, status=None)
    assert '"collapsed"' not in result.stdout and "collapsed" not in result.stderr


@pytest.mark.parametrize(
    "text, options, cause",
    [
        ("a;b;c;d 1\n", ["--limit", "depth=3"], "--limit depth="),
        ("a;bbbbbbbbbb 1\n", ["--limit", "name=9"], "--limit name="),
        ("a;b 9000000000000000000\n" * 2, [], "does not fit 64 bits"),
        ("words\n", ["--input-format", "collapsed"], "no line is a stack"),
    ],
)
def test_refusals(stackmill, text, options, cause):
    assert cause in stackmill("summary", "-", *options, input=text, status=2).stderr

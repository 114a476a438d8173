"""Idle threads in wall-clock profiles: who is shown them, and that nothing is lost."""

import re

import pytest
from report_inputs import BLOCKED, IDLE, IN_IO, WORK, write_wall


@pytest.fixture(scope="module")
def wall(tmp_path_factory):
    return write_wall(tmp_path_factory.mktemp("idle") / "wall.hpl")


def total(text):
    return re.search(r"Total +([\d,]+) samples", text)[1]


def test_people_get_no_idle_threads_and_are_told(stackmill, wall):
    text = stackmill("summary", wall).stdout
    assert total(text) == "60" and re.search(r"Idle threads +840 samples .*--idle show", text)
    assert "Filtered out" not in text
    svg = stackmill("convert", wall, "--format=svg", "-o-").stdout
    assert "all (60 samples" in svg and "840 samples of idle threads hidden" in svg
    assert total(stackmill("summary", wall, "--idle=show").stdout) == "900"


def test_programs_get_every_sample_unless_they_ask(stackmill, wall, tmp_path):
    busy = {WORK: 30, IN_IO: 20, BLOCKED: 10}
    stackmill("report", wall, "-o", tmp_path)
    assert stackmill.collapsed(tmp_path / "profile.pb.gz") == {**busy, IDLE: 840}
    assert stackmill.collapsed(wall, "--idle=hide") == busy
    for options, expected in ([], (900, 0)), (["--idle=hide"], (60, 840)):
        metric = stackmill.summary(wall, *options)["metrics"]["wall"]
        assert (metric["total"], metric["filtered"]) == expected


def test_what_is_asked_for_is_not_hidden(stackmill, wall):
    assert total(stackmill("summary", wall, "--thread=idle-3").stdout) == "100"
    assert total(stackmill("summary", wall, "--baseline", wall, "--full").stdout) == "900"
    assert "show" in stackmill("summary", wall, "--idle=no", status=2).stderr


def test_cpu_samples_are_never_idle(stackmill, tmp_path):
    (tmp_path / "in.txt").write_text(f"{IDLE} 5\n{WORK} 1\n")
    assert stackmill.collapsed(tmp_path / "in.txt", "--idle=hide") == {IDLE: 5, WORK: 1}


def test_the_jvm_s_own_resting_threads_are_idle(stackmill, corpus):
    path = corpus / "jfr/async-profiler.jfr"
    shown, busy = (
        {row["name"] for row in stackmill.summary(path, option)["metrics"]["wall"]["threads"]}
        for option in ("--idle=show", "--idle=hide")
    )
    assert {"Signal Dispatcher", "Finalizer", "G1 Conc#0"} <= shown - busy
    assert "GC Thread#0" in busy


@pytest.mark.parametrize("idle", ["show", "hide"])
def test_lanes_go_to_threads_that_work_and_show_their_states(stackmill, wall, idle):
    page = stackmill("convert", wall, "--idle", idle, "--format=html", "-o-").stdout
    assert re.findall(r'data-thread="([^"]*)"', page) == ["worker"]
    legend = re.findall(r'class="legend">.*?</svg>([^<]*)', page)
    assert legend == ["waiting", "in I/O", "blocked", "running"]

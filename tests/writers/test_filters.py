"""Every output for people names its filters, and follows them or says that it does not."""

import html

import pytest
from hpl2_log import Recording
from report_inputs import gc_log

FILTERS = (
    "--include main --exclude 'spin|<b>x' --thread '^ma' --state runnable --span work --jvm 7 "
    "--from 0.5s --to 90s"
)


@pytest.fixture
def run(tmp_path):
    log = Recording("wall", pid=7).span("work", 15 * 10**9)
    for tick in range(1500):
        stack = "a.B.main;a.B.spin" if tick < 1300 else "a.B.main;a.B.end"
        log.sample("w", stack, at=tick / 100, state="RUNNABLE")
    (tmp_path / "run").mkdir()
    log.end().save(tmp_path / "run/profile.hpl")
    (tmp_path / "run/gc.log").write_text(gc_log([(1, 10), (14, 20)]))
    return tmp_path / "run"


def write(stackmill, run, kind, options=()):
    return stackmill("convert", run, f"--format={kind}", "-o-", *options).stdout


@pytest.mark.parametrize(
    "kind, below",
    [("text", "a.B.end"), ("md", "a.B.end"), ("html", "<nav"), ("svg", "a.B.end")],
)
def test_the_filters_come_first(stackmill, run, kind, below):
    options = FILTERS.replace("'", "").split()
    text = write(stackmill, run, kind, options)
    assert "<b>x" not in text or kind in ("text", "md")
    text = html.unescape(text).replace("\\", "")
    assert below in text[text.index("--include main --exclude 'spin|<b>x' --thread") :]
    assert "--to 90s" in text and "--include" not in write(stackmill, run, kind)
    assert stackmill.summary(run, *options)["filters"] == FILTERS


def test_the_page_follows_the_filters_or_says_whole_run(stackmill, run):
    whole, filtered = (write(stackmill, run, "html", options) for options in ([], ["-X", "spin"]))
    for mark in "Stall: ", "the longest 13":
        assert mark in whole and mark not in filtered
    for mark in "GC pauses, whole run", "The GC figures describe the whole run.":
        assert mark in filtered and mark not in whole
    assert "filters: --exclude spin" in stackmill("check", run, "--no-stalls", "-Xspin").stderr

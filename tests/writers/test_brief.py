"""The summary that is cut down to a screen."""

import re

import pytest
from hpl_log import Log
from report_inputs import write_run

SCREEN = 56
NOTICE = "Shortened to fit a screen"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return write_run(tmp_path_factory.mktemp("brief") / "run")


def headings(text):
    lines = text.splitlines()
    return [above for above, line in zip(lines, lines[1:]) if line and set(line) == {"="}]


def test_it_fits_and_names_what_it_leaves_out(stackmill, run):
    brief, full = stackmill("summary", run).stdout, stackmill("summary", run, "--full").stdout
    assert brief.count("\n") <= SCREEN < full.count("\n") and NOTICE not in full
    notice = " ".join(brief.split(NOTICE)[1].split())
    assert {"Profile: cpu", "Garbage collection"} <= set(headings(brief))
    assert all(title in headings(brief) or title in notice for title in headings(full))
    assert "--full" in notice and "Pauses by kind" in notice


def test_a_cut_table_keeps_its_first_rows_and_counts_the_others(stackmill, run):
    def rows(*options):
        table = stackmill("summary", run, *options).stdout.split("Method\n")[1].split("\n\n")[0]
        return [line.split() for line in table.splitlines()]

    (*kept, last), whole = rows(), rows("--full")
    assert len(kept) >= 5 and kept == whole[: len(kept)]
    assert last == ["…", "and", str(len(whole) - len(kept)), "more"]


def test_files_and_chosen_lengths_stay_whole(stackmill, run, tmp_path):
    full = stackmill("summary", run, "--full").stdout
    stackmill("summary", run, "-o", tmp_path / "a.txt", "-o", tmp_path / "a.md")
    assert (tmp_path / "a.txt").read_text() == full
    assert "Pauses by kind" in (tmp_path / "a.md").read_text()
    assert stackmill("convert", run, "--format=text", "-o-").stdout == full
    assert headings(stackmill("summary", run, "--top=3").stdout) == headings(full)


def test_a_short_summary_is_left_alone(stackmill, tmp_path):
    path = Log().add("a.B.run").save(tmp_path / "in.hpl")
    assert stackmill("summary", path).stdout == stackmill("summary", path, "--full").stdout


@pytest.mark.parametrize("name", ["run", "jfr", "thread-dumps", "counters"])
def test_real_inputs_fit(stackmill, corpus, name):
    assert stackmill("summary", corpus / name).stdout.count("\n") <= SCREEN


def test_the_evidence_of_a_leading_finding_stays(stackmill, run, data):
    inputs = run, data / "dumps/deadlocks-same-names.txt"
    brief = stackmill("summary", *inputs).stdout
    last = headings(brief)[-1]
    assert "Counters" not in headings(brief) and re.search("stall|deadlock", last.lower())

"""stackmill trend, and the history that a report carries."""

import csv
import io
import json
import re
import shutil
import tarfile
from pathlib import Path

import pytest
from runs import write_run
from simulation import Program

LEAF = "app.Leaf.leaf7"


def changes_of(stackmill, *builds):
    changes = json.loads(stackmill("trend", "--json", *builds).stdout)["changes"]
    return [(c["kind"], c["build"], c["subject"], c["worse"]) for c in changes]


def write_builds(folder, runs):
    return [write_run(folder / f"b{i + 1}", run) for i, run in enumerate(runs)]


@pytest.fixture
def stepped(tmp_path):
    """Twelve builds; from the eighth on, one leaf has ten points more."""
    program = Program(seed=1)
    return write_builds(tmp_path, [program.run(7, 10 * (i >= 7)) for i in range(12)])


def test_a_step_names_its_build_and_its_method_alone(stackmill, stepped):
    method, total = json.loads(stackmill("trend", "--json", *stepped).stdout)["changes"]
    assert (method["kind"], method["build"], method["subject"]) == ("step", "b8", LEAF)
    assert method["after"] - method["before"] == pytest.approx(10, abs=1)
    assert (method["from"], method["caller"]) == ("b7", "app.Step.step7")
    assert (total["build"], total["subject"], total["methods"]) == ("b8", "samples", [LEAF])


def test_a_method_that_got_faster_is_the_only_change_of_shares(stackmill, stepped):
    assert changes_of(stackmill, *reversed(stepped)) == [
        ("step", "b7", LEAF, False),
        ("step", "b7", "samples", False),
    ]


def test_a_lone_slow_build_is_no_step_and_hides_none(stackmill, tmp_path):
    program = Program(seed=2)
    runs = [program.run(7, 4 * (8 <= i < 14), scale=2 if i == 3 else 1) for i in range(20)]
    changes = changes_of(stackmill, *write_builds(tmp_path, runs))
    assert [c for c in changes if c[2] != "samples"] == [
        ("step", "b9", LEAF, True),
        ("step", "b15", LEAF, False),
    ]
    assert not [c for c in changes if c[1] in ("b4", "b5")]


def test_a_method_that_creeps_drifts(stackmill, tmp_path):
    program = Program(seed=3)
    builds = write_builds(tmp_path, [program.run(7, i / 2) for i in range(15)])
    assert changes_of(stackmill, *builds)[0] == ("drift", "b15", LEAF, True)


def test_every_output_and_any_number_of_jobs(stackmill, stepped, tmp_path):
    stepped[7] = stepped[7].rename(tmp_path / "<b>&8")
    for form in "text", "md", "json", "csv", "html":
        one, many = (
            stackmill("trend", *stepped, "--format", form, f"-j{n}").stdout for n in (1, 4)
        )
        assert one == many and LEAF in one and str(tmp_path) not in one
    assert "<b>&8" not in one and "<script" not in one
    targets = set(re.findall(r'href="#([^"]+)"', one))
    assert "difference-1" in targets and targets <= set(re.findall(r' id="([^"]+)"', one))
    rows = csv.DictReader(io.StringIO(stackmill("trend", *stepped, "--format=csv").stdout))
    assert {(r["build"], r["subject"]) for r in rows if r["change"]} == {
        ("<b>&8", LEAF),
        ("<b>&8", "samples"),
    }
    assert "not as svg" in stackmill("trend", *stepped, "-o", tmp_path / "t.svg", status=2).stderr
    assert "overwrite" in stackmill("trend", *stepped, "-o", stepped[3], status=2).stderr


def test_reports_and_their_zips_give_the_same_under_their_labels(stackmill, stepped, tmp_path):
    reports = [tmp_path / f"archive/{build.name}/report" for build in stepped]
    for build, report in zip(stepped, reports):
        stackmill("report", build, "-o", report, *["--label=abc123"] * (build.name == "b8"))
    assert json.loads(stackmill("trend", "--json", *reports).stdout)["builds"][0]["label"] == "b1"
    reports[7] = shutil.make_archive(tmp_path / "packed", "zip", reports[7])
    for filters in [], ["-X", "leaf0$"]:
        assert changes_of(stackmill, *reports, *filters)[0] == ("step", "abc123", LEAF, True)
    text = stackmill("trend", *reports, "-X", "leaf7$").stdout
    assert LEAF not in text and "Filters: --exclude 'leaf7$'" in text


def test_a_report_of_the_first_release_is_a_build(stackmill, tmp_path):
    with tarfile.open(Path(__file__).parents[1] / "released/version-1.tar.gz") as archive:
        archive.extractall(tmp_path)
    stackmill("report", tmp_path / "report", "-o", tmp_path / "again")
    trend = json.loads(stackmill("trend", "--json", tmp_path / "report", tmp_path / "again").stdout)
    assert trend["changes"] == [] and len(trend["series"]) > 10
    for series in trend["series"]:
        assert series["values"][0] == pytest.approx(series["values"][1], abs=1e-3), series


def test_one_folder_carries_a_bounded_history_that_the_gate_uses(stackmill, stepped, tmp_path):
    report = tmp_path / "report"
    stackmill("report", stepped[0], "-o", report)
    verdicts = []
    for build in stepped[1:]:
        verdicts.append(
            stackmill("check", build, "--baseline", report, "--max-regression=3%", status=None)
        )
        stackmill("report", build, "--history", report, "--keep=10", "-o", report)
    # Once the step is part of the history, it is the level.
    assert [v.returncode for v in verdicts] == [0] * 6 + [1] + [0] * 4
    assert "history of 7 builds" in verdicts[6].stdout and LEAF in verdicts[6].stdout
    builds = json.loads(stackmill("trend", "--json", report).stdout)["builds"]
    assert [b["label"] for b in builds] == [f"build {n}" for n in range(3, 12)] + ["report"]
    assert changes_of(stackmill, report)[0] == ("step", "build 8", LEAF, True)
    assert LEAF in (report / "trend.html").read_text()
    assert stackmill.collapsed(report, "--strict") == stackmill.collapsed(stepped[-1])
    assert "history ends" in stackmill("report", stepped[0], "-o", report).stderr
    assert not (report / "history.json").exists()


def test_a_damaged_runs_file_gives_way_to_the_stacks(stackmill, stepped, tmp_path):
    stackmill("report", stepped[7], "-o", tmp_path / "r8")
    runs = tmp_path / "r8/runs.json"
    runs.write_text(runs.read_text().replace('"boxes":"', '"boxes":"99999 0 1 '))
    stepped[7] = tmp_path / "r8"
    assert changes_of(stackmill, *stepped)[0] == ("step", "r8", LEAF, True)
    assert "runs.json" in stackmill("trend", *stepped, "--strict", status=2).stderr


@pytest.mark.parametrize(
    "paths, labels",
    [
        ("x/b1 y/b2", "b1 b2"),
        ("old/1 new/1", "old new"),
        ("x/old/1 x/old/2 x/new/1", "old/1 old/2 new/1"),
        ("old/1/run old/2/run new/2/run", "old/1 old/2 new/2"),
        ("x/b1 x/b1 x/b2", "b1 b1 b2"),
    ],
)
def test_labels_tell_paths_apart(stackmill, tmp_path, paths, labels):
    builds = [tmp_path / path for path in paths.split()]
    for build in builds:
        build.parent.mkdir(parents=True, exist_ok=True)
        write_run(build, {"a.B.m": 1})
    trend = json.loads(stackmill("trend", "--json", *builds).stdout)
    assert [build["label"] for build in trend["builds"]] == labels.split()

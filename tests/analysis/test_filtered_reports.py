"""A report that was made with filters answers only a check that would drop the same."""

import pytest
from runs import write_gc_log, write_run

SHARE, PAUSE = "--max-share=slow=5%", "--max-pause=100ms"


@pytest.fixture
def run(tmp_path):
    folder = tmp_path / "run"
    folder.mkdir()
    write_run(folder / "stacks.txt", {"main;fast": 500, "main;slow": 500})
    write_gc_log(folder / "gc.log", [10, 10])
    return folder


def verdict(stackmill, *arguments):
    return stackmill("check", *arguments).stdout.split()[0]


@pytest.mark.parametrize(
    "made, checked, expected",
    [
        (["-Xslow"], [], "INCONCLUSIVE"),
        (["-Xslow"], ["-Xslo"], "INCONCLUSIVE"),
        (["-Xslow"], ["-Xslow"], "PASS"),
        (["-Xslow", "-Xa --b"], ["-Xother", "-Xa --b", "-Xslow"], "PASS"),
        (["-Xslow|" + "x" * 3000], ["-Xslow|" + "x" * 3000], "PASS"),
        (["-Ifast"], ["-Ifast", "-Islow"], "INCONCLUSIVE"),
        (["-Ifast", "-Iother"], ["-Ifast"], "PASS"),
    ],
)
def test_filters_on_stacks(stackmill, run, tmp_path, made, checked, expected):
    stackmill("report", run, *made, "-o", tmp_path / "report")
    assert verdict(stackmill, tmp_path / "report", SHARE, *checked) == expected
    assert verdict(stackmill, tmp_path / "report", PAUSE, *checked) == "PASS"


def test_a_window_hides_pauses(stackmill, tmp_path):
    log, report = write_gc_log(tmp_path / "gc.log", [10, 10, 10, 300]), tmp_path / "report"
    stackmill("report", log, "--to=3s", "-o", report)
    assert verdict(stackmill, report, PAUSE) == "INCONCLUSIVE"
    rise = [log, "--baseline", report, "--max-increase=gc_pause=5000%"]
    assert "holds only what" in stackmill("check", *rise).stdout
    assert verdict(stackmill, *rise, "--to=3000ms") == "PASS"


def test_a_report_of_a_report_keeps_the_filters(stackmill, run, tmp_path):
    first, second = tmp_path / "first", tmp_path / "second"
    stackmill("report", run, "-Ifast", "-o", first)
    stackmill("report", first, "-Imain", "-o", second)
    assert "filtered by --include fast" in (second / "summary.md").read_text().replace("\\", "")
    assert verdict(stackmill, second, SHARE, "-Imain") == "INCONCLUSIVE"

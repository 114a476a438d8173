"""check --max-increase, reports that keep their runs, and comparisons that lead with the worst."""

import json
import re

import pytest
from runs import baselines, write_folder, write_run


def stacks(scale=1.0, parse=2500):
    weights = {"a.M.main;a.M.serve": 7500, "a.M.main;a.M.parse": parse}
    return {stack: round(weight * scale) for stack, weight in weights.items()}


def rule_of(stackmill, *arguments):
    result = stackmill("check", *arguments, "--format=json", status=None)
    assert result.returncode < 2, result.stderr
    return json.loads(result.stdout)["check"]["rules"][0]


@pytest.mark.parametrize(
    "scale, verdict", [(0.5, "pass"), (1.05, "pass"), (1.15, "inconclusive"), (1.35, "fail")]
)
def test_with_one_run_a_side_only_a_clear_rise_fails(stackmill, tmp_path, scale, verdict):
    old, new = write_run(tmp_path / "old", stacks()), write_run(tmp_path / "new", stacks(scale))
    rule = rule_of(stackmill, new, "--baseline", old, "--max-increase=cpu=5%")
    assert (rule["verdict"], rule["measured"]) == (verdict, pytest.approx(100 * scale - 100))
    assert ("much as they were" in " ".join(rule["notes"])) == (verdict == "fail")


def test_a_report_of_several_runs_judges_as_they_do(stackmill, tmp_path):
    old = [write_run(tmp_path / f"old{i}", stacks(1 + i / 200, 2500 + 9 * i)) for i in range(5)]
    new = [write_run(tmp_path / f"new{i}", stacks(1 + i / 200, 3500 - 9 * i)) for i in range(5)]
    stackmill("report", *old, "-o", tmp_path / "before")
    stackmill("report", *new, "-o", tmp_path / "after")
    for options in (
        ["--max-increase=samples=5%"],
        ["--max-regression=3%"],
        ["--max-regression=3%", "--compare=absolute"],
    ):
        direct = rule_of(stackmill, *new, *baselines(old), *options)
        kept = rule_of(stackmill, tmp_path / "after", "--baseline", tmp_path / "before", *options)
        for rule in direct, kept:
            assert (rule["verdict"], rule["runs_before"], rule["runs_after"]) == ("fail", 5, 5)
            assert [method["name"] for method in rule["methods"]] == ["a.M.parse"]
        assert kept["methods"][0] == pytest.approx(direct["methods"][0], rel=1e-3)


@pytest.mark.parametrize("name, rise", [("gc_pause", 200), ("alloc", 133), ("YGC", 300)])
def test_gc_figures_and_counters(stackmill, tmp_path, name, rise):
    old = write_folder(tmp_path / "old", [10] * 4, 30)
    new = write_folder(tmp_path / "new", [15] * 8, 120)
    stackmill("report", old, "-o", tmp_path / "report")
    for baseline in old, tmp_path / "report", tmp_path / "report/summary.json":
        rule = rule_of(stackmill, new, "--baseline", baseline, f"--max-increase={name}=10%")
        assert rule["measured"] == pytest.approx(rise, rel=0.05) and rule["verdict"] != "pass"


def test_a_total_that_is_not_there_is_an_error_that_lists_the_others(stackmill, tmp_path):
    run = write_folder(tmp_path / "run", [10], 3)
    error = stackmill("check", run, "--baseline", run, "--max-increase=nope=1%", status=2).stderr
    assert "no total 'nope'" in error and "gc_pause" in error
    assert "--baseline" in stackmill("check", run, "--max-increase=cpu=1%", status=2).stderr


def test_another_collector_is_said_beside_the_verdict(stackmill, tmp_path):
    old, new = (write_folder(tmp_path / name, [10, 10], 3) for name in ("old", "new"))
    log = (new / "gc.log").read_text().replace("Using G1", "Using Serial")
    (new / "gc.log").write_text(
        log.replace("(Normal) (G1 Evacuation Pause)", "(Allocation Failure)")
    )
    stackmill("report", old, "-o", tmp_path / "report")
    arguments = new, "--baseline", tmp_path / "report"
    for rule in "--max-increase=cpu=50%", "--max-regression=50%":
        lines = stackmill("check", *arguments, rule).stdout.splitlines()
        assert "differ in the collector (G1, then Serial)" in lines[1]
    differences = stackmill.summary(*arguments)["comparison"]["differences"]
    assert differences == {"collector": {"before": "G1", "after": "Serial"}}


def test_a_comparison_leads_with_the_total_and_the_growth(stackmill, tmp_path):
    small = {f"a.M.main;a.M.small{i}": 20 for i in range(10)}
    old = [write_run(tmp_path / f"old{i}", stacks(1 + i / 200) | small) for i in range(5)]
    slower = {"a.M.main;a.M.serve": 10700, "a.M.main;a.M.small3": 31}
    new = [write_run(tmp_path / f"new{i}", stacks(1 + i / 200) | small | slower) for i in range(5)]
    text = " ".join(stackmill("summary", "--full", *new, *baselines(old)).stdout.split())
    lead = text[: text.index("Findings")]
    assert re.search(r"Total samples rose .* a\.M\.serve grew most.* Grew .* Shrank", lead)
    assert "within noise" in lead and "small" not in lead
    rule = rule_of(stackmill, *new, *baselines(old), "--max-regression=3%")
    assert lead.count(f"{rule['measured']:+.2f}") == 2
    for command in ["convert"], ["check", "--max-regression=3%"]:
        page = stackmill(
            *command, *new, *baselines(old), "--format=html", "-o-", status=None
        ).stdout
        matters = page[page.index("<h2>What matters") :].split("</section>")[0]
        assert "a.M.serve" in matters and "No findings" not in matters


def test_a_method_that_got_faster_does_not_make_the_others_worse(stackmill, tmp_path):
    old, new = write_run(tmp_path / "old", stacks()), write_run(tmp_path / "new", stacks(parse=300))
    assert "a.M.parse shrank most" in stackmill("summary", new, "--baseline", old).stdout


def test_a_rise_in_the_jdk_names_the_application_method_above_it(stackmill, tmp_path):
    grow = "a.M.main;a.M.load;java.util.ArrayList.add;java.util.Arrays.copyOf"
    old = write_run(tmp_path / "old", stacks() | {grow: 1000})
    new = write_run(tmp_path / "new", stacks() | {grow: 9000})
    for limit in "--max-increase=cpu=5%", "--max-regression=3%":
        rule = rule_of(stackmill, new, "--baseline", old, limit)
        method = rule["methods"][0]
        assert (method["name"], method["caller"]) == ("java.util.Arrays.copyOf", "a.M.load")
        assert "called from a.M.load" in " ".join(rule["notes"])

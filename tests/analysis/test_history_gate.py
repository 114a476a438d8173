"""One run against a history: its level, its noise, what leads and which method is named."""

import json

import pytest
from hpl2_log import Recording
from runs import baselines, write_gc_log, write_run


@pytest.fixture
def history(stackmill, tmp_path):
    """The option that makes those builds the baseline."""

    def carry(builds):
        earlier = [f"--history={build}" for build in builds[:-1]]
        stackmill("report", builds[-1], *earlier, "-o", tmp_path / "report")
        return f"--baseline={tmp_path / 'report'}"

    return carry


def record(folder, creeps=500, steady=500, pause=10):
    """Allocation is in MiB. The CPU time is always the same."""
    folder.mkdir()
    log = Recording("cpu,alloc")
    for method, count in ("creeps", creeps), ("steady", steady):
        for i in range(count):
            log.sample("a", f"a.M.main;a.M.{method}", 1 << 20, at=i / 1000, of="[B")
    for i in range(300):
        log.sample("c", f"a.M.main;a.M.work{i % 30}", at=i / 100)
    log.progress(10).end().save(folder / "profile.hpl")
    write_gc_log(folder / "gc.log", [pause] * 9)
    return folder


def rule_of(stackmill, *arguments):
    result = stackmill("check", *arguments, "--format=json", status=None)
    return json.loads(result.stdout)["check"]["rules"][0]


@pytest.mark.parametrize(
    "change, lead",
    [({"creeps": 1000}, "Total alloc rose"), ({"pause": 29}, "Time paused (GC) rose")],
)
def test_what_got_worse_leads(stackmill, history, tmp_path, change, lead):
    baseline = history([record(tmp_path / f"b{i}") for i in range(6)])
    new = record(tmp_path / "new", **change)
    assert lead in "".join(stackmill("summary", new, baseline).stdout.splitlines()[:5])
    for kind in "markdown", "html":
        text = stackmill("convert", new, baseline, f"--format={kind}", "-o-").stdout
        assert text.index(lead) < text.index("Total cpu stayed")


def test_pauses_are_not_taken_for_samples(stackmill, history, tmp_path):
    pauses = [10, 10.1, 9.9] * 4 + [20, 20.1, 19.9, 20]
    logs = [write_gc_log(tmp_path / f"b{i}.log", [ms] * 9) for i, ms in enumerate(pauses)]
    arguments = history(logs[:12]), "--max-increase=gc_pause=10%"
    slower = write_gc_log(tmp_path / "slower.log", [14] * 9)
    assert rule_of(stackmill, slower, *arguments)["verdict"] == "fail"
    one_more = write_gc_log(tmp_path / "more.log", [10] * 10)
    assert rule_of(stackmill, one_more, *arguments)["verdict"] != "fail"
    changes = json.loads(stackmill("trend", "--json", *logs).stdout)["changes"]
    assert ("b12.log", "gc_pause") in [(change["build"], change["subject"]) for change in changes]


@pytest.mark.parametrize(
    "last, new, verdict",
    [([400], 500, "pass"), ([400], 600, "fail"), ([400, 400], 500, "fail"), ([600], 600, "pass")],
)
def test_a_lone_low_build_does_not_set_the_level(stackmill, history, tmp_path, last, new, verdict):
    builds = [record(tmp_path / f"b{i}", size) for i, size in enumerate([500] * 8 + last)]
    arguments = record(tmp_path / "new", new), history(builds), "--max-increase=alloc=2%"
    assert rule_of(stackmill, *arguments)["verdict"] == verdict


def test_methods_are_compared_with_the_same_builds_as_the_total(stackmill, history, tmp_path):
    builds = [record(tmp_path / f"b{i}", 510 + 10 * i) for i in range(8)]
    arguments = record(tmp_path / "new", 580, 503), history(builds), "--max-increase=alloc=2%"
    rule = rule_of(stackmill, *arguments)
    assert [method["name"] for method in rule["methods"]] == ["a.M.creeps"]
    assert "92% of the rise in alloc: from 545 MiB to 580 MiB" in " ".join(rule["notes"])


@pytest.mark.parametrize("other, cause", [(1000, "a.M.mid"), (1500, "a.Map.find")])
def test_a_callee_is_named_only_if_it_grew_under_other_callers(stackmill, tmp_path, other, cause):
    builds = []
    for i in range(12):
        weights = (2000, 1000) if i < 6 else (3000, other)
        stacks = {"a.M.main;a.M.big": 6000 + 10 * (i % 3)}
        for caller, weight in zip(("mid", "other"), weights, strict=True):
            stacks[f"a.M.main;a.M.{caller};a.Map.get;a.Map.find"] = weight
        builds.append(write_run(tmp_path / f"b{i}", stacks))
    rule = rule_of(stackmill, *builds[6:], *baselines(builds[:6]), "--max-regression=3%")
    assert [method["name"] for method in rule["methods"]] == [cause]
    changes = json.loads(stackmill("trend", "--json", *builds).stdout)["changes"]
    assert {change["subject"] for change in changes} == {cause, "samples"}

"""Seeded simulations of the error rates that the manual states. No two trials share a run."""

import json

import pytest
from runs import baselines, write_run
from simulation import Program

pytestmark = pytest.mark.release_only
RULES = "--max-regression=1%", "--max-increase=cpu=2%"


@pytest.fixture
def write(tmp_path):
    return lambda runs: [write_run(tmp_path / f"b{i}", run) for i, run in enumerate(runs)]


def changes_of(stackmill, builds):
    changes = json.loads(stackmill("trend", "--json", *builds).stdout)["changes"]
    return [(c["kind"], c["build"], c["subject"]) for c in changes]


def fails(stackmill, *arguments):
    status = stackmill("check", *arguments, *RULES, status=None).returncode
    assert status < 2
    return status


@pytest.mark.parametrize("runs", [1, 5])
def test_false_alarms_of_the_gate(stackmill, write, runs):
    program = Program(seed=runs)
    alarms = 0
    for _ in range(100):
        paths = write(program.run() for _ in range(2 * runs))
        alarms += fails(stackmill, *paths[:runs], *baselines(paths[runs:]))
    assert alarms <= 1


def test_false_alarms_and_catches_with_a_history(stackmill, write, tmp_path):
    """Each of 10 histories judges 10 unchanged runs, and one that is 3 points heavier."""
    program = Program(seed=10)
    alarms = caught = 0
    for trial in range(10):
        paths = write([*(program.run() for _ in range(25)), program.run(10 + trial, 3)])
        earlier = [f"--history={path}" for path in paths[:14]]
        stackmill("report", paths[14], *earlier, "-o", tmp_path / "report")
        verdicts = [fails(stackmill, new, "--baseline", tmp_path / "report") for new in paths[15:]]
        alarms += sum(verdicts[:-1])
        caught += verdicts[-1]
    assert alarms <= 1 and caught >= 9


def test_false_alarms_of_the_trend(stackmill, write):
    program = Program(seed=11)
    histories = (write(program.run() for _ in range(4 + trial % 17)) for trial in range(100))
    assert sum(bool(changes_of(stackmill, builds)) for builds in histories) <= 1


def test_a_step_of_three_points_is_found_at_its_build(stackmill, write):
    program = Program(seed=12)
    found = 0
    for _ in range(30):
        leaf, at = program.random.randrange(40), program.random.randrange(5, 17)
        builds = write(program.run(leaf, 3 * (i >= at)) for i in range(20))
        found += changes_of(stackmill, builds)[:1] == [("step", f"b{at}", f"app.Leaf.leaf{leaf}")]
    assert found >= 27


def test_a_creep_of_one_percent_a_build_is_found_by_the_fifteenth(stackmill, write):
    program = Program(seed=13)
    found = []
    for _ in range(30):
        found += changes_of(stackmill, write(program.run(scale=1.01**i) for i in range(15)))[:1]
    assert sum(subject == "samples" for _, _, subject in found) >= 27
    assert sum(kind == "drift" for kind, _, _ in found) >= 24

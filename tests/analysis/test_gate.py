"""check --max-regression: its verdicts, and a seeded simulation of its error rates."""

import collections
import json
import math
import random
import re

import pytest
from runs import baselines, write_run


@pytest.fixture
def gate(stackmill, tmp_path):
    def run(before, after, *options):
        old = [write_run(tmp_path / f"old{i}", stacks) for i, stacks in enumerate(before)]
        new = [write_run(tmp_path / f"new{i}", stacks) for i, stacks in enumerate(after)]
        arguments = [*new, *baselines(old), "--max-regression=3%", "--top=1", *options]
        result = stackmill("check", *arguments, "--format=json", status=None)
        check = json.loads(result.stdout)["check"]
        assert result.returncode == check["fails_build"], result.stderr
        return check["rules"][0] | {"status": result.returncode, "text": result.stderr}

    return run


def split(share, samples=10000):
    hot = round(samples * share / 100)
    return {"main;serve;hot": hot, "main;rest": samples - hot}


def test_one_run_a_side_allows_for_the_usual_variation_and_says_so(gate):
    rule = gate([split(10)], [split(16)])
    assert (rule["verdict"], rule["status"], rule["measured"]) == ("fail", 1, pytest.approx(6))
    (method,) = rule["methods"]
    assert (method["name"], method["caller"]) == ("hot", "serve")
    assert "usual between runs" in rule["text"]
    # With a million samples, sampling error is 0.07 points.
    assert gate([split(40, 10**6)], [split(44, 10**6)])["verdict"] == "inconclusive"


@pytest.mark.parametrize("runs", [1, 5])
def test_absolute_weights_show_a_slowdown_of_everything(gate, runs):
    before = [split(10, 10000 + 20 * i) for i in range(runs)]
    after = [split(10, 20000 + 20 * i) for i in range(runs)]
    assert gate(before, after)["verdict"] == "pass"
    rule = gate(before, after, "--compare=absolute")
    assert (rule["verdict"], rule["methods"][0]["name"]) == ("fail", "rest")
    assert rule["measured"] == pytest.approx(90, abs=1)
    assert gate(after, before, "--compare=absolute")["verdict"] == "pass"


def test_several_runs_use_their_spread(gate):
    rule = gate([split(s) for s in (8, 9, 10, 11, 12)], [split(s) for s in (18, 19, 20, 21, 22)])
    # The standard error is 1, and Student's t with 8 degrees exceeds 3.632 with a chance of 1/300.
    assert rule["methods"][0]["noise"] == pytest.approx(3.632, abs=0.01)
    assert rule["verdict"] == "fail" and "usual" not in rule["text"]


@pytest.mark.parametrize(
    "share, verdict", [(5, "pass"), (10, "pass"), (13, "pass"), (13.1, "fail")]
)
def test_the_limit_is_in_points(gate, share, verdict):
    before, after = ({"hot": round(s * 1000), "a": 0} for s in (10, share))
    for run in before, after:
        run |= {f"rest{i}": (100000 - run["hot"]) // 10 for i in range(10)}
    assert gate([before] * 3, [after] * 3)["verdict"] == verdict


def test_a_longer_run_is_no_regression(gate):
    assert gate([split(10)], [split(10, 50000)])["verdict"] == "pass"


def test_inconclusive_says_what_would_settle_it_and_that_does(gate):
    before = [split(s) for s in (6, 10, 14)]
    after = [split(s) for s in (11, 15, 19)]
    rule = gate(before, after)
    assert (rule["verdict"], rule["status"]) == ("inconclusive", 0)
    assert re.search(rf"About {rule['runs_needed']} runs a side would settle it", rule["text"])
    assert gate(before, after, "--strict")["status"] == 1
    repeats = math.ceil(rule["runs_needed"] / 3)
    assert gate(before * repeats, after * repeats)["verdict"] == "fail"


@pytest.mark.parametrize(
    "before, after", [(split(50, 20), split(50, 20)), (split(0, 100000), split(5, 20))]
)
def test_a_few_samples_neither_pass_nor_fail(gate, before, after):
    assert gate([before], [after])["verdict"] == "inconclusive"


def test_a_third_run_does_not_hide_a_plain_regression(gate):
    assert gate([split(10), split(10.5)], [split(20)])["verdict"] == "fail"


def test_lambda_frames_that_the_baseline_omits_are_no_regression(gate):
    before = {"a.B.main;a.B.lambda$main$0": 10000}
    after = {"a.B.main;a.B$$Lambda/0x01.run;a.B.lambda$main$0": 10000}
    assert gate([before], [after])["verdict"] == "pass"


def test_a_newer_jdk_is_no_regression_but_a_new_use_of_it_is(gate):
    before = {"java.lang.Thread.run;app.Shop.serve": 10000}
    root = "java.lang.Thread.run;java.lang.Thread.runWith;app.Shop.serve"
    assert gate([before], [{root: 10000}])["verdict"] == "pass"
    rule = gate([before], [{root: 9000, root + ";java.lang.String.format": 1000}])
    assert [(m["name"], m["caller"]) for m in rule["methods"]] == [
        ("java.lang.String.format", "app.Shop.serve")
    ]


class Program:
    """Thousands of methods under a tree of callers. Whole subtrees speed up and slow down from run
    to run, by far more than sampling error."""

    SAMPLES = 20000

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.stacks = [f"main;part{i % 6};step{i % 60};leaf{i}" for i in range(2000)]
        self.costs = [1 / (rank + 3) for rank in range(len(self.stacks))]

    def run(self, heavier=None):
        parts = [self.random.lognormvariate(0, 0.2) for _ in range(6)]
        costs = [cost * parts[i % 6] for i, cost in enumerate(self.costs)]
        if heavier is not None:
            usual = self.costs[heavier] / sum(self.costs)
            added = sum(self.costs) * 0.06 / (1 - usual - 0.06)
            costs[heavier] += added * parts[heavier % 6]
        return collections.Counter(self.random.choices(self.stacks, costs, k=self.SAMPLES))


def test_simulated_false_alarms_and_catches(gate):
    program = Program(seed=1)
    unchanged = [program.run() for _ in range(60)]
    verdicts = collections.Counter()
    for _ in range(50):
        runs = program.random.sample(unchanged, 10)
        verdicts[gate(runs[:5], runs[5:])["verdict"]] += 1
    assert verdicts["fail"] <= 1
    # The noise is real: a gate that ignored it would have failed these.
    assert verdicts["inconclusive"] >= 3 and verdicts["pass"] >= 10
    caught = 0
    for leaf in program.random.sample(range(40), 10):
        rule = gate(program.random.sample(unchanged, 5), [program.run(leaf) for _ in range(5)])
        caught += rule["verdict"] == "fail" and rule["methods"][0]["name"] == f"leaf{leaf}"
    assert caught >= 9

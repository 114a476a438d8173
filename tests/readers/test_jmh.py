"""JMH's JSON: in summaries, reports, comparisons, the gate and trends."""

import json

import pytest
from jmh_results import result, write_results


def test_real_results_keep_jmh_s_scores(stackmill, corpus):
    for path in sorted((corpus / "incident").glob("*jmh*.json")):
        expected = json.loads(path.read_text())
        found = stackmill.summary(path, "--strict")["benchmarks"]
        for ours, theirs in zip(found, expected, strict=True):
            primary = theirs["primaryMetric"]
            assert (ours["name"], ours["params"]) == (theirs["benchmark"], theirs["params"])
            assert (ours["score"], ours["unit"]) == (
                pytest.approx(primary["score"]),
                primary["scoreUnit"],
            )
            assert len(ours["fork_scores"]) == theirs["forks"]
            mean = sum(ours["fork_scores"]) / theirs["forks"]
            assert mean == pytest.approx(primary["score"], rel=0.3)
            assert ours["higher_is_better"] == (theirs["mode"] == "thrpt")
            allocation = theirs["secondaryMetrics"].get("gc.alloc.rate.norm", {}).get("score")
            assert ours["bytes_per_op"] == pytest.approx(allocation)


def test_a_report_keeps_them_and_no_secret(stackmill, tmp_path):
    path = write_results(tmp_path / "jmh.json", result(2, allocated=96), result(20, size=100))
    stackmill("report", path, "-o", tmp_path / "report")
    assert (
        stackmill.summary(tmp_path / "report")["benchmarks"]
        == stackmill.summary(path)["benchmarks"]
    )
    for file in (tmp_path / "report").iterdir():
        assert "hunter2" not in file.read_text() and "someone" not in file.read_text()
    assert "size=100" in (tmp_path / "report/index.html").read_text()
    assert "size=100,avgt,20," in stackmill("summary", path, "--table=benchmarks").stdout


def test_a_cut_file_is_an_error(stackmill, tmp_path):
    path = write_results(tmp_path / "jmh.json", result(2))
    path.write_text(path.read_text()[:-40])
    assert "not JSON to its end" in stackmill("summary", path, status=2).stderr


THROUGHPUT = {"mode": "thrpt", "unit": "ops/ms"}


@pytest.mark.parametrize(
    "before, after, name, verdict, rise",
    [
        (result(2), result(2.4), "JoinBench.join", "FAIL", 20),
        (result(2), result(1), "benchmarks", "PASS", -50),
        (result(2), result(2400, unit="ns/op"), "shop.JoinBench.join:size=10", "FAIL", 20),
        (result(100, **THROUGHPUT), result(80, **THROUGHPUT), "join", "FAIL", 25),
        (result(100, **THROUGHPUT), result(125, **THROUGHPUT), "join", "PASS", -20),
        (result(2, forks=1), result(2.2, forks=1), "join", "INCONCLUSIVE", 10),
        (result(2, allocated=96), result(2, allocated=120), "alloc", "FAIL", 25),
        (result(2, allocated=96), result(2, allocated=120), "join", "PASS", 0),
    ],
)
def test_the_gate_limits_the_cost(stackmill, tmp_path, before, after, name, verdict, rise):
    old, new = write_results(tmp_path / "a.json", before), write_results(tmp_path / "b.json", after)
    stackmill("report", old, "-o", tmp_path / "report")
    for baseline in old, tmp_path / "report", tmp_path / "report/summary.json":
        rule = f"--max-increase={name}=5%"
        line = stackmill("check", new, "--baseline", baseline, rule, status=None).stdout
        assert line.startswith(verdict) and f"{rise:+.1f}%" in line


def test_a_benchmark_that_is_gone_is_no_pass(stackmill, tmp_path):
    old = write_results(tmp_path / "a.json", result(2), result(20, size=100))
    new = write_results(tmp_path / "b.json", result(2))
    text = stackmill("check", new, "--baseline", old, "--max-increase=join=5%").stdout
    assert text.startswith("INCONCLUSIVE") and "size=100" in text


def test_a_comparison_and_a_trend_name_the_one_that_got_worse(stackmill, tmp_path):
    builds = [
        write_results(tmp_path / f"b{i}", result(2 + i % 3 / 100), result(20 + 6 * (i >= 6), 100))
        for i in range(10)
    ]
    text = stackmill("summary", builds[-1], "--baseline", builds[0]).stdout
    assert (
        "(avgt, size=100) rose from 20.0 us/op to 26.0 us/op" in text and "1 within noise" in text
    )
    (change,) = json.loads(stackmill("trend", "--json", *builds).stdout)["changes"]
    assert (change["build"], change["subject"]) == ("b6", "shop.JoinBench.join")
    assert (change["of"], change["worse"]) == ("avgt, size=100", True)

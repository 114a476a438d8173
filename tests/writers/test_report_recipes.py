"""The recipes of docs/ci.md."""

import os
import re
import shutil
import subprocess
import textwrap
from pathlib import Path

import pytest
from report_inputs import gc_log, write_run

MANUAL = (Path(__file__).resolve().parents[2] / "docs/ci.md").read_text()
GITHUB, GITLAB, JENKINS, SEVERAL_RUNS = re.findall(r"```\w+\n(.*?)```", MANUAL, re.S)


def test_actionlint_accepts_the_workflow():
    if not shutil.which("actionlint"):
        pytest.skip("actionlint is not installed")
    result = subprocess.run(["actionlint", "-"], input=GITHUB, text=True, capture_output=True)
    assert (result.returncode, result.stdout) == (0, "")


@pytest.mark.parametrize(
    "recipe, baseline",
    [(GITHUB, "baseline"), (GITLAB, "baseline.zip"), (JENKINS, "baseline/report")],
    ids=["github", "gitlab", "jenkins"],
)
def test_the_gate_passes_and_fails(stackmill, tmp_path, recipe, baseline):
    steps = textwrap.dedent(re.search(r"^ *compare=.*stackmill check.*?\n", recipe, re.S | re.M)[0])
    path = f"{stackmill.path.parent}:{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path, "GITHUB_STEP_SUMMARY": "job.md"}

    def build():
        command = ["bash", "-ec", "curl() { test -f baseline.zip; }\n" + steps]
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    write_run(tmp_path / "run")
    assert build().returncode == 0
    if baseline.endswith(".zip"):
        shutil.make_archive(tmp_path / "baseline", "zip", tmp_path, "report")
    else:
        shutil.copytree(tmp_path / "report", tmp_path / baseline)
    second = build()
    assert second.returncode == 0 and "regression" in second.stdout, second.stderr
    (tmp_path / "run/gc.log").write_text(gc_log([(1, 5), (2, 300)]))
    assert build().returncode == 1
    assert "baseline" in (tmp_path / "report/summary.md").read_text()


def test_several_runs_a_side(stackmill, tmp_path):
    environment = {**os.environ, "PATH": f"{stackmill.path.parent}:{os.environ['PATH']}"}

    def build(weight):
        for n in range(1, 6):
            run = tmp_path / f"runs/{n}"
            run.mkdir(parents=True, exist_ok=True)
            (run / "gc.log").write_text(gc_log([(1, 5), (2, 6)]))
            (run / "stacks").write_text(f"a.B.main;a.B.slow {weight + n}\na.B.main 9000\n")
        command = ["sh", "-ec", SEVERAL_RUNS]
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    assert build(1000).returncode == 0
    (tmp_path / "reports").rename(tmp_path / "baseline")
    assert build(1000).returncode == 0
    slower = build(1800)
    assert slower.returncode == 1
    assert "in a.B.slow" in slower.stdout and "5 runs against 5" in slower.stdout

"""The recipes of docs/ci.md."""

import os
import re
import shutil
import subprocess
import textwrap
from pathlib import Path

import pytest
from hpl2_log import Recording
from report_inputs import gc_log, write_run

MANUAL = (Path(__file__).resolve().parents[2] / "docs/ci.md").read_text()
SCRIPT, GITHUB, GITLAB, JENKINS = re.findall(r"```\w+\n(.*?)```", MANUAL, re.S)


def test_actionlint_accepts_the_workflow():
    if not shutil.which("actionlint"):
        pytest.skip("actionlint is not installed")
    result = subprocess.run(["actionlint", "-"], input=GITHUB, text=True, capture_output=True)
    assert (result.returncode, result.stdout) == (0, "")


@pytest.fixture
def shell(stackmill, tmp_path):
    """Runs lines of a recipe. The script records nothing: the tests lay the run out."""
    (tmp_path / "ci").mkdir()
    (tmp_path / "ci/performance.sh").write_text(re.sub(r"(?m)^stackmill record.*", "", SCRIPT))
    environment = {**os.environ, "PATH": f"{stackmill.path.parent}:{os.environ['PATH']}"}
    environment |= dict.fromkeys(["GITHUB_SHA", "CI_COMMIT_SHORT_SHA", "GIT_COMMIT"], "abc1234")

    def run(lines):
        command = ["bash", "-ec", lines]
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    return run


@pytest.mark.parametrize("recipe", [GITHUB, GITLAB, JENKINS], ids=["github", "gitlab", "jenkins"])
def test_the_gate_passes_and_fails_and_the_history_grows(stackmill, shell, tmp_path, recipe):
    assert "apt-get install" in recipe
    command = re.search(r"sh ci/performance.sh \S+?\"", recipe)[0]
    write_run(tmp_path / "run")
    for _ in range(3):
        result = shell(command)
        assert result.returncode == 0, result.stderr
        shutil.rmtree(tmp_path / "last", ignore_errors=True)
        shutil.copytree(tmp_path / "report", tmp_path / "last/report")
    assert "history of 2 builds" in result.stdout
    assert "3 builds, abc1234 to abc1234" in stackmill("trend", tmp_path / "report").stdout
    (tmp_path / "run/gc.log").write_text(gc_log([(1, 5), (2, 300)]))
    assert shell(command).returncode == 1
    assert "baseline" in (tmp_path / "report/summary.md").read_text()
    published = re.search(r'cat (report/\S+) >> "\$GITHUB_STEP_SUMMARY"', GITHUB)[1]
    assert "| FAIL | `max-pause" in (tmp_path / published).read_text()
    assert "Check: failed" in (tmp_path / "report/index.html").read_text()


def test_a_report_is_written_even_if_a_rule_cannot_be_judged(stackmill, tmp_path):
    result = stackmill("report", "-", "--max-pause=1s", "-o", tmp_path, input="a;b 1\n")
    assert "the report has no verdicts" in result.stderr
    assert "Check:" not in (tmp_path / "index.html").read_text()


def test_a_creep_fails_is_accepted_and_fails_again(shell, tmp_path):
    def passes(build):
        log = Recording("alloc")
        for i in range(1000 + 10 * build):
            log.sample("a", "a.M.main;a.M.load", 1 << 19, at=i / 1000, of="[B")
        log.progress(2).end().save(tmp_path / "run/profile.hpl")
        result = shell(f"sh ci/performance.sh b{build}")
        assert result.returncode < 2 and "skipped" not in result.stderr, result.stderr
        if result.returncode == 0:
            shutil.rmtree(tmp_path / "last", ignore_errors=True)
            shutil.copytree(tmp_path / "report", tmp_path / "last/report")
        return result.returncode == 0

    (tmp_path / "run").mkdir()
    (tmp_path / "run/gc.log").write_text(gc_log([(1, 5), (2, 5)]))
    failed = next(build for build in range(15) if not passes(build))
    (tmp_path / "ci/accepted").write_text("The catalogue has grown.\n")
    assert passes(failed) and passes(failed) and passes(failed)
    assert not all(passes(failed + more) for more in range(1, 15))


@pytest.mark.parametrize("code, status", [("404", 0), ("403", 1), ("000", 1)])
def test_gitlab_says_when_it_could_not_fetch_the_baseline(shell, code, status):
    steps = textwrap.dedent(re.search(r"^ *url=.*esac\n", GITLAB, re.S | re.M)[0])
    result = shell(f"curl() {{ echo {code}; }}\n{steps}")
    assert result.returncode == status and f"HTTP {code}" in result.stdout

"""The manual is true: its commands run, its links lead somewhere, and its lists are complete."""

import gzip
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# It works for long enough to be sampled in its own code.
APP = """public class App {
    public static void main(String[] arguments) {
        double sum = 0;
        for (int i = 0; i < 3_000_000; i++) sum += Integer.toString(i).hashCode() + Math.sin(i);
        System.gc();
        System.out.println(sum);
    }
}"""


def commands_of(page):
    """Lines of shell blocks and table cells. `attach PID` and CI recipes have their own tests."""
    text = page.read_text()
    lines = "".join(re.findall(r"^```sh\n(.*?)^```", text, re.M | re.S)).splitlines()
    lines += re.findall(r"\| `(stackmill [^`]*)` \|$", text, re.M)
    runnable = r"(parallel )?stackmill (?!attach \d)(?!.*(\.\.\.|\$rules|\$compare))"
    return [line for line in lines if re.match(runnable, line)]


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    if not shutil.which("javac") or not shutil.which("parallel"):
        pytest.skip("the manual's commands need a JDK and GNU parallel")
    folder = tmp_path_factory.mktemp("app")
    (folder / "App.java").write_text(APP)
    subprocess.run(
        "javac App.java && jar cfe app.jar App *.class", shell=True, cwd=folder, check=True
    )
    return folder / "app.jar"


def lay_out(folder, page, data, app):
    """The files that the manual speaks of."""
    recording = ROOT / "demo/recording"
    profile = gzip.decompress((recording / "profile.hpl.gz").read_bytes())
    for run in (
        "run",
        "last-report",
        *(f"{age}/{n}" for age in ("old", "new") for n in range(1, 6)),
    ):
        shutil.copytree(recording, folder / run)
    (folder / "logs").mkdir()
    for name in ("profile", "app", "before", "after", "logs/a", "logs/b"):
        (folder / f"{name}.hpl").write_bytes(profile)
    perf = "counters/perf-stat.txt" if page.name == "counters.md" else "perf-script/java.txt"
    copies = {
        "app.jar": app,
        "perf.txt": data / perf,
        "dumps.txt": data / "dumps/console.log",
        "in.jfr": data / "jfr/two-chunks.jfr",
        **{name: data / "collapsed/dialects.txt" for name in ("in.folded", "old.folded")},
        **{name: recording / "gc.log" for name in ("gc.log", "gc.log.0", "gc.log.1")},
    }
    for name, source in copies.items():
        shutil.copy(source, folder / name)


@pytest.mark.release_only
@pytest.mark.parametrize("page", filter(commands_of, PAGES), ids=lambda page: page.name)
def test_its_commands_run(stackmill, data, app, tmp_path, page):
    lay_out(tmp_path, page, data, app)
    environment = {**os.environ, "PATH": f"{stackmill.path.parent}:{os.environ['PATH']}"}
    for command in commands_of(page):
        if "record" in command:
            shutil.rmtree(tmp_path / "run")
        result = subprocess.run(
            ["bash", "-c", command], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert result.returncode in ((0, 1) if " check " in command else (0,)), result


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_its_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
    assert page.name == "README.md" or f"(docs/{page.name})" in PAGES[0].read_text()


@pytest.mark.parametrize(
    "option, page",
    [("--limit", "command-line.md"), ("--input-format", "formats.md"), ("--format", "outputs.md")],
)
def test_it_lists_every_choice(stackmill, option, page):
    message = stackmill("convert", option, "?", status=2).stderr
    choices = message.split("choices are ")[1].strip().split(", ")
    text = (ROOT / "docs" / page).read_text()
    assert [choice for choice in choices if f"`{choice}`" not in text] == []

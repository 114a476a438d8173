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
OTHER_PAGES = [ROOT / "CHANGELOG.md", ROOT / "CONTRIBUTING.md", *ROOT.glob("tests/*/README.md")]
# It works for long enough to be sampled in its own code, and keeps what it allocates.
APP = """import stackmill.Profiler;

public class App {
    public static void main(String[] arguments) {
        var kept = new java.util.ArrayList<byte[]>();
        double sum = 0;
        try (var span = Profiler.span("sort")) {
            for (int i = 0; i < 3_000_000; i++) sum += Integer.toString(i).hashCode() + Math.sin(i);
            for (int i = 0; i < 20_000; i++) kept.add(new byte[1024]);
        }
        System.gc();
        System.out.println(sum + kept.size());
    }
}"""


def commands_of(page):
    """Lines of shell blocks and table cells. `attach PID` and CI recipes have their own tests."""
    text = page.read_text()
    lines = "".join(re.findall(r"^```sh\n(.*?)^```", text, re.M | re.S)).splitlines()
    lines += re.findall(r"\| `(stackmill [^`]*)` \|$", text, re.M)
    runnable = r"(parallel )?stackmill (?!attach [\d$])(?!.*(\.\.\.|\$rules|\$compare))"
    return [line for line in lines if re.match(runnable, line)]


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    if not shutil.which("javac") or not shutil.which("parallel"):
        pytest.skip("the manual's commands need a JDK and GNU parallel")
    folder = tmp_path_factory.mktemp("app")
    (folder / "App.java").write_text(APP)
    build = f"javac -d . App.java '{ROOT}'/agent/java/stackmill/*.java && jar cfe app.jar App ."
    subprocess.run(build, shell=True, cwd=folder, check=True)
    return folder / "app.jar"


def lay_out(folder, page, data, app):
    """The files that the manual speaks of."""
    if page.name == "incidents.md":
        shutil.copytree(data / "incident", folder, dirs_exist_ok=True)
        return
    recording = ROOT / "demo/recording"
    profile = gzip.decompress((recording / "profile.hpl.gz").read_bytes())
    for run in (
        "run",
        "last-report",
        *(f"{age}/{n}" for age in ("old", "new", "builds") for n in range(1, 6)),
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
        **{name: data / "jmh/results.json" for name in ("old.json", "new.json")},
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
        if "record" in command and page.name == "benchmarks.md":
            for run in (*tmp_path.glob("old/*"), *tmp_path.glob("new/*")):
                shutil.rmtree(run)
                shutil.copytree(tmp_path / "run", run)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize(
    "page", [*PAGES, *OTHER_PAGES], ids=lambda page: str(page.relative_to(ROOT))
)
def test_its_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_of(target), (path, anchor)


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


@pytest.mark.parametrize(
    "option, page",
    [("--limit", "command-line.md"), ("--input-format", "formats.md"), ("--format", "outputs.md")],
)
def test_it_lists_every_choice(stackmill, option, page):
    message = stackmill("convert", option, "?", status=2).stderr
    choices = message.split("choices are ")[1].strip().split(", ")
    text = (ROOT / "docs" / page).read_text()
    assert [choice for choice in choices if f"`{choice}`" not in text] == []


@pytest.mark.parametrize("table", ["table.c", "code/wastes.c"])
def test_it_lists_every_finding(table):
    source = ROOT / "analysis/findings" / table
    ids = re.findall(r'^    \{"([a-z-]+)",', source.read_text(), re.M)
    text = (ROOT / "docs/findings.md").read_text()
    assert ids and [name for name in ids if name != "waste" and f"`{name}`" not in text] == []

"""The report's folder and its markup. What needs a browser is in tests/browser."""

import gzip
import json
import os
import re
import shutil
import socket
import subprocess
import zipfile
from html.parser import HTMLParser
from pathlib import Path

import pytest
from hpl_log import Log
from report_inputs import HOSTILE, gc_log, jstat, write_run

ROOT = Path(__file__).resolve().parents[2]
STACK_FILES = {"flamegraph.svg", "profile.pb.gz", "profile.collapsed"}
FILES = STACK_FILES | {"index.html", "report.css", "summary.json", "summary.md", "runs.json"}
GAUGES = "S0 S1 E O M CCS YGC YGCT FGC FGCT GCT\n0.00 1.00 8.00 20.00 95.00 90.00 - - - - -\n"


class Page(HTMLParser):
    """A page's elements, and its text outside scripts and styles."""

    def __init__(self, path):
        super().__init__()
        self.elements = []
        self.text = ""
        self.feed(path.read_text())
        self.sections = [a["id"] for a in self.all("section") if "class" not in a]

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        if not self.cdata_elem:
            self.text += data

    def all(self, name):
        return [attributes for tag, attributes in self.elements if tag == name]


@pytest.fixture
def run(tmp_path):
    return write_run(tmp_path / "run")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def page_of(stackmill, tmp_path, *arguments):
    stackmill("convert", *arguments, "-o", tmp_path / "page.html")
    return Page(tmp_path / "page.html")


def test_the_folder_holds_what_convert_writes(stackmill, run, tmp_path):
    stackmill("report", run, "-o", tmp_path / "new/report")
    written = contents(tmp_path / "new/report")
    assert set(written) == FILES
    for name in FILES - {"index.html", "report.css", "runs.json"}:
        stackmill("convert", run, "-o", tmp_path / name)
        assert (tmp_path / name).read_bytes() == written[name], name


@pytest.mark.parametrize(
    "names, sections",
    [
        ("", "overview timeline flame-graph methods gc counters threads inputs"),
        ("profile.hpl", "overview timeline flame-graph methods threads inputs"),
        ("gc.log", "overview timeline flame-graph gc inputs"),
        ("jstat.txt", "overview timeline counters inputs"),
    ],
)
def test_sections_follow_the_inputs(stackmill, run, tmp_path, names, sections):
    stackmill("report", run / names, "-o", tmp_path / "report")
    page = Page(tmp_path / "report/index.html")
    assert page.sections == sections.split()
    ids = [attributes["id"] for _, attributes in page.elements if "id" in attributes]
    assert len(ids) == len(set(ids))
    for link in page.all("a"):
        assert link["href"][1:] in ids or (tmp_path / "report" / link["href"]).is_file()


def test_stacks_without_times_have_no_timeline(stackmill, tmp_path):
    (tmp_path / "in.collapsed").write_text("a;b 3\na;c 1\n")
    page = page_of(stackmill, tmp_path, tmp_path / "in.collapsed")
    assert page.sections == ["overview", "flame-graph", "methods", "inputs"]


def test_only_the_single_file_has_its_style_inside(stackmill, run, tmp_path):
    single = page_of(stackmill, tmp_path, run)
    addresses = [a[key] for _, a in single.elements for key in ("href", "src") if key in a]
    assert all(address.startswith(("#", "data:,")) for address in addresses)
    assert not re.search(r"url\(|@import", (tmp_path / "page.html").read_text())
    stackmill("report", run, "-o", tmp_path / "report")
    linked = Page(tmp_path / "report/index.html")
    assert linked.all("link") == [{"rel": "stylesheet", "href": "report.css"}]
    assert not linked.all("style") and not any("style" in a for _, a in linked.elements)


def test_the_same_inputs_give_the_same_bytes_anywhere(stackmill, run, tmp_path):
    flags = "CommandLine flags: -Dpassword=hunter2 -XX:+PrintGC -XX:HeapDumpPath=/home/me/dumps\n"
    pause = "1.000: [GC (Allocation Failure)  4096K->1024K(8192K), 0.0100000 secs]\n"
    (run / "old.log").write_text(flags + pause)
    shutil.copytree(run, tmp_path / "elsewhere/run")
    stackmill("report", run, "-o", tmp_path / "one")
    other = {**os.environ, "TZ": "Asia/Tokyo", "LC_ALL": "de_DE.UTF-8"}
    stackmill("report", "run", "-o", "../two", cwd=tmp_path / "elsewhere", env=other)
    assert contents(tmp_path / "one") == contents(tmp_path / "two")
    host = socket.gethostname()
    secrets = [str(tmp_path), "hunter2", "/home/me"] + [host] * (len(host) > 7)
    for name, content in contents(tmp_path / "one").items():
        assert not [secret for secret in secrets if secret.encode() in content], name


RHINO = "org.mozilla.javascript.gen."


@pytest.mark.parametrize(
    "frame, shown",
    [
        ("/home/secret/My Libs/libfast.so", "libfast.so"),
        ("[/home/secret/libfast.so]", "[libfast.so]"),
        ("/home/secret/libz.so.1.inflate", "libz.so.1.inflate"),
        ("C:\\Users\\secret\\fast.dll", "fast.dll"),
        ("/home/secret/bin/server", "server"),
        ("/home/secret/app.js_[j]", "app.js"),
        ("/home/secret/shop.py:total:12", "shop.py:total:12"),
        ("total (/home/secret/shop.py:12)", "total (shop.py:12)"),
        ("JS:*total file:///home/secret/shop.js:3", "JS:*total file://shop.js:3"),
        ("\\\\secret\\share\\fast.dll", "fast.dll"),
        ("Money::operator/(long)", "Money::operator/(long)"),
        ("fetch https://shop.example/a/b", "fetch https://shop.example/a/b"),
        ("GET /shop/index.html", "GET /shop/index.html"),
        ("net/http.Serve", "net/http.Serve"),
        (RHINO + "file__home_secret_cart_js_1._c_add_1", RHINO + "cart_js_1._c_add_1"),
        (RHINO + "_data_secret_run_7.call", RHINO + "run_7.call"),
        (RHINO + "C__Users_secret_a_js_2_eval__3.call", RHINO + "a_js_2_eval__3.call"),
        (RHINO + "my_cart_js_1.call", RHINO + "my_cart_js_1.call"),
        ("_home_secret_views_show_gsp$_run_closure1.doCall", "show_gsp$_run_closure1.doCall"),
        ("home.secret.lib.cart.RUBY$method$add$0", "cart.RUBY$method$add$0"),
        ("org.apache.jsp.home._home_jsp._jspService", "org.apache.jsp.home._home_jsp._jspService"),
    ],
)
def test_no_file_of_a_report_has_the_folders_in_a_frames_name(stackmill, tmp_path, frame, shown):
    stacks = tmp_path / "stacks.txt"
    stacks.write_text(f"a.B.main;{frame} 3\na.B.main 1\n")
    page = page_of(stackmill, tmp_path, stacks, "--baseline", stacks)
    assert f"75.0%{shown}" in page.text
    assert "secret" not in (tmp_path / "page.html").read_text()
    stackmill("report", stacks, "-o", tmp_path / "report")
    files = contents(tmp_path / "report")
    files["md"] = stackmill("convert", stacks, "--format=md", "-o-", text=False).stdout
    files["check"] = stackmill(
        "check", stacks, "--max-share=x=99%", "--format=json", text=False
    ).stdout
    files["profile.pb.gz"] = gzip.decompress(files["profile.pb.gz"])
    assert [name for name in files if b"secret" in files[name]] == []
    assert stackmill.collapsed(tmp_path / "report") == {f"a.B.main;{shown}": 3, "a.B.main": 1}
    assert stackmill.collapsed(stacks)["a.B.main;" + frame.removesuffix("_[j]")] == 3


def test_a_reports_pprof_file_names_no_source_folder(stackmill, corpus, tmp_path):
    source = corpus / "pprof/go-sample.cpu.pb.gz"
    folder = re.search(rb"(/\w+/\w+/)[\w/]+\.go", gzip.decompress(source.read_bytes()))[1]
    stackmill("report", source, "-o", tmp_path)
    written = gzip.decompress((tmp_path / "profile.pb.gz").read_bytes())
    assert folder not in written and b".go" in written


def test_top_sets_the_length_of_the_gc_tables(stackmill, run):
    assert "by kind (the largest 1 of 2)" in stackmill("summary", run, "--top=1").stdout


def test_writing_again_replaces_only_our_files(stackmill, run, tmp_path):
    report = tmp_path / "report"
    stackmill("report", run, "-o", report)
    (report / "notes.txt").write_text("mine")
    stackmill("report", run / "gc.log", "-o", report)
    assert set(contents(report)) == FILES | {"notes.txt"}
    assert "cpu" not in json.loads((report / "summary.json").read_text())["metrics"]
    (tmp_path / "levels.txt").write_text(GAUGES)
    stackmill("report", tmp_path / "levels.txt", "-o", report)
    assert set(contents(report)) == FILES - STACK_FILES | {"notes.txt"}
    assert (report / "notes.txt").read_text() == "mine"


def test_a_report_without_stacks_leaves_a_strangers_flame_graph(stackmill, tmp_path):
    (tmp_path / "levels.txt").write_text(GAUGES)
    (tmp_path / "flamegraph.svg").write_text("mine")
    stackmill("report", tmp_path / "levels.txt", "-o", tmp_path)
    assert (tmp_path / "flamegraph.svg").read_text() == "mine"


@pytest.mark.parametrize("inside", ["", "a-report", "z/report"])
def test_a_report_within_its_own_input_is_not_read_again(stackmill, run, inside):
    expected = stackmill.summary(run)
    stackmill("report", run, "-o", run / inside)
    first = contents(run / inside)
    assert stackmill("report", run, "-o", run / inside).stderr == ""
    assert contents(run / inside) == first
    found = stackmill.summary(run)
    for name, metric in expected["metrics"].items():
        assert found["metrics"][name] | {"excluded": 0} == metric
    assert (found["gc"], found["counters"]) == (expected["gc"], expected["counters"])
    Log().add("new.Run.main", count=5).save(run / "profile.hpl")
    stackmill("report", run, "-o", run / inside)
    assert (run / inside / "profile.collapsed").read_text() == "new.Run.main 5\n"


@pytest.mark.parametrize("order", [None, sorted, lambda names: sorted(names, reverse=True)])
def test_a_report_as_an_input_counts_once(stackmill, run, tmp_path, order):
    given = tmp_path / "report"
    stackmill("report", run, "-o", given)
    Log().add("extra.Log.main", count=7).save(given / "extra.hpl")
    if order:
        with zipfile.ZipFile(tmp_path / "artifact.zip", "w") as archive:
            for name in order(os.listdir(given)):
                archive.write(given / name, f"report/{name}")
        given = tmp_path / "artifact.zip"
    assert stackmill.collapsed(given) == {**stackmill.collapsed(run), "extra.Log.main": 7}
    assert stackmill("summary", given).stderr == ""


def test_files_with_a_reports_names_are_read_if_no_report_wrote_them(stackmill, tmp_path):
    (tmp_path / "own").mkdir()
    (tmp_path / "own/profile.collapsed").write_text("a;b 3\n")
    (tmp_path / "own/index.html").write_text("<!DOCTYPE html><title>Mine</title>\n")
    stackmill("convert", "-", "-o", tmp_path / "own/profile.pb.gz", input="a;c 4\n")
    for given in tmp_path / "own", shutil.make_archive(tmp_path / "own", "gztar", tmp_path / "own"):
        assert stackmill.collapsed(given) == {"a;b": 3, "a;c": 4}


def test_a_report_never_overwrites_its_input(stackmill, run, tmp_path):
    stackmill("report", run, "-o", tmp_path / "report")
    before = contents(tmp_path / "report")
    result = stackmill("report", tmp_path / "report", "-o", tmp_path / "report", status=2)
    assert "would overwrite the input" in result.stderr
    assert contents(tmp_path / "report") == before


@pytest.mark.parametrize("option", ["--simple", "--signatures", "--reverse"])
def test_how_a_report_shows_stacks_does_not_change_it_as_a_baseline(stackmill, tmp_path, option):
    (tmp_path / "stacks").write_text("app.Main.main;app.Work.run 9000\napp.Main.main 1000\n")
    stackmill("report", tmp_path / "stacks", option, "-o", tmp_path / "last")
    assert stackmill.collapsed(tmp_path / "last") == stackmill.collapsed(tmp_path / "stacks")


def test_a_filter_on_simple_names_holds_for_all_files(stackmill, tmp_path):
    (tmp_path / "stacks").write_text("app.Main.main;app.Work.run 9000\napp.Main.main 1000\n")
    stackmill("report", tmp_path / "stacks", "--simple", "-I", "^Work", "-o", tmp_path / "last")
    assert stackmill.collapsed(tmp_path / "last") == {"Main.main;Work.run": 9000}


def test_a_comparison_leads_and_its_folder_is_the_next_baseline(stackmill, run, tmp_path):
    stackmill("report", write_run(tmp_path / "old", seed=2), "-o", tmp_path / "last")
    stackmill("report", run, "--baseline", tmp_path / "last", "-o", tmp_path / "next")
    sections = Page(tmp_path / "next/index.html").sections
    assert sections[:3] == ["comparison", "difference", "overview"]
    assert stackmill.collapsed(tmp_path / "next") == stackmill.collapsed(run)


@pytest.mark.parametrize(
    "outputs, message",
    [
        ([], "give one folder"),
        (["-o", "a", "-o", "b"], "give one folder"),
        (["-o", "-"], "for one file, use"),
        (["-o", "page.html"], "for one file, use"),
        (["-o", "run/gc.log"], "a file has its name"),
    ],
)
def test_a_bad_output_is_refused(stackmill, run, tmp_path, outputs, message):
    assert message in stackmill("report", run, *outputs, cwd=tmp_path, status=2).stderr
    assert os.listdir(tmp_path) == ["run"]


def test_names_stay_text(stackmill, tmp_path):
    log = Log()
    for i, name in enumerate(HOSTILE):
        log.add("a.B.run", name, at=i)
    log.save(tmp_path / "<b>.hpl")
    stackmill("report", tmp_path / "<b>.hpl", "--title", HOSTILE[0], "-o", tmp_path / "report")
    page = Page(tmp_path / "report/index.html")
    assert len(page.all("script")) == 2 and not page.all("img")
    assert all(name in page.text for name in [*HOSTILE, "<b>.hpl"])
    markdown = re.sub(r"(?<!\\)`[^`\n]*`|<!---->", "", (tmp_path / "report/summary.md").read_text())
    assert "bold" in markdown and not re.search(r"<|(?<!\\)[\[`]|\*\*bold", markdown)


def test_untied_clocks_are_apart_until_an_offset_ties_them(stackmill, run, tmp_path):
    (run / "gc.log").write_text(gc_log([(1, 5), (9, 7)], dated=False))
    inputs = [run / "profile.hpl", run / "gc.log"]
    tracks = lambda page: [a for a in page.all("figure") if a.get("class") == "track"]  # noqa: E731
    apart = page_of(stackmill, tmp_path, *inputs)
    assert len(tracks(apart)) == 2 and "it counts JVM uptime" in apart.text
    assert len(tracks(page_of(stackmill, tmp_path, *inputs, "--offset", "gc.log=0s"))) == 1


def test_thinning_keeps_a_lone_peak(stackmill, tmp_path):
    pauses = [(i / 10, 40 if i == 12_345 else 2) for i in range(1, 20_000)]
    (tmp_path / "gc.log").write_text(gc_log(pauses))
    page = page_of(stackmill, tmp_path, tmp_path / "gc.log")
    lane = page.elements.index(
        ("figure", next(a for a in page.all("figure") if "data-readings" in a))
    )
    drawn = [a["d"] for tag, a in page.elements[lane:] if tag == "path" and "M" in a["d"]]
    bars = max(drawn[:8], key=lambda d: d.count("Z"))
    corners = [(float(x), float(y)) for x, y in re.findall(r"[ML]([\d.]+) ([\d.]+)", bars)]
    x, y = min(corners, key=lambda corner: corner[1])
    assert x == pytest.approx(1000 * 1234.5 / 2000, abs=4) and y < 10
    assert len(corners) < 5000


def test_a_counter_that_never_changes_is_not_drawn(stackmill, tmp_path):
    (tmp_path / "jstat.txt").write_text(jstat(5))
    page = page_of(stackmill, tmp_path, tmp_path / "jstat.txt")
    charts = {a["aria-label"].split(" over")[0] for a in page.all("svg") if "aria-label" in a}
    assert charts == {
        "Eden used",
        "Old generation used",
        "Young collections",
        "GC time",
        "Young GC time",
    }


def test_the_totals_reconcile(stackmill, tmp_path):
    log = Log().add("a.B.kept", at=0, count=5).add(-5, at=1, count=2)
    log.add("a.B.noise", at=1, count=3).add("a.B.late", at=9, count=4).save(tmp_path / "in.hpl")
    page = page_of(stackmill, tmp_path, tmp_path / "in.hpl", "-X", "noise", "--to", "5s")
    assert "cpu14 samples04 samples3 samples7 samples2 samples0" in page.text


def test_the_demo_falls_back_to_its_recording(stackmill, tmp_path):
    (tmp_path / "bin").mkdir()
    for tool in "bash", "dirname", "mktemp", "rm":
        (tmp_path / "bin" / tool).symlink_to(shutil.which(tool))
    command = [ROOT / "tools/demo.sh", stackmill, tmp_path / "demo"]
    environment = {**os.environ, "PATH": str(tmp_path / "bin")}
    result = subprocess.run(command, env=environment, check=True, capture_output=True, text=True)
    assert "bundled recording" in result.stdout and result.stderr == ""
    assert f"Open {tmp_path}/demo/index.html" in result.stdout
    assert 'held by "indexer", in shop.Catalogue.rebuildIndex' in " ".join(result.stdout.split())
    assert set(contents(tmp_path / "demo")) == FILES
    assert {"timeline", "methods", "gc", "stalls"} <= set(
        Page(tmp_path / "demo/index.html").sections
    )

"""--baseline: matching, bases, where changes arise, and the outputs."""

import csv
import io
import re
import shutil
import subprocess
import xml.etree.ElementTree as ElementTree

import pytest
from runs import baselines, write_run
from hpl_log import Log

BEFORE = {"A.main;A.serve;A.parse": 1000, "A.main;A.serve;A.render": 8000, "A.main;A.old": 1000}
AFTER = {"A.main;A.serve;A.parse": 4000, "A.main;A.serve;A.render": 15000, "A.main;A.new": 1000}


@pytest.fixture
def pair(tmp_path):
    before = write_run(tmp_path / "before.txt", BEFORE)
    return write_run(tmp_path / "after.txt", AFTER), "--baseline", before


@pytest.fixture
def compare(stackmill, tmp_path):
    def run(before, after, *options):
        old, new = write_run(tmp_path / "old", before), write_run(tmp_path / "new", after)
        summary = stackmill.summary(new, "--baseline", old, *options)
        return summary["comparison"]["metrics"]["samples"]

    return run


def names(methods):
    return [method["name"] for method in methods]


def by_name(changes):
    return {method["name"]: method for method in changes["methods"]}


def two_counts(stackmill, *arguments):
    lines = stackmill("convert", *arguments, "--format=collapsed", "-o-").stdout.splitlines()
    assert lines == sorted(lines)
    rows = (line.rsplit(" ", 2) for line in lines)
    return {stack: (float(before), float(after)) for stack, before, after in rows}


def test_shares_are_the_default_and_new_and_removed_code_shows(compare):
    changes = compare(BEFORE, AFTER)
    methods = by_name(changes)
    assert changes["unit"] == "percent"
    assert methods["A.parse"]["self"] == {
        **{"before": 10, "after": 20, "change": 10, "ratio": 2},
        **{"weight_before": 1000, "weight_after": 4000},
    }
    assert methods["A.serve"]["total"]["change"] == pytest.approx(5)
    assert methods["A.new"]["total"]["ratio"] is None and methods["A.old"]["total"]["ratio"] == 0
    assert names(changes["grown"]) == ["A.parse", "A.new"]
    assert names(changes["shrunk"]) == ["A.old", "A.render"]


def test_absolute_weights_are_per_run(stackmill, pair):
    for extra in (), pair[1:]:
        comparison = stackmill.summary(*pair, *extra, "--compare=absolute")["comparison"]
        parse = by_name(comparison["metrics"]["samples"])["A.parse"]["total"]
        assert (comparison["basis"], parse["before"], parse["ratio"]) == ("absolute", 1000, 4)


@pytest.mark.parametrize("form", ["text", "md", "html"])
def test_documents_lead_with_the_change_and_say_what_is_compared(stackmill, pair, form):
    text = stackmill("convert", *pair, "--format", form, "-o-").stdout
    assert "shares of each side" in text and "2.00×" in text and "removed" in text
    assert text.index(" most: from ") < text.index("Self %")
    absolute = stackmill("convert", *pair, "--compare=absolute", "--format", form, "-o-").stdout
    assert "absolute weights" in absolute and "4.00×" in absolute


def test_csv_holds_the_changes(stackmill, pair):
    rows = csv.DictReader(io.StringIO(stackmill("convert", *pair, "--format=csv", "-o-").stdout))
    parse = next(row for row in rows if row["method"] == "A.parse")
    assert (float(parse["total_before"]), float(parse["self_change"])) == (10, 10)


def test_the_folder_of_a_library_does_not_matter(compare):
    before, after = ({f"a.B.run;/tmp/jni{n}/libfast.so": 5, "a.B.run": 5} for n in (1, 2))
    assert names(compare(before, after)["methods"]) == ["a.B.run", "libfast.so"]


def test_any_other_path_tells_frames_apart(compare):
    shop, admin = "a.B.run;GET /shop/index.html", "a.B.run;GET /admin/index.html"
    changes = compare({shop: 900, admin: 100}, {shop: 100, admin: 900})
    assert names(changes["grown"]) == ["GET /admin/index.html"]


def test_lambdas_tiers_and_thread_ids_do_not_matter(stackmill, compare, tmp_path):
    before = {
        "[main tid=1];a/B.run_[j];a/B$$Lambda$14/1831932724.get_[i]": 5,
        "[tid=7];a/B.call": 5,
    }
    after = {"[main tid=9];a.B.run_[0];a.B$$Lambda/0x00007f01.get_[j]": 5, "[tid=8];a.B.call": 5}
    changes = compare(before, after)
    assert changes["grown"] == changes["shrunk"] == []
    stacks = two_counts(stackmill, tmp_path / "new", "--baseline", tmp_path / "old", "--threads")
    assert stacks == {"[main];a.B.run;a.B$$Lambda.get": (5, 5), "[unnamed thread];a.B.call": (5, 5)}
    plain = write_run(tmp_path / "plain", {"a.B.call": 3})
    assert two_counts(stackmill, plain, "--baseline", tmp_path / "old")["a.B.call"] == (5, 3)


@pytest.mark.parametrize(
    "before, after, origins",
    [
        pytest.param({"m;a;b;c": 10}, {"m;a;b;c": 30}, ["c"], id="the end of a chain"),
        pytest.param(
            {"m;a;x": 10, "m;a;y": 10}, {"m;a;x": 30, "m;a;y": 25}, ["x", "y"], id="two at once"
        ),
        pytest.param(
            {"m;a;lib": 10, "m;b;lib": 10},
            {"m;a;lib": 20, "m;b;lib": 20},
            ["lib"],
            id="a callee that is slower for all",
        ),
        pytest.param(
            {"m;a;lib": 10, "m;b;lib": 80},
            {"m;a;lib": 30, "m;b;lib": 80},
            ["a"],
            id="a caller that calls more",
        ),
        pytest.param(
            {f"m;a;leaf{i}": 1 for i in range(20)},
            {f"m;a;leaf{i}": 2 for i in range(20)},
            ["a"],
            id="spread over many callees",
        ),
        pytest.param(
            {"m;r;s;r;s;x": 5, "m;r": 9}, {"m;r;s;r;s;x": 25, "m;r": 9}, ["x"], id="recursion"
        ),
    ],
)
def test_a_change_is_named_where_it_arises(compare, before, after, origins):
    rest = {"m;other": 100}
    assert names(compare(before | rest, after | rest, "--compare=absolute")["grown"]) == origins
    assert names(compare(after | rest, before | rest, "--compare=absolute")["shrunk"]) == origins


def test_collapsed_output_has_two_counts(stackmill, pair):
    measured = {stack: (BEFORE.get(stack, 0), AFTER.get(stack, 0)) for stack in BEFORE | AFTER}
    assert two_counts(stackmill, *pair) == measured
    assert "absolute weights" in stackmill("convert", *pair, "--format=collapsed", "-o-").stderr
    scaled = {stack: (2 * before, after) for stack, (before, after) in measured.items()}
    assert two_counts(stackmill, *pair, "--compare=share") == scaled


def test_flamegraph_pl_reads_the_two_counts(stackmill, pair):
    script = shutil.which("flamegraph.pl", path="/usr/bin:/usr/share/perl5/Devel/NYTProf")
    script = script or shutil.which("flamegraph.pl")
    if not script:
        pytest.skip("flamegraph.pl is not installed")
    lines = stackmill("convert", *pair, "--compare=share", "--format=collapsed", "-o-").stdout
    drawn = subprocess.run(["perl", script], input=lines, capture_output=True, text=True)
    assert re.search(r"A\.parse \(4,000 samples, 20\.00%; \+10\.00%\)", drawn.stdout), drawn.stderr


@pytest.mark.parametrize("ours, theirs", [((), ()), (("--compare=share",), ("-normalize",))])
def test_pprof_output_agrees_with_diff_base(stackmill, go_pprof, pair, tmp_path, ours, theirs):
    old, new, diff = (tmp_path / f"{name}.pb.gz" for name in ("old", "new", "diff"))
    stackmill("convert", pair[2], "-o", old)
    stackmill("convert", pair[0], "-o", new)
    stackmill("convert", *pair, *ours, "-o", diff)

    def table(*arguments):
        top = go_pprof("-top", "-nodefraction=0", *arguments)
        return top[top.index("Showing nodes") :]

    assert table(diff) == table(f"-diff_base={old}", *theirs, new)
    assert re.search(r"-1000 .* A\.old", table(diff))


def test_the_flame_graph_keeps_removed_code(stackmill, pair):
    svg = ElementTree.fromstring(stackmill("convert", *pair, "--format=svg", "-o-").stdout)
    titles = [title.text for title in svg.iterfind(".//{*}title")]
    assert any("A.old" in title and "removed" in title for title in titles)


def test_filters_apply_to_both_sides(compare):
    changes = compare(BEFORE, AFTER, "-I", "serve")
    assert (changes["before"]["total"], changes["after"]["total"]) == (9000, 19000)


def test_a_report_with_a_baseline_is_the_next_baseline(stackmill, pair, tmp_path):
    stackmill("report", *pair, "-o", tmp_path / "report")
    assert "A.old" in (tmp_path / "report/flamegraph.svg").read_text()
    archive = shutil.make_archive(tmp_path / "artifact", "zip", tmp_path / "report")
    for baseline in tmp_path / "report", archive:
        stacks = two_counts(stackmill, pair[0], *baselines([baseline]))
        assert stacks == {stack: (count, count) for stack, count in AFTER.items()}


def test_a_baseline_may_come_from_a_pipe(stackmill, pair):
    summary = stackmill.summary(pair[0], "--baseline", "-", input=pair[2].read_text())
    assert summary["comparison"]["metrics"]["samples"]["before"]["total"] == 10000


def test_mistakes_are_errors(stackmill, pair, tmp_path):
    for arguments, message in [
        (("-", "--baseline", "-"), "only once"),
        ((pair[0], "--compare=share"), "needs a --baseline"),
        ((*pair, "--compare=per-second"), "does not say how long"),
        ((pair[0], "--baseline", tmp_path / "absent"), "absent: cannot open"),
        ((*pair, "--format=collapsed", "-o", pair[2]), "would overwrite"),
    ]:
        assert message in stackmill("summary", *arguments, status=2).stderr


def timed_run(path, start, seconds, per_second):
    """Two seconds of warming up, and then work."""
    log = Log()
    for tick in range(seconds * per_second + 1):
        stack = "a.B.warm" if tick < 2 * per_second else f"a.B.work:{start + 1}"
        log.add(stack, at=start + tick / per_second)
    return log.save(path)


def test_weights_per_second(stackmill, tmp_path):
    old, new = timed_run(tmp_path / "old", 0, 10, 10), timed_run(tmp_path / "new", 99, 20, 30)
    summary = stackmill.summary(new, "--baseline", old, "--compare=per-second", "--lines")
    changes = summary["comparison"]["metrics"]["cpu"]
    work = by_name(changes)["a.B.work"]["total"]
    assert changes["unit"] == "samples/s"
    assert (work["before"], work["after"]) == pytest.approx((81 / 10, 541 / 20))


def test_from_drops_the_warm_up_of_every_run(stackmill, tmp_path):
    runs = [timed_run(tmp_path / f"run{i}", 100 * i, 10, 10) for i in range(4)]
    stacks = two_counts(stackmill, *runs[:2], *baselines(runs[2:]), "--from=2s")
    assert stacks == {"a.B.work": (162, 162)}


def test_a_report_of_a_window_keeps_its_length(stackmill, tmp_path):
    run = timed_run(tmp_path / "run", 0, 10, 10)
    stackmill("report", run, "--from=2s", "-o", tmp_path / "report")
    options = ["--baseline", tmp_path / "report", "--from=2s", "--compare=per-second"]
    changes = stackmill.summary(run, *options)["comparison"]["metrics"]["cpu"]
    assert changes["before"] == changes["after"] and changes["after"]["duration_s"] == 8


def test_formats_match_each_other(stackmill, tmp_path):
    log = timed_run(tmp_path / "run.hpl", 0, 10, 10)
    for name in "run.pb.gz", "run.collapsed":
        stackmill("convert", log, "-o", tmp_path / name)
        for after, before in (log, tmp_path / name), (tmp_path / name, log):
            stacks = two_counts(stackmill, after, "--baseline", before)
            assert stacks == {"a.B.warm": (20, 20), "a.B.work": (81, 81)}

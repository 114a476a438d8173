"""Naming, filtering and time options, and the command line itself."""

import csv
import io
import json
import os
import re

import pytest
from hpl_log import Log, frame, head, method, random_log


@pytest.fixture
def shop(tmp_path):
    log = Log()
    log.add("app.Shop.main:3;app.Shop.price:10;java.util.Map.get:7", "main", at=1, count=4)
    log.add("app.Shop.main:3;app.Shop.price:11;app.Shop.price:10", "main", at=0, count=2)
    log.add("app.Pool.run;java.util.Map.get:7", "pool-1", at=2)
    log.add(-2, "pool-1", at=91)
    return log.save(tmp_path / "shop.hpl")


@pytest.mark.parametrize(
    "options, total",
    [
        (["-I", "price"], 6),
        (["-I", "Pool", "--include", "GC_"], 2),
        (["-X", r"^java\."], 3),
        (["-I", "price", "-X", "Map"], 2),
        (["--simple", "-I", r"java\.util"], 5),
        (["--lines", "-I", "price:11"], 2),
        (["--thread", "^pool"], 2),
        (["--thread", "^pool", "--thread", "ai"], 8),
        (["--from", "1s"], 6),
        (["--to", "1s"], 2),
        (["--from", "1s", "--to", "1001ms"], 4),
        (["--from", "1m30s"], 1),
        (["--from", "2023-11-14T22:13:22Z"], 2),
        (["--to", "2023-11-14T23:13:22+01:00"], 6),
        (["--offset", "shop.hpl=2030-01-01T00:00:00Z", "--to", "2030-01-01T00:00:01Z"], 2),
    ],
)
def test_what_a_filter_leaves_out_is_counted(stackmill, shop, options, total):
    cpu = stackmill.summary(shop, *options)["metrics"]["cpu"]
    assert (cpu["total"], cpu["filtered"]) == (total, 8 - total)
    assert sum(stackmill.collapsed(shop, *options).values()) == total


def test_a_window_counts_from_the_first_event_of_all_inputs(stackmill, shop, tmp_path):
    earlier = bytes(Log().add("a.B.early", at=-10))
    stacks = stackmill.collapsed(shop, "-", "--to", "10500ms", input=earlier, text=False)
    assert stacks == {"a.B.early": 1, "app.Shop.main;app.Shop.price;app.Shop.price": 2}


def test_a_window_cannot_apply_without_times(stackmill, shop, tmp_path):
    untimed = Log().add("a.B.old", at=None).save(tmp_path / "old.hpl")
    assert "no times" in stackmill("summary", untimed, "--from", "1s", status=2).stderr
    assert "old.hpl: it has no times" in stackmill("summary", untimed, shop, "--from=1s").stderr


def test_an_empty_result_is_a_warning(stackmill, shop):
    assert "leave nothing" in stackmill("summary", shop, "-I", "nowhere").stderr


def test_reverse_keeps_the_thread_as_the_root(stackmill, shop):
    assert stackmill.collapsed(shop, "--reverse", "-t", "--simple", "--thread", "pool") == {
        "[pool-1];Map.get;Pool.run": 1,
        "[pool-1];[GC_active]": 1,
    }


def test_total_counts_a_recursive_method_once(stackmill, shop):
    assert stackmill.summary(shop, "--top", "2")["metrics"]["cpu"]["top"] == [
        {"name": "java.util.Map.get", "self": 5, "total": 5},
        {"name": "app.Shop.price", "self": 2, "total": 6},
    ]


@pytest.mark.parametrize(
    "owner, normal, simple",
    [
        ("a/B$$Lambda$1.559450121", "a.B$$Lambda", "B$$Lambda$1.559450121"),
        ("a/B$$Lambda$7.0x00007f43", "a.B$$Lambda", "B$$Lambda$7.0x00007f43"),
        ("a/B$$Lambda.0x00007faa", "a.B$$Lambda", "B$$Lambda.0x00007faa"),
        ("com/sun/proxy/$Proxy12", "jdk.proxy.$Proxy", "$Proxy12"),
        ("jdk/proxy2/$Proxy3", "jdk.proxy.$Proxy", "$Proxy3"),
        ("r/GeneratedMethodAccessor9", "r.GeneratedMethodAccessor", "GeneratedMethodAccessor9"),
        ("a/Form$MH.0x0000000800c0", "a.Form$MH", "Form$MH.0x0000000800c0"),
        ("a/B$$EnhancerByCGLIB$$1f2e", "a.B$$EnhancerByCGLIB", "B$$EnhancerByCGLIB$$1f2e"),
        ("a/v2/Base64$1", "a.v2.Base64$1", "Base64$1"),
    ],
)
def test_generated_class_names(stackmill, owner, normal, simple):
    log = dict(input=head(1) + frame(1) + method(1, f"L{owner};", "lambda$m$0"), text=False)
    assert stackmill.collapsed("-", "--norm", **log) == {f"{normal}.lambda$m$0": 1}
    assert stackmill.collapsed("-", "--simple", **log) == {f"{simple}.lambda$m$0": 1}


def test_names_stay_text_in_every_form_of_summary(stackmill, tmp_path):
    log = tmp_path / "odd.hpl"
    log.write_bytes(head(1) + frame(1) + method(1, "L=cmd;", '"x",|`<b>[a](b)\x1b[2J\n'))
    assert "\x1b" not in stackmill("summary", log).stdout
    (row,) = csv.DictReader(io.StringIO(stackmill("summary", log, "--table", "methods").stdout))
    assert (row["method"], row["self"]) == ('\'=cmd."x",|`<b>[a](b)␛[2J␊', "1")
    markdown = stackmill("summary", log, "--format", "md").stdout
    assert r'\=cmd."x",\|\`&lt;b&gt;\[a\](b)␛\[2J␊ |' in markdown


def test_the_same_inputs_give_the_same_bytes_anywhere(stackmill, tmp_path):
    names = ["o.pb.gz", "o.pb", "o.folded", "o.json", "o.md", "o.csv"]
    results = []
    for place, zone in (("here", "UTC"), ("there", "Asia/Kolkata")):
        (tmp_path / place).mkdir()
        log = random_log(5).save(tmp_path / place / "profile.hpl")
        environment = {**os.environ, "TZ": zone, "LC_ALL": "C" if zone == "UTC" else "de_DE.UTF-8"}
        stackmill("convert", log, *(f"-o{tmp_path / place / n}" for n in names), env=environment)
        results.append([(tmp_path / place / name).read_bytes() for name in names])
    assert results[0] == results[1]
    assert json.loads(results[0][3])["metrics"]["cpu"]["total"] == 300


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["covnert"], "did you mean 'convert'?"),
        (["convert", "--revrse"], "did you mean --reverse?"),
        (["convert", "--sig"], "did you mean --signatures?"),
        (["convert", "-output", "x.svg"], "did you mean --output?"),
        (["convert", "--format", "colapsed"], "did you mean 'collapsed'?"),
        (["convert", "--json"], "convert has no option --json"),
        (["convert", "--lines=yes"], "--lines takes no value"),
        (["convert", "--title"], "--title needs a value"),
        (["convert", "--from", "90"], "--from '90': expected a duration"),
        (["convert", "--width", "wide"], "--width 'wide': expected"),
        (["convert", "-I", "a(b"], "--include 'a(b': character 3"),
        (["convert", "shop.hpl"], "no output is given"),
        (["convert", "-o", "x.json"], "no INPUT"),
        (["convert", "shop.hpl", "-o", "-"], "needs --format"),
        (["convert", "shop.hpl", "-o", "x.doc"], "x.doc: its ending names no format"),
        (["convert", "shop.hpl", "-o", "x.md", "--format", "json"], "another format"),
        (["summary", "shop.hpl", "--metric", "alloc"], "no metric 'alloc'; they have cpu"),
        (["summary", "shop.hpl", "--from", "2s", "--to", "1s"], "must be earlier"),
        (["summary", "shop.hpl", "--offset", "gc.log=1s"], "gc.log"),
    ],
)
def test_a_mistake_is_named(stackmill, shop, arguments, message):
    assert message in stackmill(*arguments, status=2, cwd=shop.parent).stderr


def test_help(stackmill):
    assert re.fullmatch(r"stackmill \d+\.\d+\.\d+\n", stackmill("--version").stdout)
    overview = stackmill("--help").stdout
    assert stackmill(status=2).stderr == overview
    commands = re.findall(r"^  (\w+)", overview.split("Commands:\n")[1].split("\n\n")[0], re.M)
    assert {"convert", "summary"} <= set(commands)
    for command in commands:
        text = stackmill(command, "--help").stdout
        assert text == stackmill("help", command).stdout
        assert f"stackmill {command}" in text.split("Examples:")[1]


def test_a_gc_log_without_pauses_says_why_it_has_no_stacks(stackmill):
    cycle = "[1.0s][info][gc] GC(0) Garbage Collection (Warmup) 52M(10%)->16M(3%)\n"
    for log, cause in ((cycle, "does not give its"), ("[0.1s][info][gc] Using G1\n", "has no")):
        result = stackmill("convert", "-", "--format=svg", "-o-", input=log, status=2)
        assert f"the GC log {cause} pauses" in result.stderr

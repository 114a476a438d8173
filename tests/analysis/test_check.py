"""stackmill check: its rules, its rules file and its outputs."""

import json
import xml.etree.ElementTree as ElementTree

import jsonschema
import pytest
from runs import write_run
from hpl_log import Log, fact

STACKS = {"a.B.main;a.B.parse;a.C.match": 20, "a.B.main;a.B.parse": 5, "a.B.main;a.B.<init>": 75}


@pytest.fixture
def stacks(tmp_path):
    return write_run(tmp_path / "stacks.txt", STACKS)


def test_a_line_per_rule_and_status_1_on_a_failure(stackmill, stacks):
    rules = ["--max-share=parse|match=25%", "--max-share=match=19.999%", "--max-share=absent=0%"]
    assert stackmill("check", stacks, *rules, status=1).stdout.splitlines() == [
        "PASS  max-share parse|match: 25% of samples, limit 25%",
        "FAIL  max-share match: 20% of samples, limit 19.999%",
        "PASS  max-share absent: 0% of samples, limit 0%",
        "      No frame matches the pattern.",
    ]
    stackmill("check", stacks, rules[0])
    stackmill("check", stacks, rules[0], "-X", "init", status=1)


@pytest.mark.parametrize(
    "options, message",
    [
        ([], "no rule is given"),
        (["--max-pause=1s"], "no GC log"),
        (["--max-pause-p99=1s"], "no GC log"),
        (["--min-throughput=1%"], "no GC log"),
        (["--max-counter=YGC=1"], "no counter 'YGC'"),
        (["--no-stalls"], "no timed samples"),
        (["--max-regression=3%"], "needs a --baseline"),
        (["--max-share=(=1%"], "character 1"),
        (["--max-share=parse=99%", "-X", "main"], "after the filters"),
        (["--max-share=parse=99%", "--metric=alloc"], "no metric 'alloc'"),
        (["--max-share=parse"], "expected REGEX=P%"),
        (["--max-pause=200"], "with a unit"),
        (["--min-throughput=0.95"], "% sign"),
        (["--rules=absent"], "cannot open"),
    ],
)
def test_a_rule_that_cannot_be_answered_is_status_2(stackmill, stacks, tmp_path, options, message):
    result = stackmill("check", stacks, *options, "-o", tmp_path / "out.xml", status=2)
    assert message in result.stderr and result.stdout == ""
    assert not (tmp_path / "out.xml").exists()


def test_one_run_a_side_of_weights_that_are_no_counts_is_status_2(stackmill, tmp_path):
    run = write_run(tmp_path / "run", {"a": 0.5, "b": 1.25})
    result = stackmill("check", run, "--baseline", run, "--max-regression=3%", status=2)
    assert "give several runs" in result.stderr


def wall_log():
    log = Log()
    log.parts.append(fact("event", "wall"))
    return log


def test_stalls(stackmill, tmp_path):
    log = Log()
    for tick in range(1500):
        log.add("a.B.main;a.B.spin", at=tick / 100)
    path = log.save(tmp_path / "spin.hpl")
    assert "a.B.spin" in stackmill("check", path, "--no-stalls", status=1).stdout


@pytest.mark.parametrize(
    "starts, options, verdict",
    [
        ([0, 6], [], "PASS"),
        ([0], ["--stall-after=5s"], "PASS"),
        ([0], [], "INCONCLUSIVE"),
        ([0, 3600], [], "INCONCLUSIVE"),
        ([0, 6], ["--from=4s"], "INCONCLUSIVE"),
    ],
)
def test_no_stalls_needs_a_recording_as_long_as_a_stall(
    stackmill, tmp_path, starts, options, verdict
):
    """Each file lasts six seconds, and each of its threads one."""
    for start in starts:
        log = wall_log()
        for tick in range(600):
            log.add("a.B.main;a.B.work", f"task-{start + tick // 100}", at=start + tick / 100)
        log.save(tmp_path / f"{start}.hpl")
    text = stackmill("check", tmp_path, "--no-stalls", *options).stdout
    assert text.startswith(verdict) and ("record for longer" in text) == (verdict != "PASS")
    stackmill("check", tmp_path, "--no-stalls", "--strict", *options, status=int(verdict != "PASS"))


def test_filters_apply_to_stalls_as_in_the_summary(stackmill, tmp_path):
    log = wall_log()
    for tick in range(1500):
        log.add("a.B.main;a.B.spin", at=tick / 100)
    log.add("a.B.main;a.B.exit", at=15)
    path = log.save(tmp_path / "spin.hpl")
    assert stackmill.summary(path, "-X", "spin")["stalls"] == []
    assert stackmill("check", path, "--no-stalls", "-X", "spin").stdout.splitlines() == [
        "PASS  no-stalls: 0 stalls, limit 0",
        "      The filters leave out 1 stall.",
    ]
    assert "no sample" in stackmill("check", path, "--no-stalls", "--thread=typo", status=2).stderr


def test_no_stalls_does_not_pass_on_dumps_that_cannot_show_one(stackmill, data, tmp_path):
    dump = tmp_path / "dump.txt"
    dump.write_text(
        "Full thread dump OpenJDK 64-Bit Server VM (17+35 mixed mode):\n\n"
        '"main" #1 prio=5 os_prio=0 tid=0x1 nid=0x2 runnable\n'
        "   java.lang.Thread.State: RUNNABLE\n\tat a.B.main(B.java:1)\n\n"
        "JNI global refs: 1, weak refs: 0\n"
    )
    assert stackmill("check", dump, "--no-stalls").stdout.startswith("INCONCLUSIVE")
    stackmill("check", dump, "--no-stalls", "--strict", status=1)
    late = stackmill("check", data / "dumps/console.log", "--no-stalls", "--from=1h", status=2)
    assert "no sample" in late.stderr


def test_what_a_watchdog_calls_stuck_is_counted_apart(stackmill, data):
    result = stackmill("check", data / "dumps/watchdog.log", "--no-stalls", status=1)
    assert "0 stalls, 3 that a watchdog calls stuck, limit 0" in result.stdout


RULES = "# Limits\n\nmax-share parse=25%  # why\n--max-share='a\\.C=10%'\nexclude = nothing\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_rules_file_reads_like_flags(stackmill, stacks, tmp_path, encoding, newline):
    (tmp_path / "rules").write_bytes(RULES.replace("\n", newline).encode(encoding))
    flags = stackmill("check", stacks, "--max-share=parse=25%", "--max-share=a\\.C=10%", status=1)
    assert (
        stackmill("check", stacks, "--rules", tmp_path / "rules", status=1).stdout == flags.stdout
    )


@pytest.mark.parametrize(
    "text, message",
    [
        ("\nmax-shar a=1%", "line 2: unknown rule 'max-shar'"),
        ("max-pause", "line 1: max-pause needs a value"),
        ("no-stalls false", "takes no value"),
        ("output x.xml", "unknown rule"),
        ("rules other", "unknown rule"),
        ("# nothing", "holds no rule"),
    ],
)
def test_a_bad_rules_file_names_its_line(stackmill, stacks, tmp_path, text, message):
    (tmp_path / "rules").write_text(text)
    assert message in stackmill("check", stacks, "--rules", tmp_path / "rules", status=2).stderr


@pytest.mark.parametrize("limit, status, word", [(80, 0, "passed"), (70, 1, "failed")])
def test_outputs_are_written_either_way(stackmill, stacks, tmp_path, data, limit, status, word):
    outputs = {ending: tmp_path / f"out.{ending}" for ending in ("xml", "md", "json", "html")}
    rule = f'--max-share=<init>|&"={limit}%'
    stackmill("check", stacks, rule, rule, *(f"-o{p}" for p in outputs.values()), status=status)
    suite = ElementTree.parse(outputs["xml"]).find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("1", str(status))
    assert suite.find("testcase").get("name") == f'max-share <init>|&"={limit}%'
    assert len(suite.findall("testcase/failure")) == status
    for ending in "md", "html":
        text = outputs[ending].read_text()
        assert text.index(f"Check: {word}") < text.index("Self %")
    summary = json.loads(outputs["json"].read_text())
    jsonschema.validate(
        summary, json.loads((data / "../../schema/summary.schema.json").read_text())
    )
    assert [(r["measured"], r["limit"]) for r in summary["check"]["rules"]] == [(75, limit)]


@pytest.mark.parametrize(
    "options, status, element", [([], 0, "skipped"), (["--strict"], 1, "failure")]
)
def test_inconclusive_in_junit(stackmill, stacks, options, status, element):
    arguments = [stacks, "--baseline", stacks, "--max-regression=3%", "--format=junit", *options]
    result = stackmill("check", *arguments, status=status)
    case = ElementTree.fromstring(result.stdout).find(f"testsuite/testcase/{element}")
    assert "would settle it" in case.text and result.stderr.startswith("INCONCLUSIVE")


def test_only_check_writes_junit(stackmill, stacks):
    result = stackmill("convert", stacks, "--format=junit", "-o-", status=2)
    assert "stackmill check" in result.stderr


def test_a_second_path_after_baseline_gets_a_warning(stackmill, tmp_path):
    new, first, second = (write_run(tmp_path / name, STACKS) for name in ("new", "old1", "old2"))
    result = stackmill("check", new, "--baseline", first, second, "--max-regression=3%")
    assert "old2 is read as an INPUT" in result.stderr
    assert stackmill("check", "--baseline", first, new, second, "--max-regression=3%").stderr == ""


@pytest.mark.parametrize(
    "spelling",
    ["a.B.main:12;a.B.run:3", "a/B.main(I)V_[j];a/B.run()J_[i]", "a.B.main;a.B.run(int):7"],
)
def test_lines_and_parameters_in_collapsed_names_do_not_matter(stackmill, tmp_path, spelling):
    old = write_run(tmp_path / "old", {spelling: 9000})
    new = write_run(tmp_path / "new", {"a.B.main;a.B.run": 9000})
    assert (
        "no method rose" in stackmill("check", new, "--baseline", old, "--max-regression=3%").stdout
    )
    both = stackmill("convert", new, "--baseline", old, "--format=collapsed", "-o-")
    assert both.stdout == "a.B.main;a.B.run 9000 9000\n"


@pytest.mark.parametrize("failed, verdict", [(10, "PASS"), (90, "INCONCLUSIVE")])
def test_more_failed_walks_could_hide_a_regression(stackmill, tmp_path, failed, verdict):
    old = write_run(tmp_path / "old", {"a.B.run": 10000})
    new = write_run(
        tmp_path / "new", {"a.B.run": 100 * (100 - failed), "[unknown_Java]": 100 * failed}
    )
    text = stackmill("check", new, "--baseline", old, "--max-regression=3%").stdout
    assert text.startswith(verdict) and f"walks went from 0% to {failed}.0%" in text

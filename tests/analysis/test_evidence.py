"""A rule passes only on evidence: every rule against every kind of input and loss."""

import gzip
import json
import shutil
import tarfile
import xml.etree.ElementTree as ElementTree

import pytest
from hpl2_log import Recording
from hpl_log import START, Log, fact
from report_inputs import gc_log, jstat

# What the inputs show is within each of these limits, unless their name says otherwise.
RULES = [
    "--max-pause=100ms",
    "--max-pause-p99=100ms",
    "--min-throughput=50%",
    "--max-share=slow=5%",
    "--max-regression=10%",
    "--max-counter=YGC=1000",
    "--no-stalls",
]
VERDICTS = {"pass": "P", "inconclusive": "?", "fail": "F"}


def gc(longest=20):
    return gc_log([(i, longest if i == 3 else 10) for i in range(1, 300)]).encode()


def gc_lines(first, last):
    return b"".join(gc().splitlines(keepends=True)[first:last])


def cut_gzip(data):
    packed = gzip.compress(data, compresslevel=0)
    return packed[: len(packed) * 3 // 4]


def samples(event="cpu", flawed=None, percent=0, dropped=0, seconds=15):
    """A thread that moves on each second. `flawed` is the stack of `percent` of the samples."""
    log = Recording(event)
    tag = "w" if event == "wall" else "c"
    for tick in range(seconds * 100):
        stack = flawed if tick % 100 < percent else f"a.B.main;a.B.step{tick // 100 % 3}"
        log.sample(tag, stack, at=tick / 100, state="RUNNABLE")
    return log.add("D", ord(tag), dropped) if dropped else log


def whole(log):
    return log.end().data


def timed(used=15, skewed=0, slow=0, dropped=0):
    """15 s of CPU samples, with the seconds that the process's clock and the agent tell."""
    log = samples("cpu", "a.B.main;a.B.slow", slow, dropped)
    return whole(log.add("P", log.time(15), int(used * 1e9), int(skewed * 1e9)))


def waits(*waiters, seconds=0.001):
    """Each of `waiters` is a thread and the holder of the lock that it never gets."""
    log = samples("cpu,lock")
    for number, (thread, holder) in enumerate(waiters, 1):
        log.sample("o", "a.B.enter", 0, thread=thread, at=15 - seconds, holder=holder, wait=number)
    return whole(log)


def version_1(failed=0, dropped=0, depth=2):
    log = Log()
    for tick in range(1500):
        stack = "a.B.main;" * (depth - 1) + f"a.B.step{tick // 100 % 3}"
        log.add(-5 if tick % 100 < failed else stack, at=tick / 100)
    return bytes(log) + (fact("dropped", dropped) if dropped else b"")


def dump(second):
    return (
        f"2023-11-14 22:13:{second:02}\nFull thread dump OpenJDK 64-Bit Server VM (17+35):\n\n"
        '"main" #1 prio=5 os_prio=0 tid=0x1 nid=0x2 runnable\n'
        f"   java.lang.Thread.State: RUNNABLE\n\tat a.B.step{second}(B.java:1)\n\n"
        "JNI global refs: 1, weak refs: 0\n\n"
    ).encode()


CUT = [(0, "", "[truncated]"), "a.B.deep"]
SPIN = "a.B.main;a.B.slow"
UNTIMED = b"[GC (Allocation Failure)  60M->10M(128M), 0.0100000 secs]\n"
SAFEPOINT = (
    b'[5000.000s][info][safepoint] Safepoint "A", Time since last: 1 ns, '
    b"Reaching safepoint: 9 ns, Total: 900000000 ns\n"
)
JSTAT = jstat(10).encode()
GOOD = {"gc.log": gc(), "a.hpl": whole(samples("wall")), "jstat.txt": JSTAT}

# The verdict of each of RULES in turn: Pass, Fail, ? for inconclusive, and - for status 2. A run
# is its own baseline. Then a part of the reason that each inconclusive verdict gives.
CASES = {
    "everything whole": (GOOD, "PPP PP P P", ""),
    "GC log": ({"gc.log": gc()}, "PPP -- - -", ""),
    "GC log, packed and cut": ({"gc.log.gz": cut_gzip(gc())}, "??? -- - -", "cut off"),
    "GC log, cut in a line": ({"gc.log": gc()[:-20]}, "??? -- - -", "gc.log"),
    "GC log, cut after a long pause": ({"gc.log.gz": cut_gzip(gc(500))}, "F?? -- - -", "cut off"),
    "GC log with a hole": (
        {"gc.log": gc_lines(0, 50) + bytes(99) + gc_lines(99, 300)},
        "??? -- - -",
        "zero bytes",
    ),
    "GC log with a strange pause": (
        {"gc.log": gc() + b"[300.0s][info][gc] GC(299) Pause Young 1 fortnight\n"},
        "??? -- - -",
        "not understood",
    ),
    "GC log that ends within a pause": (
        {"gc.log": gc() + b"[300.0s][info][gc,start] GC(299) Pause Full (System.gc())\n"},
        "??? -- - -",
        "never ends",
    ),
    "GC log without its middle file": (
        {"gc.log.0": gc_lines(0, 100), "gc.log.2": gc_lines(200, 300)},
        "??? -- - -",
        "is missing",
    ),
    "GC log with no event understood": (
        {"gc.log": b"[0.1s][info][gc] Using Novel\n[9.0s][info][gc] Tidied up in 900 ms\n"},
        "??? -- - -",
        "understood",
    ),
    "GC log of a JVM that never paused": (
        {"gc.log": b"[0.1s][info][gc] Using G1\n[9.0s][info][gc,heap,exit] Heap\n"},
        "PPP -- - -",
        "",
    ),
    "GC log without times": ({"gc.log": UNTIMED}, "PP- -- - -", ""),
    "GC logs, one without times": ({"a.log": gc(), "b.log": UNTIMED}, "PP? -- - -", "no times"),
    "GC logs, one without pauses": ({"a.log": gc(), "b.log": SAFEPOINT}, "--- -- - -", ""),
    "collapsed stacks": ({"a.folded": b"a;b 9000\n"}, "--- PP - -", ""),
    "collapsed stacks, cut": (
        {"a.folded.gz": cut_gzip(b"a;b 9000\n" * 999)},
        "--- ?? - -",
        "cut off",
    ),
    "wall samples": ({"a.hpl": whole(samples("wall"))}, "--- PP - P", ""),
    "wall samples, too few": ({"a.hpl": whole(samples("wall", seconds=9))}, "--- PP - ?", "longer"),
    "wall samples of a killed JVM": ({"a.hpl": samples("wall").data}, "--- ?? - ?", "a.hpl"),
    "wall samples of a stall, cut": ({"a.hpl": samples("wall", SPIN, 100).data}, "--- F? - F", ""),
    "CPU samples": ({"a.hpl": whole(samples())}, "--- PP - ?", "Only running"),
    "CPU samples, version 1": ({"a.hpl": version_1()}, "--- PP - ?", "Only running"),
    "CPU samples and one dump": ({"a.hpl": version_1(), "d.txt": dump(0)}, "--- PP - ?", "Only"),
    "CPU samples and locks": ({"a.hpl": waits()}, "--- PP - P", ""),
    "a deadlock": ({"a.hpl": waits(("x", "y"), ("y", "x"))}, "--- PP - F", ""),
    "a long wait for a lock": ({"a.hpl": waits(("x", "main"), seconds=12)}, "--- PP - F", ""),
    "samples of known and unknown intervals": (
        {"a.hpl": version_1(), "b.hpl": whole(samples())},
        "--- ?? - ?",
        "",
    ),
    "few cut stacks": ({"a.hpl": whole(samples("wall", CUT, 5))}, "--- PP - P", ""),
    "some cut stacks": ({"a.hpl": whole(samples("wall", CUT, 6))}, "--- ?P - P", "cut stacks"),
    "mostly cut stacks": ({"a.hpl": whole(samples("wall", CUT, 60))}, "--- ?? - P", "cut stacks"),
    "stacks at honest-profiler's limit": ({"a.hpl": version_1(depth=128)}, "--- ?? - ?", ""),
    "stacks past honest-profiler's limit": ({"a.hpl": version_1(depth=129)}, "--- PP - ?", ""),
    "few failed walks": ({"a.hpl": version_1(failed=4)}, "--- PP - ?", ""),
    "some failed walks": ({"a.hpl": whole(samples("wall", [5], 20))}, "--- ?P - P", "no method"),
    "only failed walks": ({"a.hpl": whole(samples("wall", [5], 100))}, "--- -- - ?", "no method"),
    "few dropped samples": ({"a.hpl": whole(samples("wall", dropped=9))}, "--- PP - P", ""),
    "many dropped samples": ({"a.hpl": whole(samples("wall", dropped=9000))}, "--- ?? - ?", "drop"),
    "dropped samples, version 1": ({"a.hpl": version_1(dropped=200)}, "--- ?P - ?", ""),
    "little skewed CPU time": ({"a.hpl": timed(skewed=0.7)}, "--- PP - ?", ""),
    "some skewed CPU time": ({"a.hpl": timed(skewed=2)}, "--- ?? - ?", ""),
    "mostly unsampled CPU time": ({"a.hpl": timed(used=40)}, "--- ?? - ?", ""),
    "one dump": ({"d.txt": dump(0)}, "--- P? - ?", ""),
    "two dumps": ({"d.txt": dump(0) + dump(30)}, "--- P? - P", ""),
    "two dumps, cut": ({"d.txt": dump(0) + dump(30)[:-40]}, "--- ?? - ?", ""),
    "counters": ({"jstat.txt": JSTAT}, "--- -- P -", ""),
    "counters, cut": ({"jstat.txt.gz": cut_gzip(JSTAT)}, "--- -- ? -", "jstat.txt"),
    "a counter that was reset": (
        {"jstat.txt": JSTAT.replace(b" 9 0.090", b" 1 0.090")},
        "--- -- ? -",
        "YGC falls",
    ),
    "another counter that was reset": (
        {"jstat.txt": JSTAT.replace(b" 9 0.090", b" 9 0.001")},
        "--- -- P -",
        "",
    ),
    "everything, and a GC log that cannot be read": (
        {**GOOD, "gc.2.log": gc().decode().encode("utf-16-le")},
        "??? PP P P",
        "gc.2.log",
    ),
    "everything, and an empty recording": ({**GOOD, "b.hpl": b""}, "PPP ?? P ?", "b.hpl"),
    "everything, and files that are none": ({**GOOD, "gc.log.1": b"", "a": b"?"}, "PPP PP P P", ""),
    "everything, the GC log cut": ({**GOOD, "gc.log": cut_gzip(gc())}, "??? PP P P", "gc.log"),
    "everything, the samples cut": ({**GOOD, "a.hpl": GOOD["a.hpl"][:-9]}, "PPP ?? P ?", "a.hpl"),
}


def write(folder, files):
    folder.mkdir()
    for name, data in files.items():
        (folder / name).write_bytes(data)
    return folder


def judge(stackmill, run, reason, rules=RULES):
    verdicts = ""
    for rule in rules:
        baseline = ["--baseline", run] if "regression" in rule else []
        result = stackmill("check", run, rule, *baseline, "--format=json", status=None)
        if result.returncode == 2:
            assert "cannot check" in result.stderr
            verdicts += "-"
            continue
        outcome = json.loads(result.stdout)["check"]["rules"][0]
        verdicts += VERDICTS[outcome["verdict"]]
        assert result.returncode == (outcome["verdict"] == "fail")
        if outcome["verdict"] == "inconclusive" and reason:
            assert reason in outcome["reason"] and "ecord" in outcome["notes"][-1]
    return verdicts


@pytest.mark.parametrize("case", CASES)
def test_every_rule_on_a_run_and_on_its_report(stackmill, tmp_path, case):
    files, expected, reason = CASES[case]
    expected = expected.replace(" ", "")
    run = write(tmp_path / "run", files)
    assert judge(stackmill, run, reason) == expected
    # A report has no times of threads, so it keeps only the stalls that it lists.
    stackmill("report", run, "-o", tmp_path / "report")
    kept = expected[:-1] + ("F" if expected[-1] == "F" else "-")
    assert judge(stackmill, tmp_path / "report", reason) == kept


@pytest.mark.parametrize("ending", ["pb.gz", "otlp"])
@pytest.mark.parametrize("case", [c for c in CASES if "a.hpl" in CASES[c][0] and "dump" not in c])
def test_the_stacks_alone_are_no_better_evidence(stackmill, tmp_path, case, ending):
    files, expected, _ = CASES[case]
    first, second = tmp_path / f"first.{ending}", tmp_path / f"second.{ending}"
    stackmill("convert", write(tmp_path / "run", files), "-o", first)
    stackmill("convert", first, "-o", second)
    assert judge(stackmill, second, "", RULES[3:4]) == expected[4]


@pytest.mark.parametrize("ending", ["pb.gz", "otlp"])
@pytest.mark.parametrize(
    "made", [["-X", "slow"], ["--thread=main"], ["--to=5s"], ["--simple"], ["--fold-libraries"]]
)
def test_the_stacks_alone_tell_their_filters(stackmill, tmp_path, made, ending):
    run = write(tmp_path / "run", {"a.hpl": whole(samples("cpu", SPIN, 1))})
    alone = run / f"stacks.{ending}"
    stackmill("convert", run, *made, "-o", alone)
    text = stackmill("check", alone, RULES[3]).stdout
    assert text.startswith("INCONCLUSIVE") and "holds only what its filters kept: --" in text
    if made != ["--to=5s"]:
        assert stackmill("check", alone, RULES[3], *made).stdout.startswith("PASS")
    assert judge(stackmill, run, "", [RULES[3]]) == "P"
    assert stackmill.summary(run)["metrics"]["cpu"]["total"] == 1500


@pytest.mark.parametrize("ending", ["hpl", "pb.gz", "otlp"])
@pytest.mark.parametrize(
    "rule, old, new, verdict",
    [
        ("--max-share=slow=40%", None, timed(slow=50), "fail"),
        ("--max-share=slow=40%", None, timed(slow=50, skewed=1), "fail"),
        ("--max-share=slow=40%", None, timed(slow=50, skewed=2), "inconclusive"),
        ("--max-share=slow=40%", None, timed(slow=50, used=20), "inconclusive"),
        ("--max-share=slow=61%", None, timed(slow=50, used=18.75), "pass"),
        ("--max-share=slow=59%", None, timed(slow=50, used=18.75), "inconclusive"),
        ("--max-share=slow=57%", None, timed(slow=50, used=17, dropped=200), "pass"),
        ("--max-increase=cpu=20%", timed(), timed(used=45, slow=1), "inconclusive"),
        ("--max-increase=cpu=20%", timed(used=17), timed(used=17, slow=1), "pass"),
        ("--max-regression=10%", timed(skewed=6), timed(slow=1), "inconclusive"),
        ("--max-regression=10%", timed(), timed(used=22, slow=1), "inconclusive"),
        ("--max-regression=10%", timed(used=17), timed(used=17, slow=1), "pass"),
        ("--max-regression=25% --compare=absolute", timed(), timed(used=19.5), "inconclusive"),
        ("--max-regression=10%", timed(), timed(slow=50, skewed=2), "fail"),
        ("--max-regression=10%", timed(), timed(slow=50, skewed=15), "inconclusive"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_timers_errors_decide_no_rule(stackmill, tmp_path, ending, rule, old, new, verdict):
    def saved(name, data):
        log, path = tmp_path / f"{name}.hpl", tmp_path / f"{name}.{ending}"
        log.write_bytes(data)
        if path != log:
            stackmill("convert", log, "-o", path)
        return path

    baseline = ["--baseline", saved("old", old)] if old else []
    options = [*rule.split(), *baseline, "--format=json"]
    result = stackmill("check", saved("new", new), *options, status=None)
    assert json.loads(result.stdout)["check"]["rules"][0]["verdict"] == verdict


def test_a_file_of_stacks_tells_its_timers_errors(stackmill, tmp_path):
    run = write(tmp_path / "run", {"a.hpl": timed(used=20, skewed=6)})
    stackmill("convert", run, "-o", tmp_path / "a.pb.gz")
    stackmill("report", run, "-o", tmp_path / "report")
    for path in [run, tmp_path / "a.pb.gz", tmp_path / "report"]:
        found = [finding["id"] for finding in stackmill.summary(path)["findings"]]
        assert found.count("cpu-time-mismatch") == found.count("cpu-samples-skewed") == 1


def test_a_difference_has_no_shares(stackmill, tmp_path):
    write(tmp_path / "in", {"old": b"a;slow 900\na;b 100\n", "new": b"a;slow 500\na;b 900\n"})
    difference = tmp_path / "difference.pb"
    stackmill("convert", tmp_path / "in/new", "--baseline", tmp_path / "in/old", "-o", difference)
    assert judge(stackmill, difference, "", RULES[3:4]) in "?-"


def test_a_report_tells_a_loss_of_its_stacks_once(stackmill, tmp_path):
    run = write(tmp_path / "run", {"a.hpl": samples().data})
    stackmill("report", run, "-o", tmp_path / "report")
    assert stackmill.summary(tmp_path / "report")["losses"] == stackmill.summary(run)["losses"]
    alone = stackmill("check", tmp_path / "report/profile.pb.gz", RULES[3])
    assert alone.stdout.startswith("INCONCLUSIVE") and "in what it was made from" in alone.stderr


def of_jvm(pid, event, seconds=15, age=100):
    """A recording of the JVM that had started `age` seconds before it."""
    log = samples(event, seconds=seconds)
    start = START - (age * 1000 + pid) * 10**6
    return whole(log.add("F", "pid", str(pid)).add("F", "jvm_start_ns", str(start)))


@pytest.mark.parametrize(
    "files, expected",
    [
        ({"b.hpl": of_jvm(20, "wall")}, "P"),
        ({"b.hpl": of_jvm(20, "cpu,lock")}, "P"),
        ({"b.hpl": of_jvm(20, "cpu")}, "?"),
        ({"b.hpl": of_jvm(20, "wall", seconds=3)}, "?"),
        ({"b.hpl": of_jvm(20, "cpu,lock", seconds=3, age=0)}, "P"),
        ({"b.hpl": of_jvm(20, "cpu", seconds=3, age=0)}, "?"),
        ({"b.hpl": of_jvm(20, "cpu"), "d.txt": dump(0) + dump(30)}, "?"),
        ({"d.txt": dump(0)}, "P"),
    ],
)
def test_each_jvm_must_be_watched_for_stalls(stackmill, tmp_path, files, expected):
    run = write(tmp_path / "run", {"a.hpl": of_jvm(10, "wall"), **files})
    assert judge(stackmill, run, "", ["--no-stalls"]) == expected
    assert stackmill("check", run, "--no-stalls", "--jvm=10").stdout.startswith("PASS")


def test_a_series_of_dumps_vouches_only_for_its_own_threads(stackmill, tmp_path):
    run = write(tmp_path / "run", {f"{second}.txt": dump(second) for second in (0, 15, 30)})
    assert judge(stackmill, run, "", ["--no-stalls"]) == "P"
    (run / "other.txt").write_bytes(dump(20).replace(b"tid=0x1 nid=0x2", b"tid=0x7 nid=0x8"))
    assert judge(stackmill, run, "other.txt", ["--no-stalls"]) == "?"


def test_short_jvms_do_not_add_up_to_a_long_watch(stackmill, tmp_path):
    run = write(tmp_path / "run", {})
    for pid in range(1, 4):
        log = Recording("wall", pid=pid, jvm_start_ns=START - pid * 10**11)
        for tick in range(pid * 400, pid * 400 + 400):
            log.sample("w", f"a.B.step{tick // 100}", at=tick / 100, state="RUNNABLE")
        (run / f"{pid}.hpl").write_bytes(whole(log))
    assert judge(stackmill, run, "", ["--no-stalls"]) == "?"


def test_a_cut_archive_may_have_lost_anything(stackmill, tmp_path):
    run = write(tmp_path / "run", GOOD)
    with tarfile.open(tmp_path / "run.tar", "w", format=tarfile.USTAR_FORMAT) as archive:
        for name in GOOD:
            archive.add(run / name, name)
        end = archive.offset
        archive.add(run / "gc.log", "more.log")
    (tmp_path / "run.tar").write_bytes((tmp_path / "run.tar").read_bytes()[: end + 100])
    assert judge(stackmill, tmp_path / "run.tar", "") == "???????"


def test_a_loss_outlasts_a_report_of_a_report_and_is_found_in_an_old_one(stackmill, tmp_path):
    run = write(tmp_path / "run", {"gc.log.gz": cut_gzip(gc())})
    stackmill("report", run, "-o", tmp_path / "first")
    assert stackmill.summary(tmp_path / "first")["losses"] == stackmill.summary(run)["losses"] != []
    old = shutil.copytree(tmp_path / "first", tmp_path / "old")
    summary = json.loads((old / "summary.json").read_text())
    del summary["losses"]
    (old / "summary.json").write_text(json.dumps(summary))
    assert judge(stackmill, old, "gc.log.gz", RULES[:3]) == "???"


def test_a_cut_baseline_is_no_evidence(stackmill, tmp_path):
    new = write(tmp_path / "new", {"a.hpl": whole(samples())})
    old = write(tmp_path / "old", {"a.hpl": samples().data})
    text = stackmill("check", new, "--baseline", old, "--max-regression=10%").stdout
    assert text.startswith("INCONCLUSIVE") and "The baseline's a.hpl" in text


@pytest.mark.parametrize(
    "options, verdict", [(["-I", "main"], "INCONCLUSIVE"), (["-X", "truncated"], "PASS")]
)
def test_only_excluding_cut_stacks_takes_the_doubt_away(stackmill, tmp_path, options, verdict):
    run = write(tmp_path / "run", {"a.hpl": whole(samples("cpu", CUT, 90))})
    assert stackmill("check", run, "--max-share=slow=5%", *options).stdout.startswith(verdict)


def test_the_reason_reaches_every_output(stackmill, tmp_path):
    run = write(tmp_path / "run", {"gc.log.gz": cut_gzip(gc())})
    outputs = [tmp_path / f"out.{ending}" for ending in ("xml", "md", "json", "html")]
    text = stackmill("check", run, RULES[0], *(f"-o{path}" for path in outputs)).stdout
    for output in text, *(path.read_text() for path in outputs):
        assert "gc.log.gz does not show everything" in output and "Record a whole" in output
    assert "cut off" in ElementTree.parse(outputs[0]).find(".//skipped").get("message")


def test_a_failed_pause_rule_names_the_pause(stackmill, tmp_path):
    run = write(tmp_path / "run", {"gc.log": gc_log([(1, 10), (2, 150), (3, 500)]).encode()})
    result = stackmill("check", run, "--max-pause=100ms", "--format=json", status=1)
    assert (
        "2 of 3 pauses are past the limit. The longest took 500 ms at 2023-11-14T22:13:23.000Z: "
        "Young (Normal), caused by G1 Evacuation Pause (gc.log, line 4)."
    ) in result.stderr
    rule = json.loads(result.stdout)["check"]["rules"][0]
    assert (rule["pauses_past_limit"], rule["longest_pause"]["uptime_s"]) == (2, 3)

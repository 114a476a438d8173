"""Thread dumps and watchdog reports, in every form."""

import json
import re

import pytest

STACKS = {
    "app.Bank.credit": 2,
    "app.Bank.debit": 2,
    "app.Loop$$Lambda$1.0x0000000800c00a08.run;app.Loop.spin": 2,
    "java.util.concurrent.ThreadPoolExecutor.getTask;jdk.internal.misc.Unsafe.park": 2,
}


@pytest.fixture
def console(data):
    return (data / "dumps/console.log").read_text()


def stalled(summary):
    return {stall["thread"]: stall["duration_s"] for stall in summary["stalls"]}


def prefixed(prefix):
    return lambda text: "".join(prefix + line for line in text.splitlines(keepends=True))


@pytest.mark.parametrize(
    "save",
    [
        str,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\n\n"),
        lambda text: text.replace("\n\n", "\n"),
        lambda text: text.replace("\t", "\xa0" * 4),
        lambda text: re.sub(r"(?m)^\s+", "", text),
        lambda text: "GET /index.html 200\n" * 9000 + text,
        prefixed("2023-11-14T22:13:59.123456789Z stdout F "),
        prefixed("INFO   | jvm 1    | 2023/11/14 22:13:59 | "),
        prefixed("\x1b[36mapp-1  |\x1b[0m "),
    ],
)
def test_dumps_in_a_console_log(stackmill, console, save):
    assert stackmill.collapsed("-", "--strict", input=save(console)) == STACKS
    summary = stackmill.summary("-", input=save(console))
    assert stalled(summary) == {'spin "1"': 12, "left": 12, "right": 12}
    (deadlock,) = summary["deadlocks"]
    assert deadlock["dumps"] == 2
    assert deadlock["threads"][0] == {
        "thread": "left",
        "waits_for": "<0x00000000f0000010> (a app.Account)",
        "held_by": "right",
        "frames": ["app.Bank.debit"],
    }
    assert [finding["id"] for finding in summary["findings"]] == ["deadlock", "stall"]
    assert all(
        word in summary["findings"][0]["message"] for word in ("left", "right", "app.Ledger")
    )


def test_filters(stackmill, console):
    options = ["-", "--state=blocked", "--thread=^l"]
    assert stackmill.collapsed(*options, "-t", "--lines", input=console) == {
        "[left];app.Bank.debit:5": 2
    }
    assert stalled(stackmill.summary(*options, input=console)) == {"left": 12}
    early = stackmill.summary("-", "--to=5s", input=console)
    assert "stalls" not in early and early["deadlocks"][0]["dumps"] == 1


def test_a_series_of_files_in_any_order(stackmill, console, tmp_path):
    first = console[: console.index("java.io.IOException")]
    for name, second in (("10", 50), ("8", 30), ("9", 40)):
        text = first.replace("22:13:20", f"22:13:{second}")
        (tmp_path / name).write_text(
            text.replace("Loop.spin", "Loop.done") if second == 50 else text
        )
    assert stalled(stackmill.summary(tmp_path)) == {"left": 20, "right": 20, 'spin "1"': 10}


def test_a_blocked_thread_that_uses_the_cpu_is_moving(stackmill, console):
    before, _, after = console.rpartition('"right" #15 prio=5 os_prio=0 cpu=0.30ms')
    text = before + '"right" #15 prio=5 os_prio=0 cpu=4000.30ms' + after
    assert "right" not in stalled(stackmill.summary("-", input=text))


def test_excerpts_without_dates(stackmill, console):
    excerpt = console[console.index('"spin') : console.index('"VM Thread')]
    assert stackmill.collapsed("-", "--strict", input=excerpt * 2) == STACKS
    summary = stackmill.summary("-", "--interval=15s", input=excerpt * 2)
    assert stalled(summary)["left"] == 15 and summary["deadlocks"][0]["dumps"] == 2


def test_a_cut_dump_keeps_its_threads(stackmill, console):
    text = console[: console.index("\tat app.Loop$$")]
    assert stackmill.collapsed("-", input=text) == {"[truncated];app.Loop.spin": 1}
    assert "line 3: this dump is cut off" in stackmill("summary", "-", input=text).stderr
    stackmill("summary", "-", "--strict", input=text, status=2)


def test_a_name_with_a_line_break(stackmill, console):
    text = console.replace('"pool-1-thread-1"', '"pool\nthread"')
    threads = stackmill.summary("-", "--strict", input=text)["metrics"]["wall"]["threads"]
    assert {"name": "pool\nthread", "total": 2} in threads


def test_a_mounted_virtual_thread_lies_on_its_carrier(stackmill, console):
    text = console.replace(
        "Unknown Source)\n",
        "Unknown Source)\n   Mounted virtual thread #40\n\tat v.T.run(T.java)\n",
    )
    assert any(s.endswith("app.Loop.spin;v.T.run") for s in stackmill.collapsed("-", input=text))


@pytest.mark.parametrize("name", ["dump-to-file.txt", "dump-to-file.json"])
def test_dump_to_file(stackmill, data, name):
    text = (data / "dumps" / name).read_text()
    assert stackmill.collapsed("-", "-t", "--strict", input=text) == {
        "[left];java.lang.Thread.run;app.Bank.debit": 1,
        "[tid=15];app.Bank.credit": 1,
    }
    summary = stackmill.summary("-", "--strict", input=text + text.replace(":20.", ":31."))
    assert stalled(summary) == {"left": 11, "tid=15": 11}
    assert [t["held_by"] for t in summary["deadlocks"][0]["threads"]] == ["tid=15", "left"]
    free = text.replace("app.Account@1", "app.Account@3", 1)
    assert "deadlocks" not in stackmill.summary("-", input=free)


def test_json_with_sorted_keys_or_cut_off(stackmill, data):
    text = (data / "dumps/dump-to-file.json").read_text()
    again = json.dumps(json.loads(text.replace(":20.", ":40.")), sort_keys=True)
    assert stalled(stackmill.summary("-", input=text + again))["left"] == 20
    cut = stackmill.summary("-", input=text[: text.index("credit")])
    assert cut["metrics"]["wall"]["total"] == 1 and "cut off" in cut["inputs"][0]["warnings"][0]


def test_watchdog_reports(stackmill, data):
    path = data / "dumps/watchdog.log"
    assert stackmill.collapsed(path, "--strict") == {
        "app.Bank.debit": 1,
        "graal.Loops.peel": 2,
        "graal.Task.compile;graal.Phase.run": 1,
    }
    assert stackmill.collapsed(path, "-t", "--state=blocked") == {'[say "hi"];app.Bank.debit': 1}
    found = [(f["id"], f["message"]) for f in stackmill.summary(path)["findings"]]
    for (name, message), (wanted, words) in zip(
        found,
        [
            ("graal-stuck-compilation", "HotSpotOSRCompilation-9[app.Big.loop()@12] was stuck"),
            ("watchdog-stuck-thread", '"say "hi"" was stuck for at least 1.50 s'),
            ("graal-stuck-compilation", "(id=31) of app.Old.run() was stuck"),
            ("graal-long-compilation", "HotSpotCompilation-7[app.Big.sum(int[])] was long-running"),
        ],
        strict=True,
    ):
        assert name == wanted and words in message


def test_a_page_that_quotes_a_dump_is_none(stackmill, console):
    stackmill("summary", "-", input=f"# Incident\n\n```\n{console}```\n", status=2)


@pytest.mark.parametrize(
    "leaf,caller,is_stall",
    [
        ("jdk.internal.misc.Unsafe.park", "java.util.concurrent.locks.ReentrantLock.lock", True),
        ("sun.nio.ch.Net.poll", "sun.nio.ch.NioSocketImpl.accept", False),
    ],
)
def test_the_callers_of_a_native_wait_decide(stackmill, leaf, caller, is_stall):
    thread = f'"t" #9 tid=0x1\n\tat {leaf}(Native Method)\n\tat {caller}(A.java:1)\n'
    options = ["--input-format=thread-dump", "--interval=15s"]
    assert len(stackmill.summary("-", *options, input=thread * 2)["stalls"]) == is_stall

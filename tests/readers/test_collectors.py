"""Logs as collectors export them give the figures of the plain log."""

import csv
import io
import json
import random
from datetime import datetime, timedelta

import pytest

LOGS = [
    "gc/g1.log",
    "gc/cms.log",
    "gc/j9.xml",
    "dumps/console.log",
    "dumps/dump-to-file.txt",
    "dumps/dump-to-file.json",
    "counters/jstat.txt",
    "counters/perf-stat.txt",
    "collapsed/dialects.txt",
    "perf-script/java.txt",
]


def date(n):
    """Three lines share each time."""
    time = datetime(2026, 2, 1, 8) + timedelta(milliseconds=n // 3)
    return time.isoformat(timespec="milliseconds")


def millis(n):
    return 1769932800000 + n // 3


def entries(wrap, lines, step):
    return [wrap(n, line) for n, line in enumerate(lines)][::step]


def each_line(wrap, step=1):
    return lambda lines: "".join(entry + "\n" for entry in entries(wrap, lines, step))


def prefix(text):
    return each_line(lambda n, line: text.format(date=date(n)) + line)


def json_lines(wrap, step=1):
    return each_line(lambda n, line: json.dumps(wrap(n, line)).replace("<", "\\u003c"), step)


def document(wrap, step=1, around=lambda array: array, indent=2):
    return lambda lines: json.dumps(around(entries(wrap, lines, step)), indent=indent)


def table(header, wrap, step=1, **options):
    def write(lines):
        out = io.StringIO()
        csv.writer(out, **options).writerows([header, *entries(wrap, lines, step)])
        return out.getvalue()

    return write


def split_by_cri(n, line):
    stamp, half = f"{date(n)}Z stdout", len(line) // 2
    return f"{stamp} P {line[:half]}\n{stamp} F {line[half:]}"


def split_by_docker(n, line):
    parts = [line + "\n"] if n == 0 else [line[:9], line[9:] + "\n"]
    return "\n".join(json.dumps({"log": p, "stream": "stdout", "time": date(n)}) for p in parts)


def in_fours(form):
    """Collectors may gather several lines in one entry."""
    return lambda lines: form(["\n".join(lines[n:][:4]) + "\n" for n in range(0, len(lines), 4)])


def splunk(n, line):
    return {"preview": False, "result": {"_raw": line, "_time": date(n)}}


def cloudwatch(n, line):
    return {"timestamp": millis(n), "message": line}


def elastic(n, line):
    return {"@timestamp": date(n), "message": line}


FORMS = {
    "cri": prefix("{date}123456+01:00 stdout F "),
    "cri, split": each_line(split_by_cri),
    "kubectl": prefix("[pod/app-7d9/app] {date}Z "),
    "stern": prefix("app-7d9f8-x2k4 app "),
    "compose": prefix("\x1b[36mapp-1  | \x1b[0m"),
    "github": prefix("{date}1234Z "),
    "github, trimmed": each_line(lambda n, line: f"{date(n)}Z {line}".rstrip()),
    "gh": prefix("build\tRun tests\t{date}Z "),
    "jenkins": prefix("[{date}Z] "),
    "aws": prefix("{date}+00:00 ecs/app/0a1b2c "),
    "heroku": prefix("{date}+00:00 app[web.1]: "),
    "journalctl": prefix("{date}+0000 host java[812]: "),
    "rsyslog": prefix("{date}+00:00 host java: "),
    "syslog": each_line(lambda n, line: "Feb  1 08:00:00 h java: " + line.replace("\t", "#011")),
    "tanuki": prefix("INFO   | jvm 1    | 2026/02/01 08:00:00 | "),
    "journalctl -r": each_line(lambda n, line: f"{date(n)}+0000 host java[812]: {line}", -1),
    "docker, split": each_line(split_by_docker),
    "fluentd": json_lines(lambda n, line: {"log": line, "stream": "stdout", "time": date(n)}),
    "splunk": json_lines(splunk, -1),
    "elastic": json_lines(elastic, -1),
    "elastic's answer": document(
        lambda *entry: {"_source": elastic(*entry)}, -1, lambda hits: {"hits": {"hits": hits}}, None
    ),
    "cloudwatch": document(cloudwatch, around=lambda events: {"events": events}),
    "cloudwatch, gathered": in_fours(document(cloudwatch)),
    "insights": document(lambda n, line: {"@timestamp": date(n), "@message": line}, -1),
    "google": document(lambda n, line: {"textPayload": line, "timestamp": date(n) + "Z"}),
    "cloudwatch, prompt": lambda lines: "[me@host]$ aws logs\n" + FORMS["cloudwatch"](lines),
    "cloudwatch.csv": table(["timestamp", "message"], lambda n, line: [millis(n), line]),
    "cloudwatch.csv of docker": table(
        ["timestamp", "message"], lambda n, line: [millis(n), json.dumps({"log": line + "\n"})]
    ),
    "splunk.csv": table(
        ["_raw", "_time"], lambda n, line: [line, date(n)], -1, quoting=csv.QUOTE_ALL
    ),
    "insights.csv, gathered": in_fours(
        table(["@timestamp", "@message"], lambda n, line: [date(3 * n), line], -1, delimiter=";")
    ),
}


@pytest.fixture
def read(stackmill):
    def figures(text):
        summary = json.loads(stackmill("summary", "--json", "-", input=text).stdout)
        summary["inputs"] = [(source["format"], source["warnings"]) for source in summary["inputs"]]
        return summary

    return figures


@pytest.mark.parametrize("name", LOGS)
def test_every_form_reads_like_the_plain_log(read, data, name):
    text = (data / name).read_text()
    plain = read(text)
    assert [form for form in FORMS if read(FORMS[form](text.splitlines())) != plain] == []


@pytest.mark.parametrize("name", [*LOGS[:5], "gc/zgc.log", "gc/g1-jdk8.log", "dumps/watchdog.log"])
def test_newest_first_shows_without_a_collectors_times(read, data, name):
    lines = (data / name).read_text().splitlines(True)
    assert read("".join(reversed(lines))) == read("".join(lines))


@pytest.mark.parametrize(
    "name",
    [
        "dumps/jmx-visualvm.txt",
        "dumps/javacore-openj9.txt",
        "incident/histogram.txt",
        "incident/hs_err_pid4242.log",
        "incident/native-memory.txt",
        "incident/top.txt",
    ],
)
def test_an_incidents_file_is_turned_round_only_if_it_is_reversed(stackmill, data, name):
    lines = (data / name).read_text().splitlines(True)
    plain, turned = (stackmill.summary("-", input="".join(form)) for form in (lines, lines[::-1]))
    assert "order" not in plain.pop("inputs")[0].get("facts", {})
    assert turned.pop("inputs")[0]["facts"]["order"] == "newest first"
    assert turned == plain


def test_a_long_export_is_turned_round_whole(stackmill, read):
    chance = random.Random(1)
    lines = [
        f"[{n}.000s][info][gc] GC({n}) Pause Full (Ergonomics) 900M->{chance.randint(1, 99)}M 9ms"
        for n in range(1, 8000)
    ]
    plain = read("\n".join(lines))
    for form in ("splunk", "insights", "splunk.csv", "google"):
        assert read(FORMS[form](lines)) == plain
    refused = stackmill("summary", "-", "--limit=block=9K", input=FORMS["splunk"](lines), status=2)
    assert "--limit block=" in refused.stderr


def test_stderr_may_come_between_the_parts_of_a_line(read, data):
    text = (data / "gc/g1.log").read_text()
    wrapped = FORMS["cri, split"](text.splitlines()).splitlines(True)
    mixed = read(f"{date(0)}Z stderr F oops\n".join(wrapped))
    assert mixed["metrics"] == read(text)["metrics"]


@pytest.mark.parametrize(
    "form, cause", [("google", "cut off"), ("elastic", "cut off"), ("splunk.csv", "never closes")]
)
def test_a_cut_export_keeps_its_entries_and_warns(stackmill, form, cause):
    text = FORMS[form]([f"main;work{n} 1" for n in range(10, 40)])
    (source,) = (summary := stackmill.summary("-", input=text[: text.index("work25")]))["inputs"]
    assert summary["metrics"]["samples"]["total"] in (14, 15) and cause in str(source["warnings"])


def test_inputs_says_what_was_done(stackmill, data):
    text = FORMS["splunk"]((data / "gc/zgc.log").read_text().splitlines())
    facts = stackmill.summary("-", input=text)["inputs"][0]["facts"]
    assert (facts["collected_by"], facts["order"]) == ("Splunk", "newest first")

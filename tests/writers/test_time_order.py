"""Outputs that keep the order of samples, loaded in the programs that they are for."""

import collections
import json
import os
import random
import subprocess
import time

import jsonschema
import pytest
from hpl_log import START, Log, fact, frame, head, method, random_log, thread
from jfr_file import Chunk
from report_inputs import HOSTILE, gc_log, write_run

FILTERS = [[], ["--from", "2s", "--to", "7s"], ["--thread", "pool", "-X", "C12"]]


def speedscope_samples(path):
    """By thread, its (stack, weight) pairs."""
    file = json.loads(path.read_text())
    names = [frame["name"] for frame in file["shared"]["frames"]]
    return {
        profile["name"]: [
            (";".join(names[i] for i in stack), weight)
            for stack, weight in zip(profile["samples"], profile["weights"], strict=True)
        ]
        for profile in file["profiles"]
    }


def firefox_samples(path):
    """By thread, its (stack, weight, time) triples."""

    def stack(of, row):
        function = of["frameTable"]["func"][of["stackTable"]["frame"][row]]
        caller = of["stackTable"]["prefix"][row]
        name = of["stringArray"][of["funcTable"]["name"][function]]
        return name if caller is None else f"{stack(of, caller)};{name}"

    def rows(of):
        columns = (of["samples"][name] for name in ("stack", "weight", "time"))
        return [(stack(of, row), *rest) for row, *rest in zip(*columns, strict=True)]

    return {of["name"]: rows(of) for of in json.loads(path.read_text())["threads"]}


def folded(threads):
    sums = collections.Counter()
    for stack, weight, *_ in (sample for samples in threads.values() for sample in samples):
        sums[stack] += weight
    return sums


@pytest.mark.parametrize("options", FILTERS)
def test_each_holds_the_stacks_that_the_filters_keep(stackmill, tmp_path, options):
    log = random_log(4, samples=1000).save(tmp_path / "p.hpl")
    outputs = [tmp_path / name for name in ("p.speedscope.json", "p.firefox.json", "p.otlp")]
    stackmill("convert", log, *options, *(f"-o{path}" for path in outputs))
    expected = stackmill.collapsed(log, *options)
    assert folded(speedscope_samples(outputs[0])) == expected
    assert folded(firefox_samples(outputs[1])) == expected
    assert stackmill.collapsed(outputs[2], "-t", "--lines", "--strict") == stackmill.collapsed(
        log, "-t", "--lines", *options
    )


@pytest.mark.parametrize("seed", range(3))
def test_samples_come_in_the_order_of_time(stackmill, tmp_path, seed):
    rng = random.Random(seed)
    logs = [Log(), Log()]
    for moment in rng.sample(range(200), 200):
        rng.choice(logs).add(f"a.B.m{moment}", f"t{moment % 2}", at=moment / 100)
    inputs = [log.save(tmp_path / f"{i}.hpl") for i, log in enumerate(logs)]
    stackmill("convert", *inputs, "-o", tmp_path / "p.firefox.json", "-o", tmp_path / "p.otlp")
    found = json.loads((tmp_path / "p.firefox.json").read_text())["threads"]
    assert all(of["samples"]["time"] == sorted(of["samples"]["time"]) for of in found)
    assert sorted(t for of in found for t in of["samples"]["time"]) == list(range(0, 2000, 10))
    window = ["--from", "500ms", "--to", "520ms"]
    assert stackmill.collapsed(tmp_path / "p.otlp", *window) == {"a.B.m50": 1, "a.B.m51": 1}


@pytest.mark.release_only
def test_more_samples_than_are_held_at_once(stackmill, tmp_path):
    definitions = thread(1, "main") + method(1, "LA;", "early") + method(2, "LA;", "late")
    blocks = [
        (head(1, nanos=START + i * 10**9) + frame(1 + i // 20)) * 10**5 for i in range(40)
    ]
    random.Random(1).shuffle(blocks)
    out = tmp_path / "p.speedscope.json"
    stackmill("convert", "-", "-o", out, input=definitions + b"".join(blocks), text=False)
    stacks = out.read_text().partition('"samples":[')[2].partition(']],"weights"')[0] + "],"
    assert stacks == "[0]," * 2 * 10**6 + "[1]," * 2 * 10**6


def test_weights_are_time_or_bytes_where_known(stackmill, tmp_path):
    (tmp_path / "p.hpl").write_bytes(
        fact("interval_ns", 10**7) + bytes(Log().add("a.B.m", count=2))
    )
    out = tmp_path / "p.speedscope.json"
    stackmill("convert", tmp_path / "p.hpl", "-o", out)
    assert speedscope_samples(out) == {"main": [("a.B.m", 10**7)] * 2}
    stackmill("convert", "-", "-o", out, input="a;b 1.5\n")
    assert speedscope_samples(out) == {"All threads": [("a;b", 1.5)]}
    assert json.loads(out.read_text())["profiles"][0]["unit"] == "none"


def test_gc_pauses_keep_their_times(stackmill, tmp_path):
    stackmill("convert", "-", "-o", tmp_path / "p.firefox.json", input=gc_log([(1, 5), (3, 7)]))
    samples = firefox_samples(tmp_path / "p.firefox.json")["All threads"]
    assert [sample[1:] for sample in samples] == [(5, 1000), (7, 3000)]


def test_names_stay_text(stackmill, tmp_path):
    text = "".join(f"{name.replace(';', '')} 1\n" for name in HOSTILE)
    given = ["-", "--input-format", "collapsed"]
    for name, read in ("p.speedscope.json", speedscope_samples), (
        "p.firefox.json",
        firefox_samples,
    ):
        stackmill("convert", *given, "-o", tmp_path / name, input=text)
        assert folded(read(tmp_path / name)) == stackmill.collapsed(*given, input=text)


def test_otlp_keeps_every_metric(stackmill, data, tmp_path):
    recording = data / "jfr/two-chunks.jfr"
    stackmill("convert", recording, "-o", tmp_path / "p.otlp")
    before, after = (stackmill.summary(p)["metrics"] for p in (recording, tmp_path / "p.otlp"))
    assert {"cpu", "alloc"} <= set(after)
    for name, metric in after.items():
        keys = ("unit", "total", "events", "top", "threads", "classes")
        assert [metric.get(key) for key in keys] == [before[name].get(key) for key in keys]
    both = stackmill.summary(recording, tmp_path / "p.otlp")["metrics"]["cpu"]
    assert both["total"] == before["cpu"]["total"]


def test_a_cut_otlp_file_is_refused_with_its_place(stackmill, data):
    whole = (data / "otlp/own.otlp").read_bytes()
    said = stackmill("summary", "-", input=whole[:-9], text=False, status=2).stderr.decode()
    assert "stdin: byte " in said and "cut off" in said


def test_a_difference_is_refused(stackmill, data, tmp_path):
    log = data / "hpl/facts.hpl"
    said = stackmill("convert", log, "--baseline", log, "-o", tmp_path / "p.otlp", status=2).stderr
    assert "cannot hold a difference" in said


@pytest.mark.release_only
def test_speedscopes_own_schema(stackmill, installed, tmp_path):
    schema = installed("consumers/node_modules/speedscope/dist/release/file-format-schema.json")
    stackmill("convert", write_run(tmp_path / "run"), "-o", tmp_path / "p.speedscope.json")
    file = json.loads((tmp_path / "p.speedscope.json").read_text())
    jsonschema.validate(file, json.loads(schema.read_text()))


@pytest.mark.release_only
def test_in_the_firefox_profiler(stackmill, installed, tmp_path, tmp_path_factory):
    program = [installed("node24/bin/node"), installed("consumers/node_modules/.bin/profiler-cli")]
    sessions = tmp_path_factory.mktemp("fx")  # a socket's path must be short
    environment = os.environ | {"PROFILER_CLI_NO_SYMBOLICATE": "1"}
    environment["PROFILER_CLI_SESSION_DIR"] = str(sessions)

    def profiler(*arguments):
        return subprocess.run([*program, *arguments], env=environment, capture_output=True).stdout

    def ask(*arguments):
        for _ in range(120):  # its daemon answers once it has loaded the file
            answer = profiler(*arguments, "--json")
            if answer.startswith(b"{"):
                return json.loads(answer)
            time.sleep(0.5)
        pytest.fail("the profiler does not answer")

    run = write_run(tmp_path / "run")
    stackmill("convert", run, "-o", tmp_path / "p.firefox.json")
    summary = stackmill.summary(run)
    profiler("load", tmp_path / "p.firefox.json")
    try:
        threads = {of["name"]: of for of in ask("thread", "list")["threads"]}
        for expected in summary["metrics"]["cpu"]["threads"][:2]:
            shown = ask("thread", "samples", "--thread", threads[expected["name"]]["threadHandle"])
            assert shown["categoryBreakdown"]["totalSamples"] == expected["total"]
        assert threads["GC and VM"]["markerCount"] == summary["gc"]["pause_count"]
        assert b"YGC" in profiler("counter", "list")
    finally:
        profiler("stop")


CHECK_OTLP = """
import json, sys
from opentelemetry.proto.profiles.v1development.profiles_pb2 import ProfilesData
data = ProfilesData.FromString(open(sys.argv[1], "rb").read())
tables = data.dictionary
for name in ("mapping", "location", "function", "attribute", "stack"):
    table = [entry.SerializeToString() for entry in getattr(tables, name + "_table")]
    assert table[0] == b"" and len(set(table)) == len(table), name
assert tables.string_table[0] == "" and tables.link_table[0].trace_id == bytes(16)
stacks = {}
for profile in (p for r in data.resource_profiles for s in r.scope_profiles for p in s.profiles):
    keys = [(s.stack_index, tuple(s.attribute_indices)) for s in profile.samples]
    assert len(set(keys)) == len(keys)
    for sample in profile.samples:
        assert len(sample.values) == len(sample.timestamps_unix_nano)
        assert all(0 <= t - profile.time_unix_nano < profile.duration_nano
                   for t in sample.timestamps_unix_nano)
        names = [tables.string_table[tables.function_table[line.function_index].name_strindex]
                 for at in tables.stack_table[sample.stack_index].location_indices
                 for line in tables.location_table[at].lines]
        stack = ";".join(reversed(names))
        stacks[stack] = stacks.get(stack, 0) + sum(sample.values)
print(json.dumps(stacks))
"""


@pytest.mark.release_only
def test_with_opentelemetrys_own_classes(stackmill, installed, tmp_path):
    (tmp_path / "a.jfr").write_bytes(bytes(Chunk().sample("a/B.run:3;a/B.step:4@Inlined", at=5)))
    inputs = [tmp_path / "a.jfr", random_log(2).save(tmp_path / "b.hpl")]
    stackmill("convert", *inputs, "-o", tmp_path / "p.otlp")
    command = [installed("otlp/bin/python"), "-c", CHECK_OTLP, tmp_path / "p.otlp"]
    assert json.loads(subprocess.check_output(command)) == stackmill.collapsed(*inputs)

"""A sample counts once however many inputs hold it, and samples weigh what they stand for."""

import gzip
import itertools
import random
import shutil

import pytest
from hpl_log import START, Log, fact
from jfr_file import Chunk
from report_inputs import write_run

SECOND = 10**9


def agent_log(path, seconds, name="a.B.work", start=START, interval=0.01):
    log = Log()
    log.parts += [fact("version", 1), fact("event", "cpu"), fact("jvm_start_ns", start)]
    log.parts.append(fact("interval_ns", round(interval * SECOND)))
    for i in range(round(seconds[0] / interval), round(seconds[1] / interval)):
        log.add(name, at=i * interval)
    path.parent.mkdir(exist_ok=True)
    return log.save(path)


def recording(path, seconds, start=START):
    """Ten samples a second from the JVM's start."""
    chunk = Chunk(start)
    for i in range(10 * seconds):
        chunk.sample("a/B.recorded", at=i * SECOND // 10)
    path.write_bytes(chunk.pack(duration=seconds * SECOND))
    return path


def cpu(stackmill, *arguments):
    metric = stackmill.summary(*arguments, "--strict")["metrics"]["cpu"]
    return metric["total"], metric["excluded"]


def test_a_second_recorder_of_one_jvm_is_excluded(stackmill, tmp_path):
    inputs = [agent_log(tmp_path / "a/p.hpl", (0, 5)), recording(tmp_path / "r.jfr", 5)]
    for given in itertools.permutations(inputs):
        assert cpu(stackmill, *given) == (500, 50)
    summary = stackmill.summary(*inputs)
    assert summary["metrics"]["cpu"]["period_ns"] == 10**7
    assert summary["inputs"][1]["excluded"] == [
        {"metric": "cpu", "total": 50, "reason": "the same time of the same JVM is in p.hpl"}
    ]
    assert "Left out of cpu, 50 samples" in " ".join(stackmill("summary", *inputs).stdout.split())


def test_it_counts_where_the_first_was_not_recording(stackmill, tmp_path):
    inputs = [agent_log(tmp_path / "p.hpl", (2, 5)), recording(tmp_path / "r.jfr", 10)]
    assert stackmill.collapsed(*inputs) == {"a.B.work": 300, "a.B.recorded": 70}
    assert cpu(stackmill, *inputs) == (370, 30)
    windowed = stackmill.summary(*inputs, "--from", "4s")["metrics"]["cpu"]
    assert (windowed["total"], windowed["filtered"], windowed["excluded"]) == (150, 220, 30)


def test_other_jvms_and_other_times_add_up(stackmill, tmp_path):
    first = agent_log(tmp_path / "a.hpl", (0, 2))
    later = agent_log(tmp_path / "b.hpl", (2, 3))
    sibling = agent_log(tmp_path / "c.hpl", (0, 2), start=START - 5 * 10**6)
    stranger = recording(tmp_path / "d.jfr", 2, start=START + SECOND // 2)
    assert cpu(stackmill, first, later, sibling, stranger) == (520, 0)


@pytest.mark.parametrize("copy", ["p.hpl.gz", "old/other-name", "p.pb.gz", "sub/x.pb"])
def test_a_copy_or_our_pprof_file_in_the_folder(stackmill, tmp_path, copy):
    log = agent_log(tmp_path / "p.hpl", (0, 1))
    (tmp_path / copy).parent.mkdir(exist_ok=True)
    if ".pb" in copy:
        stackmill("convert", log, "-o", tmp_path / copy)
    else:
        (tmp_path / copy).write_bytes(gzip.compress(log.read_bytes()))
    assert cpu(stackmill, tmp_path) == (100, 100)
    packed = shutil.make_archive(tmp_path.with_name(tmp_path.name + "-packed"), "zip", tmp_path)
    assert cpu(stackmill, packed) == (100, 100)


def test_collapsed_stacks_beside_their_recording(stackmill, tmp_path):
    log = agent_log(tmp_path / "p.hpl", (0, 1))
    stackmill("convert", log, "--threads", "-o", tmp_path / "stacks.folded")
    samples = stackmill.summary(tmp_path)["metrics"]["samples"]
    assert (samples["total"], samples["excluded"]) == (0, 100)


@pytest.mark.parametrize("options", [["--from", "1s"], ["-I", "work"], []])
def test_a_part_of_a_recording_beside_all_of_it(stackmill, tmp_path, options):
    stackmill("convert", agent_log(tmp_path / "p.hpl", (0, 2)), *options, "-o", tmp_path / "a.pb")
    agent_log(tmp_path / "p.hpl", (0, 3))  # it has grown since
    assert cpu(stackmill, tmp_path)[0] == 300


def test_windows_and_filters_of_one_recording_add_up(stackmill, tmp_path):
    log = Log().add("a.B.x", "one", at=0, count=2).add("a.B.y", "two", at=2, count=3)
    path = log.save(tmp_path / "p.hpl")
    for ways in (["--to", "1s"], ["--from", "1s"]), (["--thread", "one"], ["--thread", "two"]):
        for i, options in enumerate(ways):
            stackmill("convert", path, *options, "-o", tmp_path / f"{i}.pb")
        assert cpu(stackmill, tmp_path / "0.pb", tmp_path / "1.pb") == (5, 0)


@pytest.mark.parametrize("seed", range(5))
def test_any_mix_of_recordings_and_their_merges_counts_each_once(stackmill, tmp_path, seed):
    rng = random.Random(seed)
    logs = [
        agent_log(tmp_path / f"{i}.hpl", (0, 1), f"a.B.m{i}", START - i * 10 * SECOND)
        for i in range(5)
    ]
    rng.shuffle(logs)
    merged = logs[: rng.randint(1, 4)]
    stackmill("convert", *merged, "-o", tmp_path / "some.pb")
    stackmill("convert", *merged[:1], "-o", tmp_path / "fewer.pb")
    given = [tmp_path / "some.pb", tmp_path / "fewer.pb", *logs[len(merged) :]]
    given += rng.sample(merged, rng.randint(0, len(merged)))
    rng.shuffle(given)
    assert stackmill.collapsed(*given, "--strict") == {f"a.B.m{i}": 100 for i in range(5)}


def test_merges_that_overlap_cannot_be_separated(stackmill, tmp_path):
    logs = [agent_log(tmp_path / f"{i}.hpl", (0, 1), start=START - i * SECOND) for i in range(3)]
    stackmill("convert", *logs[:2], "-o", tmp_path / "ab.pb")
    stackmill("convert", *logs[1:], "-o", tmp_path / "bc.pb")
    said = stackmill("summary", tmp_path / "ab.pb", tmp_path / "bc.pb", "--strict", status=2).stderr
    assert "cannot be told from the rest" in said


def test_a_report_of_the_recording_that_was_replaced(stackmill, tmp_path):
    run = write_run(tmp_path / "run")
    stackmill("report", run, "-o", run / "report")
    (run / ".previous").mkdir()
    (run / "profile.hpl").rename(run / ".previous/profile.hpl")
    agent_log(run / "profile.hpl", (100, 101), "new.Run.main")
    for given in [run], [path for path in run.iterdir() if path.name != ".previous"]:
        assert stackmill.collapsed(*given) == {"new.Run.main": 100}
        left_out = {i["path"] for i in stackmill.summary(*given)["inputs"] if "left_out" in i}
        assert left_out == {"profile.pb.gz", "runs.json", "summary.json"}
    assert sum(stackmill.collapsed(run / ".previous").values()) == 1200


def test_samples_weigh_the_time_that_they_stand_for(stackmill, tmp_path):
    fine = agent_log(tmp_path / "a.hpl", (0, 3), "a.B.fine", START, interval=0.001)
    coarse = agent_log(tmp_path / "b.hpl", (0, 1), "a.B.coarse", START - SECOND)
    odd = agent_log(tmp_path / "c.hpl", (0, 0.0075), "a.B.odd", START - 2 * SECOND, 0.0025)
    assert stackmill.collapsed(fine, coarse) == {"a.B.fine": 3000, "a.B.coarse": 1000}
    assert stackmill.summary(fine, coarse)["metrics"]["cpu"]["events"] == 3100
    stackmill("check", fine, coarse, "--max-share", "coarse=20%", status=1)
    stackmill("convert", coarse, odd, "-o", tmp_path / "two.pb")
    expected = {"a.B.fine": 3000, "a.B.coarse": 1000, "a.B.odd": 7.5}
    assert stackmill.collapsed(fine, coarse, odd) == expected
    assert stackmill.collapsed(fine, tmp_path / "two.pb") == expected
    assert stackmill.summary(fine, tmp_path / "two.pb")["metrics"]["cpu"]["events"] == 3103
    assert stackmill.collapsed(fine, coarse, "--from", "500ms")["a.B.coarse"] == 500

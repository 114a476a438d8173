"""Round trips through pprof change nothing, and merging is associative."""

import random
import shutil
import subprocess

import pytest
from hpl_log import START, random_log
from jfr_file import Chunk
from protobuf_files import Pprof, message

NAMES = ["a.B.run", "a.B$C.<init>", "x.Y.z(long, int)", "p.Q.r:12", "Heap::get(int) const", "é 😀"]
NAMES += ["net/http.(*T).f", "[unknown]", "[GC_active]", "[JVM].gc", "a b 7", '<&">', "do_work"]


def random_collapsed(rng, decimals):
    counts = {}
    for _ in range(60):
        stack = ";".join(rng.choices(NAMES, k=rng.randint(1, 7)))
        counts[stack] = f"{rng.randint(1, 10**5) / 10**decimals:.{decimals}f}"
    lines = (f"{s} {c.rstrip('0').rstrip('.') if decimals else c}\n" for s, c in counts.items())
    return b"".join(sorted(line.encode() for line in lines))


@pytest.mark.parametrize("seed", range(8))
def test_collapsed_to_pprof_to_collapsed_changes_nothing(stackmill, seed, tmp_path):
    text = random_collapsed(random.Random(seed), decimals=seed % 4)
    stackmill("convert", "-", "-o", tmp_path / "a.pb.gz", input=text, text=False)
    stackmill("convert", tmp_path / "a.pb.gz", "-o", tmp_path / "a.folded")
    assert (tmp_path / "a.folded").read_bytes() == text


@pytest.fixture
def inputs(data, tmp_path):
    """Of every format."""
    rng = random.Random(1)
    contents = {
        "a.hpl": random_log(1),
        "b.jfr": Chunk(START + 10**12).sample(
            "a/B.run:3;a/B.step:4@Inlined;a/B.read@Native", "pool"
        ),
        "c.txt": random_collapsed(rng, 2),
        "d.pb": Pprof("samples/count", "cpu/nanoseconds").add("a.B.run;f+g", 2, 20, zone="x"),
        "e.txt": random_collapsed(rng, 0),
        "f.hpl": random_log(2),
    }
    for name, content in contents.items():
        (tmp_path / name).write_bytes(bytes(content))
    folders = ("jfr", "spark", "pprof", "collapsed", "perf-script")
    fixtures = [path for folder in folders for path in sorted((data / folder).iterdir())]
    return [tmp_path / name for name in contents] + fixtures + [data / "hpl/facts.hpl"]


def test_our_pprof_file_reads_as_its_input_does(stackmill, inputs, tmp_path):
    out = tmp_path / "out.pb"
    for path in inputs:
        stackmill("convert", path, "-o", out)
        whole = stackmill.summary(path, "--top", "all")
        before, after = whole["metrics"], stackmill.summary(out, "--top", "all")["metrics"]
        assert after and after == {name: before[name] | {"excluded": 0} for name in after}, path
        assert set(before) - set(after) <= {"gc_pause", *whole.get("counters", ())}
        assert list(after)[0] == list(before)[0]
        for options in (["-t", "--lines", "--signatures"], ["--simple", "--norm"]):
            assert stackmill.collapsed(out, *options) == stackmill.collapsed(path, *options), path


def test_one_inputs_period_is_not_claimed_for_another(stackmill, tmp_path):
    sampled = Pprof("alloc/bytes")
    sampled.set(11, message(1, sampled.string("alloc"), 2, sampled.string("bytes"))).set(12, 512)
    (tmp_path / "a.pb").write_bytes(bytes(sampled.add("f", 1024)))
    recording = Chunk().add("jdk.ObjectAllocationSample", stackTrace="a/B.new", weight=9)
    (tmp_path / "b.jfr").write_bytes(bytes(recording))
    out = tmp_path / "out.pb"
    stackmill("convert", tmp_path / "a.pb", "-o", out)
    assert b"\tperiod=512" in out.read_bytes()
    stackmill("convert", tmp_path / "a.pb", tmp_path / "b.jfr", "-o", out)
    assert b"\tperiod=512" not in out.read_bytes()


def test_kinds_of_code_keep_their_colours(stackmill, tmp_path):
    text = "start_thread;a/b.c_[j];java/util/List.add;call_stub_[j];vfs_read_[k];[deopt] 1\n"
    stackmill("convert", "-", "-o", tmp_path / "a.pb", "-o", tmp_path / "a.png", input=text)
    stackmill("convert", tmp_path / "a.pb", "-o", tmp_path / "b.png")
    assert (tmp_path / "a.png").read_bytes() == (tmp_path / "b.png").read_bytes()


@pytest.mark.parametrize("seed", range(6))
def test_merging_in_any_grouping_gives_the_same_bytes(stackmill, inputs, seed, tmp_path):
    rng = random.Random(seed)
    inputs = [path for path in inputs if path.name != "own.pb"]  # it repeats two of the others
    waiting = rng.sample(inputs, rng.randint(4, len(inputs)))
    stackmill("convert", *waiting, "-o", tmp_path / "at-once.pb")
    for step in range(len(waiting)):
        rng.shuffle(waiting)
        size = rng.randint(1, 3)
        stackmill("convert", *waiting[:size], "-o", tmp_path / f"{step}.pb")
        waiting[:size] = [tmp_path / f"{step}.pb"]
    stackmill("convert", *waiting, "-o", tmp_path / "in-steps.pb")
    assert (tmp_path / "in-steps.pb").read_bytes() == (tmp_path / "at-once.pb").read_bytes()


def test_metrics_merge_only_where_name_and_unit_agree(stackmill, inputs):
    def totals(*paths):
        return {name: m["total"] for name, m in stackmill.summary(*paths)["metrics"].items()}

    log, recording, stacks, foreign = inputs[:4]
    assert totals(log, recording, stacks, foreign) == {
        "cpu": totals(log)["cpu"] + 1,
        "cpu_nanoseconds": 20,
        "samples": pytest.approx(totals(stacks)["samples"] + 2),
    }


@pytest.mark.skipif(not shutil.which("parallel"), reason="GNU parallel is not installed")
def test_a_fleet_converted_by_gnu_parallel(stackmill, tmp_path):
    logs = [random_log(seed).save(tmp_path / f"host-{seed}.hpl") for seed in range(8)]
    command = [
        "parallel",
        "--will-cite",
        stackmill,
        "convert",
        "{}",
        "-o",
        "{.}.pb.gz",
        ":::",
        *logs,
    ]
    subprocess.run(command, check=True, stdin=subprocess.DEVNULL)
    parts = sorted(tmp_path.glob("host-*.pb.gz"))
    assert len(parts) == len(logs)
    stackmill("convert", *parts, "-o", tmp_path / "later.pb.gz")
    stackmill("convert", *logs, "-o", tmp_path / "at-once.pb.gz")
    assert (tmp_path / "later.pb.gz").read_bytes() == (tmp_path / "at-once.pb.gz").read_bytes()

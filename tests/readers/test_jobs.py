"""Inputs are read once, on any number of cores, with the same result."""

import gzip
import io
import json
import os
import random
import shutil
import subprocess
import tarfile
import threading
import zipfile
from collections import Counter

import pytest
from hpl_log import START, Log, frame, head, method, random_log, thread
from jfr_file import Chunk
from report_inputs import gc_log, jstat, write_run

pytestmark = pytest.mark.threads


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def random_file(rng, data):
    kind = rng.randrange(5)
    if kind == 0:
        return bytes(random_log(rng.random(), samples=rng.choice([1, 50, 2000])))
    if kind == 1:
        start = START + rng.randrange(10**4) * 10**10
        chunks = (Chunk(start + i * 10**9) for i in range(rng.randint(1, 6)))
        return b"".join(bytes(c.sample(f"a/B.m{rng.randrange(4)};a/B.n")) for c in chunks)
    if kind == 2:
        return gc_log([(i + rng.random(), rng.uniform(1, 9)) for i in range(1, 30)]).encode()
    if kind == 3:
        return jstat(rng.randint(2, 9)).encode()
    folder = data / rng.choice(["counters", "dumps", "gc", "pprof", "collapsed", "spark"])
    return rng.choice(sorted(path for path in folder.iterdir() if path.is_file())).read_bytes()


def random_archive(rng, data, depth):
    members = {f"m{i}": random_content(rng, data, depth + 1) for i in range(rng.randint(1, 6))}
    out = io.BytesIO()
    if rng.random() < 0.5:
        with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in members.items():
                archive.writestr(name, content)
    else:
        with tarfile.open(fileobj=out, mode="w") as archive:
            for name, content in members.items():
                entry = tarfile.TarInfo(name)
                entry.size = len(content)
                archive.addfile(entry, io.BytesIO(content))
    return out.getvalue()


def random_content(rng, data, depth=0):
    is_archive = depth < 2 and rng.random() < 0.25
    content = random_archive(rng, data, depth) if is_archive else random_file(rng, data)
    return gzip.compress(content) if rng.random() < 0.2 else content


@pytest.mark.parametrize("seed", range(6))
def test_no_output_depends_on_the_number_of_jobs(stackmill, data, tmp_path, seed):
    rng = random.Random(seed)
    (tmp_path / "in").mkdir()
    for i in range(12):
        (tmp_path / f"in/f{i}").write_bytes(random_content(rng, data))
    window = ["--from", "200ms", "--to", "9s"] if seed % 2 else []
    results = []
    for jobs in (1, 2, 7):
        out = tmp_path / f"out{jobs}"
        said = stackmill("report", tmp_path / "in", "--jobs", jobs, "-o", out, *window).stderr
        results.append((said, contents(out)))
    assert results[0] == results[1] == results[2]
    assert len(results[0][1]["profile.collapsed"]) > 0


def said_with_jobs(stackmill, path, jobs):
    out = path.with_name(f"out{jobs}")
    return stackmill("report", path, "--jobs", jobs, "-o", out).stderr, contents(out)


@pytest.mark.parametrize("seed", range(2))
def test_a_previewed_log_counts_each_sample_as_it_was_meant(stackmill, tmp_path, seed):
    """Ids change their meanings on the way, and a name holds what looks like samples."""
    rng = random.Random(seed)
    names, expected, records, size = {}, Counter(), [thread(1, "one"), thread(2, "two")], 0
    stacks = [rng.choices(range(1, 9), k=rng.randint(1, 30)) for _ in range(40)]
    decoy = (head(1, 1, 0x0101010101) + frame(1)) * 20
    while size < 6 * 10**6:
        for number in rng.sample(range(1, 9), 1 if names else 8):
            names[number] = f"m{rng.randrange(20)}"
            records.append(method(number, "La/B;", names[number]))
        records.append(thread(3, "x" * len(decoy))[: -len(decoy)] + decoy)
        for stack in rng.choices(stacks, k=rng.choice([1, 30, 3000])):
            size += 29 + 13 * len(stack)
            records.append(head(len(stack), rng.randint(1, 2), START + size * 1000))
            records += [frame(number) for number in stack]
            expected[";".join(f"a.B.{names[number]}" for number in reversed(stack))] += 1
        records.append(thread(1, "one"))
    path = tmp_path / "large.hpl"
    path.write_bytes(b"".join(records))
    assert stackmill.collapsed(path, "--jobs", 2) == expected
    assert stackmill.collapsed(path, "--jobs", 2, "--from", "0s") == expected
    assert said_with_jobs(stackmill, path, 1) == said_with_jobs(stackmill, path, 2)


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_a_previewed_gc_log_reads_as_on_one_core(stackmill, data, tmp_path, line_end):
    """Several JVMs' logs, with lines lost and others' lines among them."""
    rng = random.Random(len(line_end))
    logs = sorted((data / "recorded").glob("jdk25-[A-Z]*.log.gz"))
    foreign = [b"[0.5s][info][class,load] java.lang.Object source: shared objects file", b"hello"]
    foreign += [b"[2026-01-31T12:00:00.123+0000] [INFO] an application's line, long enough"]
    foreign += [b"sun.jnu.encoding=UTF-8"]  # as if a table of counters began
    lines, size = [], 0
    while size < 5 * 10**6:
        log = gzip.decompress(rng.choice(logs).read_bytes())
        size += len(log)
        lines += [line if rng.random() < 0.99 else rng.choice(foreign) for line in log.splitlines()]
    lines += (data / "counters/perf-stat.txt").read_bytes().splitlines()
    path = tmp_path / "large.log"
    path.write_bytes(line_end.join(lines))
    one, two = (stackmill("summary", path, "--json", "--jobs", jobs) for jobs in (1, 2))
    assert (one.stdout, one.stderr) == (two.stdout, two.stderr)
    assert json.loads(one.stdout)["gc"]["pause_count"] > 100
    assert "task-clock" in json.loads(one.stdout)["counters"]


@pytest.mark.parametrize("jobs", [1, 2, 7])
def test_the_first_bad_input_is_the_one_that_is_named(stackmill, tmp_path, jobs):
    large = random_log(1, samples=5000).save(tmp_path / "large.hpl")
    (tmp_path / "first").write_bytes(b"\x99" * 10**6)
    (tmp_path / "second").touch()
    paths = [large, tmp_path / "first", tmp_path / "second"]
    assert "first: " in stackmill("summary", *paths, "--jobs", jobs, status=2).stderr


def test_a_report_with_a_window_reads_each_byte_once(stackmill, tmp_path):
    if not shutil.which("strace"):
        pytest.skip("strace is not installed")
    run = write_run(tmp_path / "run")
    trace = ["strace", "-ff", "-y", "-s0", "-e", "trace=read,pread64,mmap", "-o", tmp_path / "t"]
    command = [stackmill, "report", run, "--from", "2s", "-o", tmp_path / "report"]
    subprocess.run(trace + command, check=True, env=os.environ | {"ASAN_OPTIONS": "detect_leaks=0"})
    calls = [line for path in tmp_path.glob("t.*") for line in path.read_text().splitlines()]
    for path in run.iterdir():
        sizes = [int(call.rpartition("= ")[2], 0) for call in calls if f"<{path}>" in call]
        assert sum(sizes) == path.stat().st_size


def test_a_pipe_is_not_copied(stackmill, tmp_path):
    log = random_log(1, samples=3000).save(tmp_path / "stdin")
    options = ["--from", "2s", "--to", "20s", "-o"]
    stackmill("report", log, *options, tmp_path / "from-file")
    nowhere = os.environ | {"TMPDIR": str(tmp_path / "absent")}
    piped = dict(input=log.read_bytes(), text=False, env=nowhere)
    stackmill("report", "-", *options, tmp_path / "from-pipe", **piped)
    assert contents(tmp_path / "from-pipe") == contents(tmp_path / "from-file")


def test_a_file_that_arrives_meanwhile_changes_nothing(stackmill, tmp_path):
    (tmp_path / "run").mkdir()
    Log().add("a.B.early", at=0).add("a.B.late", at=5, count=3).save(tmp_path / "run/b.hpl")
    os.mkfifo(tmp_path / "pipe")

    def arrive():
        with open(tmp_path / "pipe", "wb") as pipe:  # it opens once the folder has been listed
            Log().add("a.B.intruder", at=-100, count=9).save(tmp_path / "run/a.hpl")
            pipe.write(bytes(Log().add("a.B.piped", at=6)))

    writer = threading.Thread(target=arrive)
    writer.start()
    found = stackmill.collapsed(tmp_path / "run", tmp_path / "pipe", "--from", "1s")
    writer.join()
    assert found == {"a.B.late": 3, "a.B.piped": 1}

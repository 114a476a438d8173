"""JFR to pprof, beside cat and `jfr view`."""

import random
import struct
import subprocess
import tempfile
from pathlib import Path

from agent import jvms
from flame import random_stacks
from jfr_file import Chunk, record, varint
from measure import STACKMILL, against_cat, generated, race, report, to_pprof

JFR_SIZE = 105 * 10**6


def write_dense_jfr(path):
    """Nearly all events, as a long run of async-profiler is. Every stack is equally likely."""
    rng = random.Random(1)
    chunk = Chunk(first_id=20)
    stacks = random_stacks(rng)
    kind = chunk.ids["jdk.ExecutionSample"]
    tails = [
        chunk.encode(
            "jdk.ExecutionSample",
            startTime=b"",
            state="STATE_DEFAULT",
            sampledThread=f"worker-{n % 16}",
            stackTrace=next(stacks),
        )
        for n in range(5000)
    ]
    times = range(10**9, 10**12, 10**6)
    chunk.events = [record(kind, varint(time) + rng.choice(tails)) for time in times]
    with open(path, "wb") as out:
        while out.tell() < JFR_SIZE:
            out.write(chunk.pack(duration=10**12))
            chunk.start += 10**12


def write_recorded_jfr(path, jdk, jdks):
    """javac at work, with a sample each millisecond and every TLAB, as many runs in one file."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        settings = "settings=profile,jdk.ExecutionSample#period=1ms"
        settings += ",jdk.ObjectAllocationInNewTLAB#enabled=true"
        options = [f"-J-XX:StartFlightRecording=filename={folder}/javac.jfr,{settings}"]
        options += ["-J-XX:-ResizeTLAB", "-J-XX:TLABSize=32k"]
        arguments = jvms.javac_arguments(jdk, jdks, folder)
        subprocess.run([jdk.tool("javac"), *options, *arguments], check=True, capture_output=True)
        recording = (folder / "javac.jfr").read_bytes()
    copies = range(-(-JFR_SIZE // len(recording)))
    path.write_bytes(b"".join(made_later(recording, hours) for hours in copies))


def made_later(recording, hours):
    """It is then another run's, and so no copy."""
    later, at = bytearray(recording), 0
    while at < len(later):
        size, start = struct.unpack_from(">8xq16xq", later, at)
        struct.pack_into(">q", later, at + 32, start + hours * 3600 * 10**9)
        at += size
    return later


def two_cores_against_one(path):
    folder = path.with_name("jfr-folder")
    if not folder.exists():
        folder.mkdir()
        for day in range(4):
            (folder / f"{day}.jfr").write_bytes(made_later(path.read_bytes(), 24 * day))
    one, two = race(*([STACKMILL, *to_pprof(folder), f"--jobs={jobs}"] for jobs in (1, 2)))
    ratio = one.seconds / two.seconds
    measured = f"{ratio:.2f} x as fast ({two.seconds:.2f} s / {one.seconds:.2f} s)"
    return report("A folder of those, two cores against one", measured, "1.6 x", ratio >= 1.6)


def recorded_jfr_to_pprof():
    work = "JFR of javac, 105 MB to pprof"
    jdks = jvms.find_jdks()
    jdk = next((jdk for jdk in jdks if jdk.version >= 21 and jdk.sources()), None)
    if not jdk:
        return report(work, "skipped: there is no JDK 21 or later with its sources")
    path = generated("javac.jfr", lambda path: write_recorded_jfr(path, jdk, jdks))
    met = against_cat(work, path, to_pprof(path), 30)
    only_cpu = [*to_pprof(path), "--metric", "cpu"]
    met &= against_cat("The same, of cpu alone", path, only_cpu, 15)
    met &= two_cores_against_one(path)
    view = [jdk.tool("jfr"), "view", "hot-methods", path]
    peer, ours = race(view, [STACKMILL, *to_pprof(path)], rounds=1)
    times = f"({ours.seconds:.2f} s / {peer.seconds:.2f} s)"
    report(work, f"{peer.seconds / ours.seconds:.1f} x as fast as jfr view hot-methods {times}")
    return met


def run():
    dense = generated("dense.jfr", write_dense_jfr)
    return all(
        [
            recorded_jfr_to_pprof(),
            against_cat("JFR of small events, 105 MB to pprof", dense, to_pprof(dense), 30),
        ]
    )

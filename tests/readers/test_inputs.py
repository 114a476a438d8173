"""Where inputs come from: files, pipes, folders, archives and compression."""

import bz2
import gzip
import io
import lzma
import os
import subprocess
import tarfile
import zipfile

import pytest
from hpl_log import Log, random_log

LOG = bytes(Log().add("a.B.main;a.B.work", count=3))
STACK = "a.B.main;a.B.work"


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


def tarred(files):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return out.getvalue()


def through(*command):
    return lambda content: subprocess.run(
        command, input=content, capture_output=True, check=True
    ).stdout


CODECS = {
    "gzip": gzip.compress,
    "zstd": through("zstd", "-c"),
    "xz": lzma.compress,
    "bzip2": bz2.compress,
    "lz4": through("lz4", "-c"),
}
PACKINGS = {
    "plain": lambda content: content,
    **CODECS,
    "gzip in two members": lambda content: gzip.compress(content[:9]) + gzip.compress(content[9:]),
    "zstd with a window of 1 GiB": through("zstd", "-c", "--long=30"),
    "zstd after a skippable frame": lambda content: b"P*M\x18\1\0\0\0x" + CODECS["zstd"](content),
    "zip": lambda content: zipped({"run/": b"", "run/prøfile": content}),
    "stored zip": lambda content: zipped({"a": content}, zipfile.ZIP_STORED),
    "tar": lambda content: tarred({"./prøfile": content}),
    "tar.gz of a zip": lambda content: gzip.compress(tarred({"a.zip": zipped({"b": content})})),
}


@pytest.mark.parametrize("packing", PACKINGS)
def test_the_format_comes_from_the_bytes(stackmill, tmp_path, packing):
    packed = PACKINGS[packing](LOG)
    (tmp_path / "misnamed.txt").write_bytes(packed)
    assert stackmill.collapsed(tmp_path / "misnamed.txt", "--strict") == {STACK: 3}
    assert stackmill.collapsed("-", "--strict", input=packed, text=False) == {STACK: 3}
    assert [path.name for path in tmp_path.iterdir()] == ["misnamed.txt"]


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_members_keep_their_names(stackmill, tmp_path, pack):
    (tmp_path / "run").write_bytes(pack({"a/prøfile.hpl": LOG, "notes": b"Hello.\n"}))
    summary = stackmill.summary(tmp_path / "run")
    assert [source["path"] for source in summary["inputs"]] == ["prøfile.hpl"]
    assert [source["path"] for source in summary["skipped"]] == ["notes"]


def test_inputs_merge_and_unknown_files_in_a_folder_are_named(stackmill, tmp_path):
    for name, count in (("a", 2), ("b", 4)):
        (tmp_path / name).mkdir()
        Log().add(STACK, count=count).save(tmp_path / name / "profile.hpl")
    (tmp_path / "a/notes.txt").write_text("Nothing to see.\n")
    (tmp_path / "a/empty").touch()
    (tmp_path / "a/loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "a/pipe")
    assert stackmill.collapsed(tmp_path, "--strict") == {STACK: 6}
    assert stackmill.collapsed(tmp_path / "a/profile.hpl", tmp_path / "b") == {STACK: 6}
    result = stackmill("summary", "--json", tmp_path)
    for name in ("notes.txt", "empty", "loop", "pipe"):
        assert f"{name}: skipped" in result.stderr
    assert str(tmp_path) not in result.stdout
    paths = [source["path"] for source in stackmill.summary(tmp_path)["inputs"]]
    assert paths == ["a/profile.hpl", "b/profile.hpl"]


@pytest.mark.parametrize(
    "content, cause",
    [
        (None, "No such file"),
        (b"", "the file is empty"),
        (gzip.compress(b""), "the file is empty"),
        (b"Dear diary,\n", "format is not one that is known"),
        (b"\x01\x7f\xfe\x12" + bytes(range(200, 240)), "format is not one that is known"),
        (zipped({"notes": b"Dear diary,\n"}), "no file of a known format"),
        (gzip.compress(LOG)[:12], "cut off"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",  # packed bytes hold the time
)
def test_an_unusable_input_is_an_error_with_its_cause(stackmill, tmp_path, content, cause):
    if content is not None:
        (tmp_path / "input").write_bytes(content)
    result = stackmill("convert", tmp_path / "input", "-o", tmp_path / "out.pb.gz", status=2)
    assert "input" in result.stderr and cause in result.stderr
    assert not (tmp_path / "out.pb.gz").exists()


def test_an_empty_folder_is_an_error(stackmill, tmp_path):
    assert "holds no files" in stackmill("summary", tmp_path, status=2).stderr


def test_input_format_overrides_and_a_wrong_one_is_an_error(stackmill):
    assert stackmill.collapsed("-", "--input-format=hpl", input=LOG, text=False) == {STACK: 3}
    result = stackmill("summary", "-", "--input-format=hpl", input="Dear diary,\n", status=2)
    assert "byte 0: unknown record type 68" in result.stderr


@pytest.mark.parametrize("packing", ["gzip", "xz", "zip", "tar"])
def test_a_cut_packed_log_keeps_samples_and_warns(stackmill, tmp_path, packing):
    packed = PACKINGS[packing](bytes(random_log(1, samples=20000)))
    (tmp_path / "cut").write_bytes(packed[: len(packed) // 2])
    summary = stackmill.summary(tmp_path / "cut")
    assert 5000 < summary["metrics"]["cpu"]["total"] < 12000
    assert summary["inputs"][0]["warnings"]
    stackmill("summary", tmp_path / "cut", "--strict", status=2)


@pytest.mark.parametrize("codec", CODECS)
def test_a_cut_after_the_last_block_loses_nothing(stackmill, tmp_path, codec):
    log = bytes(Log().add(STACK, count=9000))
    (tmp_path / "cut").write_bytes(CODECS[codec](log)[:-2])
    summary = stackmill.summary(tmp_path / "cut")
    assert summary["metrics"]["cpu"]["total"] == 9000
    assert summary["inputs"][0]["warnings"] == [f"byte {len(log)}: the {codec} data is cut off"]


def test_a_window_past_the_limit_says_how_to_raise_it(stackmill, tmp_path):
    (tmp_path / "long.zst").write_bytes(through("zstd", "-c", "--long=31")(LOG))
    assert "--limit block=" in stackmill("summary", tmp_path / "long.zst", status=2).stderr
    assert stackmill.collapsed(tmp_path / "long.zst", "--limit", "block=2G") == {STACK: 3}


@pytest.mark.parametrize("padding", [0, 700])
@pytest.mark.parametrize(
    "packings",
    [[*CODECS, *CODECS], ["zip", "zip"], ["tar", "tar"], ["zip", "tar", "stored zip", "tar"]],
    ids=" ".join,
)
def test_files_joined_end_to_end_are_all_read(stackmill, tmp_path, packings, padding):
    logs = (bytes(random_log(seed, samples=3000)) for seed in range(len(packings)))
    joined = b"".join(PACKINGS[how](log) + bytes(padding) for how, log in zip(packings, logs))
    found = stackmill.collapsed("-", "--strict", input=joined, text=False)
    assert sum(found.values()) == 3000 * len(packings)


@pytest.mark.parametrize("size", [1, 2000])
@pytest.mark.parametrize("packing", [*CODECS, "zip", "tar"])
def test_what_follows_packed_data_is_not_lost_in_silence(stackmill, tmp_path, packing, size):
    (tmp_path / "more").write_bytes(PACKINGS[packing](LOG) + b"x" * size)
    summary = stackmill.summary(tmp_path / "more")
    assert summary["metrics"]["cpu"]["total"] == 3
    assert f"what follows it ({size:,} byte" in summary["inputs"][0]["warnings"][0]
    stackmill("summary", tmp_path / "more", "--strict", status=2)


@pytest.mark.parametrize(
    "content, cause",
    [
        (
            zipped({"a": LOG, "b": LOG}).replace(b"PK\3\4", b"pk\3\4").replace(b"pk", b"PK", 1),
            "lists 2 members",
        ),
        (zipped({"a": LOG})[:-30], "index after the zip archive's last member is cut off"),
        (tarred({"a": LOG, "b": LOG})[:1024], "byte 1024: the tar archive has no end mark"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_members_that_may_be_missing_are_damage(stackmill, tmp_path, content, cause):
    (tmp_path / "in").write_bytes(content)
    assert stackmill.collapsed(tmp_path / "in") == {STACK: 3}
    assert cause in stackmill("summary", tmp_path / "in", "--strict", status=2).stderr


def test_a_damaged_archive_does_not_hide_the_files_after_it(stackmill, tmp_path):
    (tmp_path / "all.tar").write_bytes(tarred({"a.zip": zipped({"x": b""})[:20], "b": LOG}))
    assert stackmill.collapsed(tmp_path) == {STACK: 3}
    assert "all.tar/a.zip: " in stackmill("summary", tmp_path, "--strict", status=2).stderr


@pytest.mark.parametrize(
    "command", ["tar --format=v7 -cf all run", "tar --format=posix -cf all run"]
)
def test_kinds_of_tar(stackmill, tmp_path, command):
    (tmp_path / "run").mkdir()
    (tmp_path / "run/a.hpl").write_bytes(LOG)
    subprocess.run(command.split(), cwd=tmp_path, check=True)
    assert stackmill.collapsed(tmp_path / "all", "--strict") == {STACK: 3}


def test_an_archive_of_unknown_files_is_one_warning(stackmill, tmp_path):
    jar = zipped({f"a/C{i}.class": b"\xca\xfe\xba\xbe" for i in range(50)})
    (tmp_path / "a.jar").write_bytes(jar)
    (tmp_path / "fat.jar").write_bytes(zipped({"lib/a.jar": jar, "empty": b"", "a.hpl": LOG}))
    assert stackmill("summary", tmp_path, "--strict").stderr.count("\n") == 2
    skipped = {entry["path"]: entry["reason"] for entry in stackmill.summary(tmp_path)["skipped"]}
    assert skipped["a.jar"].startswith("50 members") and "C0.class" in skipped["a.jar"]
    assert skipped["fat.jar"].startswith("2 members")


def test_a_wrong_checksum_is_damage(stackmill, tmp_path):
    packed = bytearray(gzip.compress(LOG))
    packed[-8] ^= 1
    (tmp_path / "log.gz").write_bytes(packed)
    assert "damaged" in stackmill("summary", tmp_path / "log.gz", "--strict", status=2).stderr


@pytest.mark.parametrize("packing", ["plain", "gzip", "zip"])
def test_the_number_of_cores_changes_no_byte(stackmill, tmp_path, packing):
    log = random_log(2, samples=2000).add(";".join(["a.B.deep"] * 9000))
    (tmp_path / "large").write_bytes(PACKINGS[packing](bytes(log) * 20))
    command = ["convert", tmp_path / "large", "--strict", "--format=pprof", "-o-"]
    one_core = {min(os.sched_getaffinity(0))}
    alone = stackmill(*command, text=False, preexec_fn=lambda: os.sched_setaffinity(0, one_core))
    assert stackmill(*command, text=False).stdout == alone.stdout
    assert stackmill.summary(tmp_path / "large")["metrics"]["cpu"]["total"] == 2001 * 20


@pytest.mark.parametrize("pack", [tarred, lambda files: zipped(files, zipfile.ZIP_STORED)])
def test_cut_archive_keeps_the_whole_samples_of_its_member(stackmill, tmp_path, pack):
    log = bytes(Log().add(STACK, count=100))
    archive = pack({"a.hpl": log})
    (tmp_path / "cut").write_bytes(archive[: archive.index(log) + len(log) - 5])
    assert stackmill.collapsed(tmp_path / "cut") == {STACK: 99}


def test_member_that_cannot_be_unpacked_is_not_called_empty(stackmill, tmp_path):
    (tmp_path / "cut.tar").write_bytes(tarred({"a.hpl": LOG})[: tarred({"a": LOG}).index(LOG)])
    message = stackmill("summary", tmp_path / "cut.tar", status=2).stderr
    assert "cannot unpack" in message and "empty" not in message


def test_holes_of_a_sparse_member_are_zeros(stackmill, tmp_path):
    with open(tmp_path / "a.hpl", "wb") as file:
        file.write(LOG)
        file.truncate(1 << 20)
    subprocess.run(["tar", "-Scf", "a.tar", "a.hpl"], cwd=tmp_path, check=True)
    summary = stackmill.summary("--strict", tmp_path / "a.tar")
    assert (summary["inputs"][0]["bytes"], summary["metrics"]["cpu"]["total"]) == (1 << 20, 3)


def test_zero_bytes_among_lines_are_damage_but_not_before_them(stackmill, data, tmp_path):
    log = (data / "gc/g1.log").read_bytes()
    (tmp_path / "rotated.log").write_bytes(bytes(5000) + log)
    stackmill("summary", tmp_path / "rotated.log", "--strict")
    for start in (log[:1500], log * 200):
        (tmp_path / "crashed.log").write_bytes(start + bytes(600) + log[2100:])
        warnings = stackmill("summary", tmp_path / "crashed.log").stderr
        assert f"byte {len(start)}: zero bytes" in warnings


def test_a_wrong_checksum_of_lz4_loses_no_data(stackmill):
    packed = subprocess.run(["lz4"], input=b"a;b 7\n", capture_output=True, check=True).stdout
    wrong = packed[:-1] + bytes([packed[-1] ^ 1])
    result = stackmill("convert", "-", "--format=collapsed", "-o-", input=wrong, text=False)
    assert result.stdout == b"a;b 7\n" and b"damaged" in result.stderr


@pytest.mark.parametrize(
    "content, kind",
    [
        (b"FLR\0\0\0\0\x09" + bytes(80), "JFR format 0.9"),
        (gzip.compress(b"JAVA PROFILE 1.0.2\0" + bytes(80)), "a heap dump"),
        (b"[INFO ][memory ] [YC#1] 1.531-1.532: YC 1566KB->1569KB (2332KB), 0.001 s\n", "JRockit"),
        (b"heap profile: 1: 8 [1: 8] @ heap/1048576\n1: 8 [1: 8] @ 0x1\n", "pprof's old formats"),
        (b"".join(n.to_bytes(8, "little") for n in (0, 3, 0, 10000, 0)), "pprof's old formats"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_kind_that_is_not_read_is_refused_by_name(stackmill, tmp_path, content, kind):
    (tmp_path / "file").write_bytes(content)
    (tmp_path / "a.hpl").write_bytes(LOG)
    assert kind in stackmill("summary", tmp_path / "file", status=2).stderr
    assert kind in stackmill.summary(tmp_path, "--strict")["skipped"][0]["reason"]

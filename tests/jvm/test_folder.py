"""What `record` and `attach` do to the files that a folder holds, and on a full disk."""

import os
import resource
import shlex
import subprocess

import pytest

pytestmark = pytest.mark.release_only

FILES = {"profile.hpl", "gc.log", "counters.tsv"}


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def under(name, files):
    return {f"{name}/{path}": content for path, content in files.items()}


def program(java, *arguments):
    return [java.jdk.tool("java"), "-cp", str(java.programs), *map(str, arguments)]


@pytest.fixture
def run(java):
    return java.folder / "run"


@pytest.fixture
def record(stackmill, java, run):
    def call(*arguments, **settings):
        words = arguments or program(java, "Load", 0)
        return stackmill("record", "-o", run, *words, cwd=java.folder, **settings).stderr

    return call


def test_one_earlier_recording_is_kept(java, run, record):
    record("sh", "-c", f"{shlex.join(program(java, 'Load', 0))}; " * 2)
    first = contents(run)
    others = {"notes.txt": b"mine", "gc.7.log": b"mine", "profile.old.hpl": b"mine"}
    for name, content in others.items():
        (run / name).write_bytes(content)
    assert f"the earlier recording is in {run}/.previous" in record()
    second = {name: (run / name).read_bytes() for name in FILES}
    assert len(first) == 6 and contents(run) == others | second | under(".previous", first)
    record()
    third = {name: (run / name).read_bytes() for name in FILES}
    assert contents(run) == others | third | under(".previous", second)


@pytest.mark.jdks(since=8)
def test_all_is_put_back_if_nothing_was_recorded(java, run, record):
    for _ in range(2):
        record()
        before = contents(run), sorted(run.rglob("*"))
        for words, status in [
            (["true"], 0),
            (program(java, "Mistyped"), 1),
            (program(java, "-Xmx1k", "Load"), 1),
            (program(java, "-XX:+Mistyped", "Load"), 1),
        ]:
            said = record(*words, status=status)
            assert "nothing was recorded" in said and "holds the earlier recording" in said
            assert (contents(run), sorted(run.rglob("*"))) == before


@pytest.mark.parametrize(
    "name, option", [("gc.log", "--gc-log=off"), ("gc.log", "--"), ("counters.tsv", "--")]
)
def test_a_users_file_beside_our_profile_stays(java, run, record, name, option):
    if (java.jdk.version, name, option) == (8, "gc.log", "--"):
        pytest.skip("JDK 8's log is empty at first, so the profile cannot tell it from another")
    record(option, *program(java, "Load", 0))
    (run / name).write_text("[0.003s][info][gc] Using G1\n")
    before = contents(run)
    assert f"its {name} is not part of a recording" in record(status=2)
    assert contents(run) == before


def test_files_of_unknown_origin_are_never_removed(run, record):
    run.mkdir()
    for name in FILES:
        (run / name).write_text("mine")
    unknown = contents(run)
    record()
    assert "kept in" in record()
    record()
    assert under(".previous/kept-1", unknown).items() <= contents(run).items()
    assert len(contents(run)) == 9


def test_a_jvm_passes_over_the_number_of_a_users_file(java, run, record):
    run.mkdir()
    (run / "gc.2.log").write_text("mine")
    record("sh", "-c", f"{shlex.join(program(java, 'Load', 0))}; " * 2)
    assert set(contents(run)) == FILES | {"gc.2.log"} | {f.replace(".", ".3.") for f in FILES}
    assert contents(run)["gc.2.log"] == b"mine"


@pytest.mark.jdks(since=8)
def test_a_jvms_own_gc_log_in_the_folder(stackmill, java, run, record):
    own = "-Xloggc:run/gc.log" if java.jdk.version == 8 else "-Xlog:gc:run/gc.log:pid:filecount=0"
    record(*program(java, own, "Fork", 1))
    assert set(contents(run)) == FILES and contents(run)["gc.log"].count(b"Full") == 1
    assert java.jdk.version == 8 or b"[info]" not in contents(run)["gc.log"]
    process = java.start(None, own, "Load", 60)
    inode = (run / "gc.log").stat().st_ino
    refusal = f"process {process.pid} is still writing gc.log"
    assert refusal in stackmill("attach", process.pid, "-o", run, status=2).stderr
    assert refusal in record(status=2)
    assert (run / "gc.log").stat().st_ino == inode and set(contents(run)) == FILES


def test_the_earlier_recording_outlives_a_killed_record(run, record):
    record()
    first = contents(run)
    record()
    second = {name: (run / name).read_bytes() for name in FILES}
    record("sh", "-c", "kill -9 $PPID", status=-9)
    assert contents(run) == under(".previous", second | under(".older", first))
    record()
    assert under(".previous", second).items() <= contents(run).items()


def test_two_recordings_do_not_share_a_folder(stackmill, run, record):
    assert "another recording" in record(stackmill, "record", "-o", run, "true", status=2)


def test_each_file_that_cannot_grow_is_named(stackmill, java, run, record):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    # A full profile.hpl would end the recording before the counters fill their file.
    options = ["--counters-interval=10ms", "--event=cpu", "--interval=200ms"]
    words = [*options, *program(java, "-XX:-UsePerfData", "Load", 2)]
    said = record(*words, preexec_fn=limit_files)
    assert "counters.tsv is not whole: File too large" in said
    assert "gc.log is cut off" in said or "gc.log may lack" in said
    assert "wrote" not in said
    assert "its counters ended early: File too large" in stackmill("summary", run).stderr


@pytest.mark.skipif(os.geteuid() != 0, reason="this needs root")
@pytest.mark.parametrize("command", ["record", "attach"])
def test_a_full_disk(stackmill, java, run, command):
    if subprocess.run(["unshare", "--mount", "true"]).returncode != 0:
        pytest.skip("namespaces are not allowed here")
    run.mkdir()
    jvm, flags = shlex.join(program(java, "Load", 3)), "-o run --event wall --interval 1ms"
    ways = {"record": f"{stackmill} record {flags} {jvm}"}
    ways["attach"] = f"{jvm} & {stackmill} attach $! {flags}; wait"
    script = f"mount -t tmpfs -o size=32k none run && {{ {ways[command]}; cp -r run copy; }}"
    words = ["unshare", "--mount", "sh", "-c", script]
    said = subprocess.run(words, cwd=java.folder, capture_output=True, text=True).stderr
    assert "wrote" not in said and "the recording is incomplete" in said
    for name in FILES - ({"gc.log"} if (java.jdk.version, command) == (8, "attach") else set()):
        assert f"warning: run: {name} " in said
    assert "ended early" in stackmill("summary", java.folder / "copy").stderr
    stackmill("summary", "--strict", java.folder / "copy", status=2)

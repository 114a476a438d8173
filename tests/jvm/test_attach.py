"""stackmill attach. Every process that it is aimed at is one that the test started."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

from agent import agent_log, jvms

pytestmark = pytest.mark.release_only

BRIEFLY = ("--duration", "500ms", "--interval", "1ms")
NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="this needs root")


def check_recording(java, name, has_gc_log=None):
    has_gc_log = java.jdk.version > 8 if has_gc_log is None else has_gc_log
    folder = java.folder / name
    expected = {"profile.hpl", "counters.tsv"} | ({"gc.log"} if has_gc_log else set())
    assert {path.name for path in folder.iterdir()} - {".previous"} == expected
    assert {path.stat().st_uid for path in folder.iterdir()} == {os.geteuid()}
    log = java.log(f"{name}/profile.hpl")
    assert log.samples and log.facts["attached"] == "1"
    return log


def check_unharmed(java, process):
    process.terminate()
    assert "Full thread dump" not in java.finish(process, 143).stdout


def spawn(java, command):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    java.started.append(subprocess.Popen(list(map(str, command)), cwd=java.folder, **pipes))
    return java.started[-1]


def staged_samples(pid):
    (log,) = Path(f"/proc/{pid}/root/tmp").glob("stackmill-*/profile.hpl")
    return agent_log.read(log, True).samples


def start_attach(stackmill, java, pid, *arguments):
    process = spawn(java, [stackmill, "attach", pid, *arguments])
    assert any("recording process" in line for line in iter(process.stderr.readline, ""))
    return process


@pytest.fixture
def public(java):
    """A folder that any user may read, with the programs."""
    if subprocess.run([*NOBODY, "test", "-x", java.jdk.tool("java")]).returncode != 0:
        pytest.skip("this JDK is closed to other users")
    with tempfile.TemporaryDirectory(dir="/var/tmp") as name:
        os.chmod(name, 0o755)
        shutil.copy(java.programs, name)
        yield Path(name)


@pytest.mark.jdks(since=8)
def test_attach_twice_and_leave_nothing_on(stackmill, java):
    process = java.start(None, "Load", 60)
    elsewhere = java.folder / "else where"
    elsewhere.mkdir()
    for _ in range(2):
        result = stackmill("attach", process.pid, "-o", 'a, "b"', *BRIEFLY, cwd=elsewhere)
        check_recording(java, 'else where/a, "b"')
        assert ("no gc.log" in result.stderr) == (java.jdk.version == 8)
    folder = elsewhere / 'a, "b"'
    sizes = [path.stat().st_size for path in sorted(folder.iterdir())]
    time.sleep(0.2)
    assert sizes == [path.stat().st_size for path in sorted(folder.iterdir())]
    opened = [os.path.realpath(path) for path in Path(f"/proc/{process.pid}/fd").iterdir()]
    assert not [path for path in opened if "else where" in path or "perf_event" in path]
    assert not Path(f"/tmp/.attach_pid{process.pid}").exists()
    assert java.jdk.version == 8 or stackmill.summary(folder)["gc"]["pause_count"] > 0
    check_unharmed(java, process)


def test_the_list_and_a_jvm_that_is_still_starting(stackmill, java):
    process = java.launch(None, "-Dsecret=1", "Load", 60)
    stackmill("attach", process.pid, *BRIEFLY, cwd=java.folder)
    check_recording(java, f"stackmill-{process.pid}")
    rows = {line.split()[0]: line.split()[2:] for line in stackmill("attach").stdout.splitlines()}
    assert rows[str(process.pid)] == ["Load", "60"]
    assert str(os.getpid()) not in rows
    check_unharmed(java, process)


def test_every_way_that_a_recording_ends(stackmill, java):
    process = java.start(None, "Load", 60)
    for ending in ("interrupt", "stop", "exit"):
        attach = start_attach(stackmill, java, process.pid, "-o", ending)
        java.wait_for_samples(f"{ending}/profile.hpl", 1)
        if ending == "interrupt":
            second = stackmill("attach", process.pid, "-o", "x", cwd=java.folder, status=2)
            assert "already being recorded" in second.stderr
            attach.send_signal(signal.SIGINT)
        elif ending == "stop":
            stackmill("attach", process.pid, "--stop")
        else:
            process.terminate()
        java.finish(attach)
        check_recording(java, ending)


@pytest.mark.jdks(since=11)
def test_a_timed_recording_ends_though_we_are_killed(stackmill, java):
    process = java.start(None, "Load", 60)
    start_attach(stackmill, java, process.pid, "-o", "run", *BRIEFLY).kill()
    descriptors = Path(f"/proc/{process.pid}/fd")
    jvms.wait_for(lambda: all("/run/" not in os.path.realpath(p) for p in descriptors.iterdir()))
    check_recording(java, "run")


def test_xrs_is_attached_to_without_a_signal(stackmill, java):
    process = java.start(None, "-Xrs", "Load", 60)
    stackmill("attach", process.pid, "-o", "run", *BRIEFLY, cwd=java.folder)
    check_recording(java, "run")
    os.unlink(f"/tmp/.java_pid{process.pid}")
    assert "-Xrs" in stackmill("attach", process.pid, cwd=java.folder, status=2).stderr
    assert process.poll() is None


@pytest.mark.parametrize("how", ["plain", "no-perf-data", "from-a-file"])
def test_a_jvm_that_forbids_attaching_is_not_signalled(stackmill, java, how):
    (java.folder / "flags").write_text("+DisableAttachMechanism\n")
    flags = ["-XX:Flags=flags"] if how == "from-a-file" else ["-XX:+DisableAttachMechanism"]
    process = java.start(None, *flags, *["-XX:-UsePerfData"] * (how == "no-perf-data"), "Load", 60)
    result = stackmill("attach", process.pid, cwd=java.folder, status=2)
    assert "it runs with -XX:+DisableAttachMechanism" in result.stderr
    check_unharmed(java, process)


@pytest.mark.jdks(since=21)
def test_a_jvm_that_forbids_agents_keeps_the_earlier_recording(stackmill, java):
    process = java.start(None, "-XX:-EnableDynamicAgentLoading", "Load", 60)
    (java.folder / "profile.hpl").write_text("earlier")
    result = stackmill("attach", process.pid, "-o", java.folder, status=2)
    assert "-XX:+EnableDynamicAgentLoading" in result.stderr
    assert (java.folder / "profile.hpl").read_text() == "earlier"


def test_what_is_no_running_jvm_is_left_alone(stackmill, java):
    catcher = "import signal, time; signal.signal(3, lambda *_: exit(9)); time.sleep(60)"
    others = [spawn(java, ["sleep", 60]), spawn(java, [sys.executable, "-c", catcher])]
    process = java.start(None, "Load", 60)
    for other in others:
        assert "is not a JVM" in stackmill("attach", other.pid, status=2).stderr
        assert other.poll() is None
    thread = max(set(map(int, os.listdir(f"/proc/{process.pid}/task"))) - {process.pid})
    assert f"its process, {process.pid}" in stackmill("attach", thread, status=2).stderr
    process.send_signal(signal.SIGSTOP)
    jvms.wait_for(lambda: "stopped" in Path(f"/proc/{process.pid}/status").read_text())
    result = stackmill("attach", process.pid, status=None)
    process.send_signal(signal.SIGCONT)
    assert "it is stopped" in result.stderr
    check_unharmed(java, process)
    assert "no such process" in stackmill("attach", 2**31 - 1, status=2).stderr
    for words in (["0"], ["12x"], ["-o", "run"]):
        assert "needs one process id" in stackmill("attach", *words, status=2).stderr


@needs_root
def test_another_users_jvm(stackmill, java, public):
    process = spawn(java, [*NOBODY, java.jdk.tool("java"), "-cp", public / "*", "Load", 60])
    assert process.stdout.readline() == "ready\n"
    for _ in range(2):
        stackmill("attach", process.pid, "-o", "run", *BRIEFLY, cwd=java.folder)
        check_recording(java, "run")
    check_unharmed(java, process)


@needs_root
def test_a_user_is_told_whose_jvm_it_is(stackmill, java, public):
    process = java.start(None, "Load", 60)
    (public / "bin").mkdir()
    (public / jvms.AGENT).parent.mkdir(parents=True)
    shutil.copy(java.agent, public / jvms.AGENT)
    command = [*NOBODY, shutil.copy(stackmill, public / "bin"), "attach", process.pid]
    assert "belongs to the user root" in java.finish(spawn(java, command), 2).stderr
    check_unharmed(java, process)


@needs_root
@pytest.mark.jdks(since=8)
def test_a_jvm_in_another_mount_and_pid_namespace(stackmill, java):
    isolate = ["unshare", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]
    if subprocess.run([*isolate, "true"]).returncode != 0:
        pytest.skip("namespaces are not allowed here")
    script = f"""set -e; exec 3<{shlex.quote(str(java.programs))}
        mount -t tmpfs none {shlex.quote(str(java.agent.parent))}
        mount -t tmpfs none /tmp; cd /tmp; cat <&3 >p.jar
        exec {shlex.quote(java.jdk.tool("java"))} -cp p.jar Load 60"""
    process = spawn(java, [*isolate, "sh", "-c", script])
    try:
        assert process.stdout.readline() == "ready\n"
        pid = int(Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text())
        stackmill("attach", pid, "-o", "run", *BRIEFLY, cwd=java.folder)
        assert check_recording(java, "run").facts["pid"] == "1"
        assert not list(Path(f"/proc/{pid}/root/tmp").glob("stackmill*"))
        # The second time, the container goes away with the recording in it.
        attach = start_attach(stackmill, java, pid, "-o", "last", "--interval=1ms")
        maps = Path(f"/proc/{pid}/maps").read_text().splitlines()
        assert len({line.split()[5] for line in maps if java.agent.name in line}) == 1
        jvms.wait_for(lambda: staged_samples(pid))
        os.kill(pid, signal.SIGTERM)
        java.finish(attach)
        check_recording(java, "last")
    finally:
        process.kill()

"""Steering a running agent, through its port and by attaching."""

import os
import socket
import subprocess
import time

import pytest

from agent import jvms

pytestmark = pytest.mark.release_only

ATTACHABLE = "-XX:+StartAttachListener"


@pytest.fixture
def ask(java):
    port = jvms.free_port()
    java.start(f"start=0,logPath=p.hpl,host=localhost,port={port},counters=rss", "Split", 600)

    def send(command, ending="\n"):
        return jvms.control(port, command + ending)

    send.port = port
    return send


def test_honest_profilers_commands(java, ask):
    assert ask("status", ending="") == ask("status", ending="\r\n") == "stopped,p.hpl\n"
    assert (ask("get interval"), ask("get maxFrames")) == ("10 10\n", "2048\n")
    assert ask("set interval 2 6") + ask("set maxFrames 2") + ask("set logPath a b.hpl") == ""
    assert (ask("get intervalMin"), ask("get intervalMax")) == ("2\n", "6\n")
    assert ask("start") == "" and ask("status") == "started,a b.hpl\n"
    assert ask("set maxFrames 9").startswith("error: stop the recording")
    java.wait_for_samples("a b.hpl")
    assert ask("stop") == "" and ask("get logPath") == "a b.hpl\n"
    first = java.log("a b.hpl")
    assert first.facts["interval_ns"] == "4000000"
    assert max(sample.depth for sample in first.samples) == 3  # with the mark
    assert ask("set intervalMin 7.5") + ask("start") + ask("stop") == ""
    assert ask("get interval") == "7.5 7.5\n"
    both = java.log("a b.hpl")
    assert both.recordings == 2 and both.samples[: len(first.samples)] == first.samples


def test_bad_commands_change_nothing(ask):
    for command in [
        "",
        "GET / HTTP/1.1",
        "get",
        "set port 1",
        "set interval 0",
        "set interval 9 3",
    ]:
        assert ask(command).startswith("error: ")
    with socket.create_connection(("127.0.0.1", ask.port)):
        pass
    assert (ask("get interval"), ask("status")) == ("10 10\n", "stopped,p.hpl\n")


def test_an_overlong_command_is_answered(ask):
    for size in (5000, 1_000_000):
        assert ask("set logPath " + "a" * size).startswith("error: the command is too long")
    assert ask("status") == "stopped,p.hpl\n"


def test_set_log_path_never_replaces_a_file(java, ask):
    assert ask("set logPath one.hpl") + ask("start") + ask("stop") == ""
    counters = (java.folder / "counters.tsv").read_text()
    assert ask("set logPath two.hpl") + ask("start") + ask("stop") == ""
    assert (java.folder / "counters.tsv").read_text() == counters
    assert (java.folder / "counters.2.tsv").exists()
    (java.folder / "notes.txt").write_text("precious")
    (java.folder / "empty.hpl").touch()
    (java.folder / "link.hpl").symlink_to("one.hpl")
    before = {path.name: path.read_bytes() for path in java.folder.iterdir()}
    for path in ("one.hpl", "notes.txt", "empty.hpl", "link.hpl", "."):
        assert ask(f"set logPath {path}") == f"error: {path} exists; name a new file\n"
    # A file that appears between the two commands is safe too.
    assert ask("set logPath late.hpl") == ""
    before["late.hpl"] = before["one.hpl"]
    (java.folder / "late.hpl").write_bytes(before["one.hpl"])
    assert "late.hpl exists" in ask("start")
    assert before == {path.name: path.read_bytes() for path in java.folder.iterdir()}


def ask_as_nobody(port, command, waits=True):
    script = f"exec 3<>/dev/tcp/127.0.0.1/{port}; echo {command} >&3" + "; cat <&3" * waits
    user = {"user": 65534, "group": 65534, "cwd": "/"}
    return subprocess.check_output(["bash", "-c", script], text=True, **user)


@pytest.mark.skipif(os.geteuid() != 0, reason="this needs root")
def test_the_port_answers_another_user_only_with_allow_remote(java, ask):
    assert "only the JVM's own user and root" in ask_as_nobody(ask.port, "start")
    # The kernel comes to show root as the owner of a closed socket. The silent client delays
    # the port until then.
    ask_as_nobody(ask.port, "start", waits=False)
    with socket.create_connection(("127.0.0.1", ask.port)):
        ask_as_nobody(ask.port, "start", waits=False)
        time.sleep(0.3)
    assert ask("status") == "stopped,p.hpl\n"
    port = jvms.free_port()
    java.start(f"start=0,logPath=q.hpl,port={port},allowRemote", "Scenes", 600)
    assert ask_as_nobody(port, "status") == "stopped,q.hpl\n"


@pytest.mark.parametrize("host, address", [("127.0.0.1", "::ffff:127.0.0.1"), ("::1", "::1")])
def test_the_port_knows_its_user_through_ipv6(java, host, address):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("there is no IPv6 here")
    port = jvms.free_port()
    java.start(f"start=0,logPath=p.hpl,host={host},port={port}", "Scenes", 600)
    answer = jvms.exchange(socket.socket(socket.AF_INET6), (address, port), "status\n")
    assert answer == "stopped,p.hpl\n"


def test_a_port_in_use_is_one_message(java, ask):
    result = java.run(f"port={ask.port}", "Scenes", 0, status=1)
    assert result.stderr.count("\n") == 1 and "Address already in use" in result.stderr


@pytest.mark.jdks(since=8)
def test_attach_can_be_repeated(java):
    process = java.start(None, ATTACHABLE, "Scenes", 600, "spin", "idle")
    assert java.attach(process, "status") == java.attach(process, "stop") == 113
    for event, thread in [("cpu", "spinner-1"), ("wall", "sleeper")]:
        assert java.attach(process, f"logPath={event}.hpl,event={event}") == 0
        assert java.attach(process, "status") == 0
        assert java.attach(process, "logPath=other.hpl") == 112
        jvms.wait_for(lambda: len(java.log(f"{event}.hpl", True).of(thread)) > 5)
        assert java.attach(process, "stop") == 0
        log = java.log(f"{event}.hpl")
        assert log.facts["attached"] == "1"
        assert log.of(thread)[-1].frames[-1] == "java.lang.Thread.run"
        assert jvms.resources(process.pid)["timers"] == 0


def test_attach_tells_its_failures_apart(java):
    java.start("logPath=taken.hpl", "Scenes", 600)
    process = java.start(None, ATTACHABLE, "Scenes", 600)
    for options, code in [
        ("nonsense", 110),
        ("logPath=no/p.hpl", 114),
        ("logPath=taken.hpl", 116),
        ("logPath=.", 117),
        ("logPath=p.hpl", 0),
    ]:
        assert java.attach(process, options) == code, options


def test_an_attach_with_a_duration_ends_by_itself(java):
    before = time.time_ns()
    process = java.start(None, ATTACHABLE, "-XX:-UsePerfData", "Scenes", 600, "spin")
    started = time.time_ns()
    assert java.attach(process, "logPath=p.hpl,duration=0.3") == 0
    jvms.wait_for(lambda: java.attach(process, "status") == 113)
    log = java.log()
    assert log.of("spinner-1") and before - 20e6 < int(log.facts["jvm_start_ns"]) < started


def test_attach_steers_an_agent_that_was_loaded_at_start(java):
    process = java.start("start=0", ATTACHABLE, "Scenes", 600, "spin")
    assert not list(java.folder.iterdir())
    assert java.attach(process, "logPath=p.hpl") == 0
    java.wait_for_samples()
    assert java.attach(process, "stop") == 0 and "attached" not in java.log().facts


def test_an_attach_leaves_the_ports_settings_alone(java):
    port = jvms.free_port()
    options = f"logPath=own.hpl,start=0,port={port},interval=7"
    process = java.start(options, "-XX:+StartAttachListener", "Scenes", 600, "spin")
    assert java.attach(process, "logPath=other.hpl") == 0
    assert jvms.control(port, "status\n") == "started,other.hpl\n"
    assert java.attach(process, "stop") == 0
    assert jvms.control(port, "status\n") == "stopped,own.hpl\n"
    assert jvms.control(port, "start\n") + jvms.control(port, "stop\n") == ""
    assert java.log("own.hpl").facts["interval_ns"] == "7000000"
    assert java.log("other.hpl").recordings == 1

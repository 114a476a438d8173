"""The program's calls end as they would without the agent, however often its signal comes."""

import os
import shutil
import subprocess

import pytest
from agent import jvms

pytestmark = pytest.mark.release_only

PERF = "event=cpu,interval=100us"
TICK = "event=cpu,interval=1,cpuTimer=tick"
WALL = "event=wall,interval=1"


@pytest.mark.jdks(since=8)
def test_a_blocking_channel_writes_everything(java):
    log = java.record("event=cpu,wall,interval=1", "Channels", "write")
    assert log.stdout == "0\n"
    assert len(log.holding("sun.nio.ch.SocketChannelImpl.write")) > 50


@pytest.mark.jdks(since=8)
@pytest.mark.parametrize("options", ["interval=1", WALL])
def test_a_file_is_copied_whole(java, options):
    assert java.record(options, "Channels", "copy").stdout == "0\n"


def test_a_copy_still_ends_when_it_has_filled_a_pipe(java):
    if java.jdk.version > 21:
        pytest.skip("this JDK does not leave the copy to the kernel")
    assert java.record(PERF, "Channels", "pipe").holding("Channels.pipe")


@pytest.mark.jdks(since=21)
def test_a_file_is_copied_whole_after_an_attach(java):
    flags = ["-XX:+StartAttachListener", "-XX:+EnableDynamicAgentLoading"]
    process = java.start(None, *flags, "Channels", "copy", "later", stdin=subprocess.PIPE)
    assert java.attach(process, "logPath=p.hpl,interval=1") == 0
    assert process.communicate("\n", timeout=60)[0] == "0\n"
    assert java.log().holding("Channels.copy")


@pytest.mark.parametrize("options", [PERF, TICK, WALL])
@pytest.mark.parametrize("scene", ["read", "linger"])
def test_a_device_fills_its_buffers_and_a_socket_lingers(java, options, scene):
    assert java.record(options, "Channels", scene).stdout == "0\n"


@pytest.mark.parametrize("options", [PERF, TICK, WALL])
@pytest.mark.parametrize(
    "scene, expected", [("writes", "0 0 0"), ("reads", "0"), ("timeouts", "0")]
)
def test_transfers_are_not_cut_short(java, options, scene, expected):
    assert java.record(options, *java.calls("transfers"), scene).stdout.strip() == expected


def test_a_write_goes_on_though_more_signals_follow_the_one_that_cut_it(java):
    slow_send = jvms.build_jni_library(java.jdk, java.folder, "-D_GNU_SOURCE", name="slow_send")
    env = os.environ | {"LD_PRELOAD": str(slow_send)}
    assert java.record(WALL, *java.calls("transfers"), "writes", env=env).stdout == "0 0 0\n"


@pytest.mark.parametrize("options", [PERF, TICK])
def test_waits_are_not_cut_short(java, options):
    log = java.record(options, *java.calls("waits"), "waits")
    assert log.stdout == "0\n"
    leaves = {sample.native[0] for sample in log.holding("Calls.run") if sample.native}
    assert any("poll" in leaf or "sleep" in leaf for leaf in leaves)
    assert not any(name.startswith("hook_") for sample in log.samples for name in sample.native)


def test_no_wait_is_cut_short_as_recordings_begin_and_end(java):
    command = ["-XX:+StartAttachListener", *java.calls("signals"), "naps"]
    process = java.start(None, *command, stdin=subprocess.PIPE)
    for _ in range(15):
        assert java.attach(process, "logPath=p.hpl,interval=1,cpuTimer=tick,gcLog") == 0
        java.wait_for_samples(count=1)
        assert java.attach(process, "stop") == 0
    assert process.communicate("\n", timeout=60)[0] == "0\n"


@pytest.mark.parametrize("options", [PERF, TICK, WALL])
def test_a_wait_for_any_signal_does_not_get_ours(java, options):
    assert java.record(options, *java.calls("signals"), "any").stdout == "-1\n"


def test_a_blocked_signal_does_not_outlast_its_recording(java):
    assert java.record(f"{PERF},duration=500ms", *java.calls("signals"), "later").stdout == "-1\n"


@pytest.mark.parametrize("timer", ["auto", "tick"])
def test_work_with_signals_blocked_decides_no_rule(java, stackmill, timer):
    java.record(f"event=cpu,cpuTimer={timer}", *java.calls("signals"), "masked")
    verdict = stackmill("check", java.folder / "p.hpl", "--max-share=spin_for=10%").stdout
    assert verdict.startswith("INCONCLUSIVE") and "skewed" in verdict


def test_the_destructor_of_a_threads_key_is_sampled(java):
    log = java.record("event=cpu,interval=1", *java.calls("threads"), "key")
    assert sum("clean_up" in sample.native for sample in log.samples) > 25


@pytest.mark.parametrize("options", [PERF, WALL])
def test_the_programs_own_signal_still_ends_a_call(java, options):
    assert java.record(options, *java.calls("transfers"), "interrupted").stdout == "1 1 1\n"


@pytest.mark.parametrize("options", [PERF, TICK])
@pytest.mark.parametrize("scene", ["exit", "cancel", "fork", "small-stack"])
def test_native_threads_come_and_go_unharmed(java, options, scene):
    log = java.record(options, *java.calls("threads", "-Wl,-z,now"), scene)
    assert log.stdout == "well\n" and log.endings == [""]


def test_the_alarm_backs_off_from_sleeps_that_it_cannot_see(java):
    assert int(java.record(TICK, *java.calls("waits"), "mixed", "unseen").stdout) <= 3


def test_a_lookup_by_name_still_depends_on_who_asks(java):
    command = [*java.calls("waits"), "lookups"]
    assert java.record(PERF, *command).stdout == java.run(None, *command).stdout == "1 0 1\n"


def test_a_namesake_of_a_c_function_keeps_its_calls(java):
    sources = {
        "own.c": "int connect(void) { return 42; }",
        "own.map": "OWN_1 { global: connect; };",
        "user.c": "int connect(); void exit(int); void Java_Calls_run() { exit(connect()); }",
    }
    for name, text in sources.items():
        (java.folder / name).write_text(text)
    for line in [
        "own.c -Wl,--version-script=own.map -o libown.so",
        "user.c -L. -lown -Wl,-z,lazy,-rpath,$ORIGIN -o libuser.so",
    ]:
        subprocess.run(["cc", "-shared", "-fPIC", *line.split()], cwd=java.folder, check=True)
    java.record(PERF, f"-Dlibrary={java.folder}/libuser.so", "Calls", "any", status=42)


def test_two_copies_of_the_agent_record_side_by_side(java):
    copy = shutil.copy(java.agent, java.folder)
    command = [
        f"-agentpath:{copy}=logPath=q.hpl,event=cpu",
        *java.calls("waits"),
        "bursts",
        "lookup",
    ]
    assert java.record("event=cpu", *command).holding("Calls.run")
    assert java.log("q.hpl").holding("Calls.run")


def test_wall_samples_reach_a_thread_that_has_waited_since_an_earlier_recording(java):
    process = java.start(
        "logPath=cpu.hpl", "-XX:+StartAttachListener", *java.calls("waits"), "forever"
    )
    assert java.attach(process, "stop") == 0
    assert java.attach(process, "logPath=p.hpl,event=wall") == 0
    java.wait_for_samples(count=100)
    assert java.log(may_be_cut=True).holding("Calls.run")

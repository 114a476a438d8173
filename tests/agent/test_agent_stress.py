"""The JVM neither crashes nor hangs, whatever it does while it is sampled."""

import re
import signal
import subprocess
from pathlib import Path

import pytest

from agent import jvms

pytestmark = pytest.mark.release_only


def stress(java, seconds, *steps, options="interval=1", flags=(), status=0, rounds=5):
    flags = [f"-javaagent:{java.programs}", f"-Dstatus={status}", f"-Drounds={rounds}", *flags]
    return java.record(options, *flags, "Stress", seconds, 0, *steps, status=status)


@pytest.mark.jdks(since=8)
@pytest.mark.parametrize("event", ["cpu,cpuTimer=tick", "all"])
def test_everything_at_once_until_system_exit(java, jni_library, event):
    steps, flags = java.jdk.stress_steps(), [f"-Dlibrary={jni_library}"]
    options = f"event={event},interval=4,maxFrames=99"
    log = stress(java, 1, *steps, options=options, flags=flags, status=7, rounds=0)
    assert log.holding("Stress.descend") and log.holding("[JVM].compiler")


@pytest.mark.jdks(since=8, until=8)
def test_beside_jdk_8s_jfr_a_threads_first_allocation_is_the_agents(java):
    """See agent/hotspot/references.c. The crash itself takes many minutes of the soak to show."""
    if not Path(java.jdk.tool("jfr")).exists():
        pytest.skip("this JDK 8 has no JFR")
    allocated = [
        int(java.record("", *flags, "FirstAllocation").stdout.split()[-1])
        for flags in ([], ["-XX:StartFlightRecording=settings=default"])
    ]
    assert allocated[0] == 0 < allocated[1]


def test_class_unloading(java):
    log = stress(java, 1, "unload", rounds=10)
    assert int(re.search(r"unloaded (\d+)", log.stdout)[1]) > 20
    # Most of these classes are gone before the writer meets their methods.
    leaves = {sample.frames[0] for sample in log.holding("Stress.unload")}
    assert "[unknown]" in leaves or "Victim.spin" in leaves


def test_redefinition(java):
    log = stress(java, 1, "redefine", rounds=10)
    assert int(re.search(r"redefined (\d+)", log.stdout)[1]) > 3
    late = log.holding("Stress.runVictim")[-100:]
    assert sum("Victim.spin" in sample.frames for sample in late) > len(late) / 2


@pytest.mark.parametrize("options, kept", [("", 2048), ("maxFrames=5", 5)])
def test_deep_stacks_are_cut_with_a_mark(java, options, kept):
    samples = stress(java, 0.5, "recurse", options=options).holding("Stress.burn")
    assert samples
    for sample in samples:
        assert sample.frames == ["Stress.burn"] + ["Stress.descend"] * (kept - 1) + ["[truncated]"]


@pytest.mark.parametrize("options", ["event=cpu", "event=cpu,cpuTimer=tick", "event=wall"])
def test_a_thread_gets_on_when_a_walk_takes_longer_than_an_interval(java, options):
    assert java.record(f"{options},interval=100us", "Deep").holding("Deep.descend")


def test_a_stack_that_just_fits_is_not_marked(java):
    log = java.record("maxFrames=4", "Split", 0.2)
    samples = [sample for sample in log.holding("Split.work") if sample.frames[0] == "Split.heavy"]
    assert {sample.frames[-1] for sample in samples} == {"Split.main"}


@pytest.mark.jdks(since=21)
def test_virtual_threads_are_marked_as_partial(java):
    samples = stress(java, 1, "virtual").holding("Stress.burn")
    partial = ["[partial: virtual thread]" in sample.frames for sample in samples]
    whole = ["jdk.internal.vm.Continuation.enter" in sample.frames for sample in samples]
    assert samples and all(marked or complete for marked, complete in zip(partial, whole))


@pytest.mark.parametrize("flag", ["-Xcheck:jni", "-Xint", "-Xrs"])
def test_unusual_jvm_flags(java, flag):
    log = stress(java, 1.2, "churn", "burn", options="watchdog=10", flags=[flag])
    # JDK 8's own libraries make that call carelessly; the agent never makes it.
    warnings = re.findall(r"(?i)warning(?!.*CallStaticObjectMethod).*", log.stdout)
    assert log.holding("Stress.burn") and warnings == []


def test_the_program_does_not_see_our_thread(java):
    assert "threads 1\n" in java.record("", "Scenes", 0).stdout


@pytest.mark.parametrize("event", ["cpu,cpuTimer=tick", "all"])
def test_200_starts_and_stops_leak_nothing(java, event):
    port = jvms.free_port()
    options = f"logPath=p.hpl,start=0,port={port},event={event},interval=1"
    flags = ["-Xmx32m", "-Xms32m", "-XX:+AlwaysPreTouch", "-XX:+UseSerialGC", "-Xint"]
    process = java.start(options, *flags, "Scenes", 600, "spin", "idle")

    def cycle(times):
        for _ in range(times):
            assert jvms.control(port, "start\n") + jvms.control(port, "stop\n") == ""
        return jvms.resources(process.pid)

    before, after = cycle(20), cycle(200)
    assert after["timers"] == 0 and after["threads"] == before["threads"]
    assert after["descriptors"] <= before["descriptors"] + 1  # the last connection
    assert after["mappings"] <= before["mappings"] + 4
    assert after["resident_kib"] < before["resident_kib"] + 1024
    assert java.log().recordings == 220


def test_the_log_survives_kill_9(java):
    process = java.start("logPath=p.hpl", "-XX:-UsePerfData", "Split", 600)
    java.wait_for_samples(count=60)
    process.kill()
    java.finish(process, -signal.SIGKILL)
    assert java.log(may_be_cut=True).holding("Split.heavy")


def preload(folder, source):
    (folder / "other.c").write_text(source)
    subprocess.run(["cc", "-shared", "-fPIC", "other.c", "-o", "other.so"], cwd=folder, check=True)
    return f"-agentpath:{folder}/other.so"


OTHER_PROFILER = """
#include <pthread.h>
#include <signal.h>
#include <unistd.h>
static void ignore(int number) {}
static void *claim(void *unused) { usleep(%d); signal(SIGVTALRM, ignore); return 0; }
int Agent_OnLoad(void) { pthread_t thread; return pthread_create(&thread, 0, claim, 0); }
"""


@pytest.mark.parametrize("delay_us", [0, 400_000])
def test_another_profiler_may_own_the_signal(java, delay_us):
    log = java.record("", preload(java.folder, OTHER_PROFILER % delay_us), "Split", 1.2)
    assert len(log.holding("Split.work")) > 90


# Gives the main thread a signal stack, and runs another thread on a tiny stack, as Go does.
SMALL_STACKS = """
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <ucontext.h>
static stack_t fenced(size_t size)
{
    char *fence = mmap(0, 65536 + size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(fence + 65536, size, PROT_READ | PROT_WRITE);
    return (stack_t){.ss_sp = fence + 65536, .ss_size = size};
}
static void spin(void) { for (volatile long i = 0;; i++) {} }
static void *switch_stack(void *unused)
{
    stack_t for_signals = fenced(32768);
    sigaltstack(&for_signals, 0);
    ucontext_t context;
    getcontext(&context);
    context.uc_stack = fenced(768);
    makecontext(&context, spin, 0);
    setcontext(&context);
}
int Agent_OnLoad(void)
{
    stack_t for_signals = fenced(%d);
    pthread_t thread;
    return sigaltstack(&for_signals, 0) || pthread_create(&thread, 0, switch_stack, 0);
}
"""


@pytest.mark.parametrize("size, is_walked", [(32768, True), (12288, False)])
def test_native_code_may_run_on_small_stacks(java, size, is_walked):
    log = java.record("", preload(java.folder, SMALL_STACKS % size), "Split", 0.4)
    assert log.holding("[native].thread") and len(log.of("main")) > 30
    assert bool(log.holding("Split.work")) == is_walked


# Among so many idle threads that they are listed seldom, one works in the JVM and then leaves it.
VISITOR = """
#include <pthread.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>
typedef int (*function)();
static void *idle(void *unused) { for (;;) pause(); }
static void work_until(long ms)
{
    for (struct timespec t = {0}; t.tv_sec * 1000 + t.tv_nsec / 1000000 < ms;)
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t);
}
static void *visit(void *vm)
{
    enum { ATTACH = 4, DETACH = 5 };
    void *jni;
    (*(function **)vm)[ATTACH](vm, &jni, NULL);
    work_until(300);
    usleep(200000);
    pthread_t cause_of_a_listing;
    pthread_create(&cause_of_a_listing, 0, idle, 0);
    usleep(50000);
    (*(function **)vm)[DETACH](vm);
    prctl(PR_SET_NAME, "visitor");
    usleep(500000);
    work_until(400);
    write(1, "done\\n", 5);
    idle(0);
}
int Agent_OnAttach(void *vm)
{
    pthread_t thread;
    for (int i = 0; i < 1500; i++)
        pthread_create(&thread, 0, idle, 0);
    return pthread_create(&thread, 0, visit, vm);
}
"""


def test_a_thread_that_leaves_the_jvm_is_counted_once(java):
    preload(java.folder, VISITOR)
    process = java.start("logPath=p.hpl,interval=0.5", "-XX:+StartAttachListener", "Scenes", 600)
    assert jvms.attach(process.pid, java.folder / "other.so", "") == 0
    assert process.stdout.readline() == "done\n"
    assert java.attach(process, "stop") == 0
    assert 40 < len(java.log().of("visitor")) * 0.5 < 130

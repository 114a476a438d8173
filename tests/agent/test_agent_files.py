"""Options, logs that cannot be written, several JVMs, and the library itself."""

import fcntl
import os
import re
import resource
import subprocess
import threading

import pytest

from agent import jvms

pytestmark = pytest.mark.release_only


@pytest.mark.parametrize(
    "options, message",
    [
        ("intervall=5", "unknown agent option 'intervall'; the options are event, interval,"),
        ("interval=fast", "agent option interval=fast: expected milliseconds"),
        ("watchdog=1,watchThreads=(", "agent option watchThreads=(: "),
        ("stop", "use start=0"),
        ("logPath=no/p.hpl", "cannot write the log no/p.hpl: its folder does not exist"),
        ("logPath=.", "cannot write the log .: Is a directory"),
        ("host=0.0.0.0,port=1", "host=0.0.0.0 is not a loopback address"),
    ],
)
def test_a_mistake_is_one_message_at_start(java, options, message):
    result = java.run(options, "Scenes", 0, status=1)
    (line,) = result.stderr.splitlines()
    assert line.startswith("stackmill: ") and message in line
    assert "ready" not in result.stdout and not list(java.folder.iterdir())


def test_a_builds_jvm_runs_even_if_its_log_cannot_be_written(java):
    result = java.run("numbered,logPath=no/p.hpl", "Scenes", 0)
    assert "ready" in result.stdout and result.stderr.startswith("stackmill: not recording: ")


def test_the_default_name(java):
    process = java.launch("", "Scenes", 0)
    java.finish(process)
    (path,) = java.folder.iterdir()
    assert re.fullmatch(rf"log-{process.pid}-\d{{13}}\.hpl", path.name)


def test_escapes_and_the_process_id_in_a_path(java):
    process = java.launch("logPath=a%2Cb%20c=100%25 é-%p.hpl", "Scenes", 0)
    java.finish(process)
    assert java.log(f"a,b c=100% é-{process.pid}.hpl").recordings == 1


def test_a_full_disk_stops_the_recording_and_not_the_program(java, stackmill):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    flags = ["-XX:-UsePerfData", "Split", 1]
    result = java.run("logPath=p.hpl,interval=1", *flags, preexec_fn=limit_files)
    (line,) = result.stderr.splitlines()
    assert "the recording has stopped" in line and "p.hpl: File too large" in line
    log = java.log()  # which ends on a whole record, and says why if there was room
    assert log.endings in ([], ["the log could not be written: File too large"])
    (source,) = stackmill.summary(java.folder / "p.hpl")["inputs"]
    assert "the recording ended early" in source["warnings"][0]


def test_a_disk_that_is_full_from_the_start(java):
    result = java.run("logPath=/dev/full", "Scenes", 0)
    assert result.stderr.count("\n") == 1 and "No space left on device" in result.stderr
    assert "ready" in result.stdout


def test_samples_that_a_stalled_disk_loses_are_counted(java):
    os.mkfifo(java.folder / "pipe")
    reader = os.open(java.folder / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    fcntl.fcntl(reader, fcntl.F_SETPIPE_SZ, 4096)
    process = java.start("logPath=pipe,interval=4", "Stress", 600, 0, "recurse")

    def cpu_seconds():
        with open(f"/proc/{process.pid}/stat") as stat:
            return int(stat.read().split()[13]) / os.sysconf("SC_CLK_TCK")

    jvms.wait_for(lambda: cpu_seconds() > 1.5)
    os.set_blocking(reader, True)
    threading.Timer(0.5, process.terminate).start()
    with open(reader, "rb") as pipe:
        (java.folder / "p.hpl").write_bytes(pipe.read())
    assert java.log().dropped > 50


def test_duration_ends_the_recording(java):
    log = java.record("duration=300ms", "Split", 1)
    times = [sample.time_ns for sample in log.samples]
    assert max(times) - min(times) < 0.6e9


def test_jvms_that_start_together_get_numbered_files(java):
    gc_log = "-Xloggc:gc-%p.log" if java.jdk.version == 8 else "-Xlog:gc*:gc-%p.log:pid:filecount=0"
    options = f"-agentpath:{java.agent}=logPath=profile.hpl,numbered,gcLogFrom=gc-%p.log {gc_log}"
    environment = {**os.environ, "JAVA_TOOL_OPTIONS": options}
    processes = [java.launch(None, "Scenes", 0, env=environment) for _ in range(4)]
    for process in processes:
        java.finish(process)
    numbers = ["", ".2", ".3", ".4"]
    names = {path.name for path in java.folder.iterdir()}
    assert names == {name for n in numbers for name in (f"profile{n}.hpl", f"gc{n}.log")}
    pids = [java.log(f"profile{number}.hpl").facts["pid"] for number in numbers]
    assert sorted(map(int, pids)) == sorted(process.pid for process in processes)
    for number, pid in zip(numbers, pids):
        assert java.jdk.version == 8 or f"[{pid}]" in (java.folder / f"gc{number}.log").read_text()


def test_files_beside_the_log_replace_only_those_of_the_log_that_it_replaces(java):
    if java.jdk.version == 8:
        pytest.skip("JDK 8 cannot turn a GC log on")
    for _ in range(2):
        java.run("logPath=a.hpl,gcLog,counters=default", "Scenes", 0)
    first = {path.name: path.read_bytes() for path in java.folder.iterdir()}
    assert set(first) == {"a.hpl", "gc.log", "counters.tsv"}
    for _ in range(2):
        assert "number 2" in java.run("logPath=b.hpl,gcLog,counters=default", "Scenes", 0).stderr
    both = {path.name: path.read_bytes() for path in java.folder.iterdir()}
    assert first.items() <= both.items()
    assert set(both) - set(first) == {"b.hpl", "gc.2.log", "counters.2.tsv"}


def test_a_log_in_use_is_not_overwritten(java):
    first = java.start("logPath=p.hpl", "Scenes", 600)
    assert "so this one writes p.2.hpl" in java.run("logPath=p.hpl", "Scenes", 0).stderr
    assert java.log().facts["pid"] == str(first.pid) != java.log("p.2.hpl").facts["pid"]


def test_the_library_needs_only_an_old_c_library(agent):
    def readelf(flag):
        return subprocess.check_output(["readelf", "-W", flag, agent], text=True)

    needed = re.findall(r"NEEDED.*\[(.*)\]", readelf("-d"))
    assert all(re.match(r"libc\.|libpthread\.|libdl\.|ld-linux", name) for name in needed)
    assert "NODELETE" in readelf("-d") and "NOW" in readelf("-d")
    symbols = readelf("--dyn-syms")
    versions = re.findall(r"(\w+)@GLIBC_2\.(\d+)", symbols)
    assert [name for name, minor in versions if int(minor) > 17] == []
    exported = re.findall(r"FUNC +GLOBAL +DEFAULT +\d+ (Agent\w+|sm_\w+)", symbols)
    assert sorted(exported) == ["Agent_OnAttach", "Agent_OnLoad"]

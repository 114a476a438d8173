"""stackmill record, on real JVMs."""

import os
import pty
import re
import shlex
import shutil
import signal
import subprocess

import pytest

from agent import jvms

pytestmark = pytest.mark.release_only

FILES = {"profile.hpl", "gc.log", "counters.tsv"}
ODD = "a b,c:d='e' 100%é"


def names(folder):
    return {path.name for path in folder.iterdir()}


def program(java, *arguments):
    return [java.jdk.tool("java"), "-cp", str(java.programs), *map(str, arguments)]


def start(stackmill, java, *arguments):
    command = [stackmill, "record", "-o", "run", "--", *program(java, *arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    java.started.append(subprocess.Popen(command, cwd=java.folder, **pipes))
    assert "ready\n" in iter(java.started[-1].stdout.readline, "")
    return java.started[-1]


@pytest.mark.jdks(since=8)
def test_a_jvm_leaves_three_files_and_its_own_output(stackmill, java):
    result = stackmill("record", "-o", ODD, "--", *program(java, "Load", 0.3), cwd=java.folder)
    assert result.stdout == "ready\n"
    assert "warning" not in result.stderr.lower()
    assert names(java.folder / ODD) == FILES
    summary = stackmill.summary(java.folder / ODD)
    assert summary["metrics"]["cpu"]["total"] > 0
    assert summary["gc"]["pause_count"] > 0


@pytest.mark.jdks(since=8)
def test_each_jvm_under_a_wrapper_has_numbered_files(stackmill, java):
    one = shlex.join(program(java, "Load", 0.1))
    script = f"cd / && {{ {one} & {one}; wait; }}"
    result = stackmill("record", "-o", ODD, "sh", "-c", script, cwd=java.folder)
    assert result.stdout == "ready\n" * 2
    assert names(java.folder / ODD) == FILES | {name.replace(".", ".2.") for name in FILES}
    for number in ("", ".2"):
        pid = java.log(f"{ODD}/profile{number}.hpl").facts["pid"]
        assert f"#pid\t{pid}\n" in (java.folder / ODD / f"counters{number}.tsv").read_text()
        gc = stackmill.summary(java.folder / ODD / f"gc{number}.log")["gc"]
        assert gc["pause_count"] > 0 and gc["collector"]


def test_a_hidden_jdk8_runs_and_the_cure_for_its_gc_log_works(stackmill, java):
    old = next((jdk for jdk in jvms.find_jdks() if jdk.version == 8), None)
    if not old or java.jdk.version == 8:
        pytest.skip("this needs JDK 8 and a later one")
    (java.folder / "go.sh").write_text(f"{old.tool('java')} -cp {java.programs} Load 0\n")
    settings = {"cwd": java.folder, "env": {**os.environ, "JAVA_HOME": str(java.jdk.home)}}
    assert "--gc-log jdk8" in stackmill("record", "-o", "run", "sh", "go.sh", **settings).stderr
    stackmill("record", "-o", "run", "--gc-log", "jdk8", "sh", "go.sh", **settings)
    assert names(java.folder / "run") == FILES | {".previous"}


@pytest.mark.jdks(since=8)
def test_the_users_options_and_gc_log_are_kept(stackmill, java):
    own = ["-Xloggc:own.log"] if java.jdk.version == 8 else ["-Xlog:disable", "-Xlog:gc:own.log"]
    environment = {**os.environ, "JAVA_TOOL_OPTIONS": "-Dgreeting='good day'"}
    command = program(java, *own, "-XshowSettings:properties", "Load", 0)
    result = stackmill("record", "-o", "run", *command, cwd=java.folder, env=environment)
    assert "greeting = good day" in result.stderr
    for name in ("own.log", "run/gc.log"):
        assert "System.gc()" in (java.folder / name).read_text()


def test_jdk8s_own_gc_log_is_copied_only_if_it_is_that_jvms(stackmill, java):
    old = next((jdk for jdk in jvms.find_jdks() if jdk.version == 8), None)
    if not old:
        pytest.skip("this needs JDK 8")
    command = [old.tool("java"), "-Xloggc:own.log", "-cp", java.programs, "Fork"]
    stackmill("record", "-o", "forks", *command, 2, "inherited", cwd=java.folder)
    (java.folder / "elsewhere").mkdir()
    stackmill("record", "-o", "stale", "env", "-C", "elsewhere", *command, 1, cwd=java.folder)
    assert len(list(java.folder.rglob("own.log"))) == 2 and not list(java.folder.rglob("gc*.log"))


@pytest.mark.jdks(since=8)
@pytest.mark.parametrize("environment", ["inherited", "cleared"])
def test_a_jvm_that_forks_with_its_own_arguments(stackmill, java, environment):
    """Each JVM collects as often as its argument says, and forks with one less."""
    command = program(java, "-XX:+UseSerialGC", "Fork", 3, environment)
    result = stackmill("record", "-o", "run", *command, cwd=java.folder)
    assert "warning" not in result.stderr and "twice" not in result.stderr
    numbers = {"": 3, ".2": 2, ".3": 1}
    assert names(java.folder / "run") == {f.replace(".", f"{n}.") for f in FILES for n in numbers}
    for number, count in numbers.items():
        gc = stackmill.summary(java.folder / f"run/gc{number}.log")["gc"]
        assert gc["pause_count"] == count
    assert stackmill.summary(java.folder / "run")["gc"]["pause_count"] == 6


@pytest.mark.jdks(since=25)
def test_the_jvm_that_assembles_an_aot_cache_leaves_the_gc_log_alone(stackmill, java):
    command = program(java, "-XX:+UseG1GC", "-XX:AOTCacheOutput=app.aot", "Fork", 1, "inherited")
    stackmill("record", "-o", "run", *command, cwd=java.folder)
    assert (java.folder / "app.aot").exists() and names(java.folder / "run") == FILES
    log = (java.folder / "run/gc.log").read_text()
    collections = [int(number) for number in re.findall(r"GC\((\d+)\) Pause .*ms", log)]
    assert collections == sorted(collections) and "\0" not in log
    assert log.count("Using G1") == len(re.findall(r"System.gc.*ms", log)) == 1


def test_flags_reach_the_agent(stackmill, java):
    flags = "--event wall --interval 2ms --counters none --gc-log off --watchdog 200ms".split()
    flags += ["--watchdog-exit=400ms", "--watch-threads=spin.{1,9}", "--agent-option=maxFrames=9"]
    command = program(java, "Scenes", 30, "spin")
    result = stackmill("record", "-o", "run", *flags, *command, cwd=java.folder, status=84)
    assert "spinner-1" in result.stderr
    assert names(java.folder / "run") == {"profile.hpl"}
    facts = java.log("run/profile.hpl").facts
    assert (facts["event"], facts["interval_ns"]) == ("wall", "2000000")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_reaches_the_jvm(stackmill, java, number):
    process = start(stackmill, java, "Load", 60)
    busy = stackmill("record", "-o", "run", "true", cwd=java.folder, status=2)
    assert "still writing profile.hpl" in busy.stderr
    java.wait_for_samples("run/profile.hpl", 1)
    process.send_signal(number)
    java.finish(process, 128 + number)
    assert java.log("run/profile.hpl").samples


def test_ctrl_c_arrives_once(stackmill, agent, tmp_path):
    script = "trap 'echo caught' INT; echo ready; sleep 5; sleep 0.3; exit 7"
    ours, theirs = pty.openpty()
    command = ["setsid", "-c", stackmill, "record", "-o", tmp_path, "sh", "-c", script]
    with subprocess.Popen(
        command,
        stdin=theirs,
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert process.stdout.readline() == b"ready\n"
        os.write(ours, b"\x03")
        assert process.stdout.read() == b"caught\n"
    assert process.returncode == 7
    os.close(ours)
    os.close(theirs)


@pytest.mark.parametrize("script, status", [("exit 0", 0), ("exit 42", 42), ("kill -9 $$", 137)])
def test_status_and_input_pass_through(stackmill, agent, tmp_path, script, status):
    command = ["record", "-o", tmp_path, "sh", "-c", f"cat; {script}"]
    result = stackmill(*command, input="text", status=status)
    assert result.stdout == "text"
    assert "nothing was recorded" in result.stderr


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("-o run", "needs a command"),
        ("true", "needs -o DIR"),
        ("-o run ./gc.log", "./gc.log: cannot run it: Permission denied"),
        ("-o gc.log/run true", "gc.log/run: cannot record into this folder: Not a directory"),
        ("-o . true", "gc.log is not part of a recording"),
        ("-o 5%p true", "process id"),
        ("-o run --event heat true", "expected all, or some of"),
        ("-o run --watch-threads a true", "need --watchdog"),
        ("-o run --agent-option colour=1 true", "unknown agent option 'colour'"),
        ("-o run --agent-option colour true", "unknown agent option 'colour'"),
        ("-o run --agent-option logPath=x true", "named by -o"),
    ],
)
def test_refusals(stackmill, agent, tmp_path, arguments, message):
    (tmp_path / "gc.log").write_text("mine")
    assert message in stackmill("record", *arguments.split(), cwd=tmp_path, status=2).stderr
    assert (tmp_path / "gc.log").read_text() == "mine"


def test_an_installation_finds_its_agent_wherever_it_is_moved(java, build_dir):
    install = ["cmake", "--install", build_dir, "--prefix", java.folder / "first"]
    subprocess.run(install, check=True, capture_output=True)
    prefix = (java.folder / "first").rename(java.folder / "it's moved")
    (java.folder / "link").symlink_to(prefix / "bin/stackmill")
    command = ["./link", "record", "-o", "run", *program(java, "Load", 0)]
    subprocess.run(command, cwd=java.folder, check=True, capture_output=True)
    assert names(java.folder / "run") == FILES
    shutil.rmtree(next(prefix.rglob(java.agent.name)).parent)
    result = subprocess.run(command, cwd=java.folder, capture_output=True, text=True)
    assert result.returncode == 2 and "the agent is missing" in result.stderr


@pytest.mark.jdks(since=17)
def test_a_jvm_that_writes_a_class_data_archive_is_recorded(stackmill, java):
    (java.folder / "options").write_text("-Xcheck:jni -XX:ArchiveClassesAtExit=app.jsa\n")
    command = program(java, "@options", "Load", 0.3)
    result = stackmill("record", "-o", "run", "--", *command, cwd=java.folder)
    assert "warning" not in result.stderr.lower() and "WARNING" not in result.stdout
    assert names(java.folder / "run") == FILES
    assert java.log("run/profile.hpl").holding("Load.work")
    flags = ["-Xshare:on", "-XX:SharedArchiveFile=app.jsa", "-Xlog:class+load"]
    assert "Load source: shared objects file" in java.run(None, *flags, "Load", 0).stdout

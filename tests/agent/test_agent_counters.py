"""The agent's counters.tsv, and stackmill counters."""

import ctypes.util
import os
import re
import resource
import subprocess
from urllib.parse import unquote

import pytest

from agent import jvms

pytestmark = pytest.mark.release_only

DEFAULT = "cpu-time context-switches page-faults rss compilations gc-count gc-time".split()
BRIEF = '=brief\t"\u00e9\U0001f600" 5%'


class Table:
    def __init__(self, path):
        text = path.read_text(encoding="utf-8")
        assert text.startswith("#stackmill-counters\t1\n") and text.endswith("\n")
        lines = [line.split("\t") for line in text[:-1].split("\n")]
        self.counters = {cells[1]: cells[2:] for cells in lines if cells[0] == "#counter"}
        columns, *rows = (cells for cells in lines if not cells[0].startswith("#"))
        assert all(len(cells) == len(columns) for cells in rows)
        self.rows = [dict(zip(columns, cells)) for cells in rows]
        self.process = [row for row in self.rows if row["role"] == "process"]
        self.threads = [row for row in self.rows if row["role"] != "process"]

    def total(self, name):
        return sum(int(row[name]) for row in self.process)

    def of_threads(self, name, thread=None):
        rows = [row for row in self.threads if thread in (None, unquote(row["thread"]))]
        return sum(int(row[name]) for row in rows if row[name] != "-")


def record(java, options, *arguments, **settings):
    result = java.run(f"logPath=p.hpl,{options}", *arguments, **settings)
    return Table(java.folder / "counters.tsv"), result.stderr


def is_supported(stackmill, name):
    return "supported" in stackmill("counters", name).stdout


@pytest.mark.jdks(since=8)
def test_the_default_set_agrees_with_getrusage_and_the_gc_log(java):
    gc_log = "-Xloggc:gc.log" if java.jdk.version == 8 else "-Xlog:gc:gc.log"
    options = "counters=default,countersInterval=200ms"
    arguments = ("-XX:+UseSerialGC", "-Xmx32m", gc_log, "Load", 1.5)
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    table, errors = record(java, options, *arguments)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)

    def used(*fields):
        return sum(getattr(after, field) - getattr(before, field) for field in fields)

    assert (list(table.counters), errors) == (DEFAULT, "")
    assert table.total("cpu-time") / 1e9 == pytest.approx(used("ru_utime", "ru_stime"), rel=0.05)
    assert table.total("page-faults") == pytest.approx(used("ru_minflt", "ru_majflt"), rel=0.05)
    switches = used("ru_nvcsw", "ru_nivcsw")
    assert table.total("context-switches") == pytest.approx(switches, rel=0.1, abs=100)
    # The rest is the work of threads that ended while the JVM started.
    for name in DEFAULT[:3]:
        assert 0.7 < table.of_threads(name) / table.total(name) < 1.1
    pauses = re.findall(r"\d+[KM]->\d+[KM]", (java.folder / "gc.log").read_text())
    assert table.total("gc-count") == len(pauses)
    assert 0 < table.total("gc-time") < table.total("span_ms") * 1e6
    assert table.total("compilations") > 0
    assert table.total("span_ms") == int(table.process[-1]["uptime_ms"])
    assert table.counters["rss"] == ["bytes", "gauge", "process"]
    assert all(10e6 < int(row["rss"]) < 500e6 for row in table.process)
    assert {"java", "vm", "agent"} <= {row["role"] for row in table.threads}
    assert table.of_threads("cpu-time", BRIEF) > 1e6
    assert table.of_threads("cpu-time", "main") > 10 * table.of_threads("cpu-time", "DestroyJavaVM")


@pytest.mark.parametrize("descriptors", [4096, 64])
def test_idle_threads_take_no_room_and_meters_leave_descriptors(java, descriptors):
    process = java.start(
        "logPath=p.hpl,counters=default,countersInterval=50ms,cpuTimer=tick",
        *("-XX:+UseG1GC", "-XX:-MaxFDLimit", "Load", 60, 300),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (descriptors, descriptors)),
    )
    path = java.folder / "counters.tsv"
    jvms.wait_for(lambda: path.read_text().count("\tprocess\t") >= 15)
    assert jvms.resources(process.pid)["descriptors"] < 16 + descriptors / 8
    process.kill()
    java.finish(process, -9)
    table = Table(path)
    assert 300 <= sum(row["thread"].startswith("idle") for row in table.threads) < 450
    assert {"compiler", "gc"} <= {row["role"] for row in table.threads}
    assert all(row["context-switches"].isdigit() for row in table.threads)


def test_ubench_names_and_a_counter_that_does_not_work(java):
    names = "sys_wallclock,SYS:thread-time+SYS:thread-time-rusage%2Cforced-context-switch"
    table, errors = record(java, f"counters={names},jvm_compilations,warmth,numbered", "Load", 0.2)
    expected = "SYS:wallclock-time SYS:thread-time SYS:thread-time-rusage"
    assert (
        list(table.counters) == f"{expected} SYS:forced-context-switches JVM:compilations".split()
    )
    assert table.total("SYS:wallclock-time") / 1e6 == pytest.approx(table.total("span_ms"), abs=50)
    assert errors.count("\n") == 1 and "the counter warmth is not recorded" in errors


def test_without_perf_data_the_rest_is_recorded(java):
    table, errors = record(java, "counters=default", "-XX:-UsePerfData", "Load", 0)
    assert list(table.counters) == DEFAULT[:4]
    assert "gc-time is not recorded" in errors


@pytest.mark.parametrize("name", ["task-clock", "PAPI:perf::TASK-CLOCK"])
def test_an_event_counts_every_thread(stackmill, java, name):
    if not is_supported(stackmill, name):
        pytest.skip(f"{name} does not work here")
    table, errors = record(java, f"counters=cpu-time+{name},countersInterval=100", "Load", 0.8)
    assert (table.counters[name], errors) == (["ns", "delta", "thread"], "")
    # Events start after the JVM has, so the first interval is left out.
    del table.process[0]
    assert table.total(name) == pytest.approx(table.total("cpu-time"), rel=0.2)
    assert table.of_threads(name, "main") > table.of_threads("cpu-time", "main") / 2


def test_an_attach_counts_only_its_own_time(stackmill, java):
    process = java.start(None, "Load", 60)
    options = ("--counters=default,warmth", "--duration=300ms")
    result = stackmill("attach", process.pid, "-o", java.folder / "run", *options)
    assert "warmth does not work" in result.stderr
    table = Table(java.folder / "run/counters.tsv")
    assert 0 < table.total("span_ms") < int(table.process[-1]["uptime_ms"]) - 50
    assert 0 < table.of_threads("cpu-time", "main") <= (table.total("span_ms") + 20) * 1e6
    assert table.of_threads("cpu-time") == pytest.approx(table.total("cpu-time"), rel=0.2)


def test_an_unwritable_table_does_not_stop_the_profile(java):
    (java.folder / "counters.tsv").mkdir()
    result = java.run("logPath=p.hpl,counters=default", "Load", 0.2)
    assert "counters are not recorded: cannot write counters.tsv" in result.stderr
    assert java.log().samples


def test_the_list_calls_supported_just_what_records(stackmill, java):
    environment = {**os.environ, "JAVA_HOME": str(java.jdk.home)}
    lines = stackmill("counters", env=environment).stdout.split("\n\n")[0].splitlines()[1:]
    supported = [line.split()[0] for line in lines if " no: " not in line]
    table, errors = record(java, "counters=" + "+".join(x.split()[0] for x in lines), "Load", 0)
    assert list(table.counters) == supported
    assert set(DEFAULT) <= set(supported)
    assert errors.count("is not recorded") == len(lines) - len(supported)
    assert ctypes.util.find_library("papi") or "libpapi is not installed" in lines[-1]
    assert "there is no java" in stackmill("counters", "gc-time", env={"PATH": "/none"}).stdout


def test_the_list_agrees_with_perf(stackmill, agent):
    for name in ("instructions", "cpu-migrations"):
        try:
            perf = subprocess.run(["perf", "stat", "-x,", "-e", name, "true"], capture_output=True)
        except FileNotFoundError:
            pytest.skip("perf is not installed")
        if perf.returncode != 0 or b":u" in perf.stderr:
            pytest.skip("perf is restricted here")
        assert is_supported(stackmill, name) == (b"<not supported>" not in perf.stderr)


def test_an_interrupted_list_leaves_no_folder_and_no_jvm(stackmill, agent, tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/java").write_text("#!/bin/sh\necho $$ >pid; exec sleep 60\n")
    (tmp_path / "bin/java").chmod(0o755)
    environment = {**os.environ, "JAVA_HOME": str(tmp_path), "TMPDIR": str(tmp_path)}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    pid = tmp_path / "pid"
    with subprocess.Popen(
        [stackmill, "counters"], cwd=tmp_path, env=environment, **pipes
    ) as lister:
        jvms.wait_for(lambda: pid.exists() and pid.read_text())
        lister.terminate()
        assert lister.communicate() == ("", "stackmill: error: interrupted\n")
    assert lister.returncode == 2 and not list(tmp_path.glob("stackmill-*"))
    assert not os.path.exists(f"/proc/{int(pid.read_text())}")

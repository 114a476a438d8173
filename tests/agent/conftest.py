"""Fixtures for tests on real JVMs.

A test that asks for `java` runs on the default JDK, or on all with STACKMILL_ALL_JDKS=1.
`@pytest.mark.jdks(since=N)` runs it on every JDK from version N, or up to `until`.
"""

import os
import subprocess

import pytest

from agent import agent_log, jvms

JDKS = jvms.find_jdks()


def pytest_generate_tests(metafunc):
    if "jdk" not in metafunc.fixturenames:
        return
    mark = metafunc.definition.get_closest_marker("jdks")
    chosen = JDKS if mark or os.environ.get("STACKMILL_ALL_JDKS") else JDKS[:1]
    if mark:
        since, until = mark.kwargs["since"], mark.kwargs.get("until", 999)
        chosen = [jdk for jdk in chosen if since <= jdk.version <= until]
    missing = [pytest.param(None, marks=pytest.mark.skip(reason="no such JDK was found"))]
    metafunc.parametrize("jdk", chosen or missing, ids=str)


@pytest.fixture(scope="session")
def agent(build_dir):
    library = build_dir / jvms.AGENT
    if not library.exists():
        pytest.skip("the agent was not built")
    return library


@pytest.fixture(scope="session")
def programs(tmp_path_factory):
    return jvms.build_programs(JDKS[0], tmp_path_factory.mktemp("programs"))


@pytest.fixture(scope="session")
def jni_library(tmp_path_factory):
    return jvms.build_jni_library(JDKS[0], tmp_path_factory.mktemp("jni"))


class Java:
    """Starts JVMs in one folder. `options` are the agent's, or None for no agent."""

    def __init__(self, jdk, agent, programs, folder):
        self.jdk, self.agent, self.programs, self.folder = jdk, agent, programs, folder
        self.started = []

    def launch(self, options, *arguments, **settings):
        load = [] if options is None else [f"-agentpath:{self.agent}={options}"]
        command = [self.jdk.tool("java"), *load, "-cp", self.programs, *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        self.started.append(subprocess.Popen(command, cwd=self.folder, **pipes, **settings))
        return self.started[-1]

    def start(self, options, *arguments, **settings):
        """Returns once the program says that it is ready."""
        process = self.launch(options, *arguments, **settings)
        assert "ready\n" in iter(process.stdout.readline, ""), process.stderr.read()
        return process

    def finish(self, process, status=0):
        stdout, stderr = process.communicate(timeout=120)
        assert process.returncode == status, stdout + stderr
        return subprocess.CompletedProcess(process.args, status, stdout, stderr)

    def run(self, options, *arguments, status=0, **settings):
        return self.finish(self.launch(options, *arguments, **settings), status)

    def record(self, options, *arguments, status=0, **settings):
        """Runs a program, of which the agent must have nothing to say, and reads the log."""
        result = self.run(f"logPath=p.hpl,{options}", *arguments, status=status, **settings)
        assert "stackmill" not in result.stderr
        log = self.log()
        log.stdout = result.stdout
        return log

    def calls(self, library, *flags):
        """The start of a command that runs a scene of a file in jni/."""
        built = jvms.build_jni_library(self.jdk, self.folder, *flags, name=library)
        return [f"-Dlibrary={built}", "Calls"]

    def log(self, name="p.hpl", may_be_cut=False):
        return agent_log.read(self.folder / name, may_be_cut)

    def wait_for_samples(self, name="p.hpl", count=10):
        path = self.folder / name
        jvms.wait_for(lambda: path.exists() and len(self.log(name, True).samples) >= count)

    def attach(self, process, options):
        return jvms.attach(process.pid, self.agent, options)


@pytest.fixture
def java(jdk, agent, programs, tmp_path):
    runner = Java(jdk, agent, programs, tmp_path)
    yield runner
    for process in runner.started:
        if process.poll() is None:
            process.terminate()
            try:
                process.communicate(timeout=30)
            finally:
                process.kill()
    assert not list(tmp_path.glob("hs_err_pid*")), "a JVM crashed"

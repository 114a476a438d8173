"""Fixtures for every end-to-end test. STACKMILL_BUILD names the build folder under test."""

import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

import jsonschema
import pytest

ROOT = Path(__file__).resolve().parent.parent
SCHEMA = json.loads((ROOT / "schema/summary.schema.json").read_text())

# Under nohup or in the background these are ignored, which the tested programs would inherit.
for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT):
    if signal.getsignal(number) == signal.SIG_IGN:
        signal.signal(number, signal.SIG_DFL)


class Stackmill:
    """The program, run as a user would run it."""

    def __init__(self, path):
        self.path = path

    def __fspath__(self):
        return str(self.path)

    __str__ = __fspath__

    def __call__(self, *arguments, status=0, text=True, timeout=120, **options):
        """Runs it, and checks its exit status unless `status` is None."""
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        options.setdefault("stdout", subprocess.PIPE)
        if text:
            options.update(encoding="utf-8", errors="surrogateescape")
        command = [self.path, *(a if isinstance(a, bytes) else str(a) for a in arguments)]
        result = subprocess.run(command, stderr=subprocess.PIPE, timeout=timeout, **options)
        assert status is None or result.returncode == status, result.stderr
        return result

    def summary(self, *arguments, **options):
        """The JSON summary, checked against the schema."""
        summary = json.loads(self("summary", "--json", *arguments, **options).stdout)
        jsonschema.Draft7Validator(SCHEMA).validate(summary)
        return summary

    def collapsed(self, *arguments, **options):
        """The collapsed stacks, as a dict of counts."""
        output = self("convert", "--format=collapsed", "-o-", *arguments, **options).stdout
        lines = (output if isinstance(output, str) else output.decode()).split("\n")[:-1]
        pairs = (line.rsplit(" ", 1) for line in lines)
        return {stack: float(count) if "." in count else int(count) for stack, count in pairs}


@pytest.fixture(scope="session")
def build_dir():
    return Path(os.environ.get("STACKMILL_BUILD", ROOT / "build/release")).resolve()


@pytest.fixture(scope="session")
def sanitized(build_dir):
    """Whether the build has AddressSanitizer, which cannot run under a cap on address space."""
    return "STACKMILL_SANITIZE:BOOL=ON" in (build_dir / "CMakeCache.txt").read_text()


@pytest.fixture(scope="session")
def stackmill(build_dir):
    return Stackmill(build_dir / "bin/stackmill")


@pytest.fixture(scope="session")
def data():
    """The folder of our own small inputs."""
    return ROOT / "tests/data"


@pytest.fixture(scope="session")
def corpus():
    """The folder of real files with expected values, which is not part of the project."""
    folder = ROOT.parent / "shared/corpus"
    if not folder.is_dir():
        pytest.skip("there is no ../shared/corpus")
    return folder


@pytest.fixture(scope="session")
def installed():
    """The path of something that ./dev put in its cache. The test is skipped without it."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "stackmill"

    def find(name):
        if not (cache / name).exists():
            pytest.skip(f"{name} is not installed")
        return cache / name

    return find


@pytest.fixture(scope="session")
def go_pprof():
    """Runs `go tool pprof`, and returns what it printed."""
    if not shutil.which("go"):
        pytest.skip("Go is not installed")

    def run(*arguments):
        command = ["go", "tool", "pprof", *map(str, arguments)]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

    return run

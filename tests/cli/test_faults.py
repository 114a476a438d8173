"""When the machine lets us down: a clear message, the old output whole, and nothing left behind."""

import os
import pty
import random
import resource
import signal
import subprocess
import time

import pytest
from hpl_log import Log, random_log

OLD = b"the old output"


@pytest.fixture
def log(tmp_path):
    return random_log(4, samples=3000).save(tmp_path / "profile.hpl")


@pytest.fixture
def target(tmp_path):
    """An existing output, alone in its folder."""
    (tmp_path / "out").mkdir()
    (tmp_path / "out/stacks.collapsed").write_bytes(OLD)
    return tmp_path / "out/stacks.collapsed"


def assert_untouched(target):
    assert list(target.parent.iterdir()) == [target]
    assert target.read_bytes() == OLD


def limited(kind, amount):
    return lambda: resource.setrlimit(kind, (amount, amount))


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def test_a_full_disk(stackmill, log, target):
    limit = limited(resource.RLIMIT_FSIZE, 4096)
    result = stackmill("convert", log, "-o", target, status=2, preexec_fn=limit)
    assert "stacks.collapsed: cannot write: File too large" in result.stderr
    assert_untouched(target)
    result = stackmill("convert", log, "-o", target, "--format=json", "-o", "/dev/full", status=2)
    assert "No space left on device" in result.stderr
    assert_untouched(target)


def test_a_report_that_fails_leaves_no_new_folder(stackmill, log, target):
    limit = limited(resource.RLIMIT_FSIZE, 4096)
    stackmill("report", log, "-o", target.parent / "new/report", status=2, preexec_fn=limit)
    stackmill("report", log, "-o", target.parent / "new" / ("x" * 300), status=2)
    assert_untouched(target)
    (target.parent / "empty").mkdir()
    stackmill("report", log, "-o", target.parent / "empty", status=2, preexec_fn=limit)
    assert list((target.parent / "empty").iterdir()) == []


@pytest.mark.parametrize("words", [["summary", "profile.hpl"], ["--man-page"]])
def test_a_closed_pipe(stackmill, log, words):
    reader, writer = os.pipe()
    os.close(reader)
    result = stackmill(*words, cwd=log.parent, stdout=writer, status=2)
    os.close(writer)
    assert "standard output: cannot write: Broken pipe" in result.stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_while_writing(stackmill, log, target, number):
    os.mkfifo(log.parent / "never-read.json")
    command = [stackmill, "convert", log, "-o", target, "-o", log.parent / "never-read.json"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        wait_until(lambda: len(list(target.parent.iterdir())) == 2)
        process.send_signal(number)
        assert "interrupted" in process.stderr.read()
    assert process.returncode == 2
    assert_untouched(target)


def test_verdicts_that_cannot_be_printed_change_no_file(stackmill, log, target):
    command = [stackmill, "check", log, "--max-share=x=1%", "-o", target]
    with open("/dev/full", "w") as full:
        result = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert result.returncode == 2 and "cannot print the verdicts" in result.stderr
    assert_untouched(target)


def test_a_signal_while_reading_rules(stackmill, log):
    os.mkfifo(log.parent / "rules")
    command = [stackmill, "check", log, "--rules", log.parent / "rules"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        with open(log.parent / "rules", "w"):
            process.terminate()
            assert "interrupted" in process.stderr.read()
    assert process.returncode == 2


def test_progress_on_a_terminal_and_a_signal_while_reading(stackmill, log, target):
    terminal, errors = pty.openpty()
    os.set_blocking(terminal, False)
    command = [stackmill, "convert", "-", "-o", target]
    environment = {**os.environ, "TERM": "xterm"}
    shown = bytearray()

    def shows(text):
        try:
            shown.extend(os.read(terminal, 4096))
        except BlockingIOError:
            pass
        return text in shown

    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stderr=errors, env=environment
    ) as process:
        wait_until(lambda: process.stdin.write(log.read_bytes()) and shows(b"iB"))
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        assert process.wait() == 2
    wait_until(lambda: shows(b"\r\x1b[Kstackmill: error: interrupted"))
    os.close(terminal)
    os.close(errors)
    assert_untouched(target)


@pytest.mark.parametrize("change", ["grows", "shrinks"])
def test_a_file_that_changes_while_it_is_read(stackmill, tmp_path, change):
    block = bytes(random_log(4, samples=3000))
    for blocks in (100, 400, 1600):  # longer each time that the reading wins the race
        path = tmp_path / "live.hpl"
        path.write_bytes(block * blocks)
        with open(path, "rb") as shared:  # its offset shows how far the reading is
            pipes = dict(stdin=shared, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
            with subprocess.Popen([stackmill, "summary", "--json", "-"], **pipes) as process:
                wait_until(lambda: os.lseek(shared.fileno(), 0, os.SEEK_CUR) > 0)
                process.send_signal(signal.SIGSTOP)
                os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
                read = os.lseek(shared.fileno(), 0, os.SEEK_CUR)
                os.truncate(path, len(block) * (blocks + 1 if change == "grows" else blocks - 1))
                process.send_signal(signal.SIGCONT)
                output, errors = process.communicate()
        if read < len(block) * (blocks - 1):
            break
    assert process.returncode == 0
    assert f'"total": {3000 * (blocks - (change == "shrinks"))},' in output
    assert ("shrank" in errors) == (change == "shrinks")


def test_an_unreadable_input(stackmill, target):
    result = stackmill("convert", "/proc/self/mem", "-o", target, status=2)
    assert "/proc/self/mem: byte 0: cannot read: Input/output error" in result.stderr
    assert_untouched(target)


def test_an_output_never_overwrites_an_input(stackmill, log, tmp_path):
    content = log.read_bytes()
    (tmp_path / "link.pb").symlink_to(log)
    os.link(log, tmp_path / "twin.pb")
    for source, output in ((log, log), (log, "link.pb"), (log, "twin.pb"), (tmp_path, log)):
        result = stackmill("convert", source, "--format=pprof", "-o", tmp_path / output, status=2)
        assert "would overwrite the input" in result.stderr
    assert log.read_bytes() == content


def test_a_replaced_output_keeps_its_link_and_mode(stackmill, target, tmp_path):
    log = Log().add("a.B.m").save(tmp_path / "a.hpl")
    target.chmod(0o640)
    (tmp_path / "latest.folded").symlink_to("out/stacks.collapsed")
    stackmill("convert", log, "-o", tmp_path / "latest.folded")
    assert (tmp_path / "latest.folded").is_symlink()
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("a.B.m 1\n", 0o640)


def test_dev_stdout_is_appended_to(stackmill, target, tmp_path):
    log = Log().add("a.B.m").save(tmp_path / "a.hpl")
    with open(target, "ab") as appended:
        stackmill("convert", log, "--format=collapsed", "-o", "/dev/stdout", stdout=appended)
    assert target.read_bytes() == OLD + b"a.B.m 1\n"


@pytest.mark.parametrize("name", ["-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"])
def test_verdicts_give_way_to_an_output_on_standard_output(stackmill, log, name):
    result = stackmill("check", log, "--max-share=.=100%", "--format=junit", "-o", name)
    assert "PASS" in result.stderr and "PASS" not in result.stdout


def test_a_missing_folder(stackmill, log, target):
    result = stackmill("convert", log, "-o", target, "-o", target.parent / "no/a.json", status=2)
    assert "no/a.json: cannot write: No such file or directory" in result.stderr
    assert_untouched(target)


@pytest.mark.release_only
@pytest.mark.parametrize(
    "folders, ending",
    [
        *(("counters gc hpl", ending) for ending in "pb.gz collapsed svg json md html".split()),
        ("collapsed dumps jfr perf-script pprof spark", "json"),
    ],
)
def test_an_allocation_that_fails_at_any_point(
    stackmill, build_dir, data, tmp_path, folders, ending
):
    """PNG and PDF are left out: without memory, fontconfig crashes or never returns."""
    inputs = [data / name for name in folders.split()]
    output = tmp_path / f"out.{ending}"

    def run(first_failure):
        output.write_bytes(OLD)
        preload = str(build_dir / "tests/libfail_allocation.so")
        environment = {**os.environ, "LD_PRELOAD": preload, "FAIL_ALLOCATION": str(first_failure)}
        return stackmill("convert", *inputs, "-I.", "-qo", output, env=environment, status=None)

    allocations = int(run(0).stderr.split("allocations: ")[1])
    whole = output.read_bytes()
    assert whole != OLD
    reported = 0
    for number in random.Random(1).sample(range(1, allocations), 40):
        result = run(number)
        assert output.read_bytes() == (OLD if result.returncode else whole), number
        # libarchive may end the program in its own way.
        if result.returncode == 2:
            assert "memory" in result.stderr and list(tmp_path.iterdir()) == [output], number
            reported += 1
        for unfinished in tmp_path.glob(".stackmill-*"):
            unfinished.unlink()
    assert reported > 0

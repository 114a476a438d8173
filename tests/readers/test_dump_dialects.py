"""Thread dumps that jstack did not write, and what dumps show of locks."""

import pytest


@pytest.mark.parametrize(
    ("name", "samples", "deadlocks"),
    [
        ("jmx-visualvm.txt", 3, 1),
        ("jmx-intellij.txt", 3, 1),
        ("jmx-actuator.json", 3, 1),
        ("sa-jhsdb-17.txt", 6, 1),
        ("sa-jstack-F-8.txt", 5, 1),
        ("javacore-openj9.txt", 3, 1),
    ],
)
def test_every_dialect_gives_its_threads_and_deadlock(stackmill, data, name, samples, deadlocks):
    summary = stackmill.summary("--strict", data / "dumps" / name)
    assert summary["metrics"]["wall"]["total"] == samples
    assert [len(found["threads"]) for found in summary["deadlocks"]] == [2] * deadlocks
    # jstack -F numbers its threads, and names them only in the deadlock's report.
    has_frames = {bool(wait["frames"]) for wait in summary["deadlocks"][0]["threads"]}
    assert has_frames == {name != "sa-jstack-F-8.txt"}


@pytest.mark.parametrize("name", ["jmx-actuator.json", "jmx-visualvm.txt"])
def test_curls_headers_may_stand_above(stackmill, data, tmp_path, name):
    saved = tmp_path / "saved"
    headers = b"HTTP/1.1 200 \r\nContent-Type: application/json\r\nSet-Cookie: a=b\r\n\r\n"
    saved.write_bytes(headers + (data / "dumps" / name).read_bytes())
    assert stackmill.collapsed(saved) == stackmill.collapsed(data / "dumps" / name)


def test_deadlocks_of_namesakes_stay_apart(stackmill, data):
    assert len(stackmill.summary(data / "dumps/deadlocks-same-names.txt")["deadlocks"]) == 2


def thread(number, name, state, *lines):
    head = f'"{name}" #{number} prio=5 os_prio=0 tid=0x{number:016x} nid=0x{number:x} runnable'
    return "\n".join([head, f"   java.lang.Thread.State: {state}", *(f"\t{x}" for x in lines), ""])


def convoy(second, holder="reloader", waiters=range(12)):
    """A collection moves the lock, so it has another address in each dump."""
    lock = f"<0x{second + 1:08x}{waiters[0]:08x}> (a shop.Config)"
    holding = ("at java.io.FileInputStream.open0(Native Method)", "at shop.Config.reload(C.java:9)")
    waiting = ("at shop.Config.get(C.java:4)", f"- waiting to lock {lock}")
    return [
        thread(500 + waiters[0], holder, "RUNNABLE", *holding, f"- locked {lock}"),
        *(thread(i + 1, f"http-{i}", "BLOCKED (on object monitor)", *waiting) for i in waiters),
    ]


def dumps(path, threads_at, seconds=(0, 15, 30)):
    head = "2026-01-31 10:00:{:02}\nFull thread dump OpenJDK 64-Bit Server VM (17.0.9+9):\n"
    path.write_text("\n".join("\n".join([head.format(s), *threads_at(s)]) for s in seconds))
    return path


def test_threads_behind_one_lock_are_one_entry(stackmill, tmp_path):
    summary = stackmill.summary(dumps(tmp_path / "dumps.txt", convoy))
    holder_frames = ["shop.Config.reload", "java.io.FileInputStream.open0"]
    assert summary["lock_queues"] == [
        {
            "threads": 12,
            "dumps": 3,
            "frames": ["shop.Config.get"],
            "lock": "shop.Config",
            "held_by": "reloader",
            "holder_frames": holder_frames,
        }
    ]
    queued = [stall for stall in summary["stalls"] if "held_by" in stall]
    assert [(s["threads"], s["held_by"], s["holder_frames"]) for s in queued] == [
        (12, "reloader", holder_frames)
    ]
    assert len(summary["stalls"]) == 2  # the other is the holder's
    first = summary["findings"][0]
    assert (first["id"], first["method"]) == ("lock-queue", "shop.Config.reload")


def test_a_filter_finds_any_thread_of_a_queue(stackmill, tmp_path):
    stalls = stackmill.summary("--thread=http-7", dumps(tmp_path / "d.txt", convoy))["stalls"]
    assert [(s["thread"], s["threads"], s["held_by"]) for s in stalls] == [
        ("http-7", 1, "reloader")
    ]


def test_two_locks_of_one_class_are_two_queues(stackmill, tmp_path):
    def two(second):
        return convoy(second, "a", range(5)) + convoy(second, "b", range(20, 23))

    queues = stackmill.summary(dumps(tmp_path / "dumps.txt", two))["lock_queues"]
    assert [(q["held_by"], q["threads"], q["dumps"]) for q in queues] == [("a", 5, 3), ("b", 3, 3)]


def test_a_queue_outside_the_window_is_left_out(stackmill, tmp_path):
    def early(second):
        return convoy(second) if second == 0 else convoy(second)[:1]

    path = dumps(tmp_path / "dumps.txt", early)
    assert "lock_queues" in stackmill.summary(path)
    assert "lock_queues" not in stackmill.summary("--from=10s", path)


def test_a_dump_that_is_in_two_files_counts_once(stackmill, tmp_path):
    dumps(tmp_path / "console.log", convoy)
    dumps(tmp_path / "extract.txt", convoy, seconds=(15, 30, 45))
    summary = stackmill.summary(tmp_path)
    assert [summary["metrics"]["wall"][key] for key in ("total", "excluded")] == [4 * 13, 2 * 13]
    assert summary["lock_queues"][0]["dumps"] == 4

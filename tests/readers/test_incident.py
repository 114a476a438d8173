"""Crash logs, OutOfMemoryErrors, class histograms, native memory reports and top."""

import gzip
import json
import random
import shutil

import pytest
from hpl2_log import Recording

MIB = 1 << 20


def finding(summary, name):
    (found,) = (entry for entry in summary["findings"] if entry["id"] == name)
    return found


def histogram(path, sizes, pid=None, is_whole=True):
    rows = sorted(sizes.items(), key=lambda row: -row[1])
    lines = [f"{pid}:"] if pid else []
    lines += [" num     #instances         #bytes  class name", "-" * 46]
    lines += [
        f"{i + 1:4}: {size // 16:13} {size:14}  {name}" for i, (name, size) in enumerate(rows)
    ]
    lines += [f"Total {sum(sizes.values()) // 16} {sum(sizes.values())}"] * is_whole
    path.write_text("\n".join(lines) + "\n")
    return path


def test_a_crash_names_its_thread_frame_and_heap_limit(stackmill, data):
    summary = stackmill.summary("--strict", data / "incident/hs_err_pid4242.log")
    assert summary["findings"][0]["message"] == (
        'The JVM crashed with SIGSEGV, in thread "decoder", at libcodec.so decode_block under '
        "shop.Codec.decode. The heap limit was 1.00 GiB."
    )
    assert summary["deaths"][0]["frames"] == ["shop.Images.load", "shop.Codec.decode"]
    assert summary["jvms"][0]["flags"] == ["-Xmx1g", "-XX:+UseG1GC"]


def test_a_console_and_a_crash_log_tell_of_one_death(stackmill, data, tmp_path):
    log = data / "incident/hs_err_pid4242.log"
    (tmp_path / "out.log").write_text("started\n" + log.read_text().split("\n\n")[0] + "\n")
    (death,) = stackmill.summary(tmp_path / "out.log", log)["deaths"]
    assert death["thread"] == "decoder"


def test_an_error_on_the_console_claims_no_more_than_it_shows(stackmill, data):
    summary = stackmill.summary("--strict", data / "incident/console.log")
    assert [(d["reason"], d["ended"], d["thread"]) for d in summary["deaths"]] == [
        ("Java heap space", "thread", "main"),
        (None, None, None),
    ]
    assert finding(summary, "out-of-memory")["message"] == (
        'Thread "main" died of OutOfMemoryError: Java heap space, at java.util.Arrays.copyOf under '
        "shop.Cache.keep. No input tells the heap limit."
    )


def test_naming_the_class_is_no_error(stackmill, tmp_path):
    path = histogram(tmp_path / "h.txt", {"[B": 160, "java.lang.OutOfMemoryError": 320})
    assert "deaths" not in stackmill.summary(path)


def test_a_histogram_adds_namesakes_and_spells_arrays(stackmill, data):
    (jvm,) = stackmill.summary("--strict", data / "incident/histogram.txt")["class_histograms"]
    assert [(row["class"], row["instances"], row["bytes"]) for row in jvm["largest"]] == [
        ("byte[]", 30000, 3000000),
        ("shop.Order", 20010, 480240),
        ("shop.Order[][]", 2, 8032),
    ]
    assert "grown" not in jvm


@pytest.mark.parametrize(
    "names", [("h-9.txt", "h-10.txt"), ("before.txt", "after.txt"), ("a.txt", "b.txt")]
)
def test_growth_follows_the_order_of_names(stackmill, tmp_path, names):
    first = histogram(tmp_path / names[0], {"[B": MIB, "shop.Order": 1600})
    last = histogram(tmp_path / names[1], {"[B": 9 * MIB, "shop.Order": MIB + 1600})
    summary = stackmill.summary(last, first)
    assert finding(summary, "class-growth")["message"] == (
        "byte[] grew by 8.00 MiB to 9.00 MiB, with 524,288 more instances. Outside the JDK, "
        "shop.Order grew by 1.00 MiB to 1.00 MiB, with 65,536 more instances."
    )
    assert "order of their" in stackmill("summary", last, first).stdout


@pytest.mark.parametrize("seed", range(5))
def test_growth_is_the_last_histogram_less_the_first(stackmill, tmp_path, seed):
    chance = random.Random(seed)
    sizes = [
        {f"a.C{n}": 16 * chance.randint(1, 999) for n in chance.sample(range(60), 40)}
        for _ in range(chance.randint(2, 4))
    ]
    for number, of_one in enumerate(sizes):
        histogram(tmp_path / f"histo-{number}.txt", of_one)
    (jvm,) = stackmill.summary(tmp_path)["class_histograms"]
    changes = {name: size - sizes[0].get(name, 0) for name, size in sizes[-1].items()}
    assert {row["class"]: row["more_bytes"] for row in jvm["largest"]} == changes
    assert [row["more_bytes"] for row in jvm["grown"]] == sorted(
        (change for change in changes.values() if change > 0), reverse=True
    )


def test_no_growth_is_claimed_without_evidence(stackmill, tmp_path):
    def claims(*paths):
        return any(f["id"] == "class-growth" for f in stackmill.summary(*paths)["findings"])

    large = {"shop.Order": 9 * MIB}
    small = histogram(tmp_path / "1.txt", {"shop.Order": MIB}, pid=7)
    assert claims(small, histogram(tmp_path / "2.txt", large, pid=7))
    assert not claims(small, histogram(tmp_path / "2.txt", large, pid=8))
    cut = histogram(tmp_path / "0.txt", {"[B": 20 * MIB}, is_whole=False)
    assert not claims(cut, histogram(tmp_path / "2.txt", large))
    peak = histogram(tmp_path / "2.txt", {"shop.Order": 20 * MIB})
    assert not claims(small, peak, histogram(tmp_path / "3.txt", large))


def test_a_histogram_that_does_not_add_up_is_damaged(stackmill, data, tmp_path):
    lines = (data / "incident/histogram.txt").read_text().splitlines(keepends=True)
    (tmp_path / "h.txt").write_text("".join(lines[:4] + lines[5:]))
    assert "add up to" in stackmill("summary", "--strict", tmp_path / "h.txt", status=2).stderr


def test_the_account_shows_what_nothing_explains(stackmill, data):
    report, top = data / "incident/native-memory.txt", data / "incident/top.txt"
    assert stackmill.summary(report)["native_memory"][0]["unexplained_bytes"] is None
    summary = stackmill.summary("--strict", report, top)
    (account,) = summary["native_memory"]
    sizes = [account[f"{key}_bytes"] // MIB for key in ("committed", "resident", "unexplained")]
    assert sizes == [300, 1024, 724]
    assert [(c["name"], c["change_bytes"]) for c in account["categories"]] == [
        ("Java Heap", 0),
        ("Other", 100 * MIB),
        ("Thread", 0),
    ]
    stakes = [f["stake"]["bytes"] for f in summary["findings"] if f["id"] == "native-memory"]
    assert stakes == [724 * MIB, 100 * MIB]


def test_top_is_joined_to_a_dump_by_thread_id(stackmill, data):
    top, dump = data / "incident/top.txt", data / "incident/top-threads.txt"
    assert stackmill.summary(top)["busy_threads"][0]["frames"] is None
    summary = stackmill.summary("--strict", top, dump)
    assert [(t["thread"], t["cpu_percent"], t["frames"][1:2]) for t in summary["busy_threads"]] == [
        ("pricing worker number 1", 98.7, ["shop.Prices.parse"]),
        ("GC Thread#0", 1.3, []),
    ]
    assert finding(summary, "busy-thread")["method"] == "shop.Prices.parse"


def test_no_output_holds_a_secret(stackmill, data, tmp_path):
    inputs = shutil.copytree(data / "incident", tmp_path / "in")
    top = (inputs / "top.txt").read_text()
    (inputs / "top.txt").write_text(top.replace("GC Thread#0", "/SECRET/java -Dkey=SECRET Main"))
    core = (data / "dumps/javacore-openj9.txt").read_text().splitlines()
    core[3:3] = [
        "1CICMDLINE     /SECRET/java -Dkey=SECRET shop.Main SECRET",
        "2CIUSERARG               -Dkey=SECRET",
        "2CIUSERARG               -Xdump:java:file=/SECRET",
        "2CIENVVAR      TOKEN=SECRET",
    ]
    (inputs / "javacore.txt").write_text("\n".join(core))
    (inputs / "gc.log").write_text(
        "CommandLine flags: -XX:HeapDumpPath=/SECRET -XX:OnError=SECRET -XX:+UseParallelGC\n"
        "1.000: [GC (Allocation Failure)  900K->400K(2000K), 0.0010000 secs]\n"
    )
    result = stackmill("report", inputs, "-o", tmp_path / "out")
    outputs = [result.stdout, result.stderr, stackmill("summary", inputs).stdout]
    for path in (tmp_path / "out").iterdir():
        content = path.read_bytes()
        outputs.append((gzip.decompress(content) if path.suffix == ".gz" else content).decode("l1"))
    assert len(outputs) > 5
    assert not [text for text in outputs if "SECRET" in text]


def test_a_skipped_file_is_mentioned_at_the_top(stackmill, data, tmp_path):
    inputs = shutil.copytree(data / "incident", tmp_path / "in")
    (inputs / "notes.txt").write_text("It was slow again on Monday.\n")
    stackmill("report", inputs, "-o", tmp_path / "out")
    page = (tmp_path / "out/index.html").read_text()
    assert page.index("Not read: notes.txt") < page.index('id="deaths"')


@pytest.mark.parametrize("jdk", ["jdk8", "jdk25"])
def test_the_known_answers_of_real_files(stackmill, corpus, jdk):
    def read(*names):
        return stackmill.summary("--strict", *(corpus / f"incident/{jdk}-{n}" for n in names))

    (jvm,) = read("class-histogram-2.txt", "histo-live-1.txt")["class_histograms"]
    (order,) = (row for row in jvm["grown"] if row["class"] == "Hoard$Order")
    assert (order["instances"], order["bytes"], order["more_bytes"]) == (40000, 960000, 480000)

    for names in (["nmt-diff.txt"], ["nmt-diff.txt", "nmt-summary.txt"]):
        changes = [c["change_bytes"] for c in read(*names)["native_memory"][0]["categories"]]
        assert any(4 * MIB <= change < 4.1 * MIB for change in changes)

    busy = read("top-h-wide.txt", "top-h-threads.txt")["busy_threads"]
    assert [thread["thread"][:12] for thread in busy[:2]] == ["order worker"] * 2

    for name, reason in (("segv", "SIGSEGV"), ("oom", "Java heap space")):
        (death,) = read(f"hs_err-{name}.log")["deaths"]
        assert (death["reason"], death["thread"]) == (reason, "main")
        assert death["frames"][0] == "Hoard.main"
    assert death["heap_limit_bytes"] == 32 * MIB


def test_a_recording_tells_where_the_growing_class_is_allocated(stackmill, tmp_path):
    histogram(tmp_path / "1.txt", {"shop.Order": MIB})
    histogram(tmp_path / "2.txt", {"shop.Order": 9 * MIB})
    log = Recording("alloc").sample("a", "shop.Main.main;shop.Cart.keep", MIB, of="Lshop/Order;")
    log.sample("a", "shop.Page.draw", 90 * MIB, of="[B").end().save(tmp_path / "profile.hpl")
    growth = finding(stackmill.summary(tmp_path), "class-growth")
    assert (growth["metric"], growth["method"]) == ("alloc", "shop.Cart.keep")


def test_histograms_of_two_folders_need_a_sign_that_they_are_of_one_jvm(stackmill, tmp_path):
    def jvms(folders, pid):
        for size, folder in enumerate(folders, 1):
            (tmp_path / folder).mkdir(exist_ok=True)
            histogram(tmp_path / folder / "histo.txt", {"a.B": size * MIB}, pid)
        return len(stackmill.summary(*(tmp_path / f for f in folders))["class_histograms"])

    assert [jvms(("pod-a", "pod-b"), pid) for pid in (None, 1, 4242)] == [2, 2, 1]
    assert jvms(("before", "after"), None) == 1


@pytest.mark.parametrize(
    "text",
    [
        "num \t  #instances\t#bytes\tClass description\n---\n1:\t\t20\t300\tchar[]\n"
        "2:\t\t7\t50\t* MethodKlass\nTotal : \t27\t350\n",
        "  num   object count     total size    class name\n---\n    1   20   300    [C\n"
        "    2   7   50    MethodKlass\nTotal   27   350\n",
    ],
    ids=["jmap -F", "OpenJ9"],
)
def test_other_layouts_of_histograms(stackmill, text):
    (jvm,) = stackmill.summary("-", input=text)["class_histograms"]
    assert [row["class"] for row in jvm["largest"]] == ["char[]", "MethodKlass"]
    assert jvm["histograms"][0]["bytes"] == 350


@pytest.mark.parametrize(
    "above",
    [
        "a.NestedException: nested exception is {0}\n\tat a.B.c(B.java:1)\nCaused by: ",
        "ERROR Servlet threw exception [Dispatch failed: {0}] with root cause\n\n",
        "java.util.concurrent.ExecutionException: {0}\n\tat a.Pool.get(P.java:1)\nCaused by: ",
    ],
)
def test_a_wrapped_error_is_one_error_with_its_own_frames(stackmill, above):
    error = "java.lang.OutOfMemoryError: Java heap space"
    log = f"{above.format(error)}{error}\n\tat a.Export.run(Export.java:42)\n"
    deaths = stackmill.summary("-", input=log)["deaths"]
    assert [(death["count"], death["frames"]) for death in deaths] == [(1, ["a.Export.run"])]


@pytest.mark.parametrize(
    "above,rows,threads,resident",
    [
        ("", ["12 1g R 99.9 50:01.28 hot", "13 1g S 0.0 0:00.47 java"], ["hot"], 1024 * MIB),
        (
            "",
            ["9 1m R 60.0 1:00.00 login SECRET", "13 1g R 5.0 0:01.00 VM Thread"],
            ["VM Thread"],
            1024 * MIB,
        ),
        ("", ["9 6g R 0.0 1:00.00 postgres", "10 6g S 0.0 1:00.00 postgres"], [], None),
        (
            "Tasks: 2 total\n",
            ["9 1g S 350.0 1:00.00 java", "10 6g R 80.0 1:00.00 postgres"],
            [],
            1024 * MIB,
        ),
    ],
)
def test_top_gives_only_what_is_the_jvms(stackmill, data, above, rows, threads, resident):
    text = above + "\n".join(["PID RES S %CPU TIME+ COMMAND", *rows, ""])
    summary = stackmill.summary("-", data / "incident/native-memory.txt", input=text)
    assert [thread["thread"] for thread in summary.get("busy_threads", [])] == threads
    assert summary["native_memory"][0]["resident_bytes"] == resident


TRACE = "java.lang.OutOfMemoryError: Java heap space\n\tat shop.Export.run(Export.java:42)\n"


@pytest.mark.parametrize("around", ["", "[1.000s][info][gc] Using G1\n" * 5])
@pytest.mark.parametrize(
    "fields",
    [
        {"stack_trace": TRACE},
        {"exception": TRACE},
        {"error.stack_trace": TRACE},
        {"error": {"stack_trace": TRACE}},
        {"exception": {"stacktrace": TRACE}},
    ],
)
def test_an_error_in_a_field_of_a_json_log(stackmill, fields, around):
    entry = {"@timestamp": "2026-03-01T10:00:00.123Z", "message": "token=SECRET", **fields}
    summary = stackmill.summary("-", input=around + json.dumps(entry) + "\n")
    assert "Java heap space" in finding(summary, "out-of-memory")["message"]
    assert summary["deaths"][0]["frames"] == ["shop.Export.run"]
    assert "SECRET" not in json.dumps(summary)

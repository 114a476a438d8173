"""Each finding on a constructed input, beside the healthy input that is most like it."""

import re

import pytest
from hpl2_log import Recording
from jfr_file import EVENT, START, Chunk, save

MS, MIB = 10**6, 1 << 20
JDK = "java.lang.Thread.run;"
READ = "java.net.Socket$SocketInputStream.read;sun.nio.ch.NioSocketImpl.read"


@pytest.fixture
def find(stackmill, tmp_path):
    """The findings by id, in their order. Inputs are recordings, chunks, paths or options."""

    def run(*inputs):
        def saved(item):
            if isinstance(item, Recording):
                return item.progress(10).end().save(tmp_path / "profile.hpl")
            return save(tmp_path, item.pack(10**10)) if isinstance(item, Chunk) else item

        findings = stackmill.summary(*map(saved, inputs))["findings"]
        return {finding["id"]: finding for finding in reversed(findings)} | {
            "order": [finding["id"] for finding in findings]
        }

    return run


def running(*stacks, event="cpu", **facts):
    """Ten seconds of samples, as (stack, count) for threads of their own."""
    log = Recording(event, **facts)
    for number, (stack, count) in enumerate(stacks):
        for i in range(count):
            log.sample(event[0], JDK + stack, thread=f"t{number}", at=9 * i / count)
    return log


def gc_log(folder, heaps, millis=5, title="Young (Allocation Failure)", collector="Serial"):
    """A pause each second. A heap is the MiB after it, or a pair of that and another title."""
    lines = [f"[0.001s][info][gc] Using {collector}"]
    for i, heap in enumerate(heaps):
        after, kind = heap if isinstance(heap, tuple) else (heap, title)
        lines.append(
            f"[{i + 1}.000s][info][gc] GC({i}) Pause {kind} 250M->{after}M(256M) {millis}.000ms"
        )
    (folder / "gc.log").write_text("\n".join(lines) + "\n")
    return folder / "gc.log"


@pytest.mark.parametrize(
    "kind, calls",
    [
        ("waste-patterns", "java.lang.String.matches;java.util.regex.Pattern.compile"),
        ("exceptions", "java.lang.Integer.parseInt;java.lang.Throwable.fillInStackTrace"),
        ("waste-formatting", "java.lang.String.format;java.util.Formatter.parse"),
        ("waste-logging", "org.slf4j.Logger.info;java.lang.String.format"),
        ("waste-reflection", "java.lang.reflect.Method.invoke;jdk.internal.reflect.A.check"),
        ("waste-boxing", "java.lang.Long.valueOf"),
        ("waste-growing", "java.util.HashMap.put;java.util.HashMap.resize"),
        ("waste-class-loading", "java.lang.Class.forName;java.util.zip.Inflater.inflate"),
        ("waste-searching", "java.util.ArrayList.contains;java.lang.String.equals"),
        ("waste-collisions", "java.util.HashMap.get;java.util.HashMap$TreeNode.find"),
        ("waste-setup", "java.text.SimpleDateFormat.<init>"),
        ("waste-stack-traces", "java.lang.Thread.getStackTrace;java.lang.Throwable.<init>"),
        ("waste-threads", "java.lang.Thread.start"),
        ("waste-spinning", "java.lang.Thread.yield0"),
    ],
)
def test_waste_names_its_caller(find, kind, calls):
    found = find(running((f"app.Web.get;app.Cart.add:12;{calls}", 300), ("app.Web.get", 70)))
    assert found["order"] == [kind]
    assert (found[kind]["severity"], found[kind]["method"]) == ("warning", "app.Cart.add")
    assert found[kind]["stake"] == {"percent": 81.1, "ms": 3000, "bytes": None}
    assert "Source.java:12" in found[kind]["message"] and "app.Web.get" in found[kind]["message"]


@pytest.mark.parametrize(
    "stack, method",
    [
        ("app.A.run;java.lang.reflect.Method.invoke;app.B.work", "app.B.work"),
        ("app.A.run;java.lang.reflect.Method.invoke;org.h2.Sort.run", "app.A.run"),
        ("app.A.run;app.A$$Lambda$1.apply;java.lang.Math.sin", "app.A.run"),
        ("org.apache.Web.serve;java.util.zip.Deflater.deflate", "org.apache.Web.serve"),
    ],
)
def test_a_hot_method_is_no_warning_and_has_a_source(find, stack, method):
    found = find(running((stack, 500)))
    assert found["order"] == ["hot-method"]
    assert (found["hot-method"]["severity"], found["hot-method"]["method"]) == ("info", method)


def test_a_few_samples_of_waste_are_nothing(find):
    assert find(running(("app.A.start;java.util.regex.Pattern.compile", 5)))["order"] == []


def test_findings_follow_the_filters_or_say_that_they_do_not(find, tmp_path):
    def log():
        made = running(("app.A.add;java.lang.String.format", 100))
        for i in range(100):
            made.sample("c", [5], at=i / 20)
        return made

    gc = gc_log(tmp_path, [10] * 9, millis=150)
    whole = find(log(), gc)
    assert {"failed-walks", "waste-formatting"} < set(whole)
    assert not whole["gc-overhead"]["unfiltered"]
    some = find(log(), gc, "-X", "unknown_|format")
    assert some["order"] == ["gc-overhead"] and some["gc-overhead"]["unfiltered"]
    assert "whole run" in some["gc-overhead"]["message"]


def test_users_of_the_agent_are_not_told_to_use_it(find):
    log = Recording(jvm_version="21.0.2")
    for i in range(50):
        log.sample("c", [5], at=i / 10)
    assert "agent" not in find(log)["failed-walks"]["next_step"]


def test_cut_stacks(stackmill):
    text = "[truncated];a.B.c 90\na.B.main;a.B.c 10\n"
    first = stackmill.summary("-", input=text)["findings"][0]
    assert (first["id"], first["severity"]) == ("cut-stacks", "warning")


def contended(event, holder_does, holder="reloader", millis=900):
    """Each second, three readers wait while the holder works. Another thread is busier."""
    log = Recording(f"{event},lock")
    for second in range(9):
        for reader in range(3):
            waits = dict(
                thread=f"reader-{reader}", state="BLOCKED", of="Lapp/Cache;", holder=holder
            )
            log.sample("k", JDK + "app.Cache.get:7", millis * MS, at=second, **waits)
        for i in range(90):
            at = second + i / 100
            log.sample(event[0], JDK + "app.Other.work", 2, thread="other", at=at)
            if holder_does:
                log.sample(event[0], JDK + holder_does, thread="reloader", at=at)
    return log


@pytest.mark.parametrize(
    "event, doing",
    [
        ("cpu", "app.Cache.reload;java.util.Arrays.sort"),
        ("wall", "app.Cache.reload;java.lang.Thread.sleep"),
    ],
)
def test_contention_names_the_waiter_the_holder_and_what_it_did(find, event, doing):
    found = find(contended(event, doing))
    lock = found["lock-contention"]
    assert found["order"][0] == "lock-contention" and lock["severity"] == "warning"
    assert (lock["method"], lock["stake"]["ms"]) == ("app.Cache.reload", 24300)
    for word in "3 threads", "app.Cache.get (Source.java:7)", '"reloader"', doing.split(";")[1]:
        assert word in lock["message"]


def test_a_holder_that_was_not_seen_is_not_made_up(find):
    lock = find(contended("cpu", None))["lock-contention"]
    assert lock["method"] == "app.Cache.get" and "app.Other.work" not in lock["message"]
    assert '"reloader"' in lock["message"] and "--event wall" in lock["message"]


def test_a_holder_without_a_name_is_known_by_its_stack(find):
    lock = find(contended("cpu", "app.Cache.get;app.Cache.load", holder=""))["lock-contention"]
    assert lock["method"] == "app.Cache.load" and "To judge by the stacks" in lock["message"]


def test_a_thread_elsewhere_in_the_class_is_not_taken_for_the_holder(find):
    message = find(contended("cpu", "app.Cache.price", holder=""))["lock-contention"]["message"]
    assert "do not show its holder" in message and "reloader" not in message


def test_a_holder_is_not_blamed_for_what_it_did_before_it_took_the_lock(find):
    log = contended("cpu", None, holder="reader-0")
    for i in range(200):
        log.sample("c", JDK + "app.Web.parse", thread="reader-0", at=i / 25)
    for i, leaf in enumerate(["sort", "merge", "index"] * 20):
        log.sample("c", f"{JDK}app.Cache.reload;app.Tool.{leaf}", thread="reader-0", at=i / 8)
    assert find(log)["lock-contention"]["method"] == "app.Cache.reload"


def test_brief_waits_are_no_finding(find):
    assert "lock-contention" not in find(contended("cpu", None, millis=20))


@pytest.mark.parametrize(
    "stack, is_slow",
    [
        (f"app.Web.get;app.Quotes.fetch;org.h2.Wire.read;{READ}", True),
        (f"org.apache.coyote.http11.Http11InputBuffer.parseRequestLine;{READ}", False),
        (f"app.Server.lambda$listen$0;{READ}", False),
        (f"app.Server.lambda$listen$0;app.Server.talk;app.Quotes.fetch;{READ}", True),
        ("app.Quotes.fetch;java.lang.Thread.sleep", False),
    ],
)
def test_slow_io_is_not_a_wait_for_requests(find, stack, is_slow):
    accepting = ("app.Server.listen;java.net.ServerSocket.accept", 900)
    found = find(running((stack, 900), accepting, event="wall"))
    assert found["order"] == ["slow-io"] * is_slow
    assert not is_slow or found["slow-io"]["method"] == "app.Quotes.fetch"


@pytest.mark.parametrize("stack", ["app.Server.listen;app.Server.talk", "app.Peer.serve"])
def test_a_read_that_may_wait_for_requests_is_no_warning(find, stack):
    accepting = ("app.Server.listen;java.net.ServerSocket.accept", 1)
    found = find(running((f"{stack};{READ}", 900), accepting, event="wall"))
    assert found["slow-io"]["severity"] == "info"


def test_a_long_computation_is_no_warning(find):
    found = find(running(("app.Solver.solve", 900)), "--stall-after=2s")
    assert found["stall"]["severity"] == found["hot-method"]["severity"] == "info"


def test_gc_overhead_names_the_sites_and_classes(find, tmp_path):
    log = Recording("alloc")
    log.sample(
        "a", JDK + "app.Page.render;java.lang.Long.valueOf", 900 * MIB, of="Ljava/lang/Long;"
    )
    log.sample("a", JDK + "app.Page.send", 100 * MIB, of="[B", at=1)
    found = find(log, gc_log(tmp_path, [10] * 10, millis=150))
    overhead = found["gc-overhead"]
    assert found["order"] == ["gc-overhead"] and overhead["severity"] == "warning"
    assert (overhead["method"], overhead["stake"]["ms"]) == ("app.Page.render", 1500)
    assert "boxing" in overhead["message"] and "byte[] (10.0%)" in overhead["evidence"]
    alone = find(Recording("alloc").sample("a", "app.Page.send", 2000 * MIB, of="[B"))
    assert alone["heavy-allocation"]["stake"]["bytes"] == 2000 * MIB


def test_one_bad_minute_in_a_long_run(find, tmp_path):
    path = gc_log(tmp_path, [10] * 3000)
    path.write_text(re.sub(r"(GC\(10[0-5]\d\).*) 5\.0", r"\1 190.0", path.read_text()))
    assert "it was 19.0%" in find(path)["gc-overhead"]["message"]


def test_long_pauses(find, tmp_path):
    assert find(gc_log(tmp_path, [10], millis=700))["gc-long-pause"]["severity"] == "warning"


FULL = "Full (Allocation Failure)"


@pytest.mark.parametrize(
    "heaps, leaks",
    [
        ([*range(10, 240, 10), (235, FULL)], True),
        ([*range(10, 240, 10), (12, FULL)], False),  # it was garbage
        ([*range(10, 120, 10), *[120] * 12, (120, FULL)], False),  # a cache filled
        (range(10, 240, 10), False),  # nothing tells
    ],
)
def test_a_leak_needs_no_early_full_collection(find, tmp_path, heaps, leaks):
    found = find(gc_log(tmp_path, heaps))
    assert ("gc-live-set-growth" in found) == leaks
    assert not leaks or "from 10.0 MiB to 235 MiB" in found["gc-live-set-growth"]["message"]


def test_a_leak_names_its_survivors(find, tmp_path):
    log = Recording("live")
    for _ in range(20):
        log.sample(
            "l", JDK + "app.Sessions.add;java.util.HashMap.put", 10 * MIB, of="Lapp/Session;"
        )
    log.add("L")
    leak = find(log, gc_log(tmp_path, [*range(10, 240, 10), (235, FULL)]))["gc-live-set-growth"]
    assert leak["method"] == "app.Sessions.add" and "app.Session (100%)" in leak["evidence"]
    assert leak["link"].startswith("#metric=live&search=app%5C.Sessions%5C.add")
    assert find(tmp_path / "profile.hpl")["surviving-objects"]["method"] == "app.Sessions.add"


@pytest.mark.parametrize("collector", ["G1", "Parallel", "Serial"])
def test_advice_fits_the_collector(find, tmp_path, collector):
    path = gc_log(tmp_path, [10], title="Full (System.gc())", collector=collector)
    advice = find(path)["gc-explicit"]["next_step"]
    assert ("ExplicitGCInvokesConcurrent" in advice) == (collector == "G1")


def test_what_costs_more_comes_first(find, tmp_path):
    path = gc_log(tmp_path, [(10, "Full (System.gc())")] + [10] * 9)
    path.write_text(path.read_text() + "[11.0s][info][gc] Allocation Stall (main) 900.0ms\n")
    assert find(path)["order"] == ["gc-allocation-stall", "gc-explicit"]


@pytest.mark.parametrize("heap, warns", [(1000, True), (750, False)])
def test_a_heap_too_large_for_its_container(find, heap, warns):
    log = running(("a.B.c", 1), max_heap_bytes=heap * MIB, memory_limit=1024 * MIB)
    assert find(log)["order"] == ["heap-exceeds-container"] * warns


SPAN = EVENT + ",duration long"
JFR_TYPES = {
    "jdk.ContainerCPUThrottling": "startTime long,cpuElapsedSlices long,cpuThrottledSlices long,"
    "cpuThrottledTime long",
    "jdk.CodeCacheFull": "startTime long,fullCount int",
    "jdk.ExceptionStatistics": "startTime long,throwables long",
    "jdk.JavaErrorThrow": EVENT,
    "jdk.JavaExceptionThrow": EVENT,
    "jdk.JVMInformation": "startTime long,jvmStartTime long",
    "jdk.Deoptimization": EVENT + ",method java.lang.String,reason java.lang.String",
    "jdk.VirtualThreadPinned": SPAN,
    "jdk.SocketRead": SPAN,
    "jdk.SystemGC": SPAN,
    "jdk.SafepointBegin": "startTime long,duration long",
    "jdk.ExecuteVMOperation": "startTime long,duration long,operation java.lang.String",
}
CALL = {"stackTrace": "app/A.call;java/lang/Thread.sleep", "eventThread": "main"}


@pytest.mark.parametrize(
    "kind, event, count, values",
    [
        (
            "cpu-throttling",
            "ContainerCPUThrottling",
            5,
            lambda i: {"cpuElapsedSlices": 10 * i, "cpuThrottledSlices": 4 * i},
        ),
        ("code-cache-full", "CodeCacheFull", 1, lambda i: {"fullCount": 1}),
        ("exceptions", "ExceptionStatistics", 9, lambda i: {"throwables": 20000 * i}),
        (
            "deoptimization-storm",
            "Deoptimization",
            300,
            lambda i: {**CALL, "method": "app.A.call", "reason": "class_check"},
        ),
        ("pinned-threads", "VirtualThreadPinned", 9, lambda i: {**CALL, "duration": 800 * MS}),
        ("slow-io", "SocketRead", 9, lambda i: {**CALL, "duration": (700 + i) * MS}),
        ("gc-slow-safepoint", "SafepointBegin", 9, lambda i: {"duration": 600 * MS}),
        (
            "vm-operations",
            "ExecuteVMOperation",
            9,
            lambda i: {"duration": 200 * MS, "operation": "ThreadDump"},
        ),
    ],
)
def test_the_jvm_and_its_machine(find, kind, event, count, values):
    chunk = Chunk(types=JFR_TYPES).sample("app/A.main")
    for i in range(count):
        chunk.add(f"jdk.{event}", startTime=i * 9 * 10**9 // count, **values(i))
    found = find(chunk)
    assert found["order"] == [kind] and found[kind]["severity"] == "warning"
    assert found[kind]["method"] == ("app.A.call" if "stackTrace" in values(0) else None)
    assert kind != "slow-io" or "708 ms (socket read" in found[kind]["evidence"]


def throwing(errors=0, at=2):
    """6,000 throwables by the JDK's count, between seconds 1 and 5."""
    chunk = Chunk(types=JFR_TYPES).sample("app/A.main")
    for second, count in [(1, 0), (5, 6000)]:
        chunk.add("jdk.ExceptionStatistics", startTime=second * 10**9, throwables=count)
    for _ in range(errors):
        chunk.add("jdk.JavaErrorThrow", startTime=at * 10**9, **CALL)
    return chunk


@pytest.mark.parametrize(
    "errors, at, made",
    [(0, 2, "6,000"), (1000, 2, "5,000"), (3000, 2, None), (3000, 0, "6,000")],
)
def test_errors_that_the_jdk_counts_twice(find, errors, at, made):
    found = find(throwing(errors, at))
    assert found["order"] == ["exceptions"] * bool(made)
    if made:
        assert f"made {made} exceptions" in found["exceptions"]["message"]
        assert found["exceptions"]["method"] is None


@pytest.mark.parametrize("start, made", [(2, "10,000"), (60, "4,000")])
def test_chunks_in_a_file_each_lose_nothing_between_them(find, tmp_path, start, made):
    """Between the files' readings lie 4,000 exceptions and 2,000 errors."""
    for second, counts, errors_at in [(0, [0, 2000], 1.9), (start, [10000, 12000], 0.1)]:
        chunk = Chunk(START + second * 10**9, types=JFR_TYPES).sample("app/A.main")
        chunk.add("jdk.JVMInformation", jvmStartTime=START // MS)
        for at, count in zip([500 * MS, 1500 * MS], counts):
            chunk.add("jdk.ExceptionStatistics", startTime=at, throwables=count)
        for _ in range(1000):
            chunk.add("jdk.JavaErrorThrow", startTime=int(errors_at * 10**9), **CALL)
        (tmp_path / f"{second}.jfr").write_bytes(chunk.pack(2 * 10**9))
    assert f"made {made} exceptions" in find(tmp_path)["exceptions"]["message"]


@pytest.mark.parametrize("recorded, claim", [(6000, "most of all in"), (100, "some in")])
def test_throttled_exceptions_give_no_shares(find, recorded, claim):
    chunk = throwing()
    for _ in range(recorded):
        chunk.add("jdk.JavaExceptionThrow", startTime=2 * 10**9, **CALL)
    assert f"{claim} app.A.call" in find(chunk)["exceptions"]["message"]


def test_humongous_objects_need_not_come_from_the_top_allocator(find, tmp_path):
    log = running(("app.A.fill", 100), ("app.A.other", 10), event="alloc")
    pauses = gc_log(tmp_path, [10] * 9, 5, "Young (Normal) (G1 Humongous Allocation)", "G1")
    found = find(log, pauses)["gc-humongous"]
    assert found["method"] is None and re.search("app.A.fill.*app.A.other", found["evidence"])


def test_a_lagging_game_server(find, corpus):
    found = find(corpus / "spark/neoforge-real.sparkprofile")
    assert found["order"][0] == "lagging-ticks"
    assert "7.68 of 20" in found["lagging-ticks"]["message"]
    assert "dev.ryanhcode.sable" in found["lagging-ticks"]["evidence"]


@pytest.mark.parametrize("form", ["text", "md", "html"])
def test_no_finding_says_what_was_looked_at(stackmill, tmp_path, form):
    gc_log(tmp_path, [10] * 5)
    (tmp_path / "notes").write_text("Nothing to see\n")
    text = " ".join(stackmill("convert", tmp_path, "--format", form, "-o-").stdout.split())
    assert re.search(
        "No findings. Looked at GC pauses. .*cannot show hot code, lock contention", text
    )
    assert "Not read: notes" in text
    coverage = stackmill.summary(tmp_path)["coverage"]
    assert [subject for subject, is_seen in coverage.items() if is_seen] == ["gc"]


def requests(log, slow_part):
    """200 requests of 10 ms, of which 8 are CPU time. Five take 300 ms more."""
    for i in range(200):
        at, is_slow = i * 0.04 + (i + 20) // 40 * 0.3, i % 40 == 19
        log.sample("c", JDK + "app.Web.get", thread="http", at=at + 0.001)
        cpu = 8 + (is_slow and slow_part(at + 0.005) or 0)
        log.span("get", (10 + 300 * is_slow) * MS, "http", at, cpu_ns=cpu * MS)
    return log


@pytest.mark.parametrize("part", ["cpu", "lock", "io", "rest", "nothing"])
def test_why_slow_requests_are_slow(stackmill, tmp_path, part):
    log = Recording("cpu,lock,wall" if part in ("io", "rest") else "cpu,lock")
    leaf = {"io": ";" + READ, "rest": ";java.lang.Thread.sleep"}.get(part, "")
    stack = JDK + "app.Web.get;app.Rules.reload" + leaf

    def be_slow(at):
        if part == "lock":
            log.sample("k", stack, 300 * MS, thread="http", at=at, state="BLOCKED")
        elif part != "nothing":
            log.sample("c" if part == "cpu" else "w", stack, 30, thread="http", at=at)
        log.sample("c", JDK + "app.Other.work", 30, thread="other", at=at)
        return 300 * (part == "cpu")

    summary = stackmill.summary(requests(log, be_slow).end().save(tmp_path / "p.hpl"))
    spans = summary["spans"]["get"]
    expected = {"cpu_ms": 8, "gc_pause_ms": None, "lock_ms": 0, "rest_ms": 2}
    expected["io_ms"] = 0 if leaf else None
    assert spans["median"] == {"ms": 10, **expected}
    expected["rest_ms" if part == "nothing" else f"{part}_ms"] += 300
    assert spans["slow"] == {"ms": 310, "count": 5, **expected}
    assert [span["thread"] for span in spans["slowest"]] == ["http"] * 5
    causes = [(d["method"], d["part"]) for d in spans["differences"]]
    found = [(f["severity"], f["method"]) for f in summary["findings"] if f["id"] == "slow-spans"]
    assert causes == [("app.Rules.reload", part)] * (part != "nothing")
    assert found == [("warning", "app.Rules.reload")] * (part != "nothing")


def test_a_pause_counts_before_the_wait_that_it_prolongs(stackmill, tmp_path):
    log, lines = Recording("cpu,lock"), []

    def pause(at):
        log.sample("k", JDK + "app.Web.get", 300 * MS, thread="http", at=at, state="BLOCKED")
        stamp = f"[2023-11-14T22:13:{20 + at + 0.29:06.3f}+0000]"
        lines.append(
            f"{stamp}[info][gc] GC({len(lines)}) Pause Young (Normal) 9M->1M(9M) 280.000ms\n"
        )

    requests(log, pause).end().save(tmp_path / "p.hpl")
    (tmp_path / "gc.log").write_text("".join(lines))
    summary = stackmill.summary(tmp_path)
    slow = summary["spans"]["get"]["slow"]
    assert (slow["gc_pause_ms"], slow["lock_ms"], slow["rest_ms"]) == (280, 20, 2)
    assert any("280 ms of it in GC pauses" in f["message"] for f in summary["findings"])


def test_the_first_requests_are_no_tail(find):
    log = Recording("cpu,lock")
    for i in range(200):
        log.span("get", (300 if i < 6 else 10) * MS, f"http-{i % 6}", i // 6 * 0.3)
        if i < 6:
            log.sample("k", JDK + "app.Web.get", 290 * MS, thread=f"http-{i}", state="BLOCKED")
    found = find(log)["slow-spans"]
    assert found["severity"] == "info" and "warm-up" in found["message"]

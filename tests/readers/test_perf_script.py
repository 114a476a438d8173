"""The output of `perf script`."""

import pytest

FRAMES = "\t 4a1 work+0x1f (/opt/app)\n\t 3b2 main (/opt/app)\n\n"


@pytest.mark.parametrize(
    "header, thread, metric",
    [
        ("java 12 cycles:", "java", "cpu"),
        ("dd 12/13 [002] 5.25: 1000 cpu-clock:uhH: ", "dd", "cpu"),
        ("GC Thread 1    12 [000]   5.000001:   7 cycles:ppp:", "GC Thread 1", "cpu"),
        ("  :-1    -1 [001] 5.25: 9 cpu_core/cycles/P:", ":-1", "cpu"),
        ("java 12 [003] 1000 task-clock:", "java", "cpu"),
        ("java 12 5.25: 1 page-faults:u:", "java", "page-faults"),
        ("a b 12 [000] 5.25: sched:sched_switch: prev_comm=a ==> x=1", "a b", "sched:sched_switch"),
        ("java 12 5.25:", "java", "samples"),
    ],
)
def test_headers(stackmill, header, thread, metric):
    text = f"# ========\n# captured on: today\n{header}\n{FRAMES}{header}\n{FRAMES}"[:-2]
    found = stackmill.collapsed("-", "-t", "--strict", "--metric", metric, input=text)
    assert found == {f"[{thread}];main;work": 2}


@pytest.mark.parametrize(
    "line, frames",
    [
        ("[unknown] ([unknown])", "[unknown]"),
        ("[unknown] (/lib/libc.so.6 (deleted))", "[libc.so.6]"),
        ("Heap::get(int, void (*)(int)) const+0x10 (/jdk/libjvm.so)", "Heap::get"),
        ("(anonymous namespace)::f(int) (/a)", "(anonymous namespace)::f"),
        ("Ref::operator->() (/a)", "Ref::operator->"),
        ("net/http.(*conn).serve+0x5 (/a)", "net/http.(*conn).serve"),
        ("La/B;::f->La/C$D;::g->LE;.h (/tmp/perf-1.map)", "a.B.f;a.C$D.g;E.h"),
        ("Result[] a.B.f(long, int)+0x8 (/tmp/perf-1.map)", "a.B.f"),
        ("a.b.c$d a.b.x(int)+0x8 (/tmp/perf-1.map)", "a.b.x"),
        ("StubRoutines (initial stubs) (/tmp/perf-1.map)", "StubRoutines"),
        ("helper+0x3 (inlined)\n  helper.c:12", "helper"),
    ],
)
def test_symbols(stackmill, line, frames):
    text = f"java 1 1.5: cycles:\n\t7f00 {line}\n\t7f01 main (/a)\n"
    assert stackmill.collapsed("-", "--strict", input=text) == {f"main;{frames}": 1}


def test_events_are_kept_apart_with_their_periods(stackmill):
    headers = ["1.0: 300 cycles:", "2.0: 50 instructions:", "3.0: 100 cycles:u:"]
    text = "".join(f"app 1 {header}\n{FRAMES}" for header in headers)
    metrics = stackmill.summary("-", input=text)["metrics"]
    totals = {"cycles": 2, "instructions": 1, "cycles_period": 400, "instructions_period": 50}
    assert {name: metric["total"] for name, metric in metrics.items()} == totals
    late = stackmill.collapsed("-", "--from", "1.5s", "--metric", "cycles_period", input=text)
    assert late == {"main;work": 100}


def test_samples_without_call_graphs(stackmill):
    text = "   app 1 1.0: 1 cycles:  ffff01 clear_page+0x7 ([kernel.kallsyms])\n" * 2
    assert stackmill.collapsed("-", input=text) == {"clear_page": 2}


def test_frames_after_a_damaged_header_join_no_other_sample(stackmill):
    text = f"app 1 1.0: cycles:\n{FRAMES}ap?\n{FRAMES}app 1 2.0: cycles:\n{FRAMES}"
    assert stackmill.collapsed("-", input=text) == {"main;work": 2}
    assert stackmill.summary("-", input=text)["inputs"][0]["unparsed_lines"] == 3


def test_signatures_from_the_jdks_map(stackmill, data):
    stacks = stackmill.collapsed(data / "perf-script/java.txt", "--signatures", "--strict")
    assert stacks["start_thread;call_stub;Interpreter;demo.Work.mix(long, int)"] == 2

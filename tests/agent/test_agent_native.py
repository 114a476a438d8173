"""Native frames above Java's, and on threads that run no Java."""

from collections import Counter

import pytest

from agent import jvms

pytestmark = pytest.mark.release_only

TOTAL = "_ZN4shop4Cart5totalEi"


def record(java, *arguments, options=""):
    return java.record(f"event=cpu,interval=2,{options}", *arguments)


def usual_stack(samples):
    """The native frames of most samples, without the suffixes of the compiler's copies."""
    stacks = Counter(tuple(name.split(".c")[0] for name in sample.native) for sample in samples)
    stack, count = stacks.most_common(1)[0]
    assert count > 0.8 * len(samples) > 50
    return list(stack)


def test_zlib_shows_above_the_deflater(java, stackmill):
    log = record(java, "Natives", "compress")
    samples = log.holding("java.util.zip.Deflater.deflate")
    entry = "Java_java_util_zip_Deflater_deflateBytes"
    whole = [s for s in samples if "deflate" in s.native and s.native[-1].startswith(entry)]
    # Walks end in a library that was just loaded, until the agent has read its tables.
    later = [s for s in samples if s.time_ns >= whole[0].time_ns]
    assert len(whole) > 0.9 * len(later) > 50
    assert len(later) > len(samples) / 2
    assert whole[0].frames[0].startswith("java.util.zip.Deflater.deflateBytes")
    assert any(";deflate;" in stack for stack in stackmill.collapsed(java.folder / "p.hpl"))


@pytest.mark.parametrize("flags", [[], ["-Xcheck:jni"]])
def test_a_deleted_library_without_frame_pointers(java, stackmill, jni_library, flags):
    log = record(java, *flags, f"-Dlibrary={jni_library}", "Natives", "nested")
    stack = usual_stack(log.holding("Natives.work"))
    # Only a privileged process can still read the names that the library does not export.
    assert stack[:-2] in (["spin", "with_odd_frame"], ["[libnatives.so]"])
    assert stack[-2:] == [TOTAL, "Java_Natives_work"] and log.libraries[TOTAL] == "libnatives.so"
    stacks = stackmill.collapsed(java.folder / "p.hpl")
    assert any("Natives.work;Java_Natives_work;shop::Cart::total;" in stack for stack in stacks)


def test_a_stripped_library_is_named_by_its_exports(java, tmp_path):
    library = jvms.build_jni_library(java.jdk, tmp_path, "-s")
    log = record(java, f"-Dlibrary={library}", "Natives", "nested")
    stack = usual_stack(log.holding("Natives.work"))
    assert stack == ["[libnatives.so]", TOTAL, "Java_Natives_work"]


def test_a_signal_handler_is_walked_through(java, jni_library):
    log = record(java, f"-Dlibrary={jni_library}", "Natives", "handler")
    assert usual_stack(log.holding("Natives.work"))[-2:] == ["raise", "Java_Natives_work"]


def test_missing_native_frames_are_marked(java, jni_library, tmp_path):
    bare = jvms.build_jni_library(java.jdk, tmp_path, "-fno-asynchronous-unwind-tables")
    for library, how in [(jni_library, "deep"), (bare, "nested")]:
        samples = record(java, f"-Dlibrary={library}", "Natives", how).holding("Natives.work")
        assert usual_stack(samples)[-1] == "[partial: native code]"
        assert samples[-1].frames[-1] == "Natives.main"


def test_a_thread_that_native_code_started(java, jni_library):
    log = record(java, f"-Dlibrary={jni_library}", "Natives", "thread")
    samples = log.holding("[native].thread")
    stack = usual_stack(samples)
    assert len(samples) == pytest.approx(150, abs=25)
    assert log.libraries[stack[0]] == "libnatives.so"
    assert log.libraries[stack[-1]].startswith("libc.so")


def test_calls_into_the_jvms_runtime(java):
    log = record(java, "-XX:+UseSerialGC", "Natives", "allocate")
    samples = log.holding("Natives.allocate")
    in_jvm = [s for s in samples if "libjvm.so" in map(log.libraries.get, s.native)]
    assert len(in_jvm) > 0.5 * len(samples) > 0
    assert sum("[partial: native code]" in s.native for s in samples) < 0.05 * len(samples)


@pytest.mark.parametrize(
    "choice, in_program, in_compiler",
    [("program", True, False), ("all", True, True), ("none", False, False)],
)
def test_the_jvms_own_threads_are_one_box_unless_asked(java, choice, in_program, in_compiler):
    eager = ["-Xbatch", "-XX:Tier3InvocationThreshold=2", "-XX:Tier0InvokeNotifyFreqLog=0"]
    log = record(java, *eager, "Natives", "compress", options=f"nativeFrames={choice}")
    assert any("deflate" in sample.native for sample in log.samples) == in_program
    compiling = log.holding("[JVM].compiler")
    assert compiling and any(sample.native for sample in compiling) == in_compiler


def test_libraries_come_and_go(java, jni_library):
    flags = [f"-Dlibrary={jni_library}", "-Drounds=15"]
    log = java.record("interval=0.5", *flags, "Stress", 1, 0, "libraries")
    samples = log.holding("Natives.work")
    # Each copy is unloaded before the agent has seen it, or soon after.
    leaves = Counter((sample.native + sample.frames)[0] for sample in samples)
    possible = ["spin", "[libnatives.so]", "[unknown]"]
    assert sum(leaves[name] for name in possible) > 0.9 * len(samples) > 400

/* One row per reader. A row X(name) stands for `sm_reader_name`.
 *
 * Line readers see a line in this order, and the dialects of one stand together. thread_dump is
 * the last of them, because it reports any line within a thread that nobody has taken. */
#ifndef SM_READERS_TABLE_H
#define SM_READERS_TABLE_H

/* clang-format off */
#define SM_READER_TABLE(X) \
    X(hpl) \
    X(jfr) \
    X(spark) \
    X(pprof) \
    X(otlp) \
    X(collapsed) \
    X(perf_script) \
    X(counters) \
    X(ubench) \
    X(perf_stat) \
    X(jstat) \
    X(perfcounter) \
    X(hsperfdata) \
    X(crash_log) \
    X(javacore) \
    X(gc_vmlog) \
    X(gc_unified) \
    X(gc_legacy) \
    X(gc_shenandoah) \
    X(gc_j9) \
    X(gc_j9_old) \
    X(histogram) \
    X(native_memory) \
    X(top) \
    X(console_error) \
    X(thread_dump) \
    X(thread_dump_json) \
    X(jmh) \
    X(report_summary) \
    X(report_history) \
    /* end */
/* clang-format on */

#endif

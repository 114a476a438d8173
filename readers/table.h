/* One row per reader, in the order of the manual. A row X(name) stands for `sm_reader_name`. */
#ifndef SM_READERS_TABLE_H
#define SM_READERS_TABLE_H

/* clang-format off */
#define SM_READER_TABLE(X) \
    X(hpl) \
    X(jfr) \
    X(spark) \
    X(pprof) \
    X(collapsed) \
    X(perf_script) \
    X(counters) \
    X(ubench) \
    X(perf_stat) \
    X(jstat) \
    X(perfcounter) \
    X(hsperfdata) \
    X(thread_dump) \
    X(thread_dump_json) \
    X(gc_unified) \
    X(gc_legacy) \
    X(gc_shenandoah) \
    X(gc_vmlog) \
    X(gc_j9) \
    X(gc_j9_old) \
    X(report_summary) \
    /* end */
/* clang-format on */

#endif

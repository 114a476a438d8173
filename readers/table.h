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
    X(thread_dump) \
    X(thread_dump_json) \
    /* end */
/* clang-format on */

#endif

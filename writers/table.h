/* One row per writer, in the order of the manual. A row X(name) stands for `sm_writer_name`. */
#ifndef SM_WRITERS_TABLE_H
#define SM_WRITERS_TABLE_H

/* clang-format off */
#define SM_WRITER_TABLE(X) \
    X(pprof) \
    X(plain_pprof) \
    X(collapsed) \
    X(speedscope) \
    X(firefox) \
    X(otlp) \
    X(svg) \
    X(png) \
    X(pdf) \
    X(html) \
    X(text) \
    X(json) \
    X(markdown) \
    X(csv) \
    X(junit) \
    /* end */
/* clang-format on */

#endif

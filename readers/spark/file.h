/* A spark profile in memory, and the steps that read it. */
#ifndef SM_READERS_SPARK_FILE_H
#define SM_READERS_SPARK_FILE_H

#include "model/sink.h"
#include "readers/protobuf.h"
#include "schema/spark.pb-c.h"

enum { SM_SPARK_METADATA = 1, SM_SPARK_THREADS = 2 }; /* fields of a Profile */

typedef struct sm_spark_window {
    int64_t start, end;                  /* in wall time, or SM_UNKNOWN */
    const Spark__Statistics *statistics; /* NULL if it was never measured */
} sm_spark_window;

typedef struct sm_spark {
    sm_sink *out;
    sm_decoder decoder;
    const Spark__Profile *profile;
    const Spark__Metadata *metadata; /* never NULL */
    SM_ARRAY(sm_spark_window) windows;
    uint32_t metric;
    double unit; /* how many of the metric's unit one of the file's is */
} sm_spark;

/* Sets the windows, starts the clock and adds the counters. */
sm_status sm_spark_read_windows(sm_spark *file, sm_error *err);
sm_status sm_spark_read_threads(sm_spark *file, sm_error *err);

#endif

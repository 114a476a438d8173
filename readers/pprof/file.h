/* A pprof file in memory, and the steps that read it. Its fields come in any order and refer to
 * each other, so each step passes over the whole file for the fields that it wants. */
#ifndef SM_READERS_PPROF_FILE_H
#define SM_READERS_PPROF_FILE_H

#include "base/map.h"
#include "model/sink.h"
#include "readers/protobuf.h"
#include "schema/pprof.h"
#include "schema/pprof.pb-c.h"

/* The fields of a Profile. */
enum {
    SM_PPROF_SAMPLE_TYPE = 1,
    SM_PPROF_SAMPLE,
    SM_PPROF_MAPPING,
    SM_PPROF_LOCATION,
    SM_PPROF_FUNCTION,
    SM_PPROF_STRING,
    SM_PPROF_DROP_FRAMES,
    SM_PPROF_KEEP_FRAMES,
    SM_PPROF_TIME,
    SM_PPROF_DURATION,
    SM_PPROF_PERIOD_TYPE,
    SM_PPROF_PERIOD,
    SM_PPROF_COMMENT,
    SM_PPROF_DEFAULT_TYPE,
    SM_PPROF_DOC_URL
};

/* Ends the message of a fault that `cat a.pb b.pb` would cause. */
#define SM_PPROF_JOINED "; if two profiles were joined, give each as an input of its own"

/* The sample types that make up one metric. */
typedef struct sm_pprof_metric {
    uint32_t id;
    uint32_t columns[SM_PART_COUNT]; /* SM_NONE for a part that the file lacks */
    int decimals;
    bool is_counted;  /* its values are the numbers of events too */
    int64_t interval; /* --interval, if that is all that is known of its samples' time */
} sm_pprof_metric;

typedef struct sm_pprof_location {
    size_t first, count; /* of the file's `frames`, outermost first */
    size_t dropped_from; /* the first that drop_frames names; `count` if none */
} sm_pprof_location;

typedef struct sm_pprof {
    sm_sink *out;
    sm_decoder decoder;
    sm_position where;   /* of the entry at hand */
    Pprof__Profile *run; /* only its sample types, comments and single fields */
    sm_ids strings;      /* the profile's id for each of the file's */
    SM_ARRAY(sm_pprof_metric) metrics;
    sm_map location_of_id;
    SM_ARRAY(sm_pprof_location) locations;
    sm_ids frames;
} sm_pprof;

/* The profile's id of the string at `index`. */
sm_status sm_pprof_string(const sm_pprof *file, int64_t index, uint32_t *id, sm_error *err);
sm_status sm_pprof_text(const sm_pprof *file, int64_t index, sm_bytes *text, sm_error *err);
/* Decodes each entry of a repeated field in turn, and hands it to `use`. */
sm_status sm_pprof_each(sm_pprof *file, uint32_t field,
                        sm_status (*use)(void *context, const void *entry, sm_error *err),
                        void *context, sm_error *err);

sm_status sm_pprof_read_metrics(sm_pprof *file, sm_error *err);
sm_status sm_pprof_read_locations(sm_pprof *file, sm_error *err);
sm_status sm_pprof_read_samples(sm_pprof *file, sm_error *err);
void sm_pprof_recognise_trees(sm_profile *profile);

#endif

/* The Firefox Profiler's processed format, in the layout of its version 49, which it upgrades.
 *
 * Every table is an object of columns, and each thread has tables and strings of its own. */
#ifndef SM_WRITERS_TIMED_FIREFOX_H
#define SM_WRITERS_TIMED_FIREFOX_H

#include "writers/timed/common.h"

/* A row of the profiler's timeline. */
typedef struct sm_firefox_track {
    uint32_t jvm;    /* SM_NONE if unknown */
    uint32_t thread; /* of sm_labels; 0 for the JVM's own track, which has its GC pauses */
    sm_ids samples;  /* the order's threads that it shows, one after another */
    sm_ids spans;
    sm_ids gc_events;
} sm_firefox_track;

typedef struct sm_firefox {
    const sm_profile *profile;
    sm_output *out;
    sm_time_order order;
    SM_ARRAY(sm_firefox_track) tracks;
    /* Timelines that nothing ties are laid end to end. This is where each starts, and after them
     * the samples that have no time. */
    int64_t *starts;
    int64_t interval;   /* between samples */
    sm_strings strings; /* of the track at hand */
} sm_firefox;

/* The categories, after those of sm_category. */
enum { SM_FIREFOX_GC = SM_CATEGORY_COUNT, SM_FIREFOX_SPAN };

/* Writes a time in milliseconds, as sm_write_json_number does. `timeline` may be SM_NONE. */
static inline void sm_firefox_write_time(const sm_firefox *file, uint32_t timeline, int64_t time,
                                         bool is_first)
{
    const int64_t start =
        file->starts[timeline != SM_NONE ? timeline : file->profile->timelines.count];
    sm_write_json_number(file->out, sm_add_clamped(start, time), 6, is_first);
}

/* firefox_stacks.c: the members "samples", "stackTable", "frameTable" and "funcTable". */
void sm_firefox_write_samples(sm_firefox *file, const sm_firefox_track *track);
/* firefox_markers.c: the member "markers", and the schemas of their data. */
void sm_firefox_write_markers(sm_firefox *file, const sm_firefox_track *track);
json_t *sm_firefox_marker_schemas(void);

#endif

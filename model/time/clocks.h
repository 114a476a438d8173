/* Clocks, and the timelines on which tied clocks meet.
 *
 * Readers give times as their files do. Once all is read, clocks that the files or --offset tie
 * together share a timeline, whose time 0 is its first event. */
#ifndef SM_MODEL_TIME_CLOCKS_H
#define SM_MODEL_TIME_CLOCKS_H

#include "base/error.h"
#include "base/index.h"
#include "base/times.h"

typedef enum sm_clock_kind {
    SM_CLOCK_WALL,   /* nanoseconds since 1970 */
    SM_CLOCK_UPTIME, /* nanoseconds since the JVM started */
    SM_CLOCK_LOCAL,  /* a date with no time zone, counted as if it were UTC */
    SM_CLOCK_OWN     /* from a start that the file does not name */
} sm_clock_kind;

/* An input has none, one, or one per JVM run that it holds. */
typedef struct sm_clock {
    sm_clock_kind kind;
    uint32_t source;
    sm_range range; /* of its events, before --from and --to */
    /* When its recorder was on, if that is not `range`: an event can begin before. Else empty. */
    sm_range recorded;
    int64_t jvm_start; /* when uptime was 0, in wall time, if the file tells; else SM_UNKNOWN */
    /* An earlier clock that reads the same, such as that of a rotated log's other part, or
     * SM_NONE. */
    uint32_t same_as;
    /* An uptime clock that no other file can tie, because its file holds several runs. */
    bool is_ambiguous;
    /* Its dates have no zone, and it reads the same as other such clocks of that JVM version: a
     * series of thread dumps is often a file for each. */
    bool is_of_series;
    /* If each sample is a sum over the time that follows it, the longest such time; else 0. */
    int64_t sample_length;
    uint32_t jvm; /* an index into the profile's JVMs, or SM_NONE */
    int64_t pid;  /* as its own file tells, once that is sealed; or SM_UNKNOWN */
    /* Set by sm_clocks_tie: */
    bool has_offset;   /* --offset placed it */
    uint32_t timeline; /* SM_NONE for a clock without events */
    int64_t shift;     /* added to a time, it gives the time on the timeline */
} sm_clock;

typedef struct sm_timeline {
    int64_t start;  /* the wall time of time 0, or SM_UNKNOWN */
    int64_t length; /* from the first event to the last */
    /* --from and --to: a time is kept if from <= time < to. */
    int64_t from, to;
    const char *apart; /* why it is not tied to wall time; NULL if it is */
} sm_timeline;

/* One end of the window: unset when zeroed. */
typedef struct sm_bound {
    enum { SM_BOUND_NONE, SM_BOUND_AFTER_START, SM_BOUND_WALL } kind;
    int64_t nanos;
} sm_bound;

/* --offset FILE=TIME */
typedef struct sm_offset {
    sm_bytes file; /* the input's path, or an end of it */
    /* When the clock started: a wall time, or a duration after the first event of the others. */
    sm_bound time;
} sm_offset;

typedef struct sm_time_options {
    sm_bound from, to;
    SM_ARRAY(sm_offset) offsets;
} sm_time_options;

static inline bool sm_has_window(const sm_time_options *options)
{
    return options->from.kind != SM_BOUND_NONE || options->to.kind != SM_BOUND_NONE;
}

static inline bool sm_has_dated_window(const sm_time_options *options)
{
    return options->from.kind == SM_BOUND_WALL || options->to.kind == SM_BOUND_WALL;
}

/* A time of this clock on its timeline. */
static inline int64_t sm_clock_place(const sm_clock *clock, int64_t time)
{
    return sm_add_clamped(time, clock->shift);
}

static inline bool sm_timeline_keeps(const sm_timeline *timeline, int64_t placed)
{
    return placed >= timeline->from && (placed < timeline->to || timeline->to == INT64_MAX);
}

/* The part of `range`, a stretch of the timeline, that --from and --to keep. */
sm_range sm_timeline_clip(const sm_timeline *timeline, sm_range range);

struct sm_profile;

/* Makes the profile's timelines, the one in wall time first, and applies the window's bounds. */
sm_status sm_clocks_tie(struct sm_profile *profile, sm_error *err);

#endif

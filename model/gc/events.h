/* GC events, and how a reader adds them.
 *
 *     sm_sink_start_clock(sink, SM_CLOCK_WALL);             unless the input has no times
 *     const uint32_t part = sm_gc_start_part(sink);         one per JVM's life in the input
 *     sm_gc_event pause = sm_gc_new_event(SM_GC_PAUSE);
 *     pause.start = ..., pause.duration = ..., pause.kind = sm_gc_name(profile, text);
 *     sm_gc_add(profile, part, &pause, NULL, NULL, 0);
 *     profile->gc.parts.items[part].collector = SM_GC_G1;
 *
 * Readers add every event: --from and --to apply when the profile is finished. Times and durations
 * are nanoseconds and sizes are bytes. What an input does not tell is SM_UNKNOWN. */
#ifndef SM_MODEL_GC_EVENTS_H
#define SM_MODEL_GC_EVENTS_H

#include "base/index.h"
#include "base/times.h"

struct sm_profile;
struct sm_sink;

typedef enum sm_gc_collector {
    SM_GC_UNKNOWN_COLLECTOR,
    SM_GC_SERIAL,
    SM_GC_PARALLEL,
    SM_GC_PARNEW,
    SM_GC_CMS,
    SM_GC_G1,
    SM_GC_SHENANDOAH,
    SM_GC_SHENANDOAH_GENERATIONAL,
    SM_GC_ZGC,
    SM_GC_ZGC_GENERATIONAL,
    SM_GC_EPSILON,
    SM_GC_J9,
    SM_GC_NATIVE_IMAGE, /* the serial collector of GraalVM's native images */
    SM_GC_COLLECTOR_COUNT
} sm_gc_collector;

typedef enum sm_gc_type {
    SM_GC_PAUSE,      /* one stop-the-world GC operation */
    SM_GC_CONCURRENT, /* a phase that runs beside the application */
    SM_GC_CYCLE,      /* a whole collection, which spans pauses and concurrent phases */
    SM_GC_SAFEPOINT,  /* any stop, as the application felt it. Its phase is the time to reach it */
    SM_GC_STALL,      /* one thread waited for memory */
    SM_GC_READING,    /* the heap's size at a moment, from a collector that never collects */
    SM_GC_TYPE_COUNT
} sm_gc_type;

/* What is notable in an event. sm_gc_add sets those that its kind or cause names. */
enum {
    SM_GC_YOUNG = 1 << 0,     /* collects the young generation only */
    SM_GC_FULL = 1 << 1,      /* collects the whole heap with the application stopped */
    SM_GC_OLD = 1 << 2,       /* frees old objects, so the heap after it is near the live set */
    SM_GC_EXPLICIT = 1 << 3,  /* System.gc() */
    SM_GC_REQUESTED = 1 << 4, /* by a tool, such as for a heap dump */
    SM_GC_EVACUATION_FAILURE = 1 << 5, /* promotion failure too */
    SM_GC_CONCURRENT_MODE_FAILURE = 1 << 6,
    SM_GC_DEGENERATED = 1 << 7,
    SM_GC_HUMONGOUS = 1 << 8,
    SM_GC_METASPACE = 1 << 9,
    SM_GC_AVERAGED = 1 << 10,    /* one of several that were logged only as a count and a mean */
    SM_GC_NESTS = 1 << 11,       /* another collection, with the next new id, happened within it */
    SM_GC_FOLLOWS_HOLE = 1 << 12 /* collections are missing from the log before it */
};

/* Bytes in use before and after an event, and the bytes committed after it. */
typedef struct sm_gc_space {
    int64_t before, after, capacity;
} sm_gc_space;

#define SM_GC_NO_SPACE ((sm_gc_space){SM_UNKNOWN, SM_UNKNOWN, SM_UNKNOWN})

/* What only detailed logs tell. */
typedef struct sm_gc_details {
    sm_gc_space young, old, metaspace;
    int64_t user, system, real; /* CPU times, and the elapsed time that was logged with them */
    /* Freed by a concurrent cycle, during which the application went on allocating. */
    int64_t reclaimed;
    int64_t at_most; /* of an averaged pause: the longest of its group */
} sm_gc_details;

/* A part of a pause. The phases of one pause do not overlap. */
typedef struct sm_gc_phase {
    uint32_t name;
    int64_t duration;
} sm_gc_phase;

typedef struct sm_gc_event {
    int64_t start;    /* on its part's clock */
    int64_t duration; /* unknown only for a cycle or a concurrent phase */
    int64_t date; /* of its start as its line tells, if that has a zone: dates drift from uptime */
    sm_gc_space heap; /* give a collection's sizes on one of its events only */
    uint32_t kind;    /* a name such as "Young (Normal)", "Remark" or "Full" */
    uint32_t cause;   /* a name; 0 if not told */
    uint32_t id;      /* the JVM's GC id, or SM_NONE */
    uint32_t line;    /* 0 in an input that has no lines */
    uint16_t flags;
    uint8_t type; /* an sm_gc_type */
    /* Set by sm_gc_add: */
    uint8_t phase_count;
    uint32_t first_phase;
    uint32_t details; /* SM_NONE if it has none */
    uint32_t part;
} sm_gc_event;

/* What one input holds of one JVM's life. The reader fills in what it learns, at any time. */
typedef struct sm_gc_part {
    sm_gc_collector collector;
    /* From JFR. Where a GC log of the same life covers the same time, the log's events are kept. */
    bool is_recording;
    bool is_unified;          /* of JDK 9 or later, which decides the flags that are advised */
    bool hides_pauses;        /* pauses happened that the input does not show */
    uint32_t open_pause_line; /* where a pause starts that has not ended; else 0 */
    uint32_t last_cycle_id;   /* of the last cycle to start, which may have no event; or SM_NONE */
    bool starts_jvm;          /* it begins with the JVM's start, so it continues no other part */
    /* The first and the last time that a log's lines were stamped with, on its clock. */
    int64_t first_stamp, last_stamp;
    /* For an input whose heap sizes miss what is allocated during cycles: all that was allocated in
     * its time, or SM_UNKNOWN. 0 for any other. */
    int64_t allocated;
    /* Set by the model: */
    /* The source that holds its first events too, or SM_NONE; and until when, on its clock. */
    uint32_t repeats;
    int64_t repeats_until;
    bool is_contained; /* that source holds all of its collections */
    bool is_mixed;     /* several JVMs wrote it at once, so it has no course of time */
    bool skips_file;   /* by the numbers in their names, a file of its life is missing before it */
    uint32_t rank;     /* its place among all parts, by time */
    uint32_t source;
    uint32_t clock; /* SM_NONE if it has no times */
    uint32_t life;
    uint32_t first_id, last_id; /* SM_NONE without ids */
    size_t event_count;
} sm_gc_part;

/* One JVM's life: a part, or the parts of a rotated log. A "run" is one of a comparison's
 * repetitions, which can hold several lives. */
typedef struct sm_gc_life {
    sm_gc_collector collector;
    uint32_t clock; /* that all of its events read on, or SM_NONE */
    bool hides_pauses;
    bool is_mixed;  /* a part of it is */
    bool is_sequel; /* it goes on where another input of the same JVM ends */
    bool is_echo;   /* it holds only what another input of the same JVM's life does not */
    /* The time that its inputs cover within --from and --to, on the clock's timeline. */
    sm_range range;
    int64_t elapsed; /* the range's length, less its holes; or SM_UNKNOWN */
    size_t first_event, event_count;
} sm_gc_life;

/* A time in which collections are missing from a life's log. */
typedef struct sm_gc_hole {
    uint32_t life;
    sm_range range; /* on its timeline */
} sm_gc_hole;

/* Whether it counts as one more JVM. */
static inline bool sm_gc_is_own_life(const sm_gc_life *life)
{
    return !life->is_echo && !life->is_sequel;
}

/* Empty when zeroed. Once the profile is finished, it holds the events within --from and --to, life
 * by life, and within a life in the order in which they were logged or, for JFR, ended. */
typedef struct sm_gc {
    SM_ARRAY(sm_gc_event) events;
    SM_ARRAY(sm_gc_details) details;
    SM_ARRAY(sm_gc_phase) phases;
    SM_ARRAY(sm_gc_part) parts;
    SM_ARRAY(sm_gc_life) lives;
    SM_ARRAY(sm_gc_hole) holes;
    SM_ARRAY(uint16_t) name_flags; /* what each name implies, once worked out */
    struct sm_gc_figures *figures; /* see model/gc/figures.h; NULL if no input has GC data */
} sm_gc;

/* Starts a part on the sink's newest clock, whose range is the time that the part covers. */
uint32_t sm_gc_start_part(struct sm_sink *sink);

/* An event, or details, of which nothing is known yet. */
static inline sm_gc_event sm_gc_new_event(sm_gc_type type)
{
    return (sm_gc_event){.start = SM_UNKNOWN,
                         .duration = SM_UNKNOWN,
                         .date = SM_UNKNOWN,
                         .heap = SM_GC_NO_SPACE,
                         .id = SM_NONE,
                         .type = (uint8_t)type,
                         .details = SM_NONE};
}

sm_gc_details sm_gc_new_details(void);

/* Interns a kind, a cause or a phase's name, and gives it back. */
uint32_t sm_gc_name(struct sm_profile *profile, sm_bytes text);
const char *sm_gc_text(const struct sm_profile *profile, uint32_t name);

/* Copies an event into a part. `details` and `phases` may be NULL. Returns the event's index,
 * which holds until the profile is finished. */
size_t sm_gc_add(struct sm_profile *profile, uint32_t part, const sm_gc_event *event,
                 const sm_gc_details *details, const sm_gc_phase *phases, size_t phase_count);

/* The event's details; all unknown if it has none. */
const sm_gc_details *sm_gc_details_of(const sm_gc *gc, const sm_gc_event *event);
/* The details to fill in, made if there are none. They last until the next are made. */
sm_gc_details *sm_gc_edit_details(sm_gc *gc, sm_gc_event *event);

/* When the event ended, on its clock; its start if its duration is unknown. */
static inline int64_t sm_gc_end(const sm_gc_event *event)
{
    return event->start == SM_UNKNOWN || event->duration == SM_UNKNOWN
               ? event->start
               : sm_add_clamped(event->start, event->duration);
}

/* Adds a value to a sum. Either may be unknown, and then counts for nothing. */
static inline void sm_gc_sum(int64_t *sum, int64_t value)
{
    *sum = sm_add_known(*sum, value);
}

/* How far the date on the event's line has run ahead of its clock. It is 0 unless --from or --to is
 * a date: only then are events placed by theirs. */
int64_t sm_gc_drift(const struct sm_profile *profile, const sm_gc_event *event);
/* The event's start on its timeline, or SM_UNKNOWN. `timeline` may be NULL. */
int64_t sm_gc_place(const struct sm_profile *profile, const sm_gc_event *event, uint32_t *timeline);
int64_t sm_gc_place_end(const struct sm_profile *profile, const sm_gc_event *event);
/* Its start as the JVM's uptime, and in wall time. Either may be SM_UNKNOWN. */
int64_t sm_gc_uptime_of(const struct sm_profile *profile, const sm_gc_event *event);
int64_t sm_gc_date_of(const struct sm_profile *profile, const sm_gc_event *event);

/* "G1", "Generational ZGC"; NULL for an unknown one. */
const char *sm_gc_collector_name(sm_gc_collector collector);
/* "pause", "concurrent", "cycle", "safepoint", "stall" or "reading" */
const char *sm_gc_type_name(sm_gc_type type);

void sm_gc_free(sm_gc *gc);

#endif

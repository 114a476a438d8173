/* One GC log on its way into the model: its JVM runs, and their clocks. For all dialects. */
#ifndef SM_READERS_GC_LOG_H
#define SM_READERS_GC_LOG_H

#include "model/sink.h"

/* What a line or a record says of its time. */
typedef struct sm_gc_stamp {
    int64_t uptime;
    int64_t date;  /* since 1970 */
    int64_t ticks; /* System.nanoTime(), or an uptime that cannot be told from it */
    bool is_zoned;
} sm_gc_stamp;

#define SM_GC_NO_STAMP ((sm_gc_stamp){SM_UNKNOWN, SM_UNKNOWN, SM_UNKNOWN, false})

enum { SM_GC_PHASES_MAX = 16 };

/* An event that is being put together from several lines. */
typedef struct sm_gc_draft {
    sm_gc_event event;
    sm_gc_details details;
    bool has_details;
    size_t phase_count;
    sm_gc_phase phases[SM_GC_PHASES_MAX];
} sm_gc_draft;

typedef struct sm_gc_log {
    sm_sink *sink;
    sm_profile *profile;
    const sm_position *at; /* of the line in hand */
    uint32_t part;         /* SM_NONE until something is known of the current run */
    int64_t latest;        /* the latest stamp on the run's clock, or SM_UNKNOWN */
    int64_t settled;       /* the latest stamp that surely belongs to this run */
    int64_t date_at_zero;  /* what the dates read at uptime 0, or SM_UNKNOWN */
    int64_t date_offset;   /* the latest zoned date less the uptime beside it, or SM_UNKNOWN */
    bool has_swept;        /* CMS has swept since the last young collection */
    int64_t unparsed_line;
    struct sm_gc_known_name {
        sm_bytes text;
        uint32_t name;
    } names[64];
} sm_gc_log;

void sm_gc_log_open(sm_gc_log *log, const sm_position *at, sm_sink *sink);
/* Fails if the input held nothing of a GC log. */
sm_status sm_gc_log_close(const sm_gc_log *log, sm_error *err);
/* The current run's part, started if there is none. It lasts until the next part starts. */
sm_gc_part *sm_gc_log_part(sm_gc_log *log);

/* Notes a JVM's header. Unless the current run is still empty, another begins. */
void sm_gc_log_header(sm_gc_log *log);
/* Ends the current run, whatever it holds. */
void sm_gc_log_restart(sm_gc_log *log);

/* Whether the stamp is so far back that it must be another run's. */
bool sm_gc_log_is_restart(const sm_gc_log *log, const sm_gc_stamp *stamp);
/* Moves the log on to a stamp, which may start a run. Returns it on the run's clock. */
int64_t sm_gc_log_advance(sm_gc_log *log, const sm_gc_stamp *stamp);
/* A stamp on the run's clock, or SM_UNKNOWN. It has no effect. */
int64_t sm_gc_log_time(const sm_gc_log *log, const sm_gc_stamp *stamp);
/* When something began that was logged at `end`. */
int64_t sm_gc_log_start_before(const sm_gc_log *log, int64_t end, int64_t duration);

/* The date of a time on the run's clock, going by the latest line; or SM_UNKNOWN. */
static inline int64_t sm_gc_log_date(const sm_gc_log *log, int64_t time)
{
    if (time == SM_UNKNOWN || log->date_offset == SM_UNKNOWN)
        return SM_UNKNOWN;
    return sm_add_clamped(time, log->date_offset);
}

/* The current run's JVM, to be filled in. */
sm_jvm *sm_gc_log_jvm(sm_gc_log *log);
void sm_gc_log_note_version(sm_gc_log *log, sm_bytes version);
/* `flags` may hold anything: only what is safe to show is kept. */
void sm_gc_log_note_flags(sm_gc_log *log, sm_bytes flags);

/* Notes a sign of the collector. The most specific wins. */
void sm_gc_log_hint(sm_gc_log *log, sm_gc_collector collector);
/* As sm_gc_name, and faster for a name that keeps coming. */
uint32_t sm_gc_log_name(sm_gc_log *log, sm_bytes text);
/* Counts the current line, or an earlier one, as not understood. */
void sm_gc_log_unparsed(sm_gc_log *log, int64_t line, sm_bytes text);

/* Makes `draft` an event of the current line, of which nothing else is known. */
void sm_gc_draft_start(sm_gc_draft *draft, const sm_gc_log *log, sm_gc_type type);
sm_gc_details *sm_gc_draft_details(sm_gc_draft *draft);
/* Phases of one name add up. */
void sm_gc_draft_phase(sm_gc_draft *draft, uint32_t name, int64_t duration);
/* Returns the event's index. */
size_t sm_gc_log_add(sm_gc_log *log, sm_gc_draft *draft);
/* Adds a stop that ended at `end`. `reaching` is the time it took to halt the threads. */
void sm_gc_log_add_safepoint(sm_gc_log *log, uint32_t kind, int64_t end, int64_t duration,
                             int64_t reaching);

static inline uint32_t sm_gc_log_line(const sm_gc_log *log)
{
    return log->at->line < UINT32_MAX ? (uint32_t)log->at->line : UINT32_MAX;
}

#endif

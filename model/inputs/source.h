/* The inputs that went into a profile, and what there is to say about each. */
#ifndef SM_MODEL_INPUTS_SOURCE_H
#define SM_MODEL_INPUTS_SOURCE_H

#include "base/error.h"
#include "model/inputs/coverage.h"
#include "model/inputs/cpu_balance.h"
#include "model/inputs/losses.h"
#include "model/results/benchmarks.h"

typedef struct sm_fact {
    const char *name;
    const char *value;
} sm_fact;

/* Weight that was read and does not belong in its metric's total. */
typedef struct sm_exclusion {
    uint32_t metric;
    int64_t value;      /* in the metric's decimals */
    const char *reason; /* such as "idle waits" */
} sm_exclusion;

/* A kind of event that an input holds, and that is not read. */
typedef struct sm_unread {
    const char *name;
    int64_t count;
    bool is_sample;
} sm_unread;

/* A file that a summary says it was made from. */
typedef struct sm_named_input {
    const char *name;
    int64_t bytes;
} sm_named_input;

/* A line that was not understood may be an application's, and hold a secret. So its warning gives
 * only its place, and the line is kept apart. */
typedef struct sm_quote {
    const char *warning, *with_line;
} sm_quote;

/* The texts last as long as the profile. */
typedef struct sm_source {
    const char *path;       /* as the user would open it; for messages only, never for outputs */
    const char *name;       /* for outputs: the shortest end of the path that no other input has */
    const char *format;     /* the reader's name; NULL for a file that was skipped */
    uint32_t argument;      /* which INPUT of the command line led to it */
    uint64_t device, inode; /* of the file on disk, or the archive, that holds it */
    int64_t bytes;          /* after decompression */
    int64_t unread_bytes;   /* after damage */
    int64_t unparsed_lines;
    int64_t duration;  /* in nanoseconds, if it states that but has no clock; else 0 */
    sm_texts warnings; /* "line 3: cause", without the file's name */
    SM_ARRAY(sm_quote) quotes;
    int64_t more_warnings;   /* beyond those kept */
    const char *damage;      /* the first warning that --strict makes an error, or NULL */
    SM_ARRAY(sm_fact) facts; /* worth showing, such as the JVM's version */
    uint32_t jvm;            /* the last that it tells of, or SM_NONE */
    unsigned sights;         /* of sm_sight */
    SM_ARRAY(sm_exclusion) exclusions;
    sm_cpu_balance cpu;
    bool misses_virtual_threads; /* while they wait, though it samples other threads then */
    SM_ARRAY(sm_unread) unread;  /* the most frequent first */
    const char *left_out;        /* why nothing of it counts, or NULL */
    const struct sm_saved_report *report; /* if it is a summary; else NULL */
    sm_history *history; /* owned; the builds that it holds as figures, not as events; or NULL */
    sm_benchmarks benchmarks;
    SM_ARRAY(sm_loss) losses;
    int64_t reported_stalls, reported_deadlocks; /* if it is a summary */

    /* For finding what was given twice: */
    sm_origin_marks made_from;           /* if it is an output of ours that tells */
    SM_ARRAY(sm_named_input) summarises; /* if it is a summary */
    bool has_times;  /* of its own, by which it differs from any other recording */
    int conversions; /* 0 for a recording, and more the less a converted format keeps of one */
    uint64_t shape;  /* a hash of its measurements' shapes */
    uint64_t digest; /* equal for copies of one file */
} sm_source;

struct sm_profile;

/* Takes the place from `where`, but not the file. Texts must hold no absolute path. */
void sm_source_warn(struct sm_profile *profile, uint32_t source, sm_position where,
                    const char *format, ...) SM_PRINTF(4, 5);
/* A warning that something in the input is lost or wrong. */
void sm_source_damage(struct sm_profile *profile, uint32_t source, sm_position where,
                      const char *format, ...) SM_PRINTF(4, 5);
/* Counts a line that should have been understood, and warns of the first few, as damage. */
void sm_source_unparsed(struct sm_profile *profile, uint32_t source, sm_position where,
                        sm_bytes line);
/* One of the source's warnings, with any line that it is about. For the terminal, never a file. */
const char *sm_source_with_quote(const sm_source *source, const char *warning);
/* Sets a fact. `name` is a literal; `value` is copied. */
void sm_source_fact(struct sm_profile *profile, uint32_t source, const char *name, sm_bytes value);

/* Counts `value`, in the metric's decimals, as excluded. `reason` is copied. */
void sm_source_exclude(struct sm_profile *profile, uint32_t source, uint32_t metric, int64_t value,
                       const char *reason);
/* Says, as damage, that the limit on call paths cut some of its stacks short. */
void sm_source_note_overflow(struct sm_profile *profile, uint32_t source);
/* The value of a fact, or NULL. */
const char *sm_source_fact_named(const sm_source *source, const char *name);
/* Whether a source was read, and is not just another format of the file before it. */
bool sm_source_is_new_file(const struct sm_profile *profile, size_t source);

/* Gives every source its `name`. */
void sm_sources_name(struct sm_profile *profile);
/* Ends every source's warnings with a count of those that were not kept. */
void sm_sources_close_warnings(struct sm_profile *profile);
void sm_source_free(sm_source *source);

#endif

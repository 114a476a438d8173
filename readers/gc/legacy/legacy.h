/* The logs of JDK 5 to 8. A record is a bracket, which may span lines and hold other records. */
#ifndef SM_READERS_GC_LEGACY_LEGACY_H
#define SM_READERS_GC_LEGACY_LEGACY_H

#include "readers/gc/fields.h"
#include "readers/gc/titles.h"

/* What an open bracket is about, which decides where sizes within it belong. */
typedef enum sm_gc_subject {
    SM_GC_ABOUT_OTHER,
    SM_GC_ABOUT_HEAP,
    SM_GC_ABOUT_YOUNG,
    SM_GC_ABOUT_OLD,
    SM_GC_ABOUT_METASPACE
} sm_gc_subject;

typedef struct sm_gc_bracket {
    sm_gc_subject subject;
    uint32_t name; /* of the phase that it times, or 0 */
    bool is_timed; /* a duration will close it, perhaps on a later line */
} sm_gc_bracket;

enum { SM_GC_BRACKETS_MAX = 12, SM_GC_QUOTE_MAX = 160 };

/* A pause, from its opening bracket until the details after its closing one have passed. */
typedef struct sm_gc_record {
    enum { SM_GC_NO_RECORD, SM_GC_RECORD_OPEN, SM_GC_RECORD_CLOSED } state;
    sm_gc_draft draft;
    const char *kind;
    sm_gc_bracket brackets[SM_GC_BRACKETS_MAX]; /* the first is the record's own */
    size_t depth;
    bool is_remark, has_scavenge, has_block;
    bool is_resumed;     /* it was the reader's `interrupted` */
    size_t block_indent; /* of the phases in G1's block of details */
    char quote[SM_GC_QUOTE_MAX];
    size_t quote_size;
} sm_gc_record;

/* Shenandoah's bracket, which messages can break over lines. */
typedef struct sm_gc_step {
    bool is_open;
    sm_gc_draft draft;
    bool has_updated_references;
    uint32_t trigger;
} sm_gc_step;

typedef struct sm_gc_legacy {
    sm_gc_log *log;
    sm_gc_titles *titles;
    sm_bytes line;
    bool is_own_line; /* something in it was read */
    sm_gc_record record;
    /* A ParNew pause whose end comes only after CMS has written its remark, and where among the
     * events it belongs. Its state is SM_GC_NO_RECORD if there is none. */
    sm_gc_record interrupted;
    size_t interrupted_at;
    sm_gc_step step;
    bool times_are_concurrent; /* the next [Times: ...] is not the record's */
    bool is_rotated;           /* the next header only heads a new file */
    bool has_header;           /* which -Xloggc writes, so every pause is logged */
    int64_t jvm_start;         /* from a wrapper, or SM_UNKNOWN */
} sm_gc_legacy;

void sm_gc_legacy_open(sm_gc_legacy *reader, sm_gc_log *log, sm_gc_titles *titles);
/* Returns whether the line is surely the GC log's. */
bool sm_gc_legacy_read(sm_gc_legacy *reader, sm_bytes line);
/* Adds the last record, or reports it if it is cut off. */
void sm_gc_legacy_flush(sm_gc_legacy *reader);
/* The same for all that is still open. */
void sm_gc_legacy_end_run(sm_gc_legacy *reader);

/* Whether `text`, which follows a '[', opens a pause or a concurrent phase. */
bool sm_gc_opens_pause(sm_bytes before, sm_bytes text);
bool sm_gc_opens_concurrent(sm_bytes text);
bool sm_gc_opens_step(sm_bytes text);
bool sm_gc_is_legacy_header(sm_bytes line);
/* The stamps at the end of `text`. `id` may be NULL. */
sm_gc_stamp sm_gc_stamp_before(sm_bytes text, uint32_t *id);

/* Shared by the files of this dialect. `rest` is what is left of the line. */

/* Another pause begins, which ends or interrupts the record. */
void sm_gc_legacy_interrupt(sm_gc_legacy *reader);
void sm_gc_legacy_resume_if_continued(sm_gc_legacy *reader);
/* Gives an event the id and the start that stand before `at` in the line. */
void sm_gc_legacy_date(sm_gc_legacy *reader, const char *at, sm_gc_event *event);
/* Reads a header, a safepoint or other news. False if the line may hold a record too. */
bool sm_gc_legacy_read_news(sm_gc_legacy *reader);
void sm_gc_legacy_read_flags(sm_gc_legacy *reader, sm_bytes flags);
void sm_gc_legacy_read_concurrent(sm_gc_legacy *reader, sm_bytes *rest);
/* Reads a bracket that follows a closed record: G1's details. */
void sm_gc_legacy_read_block(sm_gc_legacy *reader, sm_bytes *rest);
void sm_gc_legacy_read_times(sm_gc_legacy *reader, sm_bytes *rest);
void sm_gc_legacy_read_step(sm_gc_legacy *reader, sm_bytes *rest);
/* Looks in the line for the end of a step that an earlier line opened. */
void sm_gc_legacy_resume_step(sm_gc_legacy *reader);
void sm_gc_legacy_abandon_step(sm_gc_legacy *reader);

#endif

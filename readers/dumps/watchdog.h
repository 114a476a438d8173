/* The reports of Graal's compilation watchdog, and of our agent's, which take the same form. */
#ifndef SM_READERS_DUMPS_WATCHDOG_H
#define SM_READERS_DUMPS_WATCHDOG_H

#include "readers/dumps/dump.h"

/* What a report's first line says. The texts are borrowed from it. */
typedef struct sm_watch_title {
    sm_bytes subject; /* a compilation's name, or a thread's */
    sm_bytes state;   /* of a thread */
    bool is_thread, is_stuck;
    int64_t nanos; /* SM_UNKNOWN if it gives only a number of stacks */
} sm_watch_title;

/* All that was reported of one compilation or thread. */
typedef struct sm_watched {
    uint32_t name; /* a string of the model */
    bool is_thread, is_stuck;
    int64_t nanos, reports, first_line;
    uint32_t stack; /* the last */
} sm_watched;

/* Empty when zeroed. */
typedef struct sm_watch_log {
    SM_ARRAY(sm_watched) subjects;
    sm_map ids;
    uint32_t current, state; /* of the report that is being read */
} sm_watch_log;

bool sm_is_watch_banner(sm_bytes line);
bool sm_parse_watch_title(sm_bytes line, sm_watch_title *title);

void sm_watch_start_report(sm_watch_log *log, sm_dump *dump, const sm_watch_title *title,
                           int64_t line);
/* Adds a sample from the dump's pending frames. */
sm_status sm_watch_end_report(sm_watch_log *log, sm_dump *dump, sm_error *err);
/* Adds the findings, and frees the log. */
void sm_watch_close(sm_watch_log *log, sm_sink *out);

#endif

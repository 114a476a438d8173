/* The lines that start a dump or a thread in text. Each function takes a trimmed line. */
#ifndef SM_READERS_DUMPS_LINES_H
#define SM_READERS_DUMPS_LINES_H

#include "base/times.h"

/* The texts are borrowed from the line. */
typedef struct sm_thread_header {
    sm_bytes name;
    sm_bytes address;           /* its tid=, or empty */
    sm_bytes state;             /* the word that may be its state */
    sm_bytes awaited;           /* what JMX says that it waits for, from "on " on; or empty */
    int64_t id, native_id, cpu; /* SM_UNKNOWN if absent */
    bool has_end_mark;          /* its dump ends in a line that says so */
} sm_thread_header;

/* Whether it holds "Full thread dump VM (VERSION):". `*prefix` is what an application's logger put
 * before that, as it then does on every line. */
bool sm_parse_dump_banner(sm_bytes line, sm_bytes *prefix, sm_bytes *version);
/* "main" #1 prio=5 ... as jstack, Thread.print and kill -3 give it. */
bool sm_parse_jstack_header(sm_bytes line, sm_thread_header *header);
/* The forms that tools make of JMX's ThreadInfo: "main" - Thread t@1, "main" prio=5 Id=1 RUNNABLE,
 * and "main" id=1 state=RUNNABLE. */
bool sm_parse_jmx_header(sm_bytes line, sm_thread_header *header);
/* Thread 32608: (state = BLOCKED) as jstack -F gives it. */
bool sm_parse_forced_header(sm_bytes line, sm_thread_header *header);
/* Any of those three. */
bool sm_parse_thread_header(sm_bytes line, sm_thread_header *header);
/* #1 "main" [virtual] [STATE TIME] as Thread.dump_to_file gives it. */
bool sm_parse_plain_header(sm_bytes line, sm_thread_header *header);
/* Whether it ends in jstack's "2026-01-31 12:00:00". */
bool sm_parse_jstack_date(sm_bytes line, int64_t *time);
/* Whether all of it is an ISO 8601 time with a zone. */
bool sm_parse_zoned_date(sm_bytes line, int64_t *time);

size_t sm_count_words(sm_bytes text);
/* The trimmed line without its first `words` words. */
sm_bytes sm_without_words(sm_bytes line, size_t words);

#endif

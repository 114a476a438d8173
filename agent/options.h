/* The agent's options, as docs/agent.md lists them. */
#ifndef SM_AGENT_OPTIONS_H
#define SM_AGENT_OPTIONS_H

#include <limits.h>

#include "agent/system.h"

enum { SM_MAX_FRAMES_LIMIT = 32768, SM_OPTION_TEXT_SIZE = 1024, SM_EVENT_LIST_SIZE = 64 };

typedef struct sm_agent_events {
    bool cpu, wall, alloc, live, lock;
} sm_agent_events;

enum { SM_TIMER_AUTO, SM_TIMER_PERF, SM_TIMER_TICK };
enum { SM_NATIVE_FRAMES_PROGRAM, SM_NATIVE_FRAMES_ALL, SM_NATIVE_FRAMES_NONE };

/* Plain data: copy it freely. Texts are unescaped, and empty when not given. */
typedef struct sm_agent_options {
    sm_agent_events events;
    int64_t interval_min_ns, interval_max_ns;
    int max_frames;
    int cpu_timer;       /* SM_TIMER_... */
    int native_frames;   /* SM_NATIVE_FRAMES_... */
    int64_t duration_ns; /* 0: until stopped */

    char log_path[PATH_MAX];
    bool numbered;
    bool gc_log;
    char gc_log_from[PATH_MAX];

    char counters[SM_OPTION_TEXT_SIZE];
    int64_t counters_interval_ns;

    bool start, stop, status;

    char host[SM_OPTION_TEXT_SIZE];
    int port; /* 0: no control port */
    bool allow_remote;

    int64_t watchdog_ns, watchdog_exit_ns; /* 0: off */
    char watch_threads[SM_OPTION_TEXT_SIZE];
} sm_agent_options;

/* Sets the defaults, then what `text` says. `text` may be NULL. */
bool sm_agent_options_parse(sm_agent_options *options, const char *text, sm_agent_error *err);

/* Sets one option from a value without escapes. A failure changes nothing. */
bool sm_agent_options_set(sm_agent_options *options, const char *name, const char *value,
                          sm_agent_error *err);

/* Their names, with commas. */
void sm_agent_events_list(const sm_agent_events *events, char list[SM_EVENT_LIST_SIZE]);

/* The mean time between two samples. */
int64_t sm_agent_options_interval(const sm_agent_options *options);

#endif

/* What the command line says about a recording. Texts are borrowed, and NULL when not given. */
#ifndef SM_JVM_SETTINGS_H
#define SM_JVM_SETTINGS_H

#include "base/memory.h"

typedef struct sm_recording_settings {
    const char *folder;
    const char *event;
    const char *counters;
    const char *gc_log;
    const char *watch_threads;
    /* Nanoseconds; 0 when not given. */
    int64_t duration, interval, counters_interval, watchdog, watchdog_exit;
    sm_texts agent_options;
    bool stop;
} sm_recording_settings;

#endif

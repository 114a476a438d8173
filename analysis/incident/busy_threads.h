/* The threads that top shows on the CPU, with the stacks that thread dumps give their ids. */
#ifndef SM_ANALYSIS_INCIDENT_BUSY_THREADS_H
#define SM_ANALYSIS_INCIDENT_BUSY_THREADS_H

#include "model/profile.h"

typedef struct sm_busy_thread {
    sm_thread_load load; /* the highest, if several files show the thread */
    uint32_t thread;     /* of sm_labels; 0 if no dump has the id */
    uint32_t stack;      /* the one that most dumps show; SM_ROOT if it has no Java frames */
    int64_t dumps, dumps_in_stack;
} sm_busy_thread;

typedef SM_ARRAY(sm_busy_thread) sm_busy_threads;

/* Those that use any CPU, the busiest first. The caller releases them. */
sm_busy_threads sm_busy_threads_of(const sm_profile *profile);
/* Adds the dump's name for the thread, or else top's. */
void sm_add_busy_thread_name(sm_buffer *out, const sm_profile *profile, const sm_busy_thread *busy);

#endif

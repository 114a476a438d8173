/* Samples of a thread's stack, from its signal handler through a queue to the agent's own thread.
 */
#ifndef SM_AGENT_SAMPLING_SAMPLES_H
#define SM_AGENT_SAMPLING_SAMPLES_H

#include "agent/hotspot/walk/walk.h"
#include "agent/options.h"
#include "agent/sampling/threads.h"

typedef struct sm_sample {
    int64_t thread_id;
    int thread_index;
    int weight;      /* the number of intervals that it stands for */
    int64_t time_ns; /* since the epoch */
    int64_t cpu_ns;  /* the CPU time just after a requested walk, if the state is sure; or 0 */
    jint state;      /* of a requested sample: a JVMTI thread state; otherwise 0 */
    jint depth;      /* zero or less: why there are no frames */
    bool truncated;
    /* Not 0 if it stands for a call of this function, which has just returned to its hook. */
    uintptr_t belated_call;
    sm_native_base native_base;
    int native_depth;       /* their addresses follow the Java frames, leaf first */
    sm_call_frame frames[]; /* leaf first */
} sm_sample;

static inline const uintptr_t *sm_sample_addresses(const sm_sample *sample)
{
    return (const uintptr_t *)(sample->frames + sm_greater(sample->depth, 0));
}

static inline size_t sm_sample_size(const sm_sample *sample)
{
    return sizeof *sample + (size_t)sm_greater(sample->depth, 0) * sizeof sample->frames[0] +
           (size_t)sample->native_depth * sizeof(uintptr_t);
}

/* The JVM's own threads are one box each, unless all native frames are wanted. */
bool sm_is_one_box(const sm_thread *thread);

/* For the thread's own handler. `sample` comes with its weight and any state. */
void sm_samples_take(sm_thread *thread, sm_sample *sample, void *context);

/* Adds one without frames, for any thread. */
void sm_samples_add_bare(const sm_thread *thread, int weight, jint depth);

/* For another signal's handler, during a recording: as sm_walk, if `vm_thread` is the caller. */
jint sm_samples_walk(sm_vm_thread *vm_thread, void *context, sm_call_frame *frames, jint capacity);

/* The rest is for the agent's own thread. No sample may be taken before the start, or during or
 * after the stop. */
bool sm_samples_start(const sm_agent_options *options);
void sm_samples_stop(void);

/* Call before samples are read, so that their native frames can be named. */
void sm_samples_note_libraries(void);

/* The oldest sample, which lasts until it is released, or NULL. */
const sm_sample *sm_samples_peek(void);
void sm_samples_release(void);

/* The weight lost since the last call. */
int64_t sm_samples_take_dropped(void);

#endif

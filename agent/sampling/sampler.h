/* Takes samples in a signal handler, on each thread's own CPU timer or on request. */
#ifndef SM_AGENT_SAMPLING_SAMPLER_H
#define SM_AGENT_SAMPLING_SAMPLER_H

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

/* For another signal's handler, during a recording: as sm_walk, if `vm_thread` is the caller. */
jint sm_sampler_walk(sm_vm_thread *vm_thread, void *context, sm_call_frame *frames, jint capacity);

/* Has the calling thread look at its timer at once. A sample is then for the call of `function`. */
void sm_sampler_signal_self(sm_thread *thread, uintptr_t function);

/* Our signal; or 0 if there is none, or it must reach threads that wait. */
int sm_sampler_signal_to_mask(void);

/* A sample that the mask has held back is for the call of `function`. */
void sm_sampler_unmask(int signal, uintptr_t function);

/* Whether our last signal found `result`, which is not 0, in the calling thread's register for the
 * result of a system call. If such a call has just returned that, the signal came during it. Each
 * signal counts once. */
bool sm_sampler_came_with(int64_t result);

/* The rest is for the agent's own thread. */

/* Starts the registry of threads too. Without the event cpu, Java threads get no timer. */
bool sm_sampler_start(JNIEnv *jni, const sm_agent_options *options, sm_agent_error *err);

/* No sample is taken after this returns. Those in the queue can still be read. */
void sm_sampler_pause(void);
void sm_sampler_stop(JNIEnv *jni);

/* Moves to another signal if someone has replaced our handler. */
bool sm_sampler_keep_signal(sm_agent_error *err);

/* Makes a Java thread take a sample of itself, whether it runs or waits. */
void sm_sampler_request(sm_thread *thread, int weight, jint state);

/* Call before samples are read, so that their native frames can be named. */
void sm_sampler_note_libraries(void);

/* The oldest sample, which lasts until it is released, or NULL. */
const sm_sample *sm_sampler_peek(void);
void sm_sampler_release(void);

/* The CPU time that the process has used from the last start until now, or until the pause. */
int64_t sm_sampler_process_cpu_ns(void);

/* The thread's CPU time since the last call whose samples may favour some of its methods. */
int64_t sm_sampler_take_skewed_ns(sm_thread *thread);

/* The weight lost since the last call. */
int64_t sm_sampler_take_dropped(void);

#endif

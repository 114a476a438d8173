/* event=wall: samples every Java thread at each interval. For the agent's own thread. */
#ifndef SM_AGENT_SAMPLING_WALL_H
#define SM_AGENT_SAMPLING_WALL_H

#include "agent/sampling/sampler.h"

/* Call at the start of a recording. */
void sm_wall_start(void);

/* Gives every Java thread `weight` samples. */
void sm_wall_sample_all(JNIEnv *jni, int weight, int max_frames);

/* Keeps a requested sample, so that it can be repeated while its thread does not run. */
void sm_wall_remember(sm_thread *thread, const sm_sample *sample);

#endif

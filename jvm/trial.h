/* Recording `java -version`, to learn which of the JVM's own counters it gives. */
#ifndef SM_JVM_TRIAL_H
#define SM_JVM_TRIAL_H

#include "jvm/library.h"

typedef struct sm_jvm_trial {
    const char *problem; /* why no JVM was tried, or NULL */
    sm_buffer table;     /* its counters.tsv; the caller frees it */
} sm_jvm_trial;

/* Fails only if it is interrupted. Either way it leaves no file and no JVM. */
sm_status sm_jvm_trial_run(sm_jvm_trial *trial, const sm_library *library, sm_error *err);

#endif

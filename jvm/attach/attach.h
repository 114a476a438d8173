/* HotSpot's attach mechanism: waking a JVM's listener without harm, and talking to it. */
#ifndef SM_JVM_ATTACH_ATTACH_H
#define SM_JVM_ATTACH_ATTACH_H

#include "base/text/format.h"
#include "base/times.h"
#include "jvm/attach/process.h"

#define SM_JVM_LIBRARY "/libjvm.so"
/* For how long after its start a JVM may not be ready. */
#define SM_START_PATIENCE (10 * SM_SECOND)

typedef struct sm_hotspot {
    sm_process process;
    sm_short title; /* "process 12", with which its errors start */
    int tmp_fd;     /* its /tmp, which stays readable when its container has gone */
    bool is_jdk8;
} sm_hotspot;

#define SM_AT_JVM(jvm) SM_IN_FILE((jvm)->title.text)

/* Checks that `pid` is a JVM that we may attach to, and starts its listener. The JVM is signalled
 * only if it is known to survive that. What this opens stays open until the program ends. */
sm_status sm_hotspot_open(sm_hotspot *jvm, int pid, sm_error *err);

/* Has the JVM load an agent, and gives what Agent_OnAttach returned. SM_DAMAGED says that the
 * request may have been carried out, but no answer came. */
sm_status sm_hotspot_load(sm_hotspot *jvm, const char *library, const char *options, int *code,
                          sm_error *err);

/* Runs a command as jcmd would, and says whether it succeeded and printed nothing. */
bool sm_hotspot_command(sm_hotspot *jvm, const char *command);

#endif

/* What a JVM tells us when we load the agent into it. */
#ifndef SM_JVM_ATTACH_ANSWERS_H
#define SM_JVM_ATTACH_ANSWERS_H

#include "base/error.h"

/* Takes what Agent_OnAttach returned from the answer to an attach, or says why `library` was not
 * loaded into `jvm`. */
sm_status sm_parse_load_answer(sm_bytes answer, const char *library, sm_position jvm, int *code,
                               sm_error *err);

/* Whether the text of a counters.tsv has a value of that counter. The agent leaves out one that it
 * cannot open, and marks one that it could not read. */
bool sm_table_has_counter(sm_bytes table, const char *name);

#endif

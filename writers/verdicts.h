/* A check's verdicts as plain lines. */
#ifndef SM_WRITERS_VERDICTS_H
#define SM_WRITERS_VERDICTS_H

#include "writers/writer.h"

/* A line per rule, with its notes indented beneath it. It is no --format: `check` always prints it.
 */
extern const sm_writer sm_writer_verdicts;

/* "PASS", "INCONCLUSIVE" or "FAIL" */
const char *sm_verdict_word(sm_verdict verdict);
/* Adds "577.847 ms, limit 200 ms". */
void sm_add_outcome(sm_buffer *out, const sm_outcome *outcome);

#endif

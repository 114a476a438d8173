/* Adds records to a log's pending bytes, in the encoding of schema/hpl.h. */
#ifndef SM_AGENT_LOG_ENCODING_H
#define SM_AGENT_LOG_ENCODING_H

#include "agent/log/logfile.h"
#include "schema/hpl.h"

/* A record's fields are added between these two calls. Records do not nest, so define whatever one
 * refers to before it begins. */
void sm_record_begin(sm_log *log, sm_hpl_record_tag tag);
void sm_record_end(sm_log *log);

void sm_record_number(sm_log *log, uint64_t value);
void sm_record_signed(sm_log *log, int64_t value);
void sm_record_time(sm_log *log, int64_t epoch_ns);

/* NULL is the empty string. One that is too long is cut between characters. */
void sm_record_string(sm_log *log, const char *text);

/* Whole records. */
void sm_record_fact(sm_log *log, const char *key, const char *value);
void sm_record_numeric_fact(sm_log *log, const char *key, int64_t value);

#endif

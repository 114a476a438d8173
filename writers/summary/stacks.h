/* Single stacks and threads, as the sections show them. */
#ifndef SM_WRITERS_SUMMARY_STACKS_H
#define SM_WRITERS_SUMMARY_STACKS_H

#include "writers/summary/summary.h"

/* Root first. */
json_t *sm_json_frames(const sm_job *job, uint32_t stack);
/* Innermost first and with lines, as Java prints a stack. Nothing for SM_ROOT. */
void sm_describe_stack(const sm_job *job, uint32_t stack, sm_document *document);

/* These give a text that lasts until `text` next changes. */
sm_bytes sm_leaf_text(const sm_job *job, uint32_t stack, sm_buffer *text); /* empty for SM_ROOT */
const char *sm_thread_text(const sm_job *job, uint32_t thread, sm_buffer *text);

/* The string with that id; null for 0. */
json_t *sm_json_string(const sm_job *job, uint32_t id);

#endif

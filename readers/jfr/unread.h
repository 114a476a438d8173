/* The kinds of event that are not read. */
#ifndef SM_READERS_JFR_UNREAD_H
#define SM_READERS_JFR_UNREAD_H

#include "readers/jfr/context.h"

/* Empty when zeroed. */
typedef struct sm_jfr_unread {
    SM_ARRAY(sm_unread) kinds;
    sm_map kind_of_name;
    int64_t stackless; /* events whose stacks have a layout that is not understood */
} sm_jfr_unread;

/* After a chunk's first pass. */
void sm_jfr_count_unread(sm_jfr_unread *unread, sm_jfr_context *context);
/* Lists them in the source, warns of any samples among them, and frees `unread`. */
void sm_jfr_finish_unread(sm_jfr_unread *unread, sm_sink *out);

#endif

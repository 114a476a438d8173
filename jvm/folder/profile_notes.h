/* What the agent says in a profile about the recording's own files. */
#ifndef SM_JVM_FOLDER_PROFILE_NOTES_H
#define SM_JVM_FOLDER_PROFILE_NOTES_H

#include "base/text/buffer.h"

typedef struct sm_profile_notes {
    bool is_ours; /* the agent wrote it, in this release or an earlier one */
    bool names_gc_log;
    sm_buffer gc_log;        /* the fact SM_HPL_KEY_GC_LOG */
    sm_buffer counters_lost; /* the fact SM_HPL_KEY_COUNTERS_LOST, or empty */
    bool has_end;            /* its last record is an end record */
    sm_buffer end_cause;     /* why the recording ended early, or empty */
} sm_profile_notes;

/* Enough for the facts with which a recording begins. */
#define SM_PROFILE_HEAD INT64_C(65536)

/* Reads about `limit` bytes of an open file, which it closes. `fd` may be -1. Free the notes. */
sm_profile_notes sm_profile_notes_read(int fd, int64_t limit);
void sm_profile_notes_free(sm_profile_notes *notes);

#endif

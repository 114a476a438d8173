/* Gathering the parts of an archive's members into its profile.
 *
 * A jar has thousands of members that are skipped, so those share one warning. And whether a file
 * is a report's depends on the files beside it, which an archive gives in any order. */
#ifndef SM_READERS_LOADING_MEMBERS_H
#define SM_READERS_LOADING_MEMBERS_H

#include "readers/loading/sources.h"

/* Set `whole`, and zero the rest. */
typedef struct sm_members {
    sm_profile *whole;
    int64_t skipped;
    sm_profile *first_skipped;
    sm_buffer skipped_names; /* of the first few */
    sm_strings folder_names; /* of those with a file that a report would have */
    SM_ARRAY(struct sm_member_folder) folders;
} sm_members;

/* Notes that the member's folder is a report. */
void sm_members_note_report(sm_members *members, const char *path);
/* An sm_part_taker, whose context is an sm_members. */
sm_status sm_members_take(void *context, sm_profile *part, sm_error *err);
/* Merges the parts that had to wait, unless `status` is a failure, and frees the rest. */
sm_status sm_members_close(sm_members *members, sm_status status, const char *archive,
                           const sm_origin *origin, sm_error *err);

#endif

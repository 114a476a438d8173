/* zip and tar archives, one after another, as a series of members. */
#ifndef SM_READERS_IO_ARCHIVE_H
#define SM_READERS_IO_ARCHIVE_H

#include "readers/io/layer.h"

typedef struct sm_archive sm_archive;

typedef struct sm_member {
    const char *name; /* lasts until the next member; NULL after the last */
    bool is_file;     /* else a link or a device. Folders are passed over */
    sm_feed feed;
} sm_member;

bool sm_is_archive(sm_bytes head);
/* The outer input must outlast it. A failure to start shows at the first member. */
sm_archive *sm_archive_open(sm_input *outer);
sm_status sm_archive_next(sm_archive *archive, sm_member *member, sm_error *err);
void sm_archive_close(sm_archive *archive);

#endif

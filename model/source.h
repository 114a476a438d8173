/* The inputs that went into a profile, and what there is to say about each. */
#ifndef SM_MODEL_SOURCE_H
#define SM_MODEL_SOURCE_H

#include "base/error.h"
#include "base/memory.h"

typedef struct sm_fact {
    const char *name;
    const char *value;
} sm_fact;

/* The texts last as long as the profile. */
typedef struct sm_source {
    const char *path;       /* as the user would open it; for messages only, never for outputs */
    const char *name;       /* for outputs: the shortest end of the path that no other input has */
    const char *format;     /* the reader's name; NULL for a file that was skipped */
    uint32_t argument;      /* which INPUT of the command line led to it */
    uint64_t device, inode; /* of the file on disk, or the archive, that holds it */
    int64_t bytes;          /* after decompression */
    int64_t unread_bytes;   /* after damage */
    int64_t unparsed_lines;
    int64_t duration;        /* in nanoseconds, if it states that but has no clock; else 0 */
    sm_texts warnings;       /* "line 3: cause", without the file's name */
    int64_t more_warnings;   /* beyond those kept */
    const char *damage;      /* the first warning that --strict makes an error, or NULL */
    SM_ARRAY(sm_fact) facts; /* worth showing, such as the JVM's version */
} sm_source;

struct sm_profile;

/* Takes the place from `where`, but not the file. Texts must hold no absolute path. */
void sm_source_warn(struct sm_profile *profile, uint32_t source, sm_position where,
                    const char *format, ...) SM_PRINTF(4, 5);
/* A warning that something in the input is lost or wrong. */
void sm_source_damage(struct sm_profile *profile, uint32_t source, sm_position where,
                      const char *format, ...) SM_PRINTF(4, 5);
/* Counts a line that should have been understood, and quotes the first few, as damage. */
void sm_source_unparsed(struct sm_profile *profile, uint32_t source, sm_position where,
                        sm_bytes line);
/* Sets a fact. `name` is a literal; `value` is copied. */
void sm_source_fact(struct sm_profile *profile, uint32_t source, const char *name, sm_bytes value);

/* Gives every source its `name`. */
void sm_sources_name(struct sm_profile *profile);
/* Ends every source's warnings with a count of those that were not kept. */
void sm_sources_close_warnings(struct sm_profile *profile);
void sm_source_free(sm_source *source);

#endif

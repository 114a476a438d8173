/* Files whose reading is put off. An archive cannot be read twice, so its members wait in memory,
 * compressed, within SM_LIMIT_BLOCK. */
#ifndef SM_READERS_IO_HELD_H
#define SM_READERS_IO_HELD_H

#include "readers/reader.h"

typedef struct sm_held_file {
    char *path;
    int64_t start, size;     /* of its copy; `start` is -1 for a file on disk */
    bool is_wanted;          /* true until it is sifted out */
    const sm_reader *reader; /* NULL for a file that is read as any other */
} sm_held_file;

/* Empty when zeroed. */
typedef struct sm_held_files {
    SM_ARRAY(sm_held_file) files;
    sm_buffer copies;
    sm_bytes reading; /* what the feed has yet to unpack */
} sm_held_files;

void sm_held_add_path(sm_held_files *held, const char *path);
/* Copies all that is left of `in`. */
sm_status sm_held_add_copy(sm_held_files *held, sm_input *in, sm_error *err);
/* At most `wanted` of a file's first bytes; none if it cannot be read. The caller frees them. */
sm_buffer sm_held_head(const sm_held_files *held, const sm_held_file *file, size_t wanted);
/* The bytes of a copied file. One feed works at a time. */
sm_feed sm_held_feed(sm_held_files *held, const sm_held_file *file);
void sm_held_free(sm_held_files *held);

#endif

/* A folder that `report` wrote, met among the inputs. Its files all say the same, so only its
 * pprof file is read, and for comparing and checking the figures in its summary.json.
 *
 * Whether a file is a report's depends on the files beside it, which an archive gives in any order.
 * So files with a report's names are held back, and sifted once all the others have been read. */
#ifndef SM_READERS_REPORT_FOLDER_H
#define SM_READERS_REPORT_FOLDER_H

#include "readers/reader.h"

#include <stdio.h>

typedef struct sm_held_file {
    char *path;
    int64_t start, size;     /* of its copy; `start` is -1 for a file on disk */
    bool is_wanted;          /* set by sm_held_sift */
    const sm_reader *reader; /* likewise; NULL for a file that is read as any other */
} sm_held_file;

/* Empty when zeroed. */
typedef struct sm_held_files {
    SM_ARRAY(sm_held_file) files;
    FILE *copies;
    sm_held_file reading; /* what the feed has yet to give */
} sm_held_files;

/* It never bids: a stray summary would repeat the files that it was made from. */
extern const sm_reader sm_reader_report_summary;

bool sm_has_report_name(const char *path);
/* Whether `folder` holds a page that `report` wrote. */
bool sm_is_report_folder(const char *folder);

void sm_held_add_path(sm_held_files *held, const char *path);
/* Copies all that is left of `in`. */
sm_status sm_held_add_copy(sm_held_files *held, sm_input *in, sm_error *err);

/* Decides which files to read. `root` is the folder or archive, whose sources begin at
 * `first_source`. `output` is the folder that is about to be written, or NULL. */
void sm_held_sift(sm_held_files *held, const sm_profile *profile, size_t first_source,
                  const char *root, const char *output);
/* The bytes of a copied file. One feed works at a time. */
sm_feed sm_held_feed(sm_held_files *held, const sm_held_file *file);
void sm_held_free(sm_held_files *held);

#endif

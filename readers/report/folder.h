/* A folder that `report` wrote, met among the inputs. Its files all say the same, so only its
 * pprof file is read, and for comparing and checking the figures in its summary.json.
 *
 * Whether a file is a report's depends on the files beside it, which an archive gives in any order.
 * So files with a report's names are held back, and sifted once all the others have been read. */
#ifndef SM_READERS_REPORT_FOLDER_H
#define SM_READERS_REPORT_FOLDER_H

#include "readers/io/held.h"

/* It never bids: a stray summary would repeat the files that it was made from. */
extern const sm_reader sm_reader_report_summary;

bool sm_has_report_name(const char *path);
/* Whether `folder` holds a page that `report` wrote. */
bool sm_is_report_folder(const char *folder);

/* Decides which files to read. `root` is the folder or archive, whose sources begin at
 * `first_source`. `output` is the folder that is about to be written, or NULL. */
void sm_sift_reports(sm_held_files *held, const sm_profile *profile, size_t first_source,
                     const char *root, const char *output);

#endif

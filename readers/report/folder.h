/* A folder that `report` wrote, met among the inputs. Its files all say the same, so only its
 * pprof file and its JSON files are read. */
#ifndef SM_READERS_REPORT_FOLDER_H
#define SM_READERS_REPORT_FOLDER_H

#include "readers/reader.h"

/* What a file would be in a report, by its name. */
typedef enum sm_report_file {
    SM_NOT_OF_REPORT,
    SM_REPORT_FILE_FOR_PEOPLE, /* the page, its style, the flame graph and the Markdown */
    SM_REPORT_FILE_PPROF,
    SM_REPORT_FILE_COLLAPSED,
    SM_REPORT_FILE_HISTORY, /* its runs, and earlier builds */
    SM_REPORT_FILE_SUMMARY
} sm_report_file;

extern const sm_reader sm_reader_report_summary, sm_reader_report_history;

sm_report_file sm_report_file_of(const char *path);
/* Whether a file with that start is a page or a summary of ours, and so makes its folder a report.
 */
bool sm_marks_report(const char *path, sm_bytes head);
bool sm_is_report_folder(const char *folder);
/* Whether the folder has a file of that name with such a start. */
bool sm_has_report_mark(const char *folder, const char *name);

/* Leaves out each report that was made from other inputs, or from earlier files in their place. */
void sm_leave_out_repeated_reports(sm_profile *profile);

#endif

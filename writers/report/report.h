/* The writers of a report folder's own files. The single page is in the table of writers. */
#ifndef SM_WRITERS_REPORT_REPORT_H
#define SM_WRITERS_REPORT_REPORT_H

#include "writers/writer.h"

/* A page that links to its style sheet, as Jenkins allows no other kind. */
extern const sm_writer sm_writer_report_page;
extern const sm_writer sm_writer_report_style;

#endif

/* The outputs of `trend`. Each writes the job's `trend`. */
#ifndef SM_WRITERS_TREND_TREND_H
#define SM_WRITERS_TREND_TREND_H

#include "analysis/trend/trend.h"
#include "writers/document/document.h"
#include "writers/writer.h"

/* They have the names of the writers of a profile that they stand in for. */
extern const sm_writer sm_writer_trend_text, sm_writer_trend_markdown, sm_writer_trend_json,
    sm_writer_trend_csv, sm_writer_trend_html;
/* The page within a report, which links to its style sheet. */
extern const sm_writer sm_writer_report_trend;

#endif

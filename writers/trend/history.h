/* A report's runs.json and history.json. schema/report.h has their layout. */
#ifndef SM_WRITERS_TREND_HISTORY_H
#define SM_WRITERS_TREND_HISTORY_H

#include "writers/writer.h"

/* Both write from the job's `history`: its last build, and those before that. */
extern const sm_writer sm_writer_report_runs, sm_writer_report_history;

#endif

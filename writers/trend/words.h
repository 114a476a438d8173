/* What the trend's outputs for people say. For this folder. */
#ifndef SM_WRITERS_TREND_WORDS_H
#define SM_WRITERS_TREND_WORDS_H

#include "writers/trend/trend.h"

/* The first heading, and a finding for each of the first `rows` changes. Change n, from 1, refers
 * to the section "change-n". */
void sm_describe_trend(const sm_job *job, size_t rows, sm_document *document);
/* A table of the main figures in the first and the last build. */
void sm_describe_trend_figures(const sm_trend *trend, size_t rows, sm_document *document);
/* Where the JDK, flags or limits changed, if they did. */
void sm_describe_trend_settings(const sm_trend *trend, size_t rows, sm_document *document);

/* The subjects that are worth showing, changed or not: the totals, and with `all` every other
 * figure too, and the methods that changed or are hottest. The caller releases it. */
sm_ids sm_trend_subjects(const sm_trend *trend, bool all);

#endif

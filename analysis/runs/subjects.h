/* What is known of each kind of subject: how it varies, which way is worse, and how it reads. */
#ifndef SM_ANALYSIS_RUNS_SUBJECTS_H
#define SM_ANALYSIS_RUNS_SUBJECTS_H

#include "base/text/buffer.h"
#include "base/text/format.h"
#include "model/results/history.h"

/* How much a figure other than a method's usually varies from run to run: its standard deviation,
 * as a part of it. */
double sm_usual_deviation(const sm_subject *subject);
/* The least that its standard deviation can be, at a `value` that `events` samples make up. */
double sm_least_deviation(const sm_subject *subject, double value, double events);
/* What it usually is there, with sampling error. */
double sm_expected_deviation(const sm_subject *subject, double value, double events);

bool sm_higher_is_better(const sm_subject *subject);
/* By how much the cost rose, in percent: the figure, or the time per operation of a throughput.
 * Infinite if there was none before. */
double sm_cost_rise(const sm_subject *subject, double before, double after);

/* "Total cpu", "Longest pause (GC)", "shop.JoinBench.join (avgt, size=10)" */
void sm_add_subject_title(sm_buffer *out, const sm_subject *subject);
/* "6.47 s", "12.3%", "0.463 us/op" */
sm_short sm_subject_format(const sm_subject *subject, double value);
/* "+35.2%"; "+3.10 points" for a percentage, and "new" for what rose from 0. */
sm_short sm_subject_format_change(const sm_subject *subject, double before, double after);

#endif

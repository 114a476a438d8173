/* A survey: what the tests behind the findings look at, and how they report. CONTRIBUTING.md has
 * an example. */
#ifndef SM_ANALYSIS_FINDINGS_SURVEY_H
#define SM_ANALYSIS_FINDINGS_SURVEY_H

#include "model/view/view.h"

/* Some weight in one stack. */
typedef struct sm_portion {
    uint32_t stack;
    uint32_t thread, state; /* as in sm_label_set */
    uint32_t class_name;    /* a string id: what was allocated, thrown or waited for; or 0 */
    int64_t value;          /* above 0 */
} sm_portion;

/* Empty when zeroed. The caller releases `list`. */
typedef struct sm_portions {
    SM_ARRAY(sm_portion) list;
    int64_t total;
    const sm_metric *metric; /* in whose unit the values are; NULL if there is none */
    double nanos_each;       /* the time that a value of 1 stands for; 0 if unknown */
} sm_portions;

typedef struct sm_survey {
    const sm_profile *profile;
    sm_query query;
    bool *kept_weights, *kept_spans; /* by the filters */
    /* Of the row whose test is running: */
    const char *id;
    bool follows_filters;
    /* A test that reads the sample log puts its failure here, which ends the survey. */
    sm_status status;
    sm_error *err;

    sm_findings *findings;
    uint32_t *culprits;      /* by stack; see sm_culprit */
    uint8_t *wastes;         /* by stack, once asked for; see code/waste.c */
    sm_portions *running[2]; /* by `follows_filters`; see sm_running_code */
    sm_strings names;
    sm_map name_ids;
    sm_arena arena;
} sm_survey;

/* It adds to `findings`, which is NULL if nothing is to be reported, and borrows the profile. Close
 * it even if this fails. */
sm_status sm_survey_open(sm_survey *survey, const sm_profile *profile, const sm_query *query,
                         sm_findings *findings, sm_error *err);
void sm_survey_close(sm_survey *survey);

/* Adds a finding, by default under the id of the running test. */
void sm_report(sm_survey *survey, sm_finding finding);

/* Whether a finding so far names the method and, unless that is NULL, has the id. */
bool sm_was_reported(const sm_survey *survey, const char *id, const char *method);

#define SM_HOW_TO_RECORD_ALLOCATION "use 'stackmill record' or JFR"

/* A text that lasts as long as the survey. */
#define sm_say(survey, ...) sm_arena_printf(&(survey)->arena, __VA_ARGS__)

/* The part of `stack` that ends in the method to change: the application's frame that is nearest
 * to the leaf, or failing that a library's, or the JDK's. Lambda classes and proxies are passed
 * over. SM_ROOT if no frame is Java. */
static inline uint32_t sm_culprit(const sm_survey *survey, uint32_t stack)
{
    return survey->culprits[stack];
}

/* Whether one of the methods lies between a stack's culprit and its leaf; see sm_method_is_listed.
 */
bool sm_culprit_calls(const sm_survey *survey, uint32_t stack, const char *const *methods);

/* The name of a stack's leaf method; NULL for SM_ROOT. Equal names have one address. */
const char *sm_leaf_name(sm_survey *survey, uint32_t stack);
/* The same for its culprit. */
const char *sm_culprit_name(sm_survey *survey, uint32_t stack);
/* A text with the one address that the survey gives to all that read the same. */
const char *sm_survey_name(sm_survey *survey, sm_bytes text);

/* The metric with that key, if it is made of sampled stacks; else NULL. */
const sm_metric *sm_survey_metric(const sm_survey *survey, const char *key);
/* `wall`, unless it is only thread dumps, which stand for no time; else NULL. */
const sm_metric *sm_timed_wall(const sm_survey *survey);
/* The time that a sample of `cpu` or `wall` stands for, at least; 0 if unknown. */
int64_t sm_sample_time(const sm_profile *profile, const sm_logged_sample *sample);
/* How long a metric was recorded, within --from and --to and summed over the JVMs; 0 if unknown. */
int64_t sm_survey_elapsed(const sm_survey *survey, const sm_metric *metric);
/* `part` as a share from 0 to 1 of `whole`; 0 if either is unknown. */
double sm_share_of(int64_t part, int64_t whole);

#endif

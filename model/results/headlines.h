/* Headlines: the GC figures and the counters' peaks and totals, as plain numbers.
 *
 * They come from a profile's own events or from the summary.json of a report among its inputs, so
 * comparisons and rules need not tell the two apart. */
#ifndef SM_MODEL_RESULTS_HEADLINES_H
#define SM_MODEL_RESULTS_HEADLINES_H

#include "model/counters/counters.h"

/* How the values of several runs make one that stands for a run. */
typedef enum sm_pooling { SM_POOL_SUM, SM_POOL_MAX, SM_POOL_MEAN } sm_pooling;

/* The texts last as long as the profile. */
typedef struct sm_headline {
    bool is_counter; /* else it is a GC figure */
    const char *key; /* as in the summary's JSON */
    const char *label;
    const char *unit; /* as for a counter, or "bytes/s" */
    sm_pooling pooling;
    /* Over all that gave a value. Reports count as one run each. */
    double sum, least, most;
    size_t runs;
    uint32_t source; /* among a profile's `reported`: the summary that gave it */
} sm_headline;

typedef SM_ARRAY(sm_headline) sm_headlines;

/* The GC figures that are compared, in the order shown, with no values. Ended by a NULL key. */
enum { SM_GC_HEADLINE_COUNT = 10 };
extern const sm_headline sm_gc_headlines[SM_GC_HEADLINE_COUNT + 1];

/* Sorts the headlines, and makes one of those that are alike. */
void sm_headlines_join(sm_headlines *headlines);
/* Adds a headline like `kind`, with the value of `runs` runs together. NaN adds nothing. */
void sm_headlines_add(sm_headlines *headlines, sm_headline kind, double value, size_t runs);
/* A counter's headline, with no value. */
sm_headline sm_counter_headline_kind(const char *key, const char *unit, bool is_gauge);
/* Among headlines that were joined. NULL if there is none. */
const sm_headline *sm_headline_named(const sm_headlines *headlines, bool is_counter,
                                     const char *key);

/* The value that stands for one run: the peak of peaks, and the mean of all else. NaN for NULL. */
double sm_headline_value(const sm_headline *headline);
sm_short sm_headline_format(const sm_headline *headline, double value);

#endif

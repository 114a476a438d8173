/* The facts that our agent writes about a run, and what they mean for the samples after them. */
#ifndef SM_READERS_HPL_V1_FACTS_H
#define SM_READERS_HPL_V1_FACTS_H

#include "model/sink.h"
#include "readers/hpl/v1/record.h"

typedef struct sm_hpl_facts {
    const char *event; /* the metric's name */
    int64_t interval;  /* as recorded, or SM_UNKNOWN */
    uint32_t state;    /* a string id, or 0 */
    /* What follows from `event` and `interval`; `metric` is SM_NONE until they are needed. */
    uint32_t metric;
    int64_t period;
} sm_hpl_facts;

/* What holds for a log without facts. */
#define SM_HPL_NO_FACTS ((sm_hpl_facts){"cpu", SM_UNKNOWN, 0, SM_NONE, SM_UNKNOWN})

static inline bool sm_hpl_is_fact(const sm_hpl_record *record)
{
    return record->tag == SM_HPL_METHOD && record->id == SM_HPL_FACT_ID;
}

/* Keys of later releases are passed over. */
void sm_hpl_apply_fact(sm_hpl_facts *facts, const sm_hpl_record *fact, sm_position where,
                       sm_sink *out);
/* Sets `metric` and `period`. */
void sm_hpl_settle_facts(sm_hpl_facts *facts, sm_sink *out);

#endif

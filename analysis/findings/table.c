#include "analysis/findings/table.h"

#include "analysis/findings/rules.h"

static void (*const tests[])(sm_profile *profile) = {
    sm_find_gc_trouble,
    sm_find_deadlocks,
    sm_find_stalls,
    sm_find_lost_samples,
};

void sm_findings_find(sm_profile *profile)
{
    for (size_t i = 0; i < SM_COUNT_OF(tests); i++)
        tests[i](profile);
}

#include "model/inputs/cpu_balance.h"

#include <math.h>
#include <stdlib.h>

#include "base/text/number.h"
#include "base/times.h"

enum { GAP_PERCENT = 5, GAP_DEVIATIONS = 3 };
#define SMALLEST_GAP (100 * SM_MILLISECOND)

void sm_cpu_balance_add(sm_cpu_balance *sum, const sm_cpu_balance *part)
{
    sum->sampled = sm_add_clamped(sum->sampled, part->sampled);
    sum->used = sm_add_clamped(sum->used, part->used);
    sum->samples = sm_add_clamped(sum->samples, part->samples);
    sum->by_ticks |= part->by_ticks;
}

bool sm_cpu_time_matters(const sm_cpu_balance *cpu, int64_t ns)
{
    return cpu->used > 0 && (double)ns > (double)cpu->used * GAP_PERCENT / 100 && ns > SMALLEST_GAP;
}

/* At worst each interval is sampled by chance, so that n samples deviate by the root of n. */
bool sm_cpu_is_out_of_balance(const sm_cpu_balance *cpu)
{
    const int64_t gap = llabs(cpu->used - cpu->sampled);
    const double deviation = cpu->samples ? (double)cpu->sampled / sqrt((double)cpu->samples) : 0;
    return sm_cpu_time_matters(cpu, gap) && (double)gap > GAP_DEVIATIONS * deviation;
}

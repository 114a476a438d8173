#include "model/inputs/cpu_balance.h"

#include <math.h>

#include "base/text/number.h"
#include "base/times.h"

enum { GAP_PERCENT = 5, GAP_DEVIATIONS = 3 };
#define SMALLEST_GAP (100 * SM_MILLISECOND)

void sm_cpu_balance_add(sm_cpu_balance *sum, const sm_cpu_balance *part)
{
    sum->sampled = sm_add_clamped(sum->sampled, part->sampled);
    sum->used = sm_add_clamped(sum->used, part->used);
    sum->samples = sm_add_clamped(sum->samples, part->samples);
    sum->skewed = sm_add_clamped(sum->skewed, part->skewed);
    sum->by_ticks |= part->by_ticks;
}

static bool matters(const sm_cpu_balance *cpu, double ns)
{
    return cpu->used > 0 && ns > (double)cpu->used * GAP_PERCENT / 100 && ns > SMALLEST_GAP;
}

/* At worst each interval is sampled by chance, so that n samples deviate by the root of n. */
bool sm_cpu_is_out_of_balance(const sm_cpu_balance *cpu)
{
    const double gap = fabs((double)cpu->used - (double)cpu->sampled);
    const double deviation = cpu->samples ? (double)cpu->sampled / sqrt((double)cpu->samples) : 0;
    return matters(cpu, gap) && gap > GAP_DEVIATIONS * deviation;
}

bool sm_cpu_is_skewed(const sm_cpu_balance *cpu)
{
    return matters(cpu, (double)cpu->skewed);
}

int64_t sm_cpu_doubtful_ns(const sm_cpu_balance *cpu)
{
    const bool lacks_samples = cpu->used > cpu->sampled && sm_cpu_is_out_of_balance(cpu);
    const int64_t unsampled = lacks_samples ? cpu->used - cpu->sampled : 0;
    const int64_t skewed = sm_cpu_is_skewed(cpu) ? cpu->skewed : 0;
    return skewed < cpu->used - unsampled ? unsampled + skewed : cpu->used;
}

/* What a recorder's CPU samples add up to, against what the process's own clock says. */
#ifndef SM_MODEL_INPUTS_CPU_BALANCE_H
#define SM_MODEL_INPUTS_CPU_BALANCE_H

#include <stdbool.h>
#include <stdint.h>

/* The times are in nanoseconds, and 0 if the input does not tell. */
typedef struct sm_cpu_balance {
    int64_t sampled, used;
    int64_t samples;
    int64_t skewed; /* the part of `used` whose samples may favour some methods */
    bool by_ticks;  /* threads were sampled without perf */
} sm_cpu_balance;

void sm_cpu_balance_add(sm_cpu_balance *sum, const sm_cpu_balance *part);

/* These two are true only beyond chance, and where it matters. */
bool sm_cpu_is_out_of_balance(const sm_cpu_balance *cpu);
bool sm_cpu_is_skewed(const sm_cpu_balance *cpu);

/* The time of which the samples do not show reliably where it went, by those two. */
int64_t sm_cpu_doubtful_ns(const sm_cpu_balance *cpu);

#endif

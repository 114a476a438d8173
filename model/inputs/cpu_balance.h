/* What a recorder's CPU samples add up to, against what the process's own clock says. */
#ifndef SM_MODEL_INPUTS_CPU_BALANCE_H
#define SM_MODEL_INPUTS_CPU_BALANCE_H

#include <stdbool.h>
#include <stdint.h>

/* The times are in nanoseconds, and 0 if the input does not tell. */
typedef struct sm_cpu_balance {
    int64_t sampled, used;
    int64_t samples;
    bool by_ticks; /* threads were sampled without perf */
} sm_cpu_balance;

void sm_cpu_balance_add(sm_cpu_balance *sum, const sm_cpu_balance *part);

/* Whether so much of the CPU time could move a share by much. */
bool sm_cpu_time_matters(const sm_cpu_balance *cpu, int64_t ns);

/* Whether the difference matters, and is beyond chance. */
bool sm_cpu_is_out_of_balance(const sm_cpu_balance *cpu);

#endif

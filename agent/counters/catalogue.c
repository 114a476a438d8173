#include "agent/counters/catalogue.h"

#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "agent/counters/papi.h"
#include "schema/counters.h"

#define NS SM_COUNTERS_NANOSECONDS
#define BYTES SM_COUNTERS_BYTES
#define COUNT SM_COUNTERS_COUNT

#define EVENT(type, config) .has_event = true, .event_type = (type), .event_config = (config)
#define SOFTWARE(name) EVENT(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##name)
#define HARDWARE(name) EVENT(PERF_TYPE_HARDWARE, PERF_COUNT_HW_##name)
#define CACHE(name, result)                                                                   \
    EVENT(PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##name | PERF_COUNT_HW_CACHE_OP_READ << 8 | \
                                  PERF_COUNT_HW_CACHE_RESULT_##result << 16)

/* clang-format off */
const sm_counter_type sm_counter_types[] = {
    {"cpu-time", NS, "Time on a processor", .usage = SM_USAGE_CPU, .is_default = true},
    {"user-time", NS, "CPU time outside the kernel", .usage = SM_USAGE_USER},
    {"system-time", NS, "CPU time in the kernel", .usage = SM_USAGE_SYSTEM},
    {"task-clock", NS, "CPU time, by perf's name", .usage = SM_USAGE_CPU, SOFTWARE(TASK_CLOCK)},
    {"context-switches", COUNT, "Times that a thread left its processor",
     .usage = SM_USAGE_SWITCHES, SOFTWARE(CONTEXT_SWITCHES), .is_default = true},
    {"forced-context-switches", COUNT, "Those in which it could have gone on",
     .usage = SM_USAGE_FORCED_SWITCHES},
    {"cpu-migrations", COUNT, "Moves to another processor", SOFTWARE(CPU_MIGRATIONS)},
    {"page-faults", COUNT, "Uses of memory that was not mapped yet",
     .usage = SM_USAGE_FAULTS, SOFTWARE(PAGE_FAULTS), .is_default = true},
    {"minor-faults", COUNT, "Page faults that needed no disk",
     .usage = SM_USAGE_MINOR_FAULTS, SOFTWARE(PAGE_FAULTS_MIN)},
    {"major-faults", COUNT, "Page faults that read from a disk",
     .usage = SM_USAGE_MAJOR_FAULTS, SOFTWARE(PAGE_FAULTS_MAJ)},
    {"rss", BYTES, "Resident memory", .usage = SM_USAGE_RESIDENT, .is_gauge = true,
     .is_default = true},
    {"threads", COUNT, "Threads, the JVM's own included", .usage = SM_USAGE_THREADS,
     .is_gauge = true},

    {"compilations", COUNT, "Methods that the JIT compiled", .jvm_name = "sun.ci.totalCompiles",
     .is_default = true},
    {"compile-time", NS, "Time that the JIT took", .jvm_name = "java.ci.totalTime"},
    {"gc-count", COUNT, "GC pauses", .jvm_name = "sun.gc.collector.#.invocations",
     .is_default = true},
    {"gc-time", NS, "Time in GC pauses", .jvm_name = "sun.gc.collector.#.time", .is_default = true},
    {"safepoints", COUNT, "Stops of all Java threads",
     .jvm_name = "sun.rt.safepoints"},
    {"safepoint-time", NS, "Time in those stops", .jvm_name = "sun.rt.safepointTime"},
    {"threads-started", COUNT, "Java threads started", .jvm_name = "java.threads.started"},

    {"cycles", COUNT, "Processor cycles", HARDWARE(CPU_CYCLES), .old_name = "cpu-cycles"},
    {"instructions", COUNT, "Instructions completed", HARDWARE(INSTRUCTIONS)},
    {"branches", COUNT, "Branch instructions", HARDWARE(BRANCH_INSTRUCTIONS),
     .old_name = "branch-instructions"},
    {"branch-misses", COUNT, "Mispredicted branches", HARDWARE(BRANCH_MISSES)},
    {"cache-references", COUNT, "Uses of the last-level cache", HARDWARE(CACHE_REFERENCES)},
    {"cache-misses", COUNT, "Misses of the last-level cache", HARDWARE(CACHE_MISSES)},
    {"L1-dcache-loads", COUNT, "Reads from the first data cache", CACHE(L1D, ACCESS)},
    {"L1-dcache-load-misses", COUNT, "Reads that missed it", CACHE(L1D, MISS)},
    {"LLC-loads", COUNT, "Reads from the last-level cache", CACHE(LL, ACCESS)},
    {"LLC-load-misses", COUNT, "Reads that missed it", CACHE(LL, MISS)},
    {"dTLB-loads", COUNT, "Address translations for reads", CACHE(DTLB, ACCESS)},
    {"dTLB-load-misses", COUNT, "Those that missed the TLB", CACHE(DTLB, MISS)},

    {"SYS:wallclock-time", NS, "Time that has passed", .usage = SM_USAGE_CLOCK,
     .old_name = "SYS_WALLCLOCK"},
    {"SYS:thread-time", NS, "As cpu-time", .usage = SM_USAGE_CPU},
    {"SYS:thread-time-rusage", NS, "As cpu-time", .usage = SM_USAGE_CPU},
    {"SYS:forced-context-switches", COUNT, "As forced-context-switches",
     .usage = SM_USAGE_FORCED_SWITCHES, .old_name = "forced-context-switch"},
    {"JVM:compilations", COUNT, "As compilations", .jvm_name = "sun.ci.totalCompiles",
     .old_name = "JVM_COMPILATIONS"},
    {0},
};
/* clang-format on */

const sm_counter_type *sm_find_counter_type(const char *name)
{
    for (const sm_counter_type *type = sm_counter_types; type->name; type++) {
        if (strcasecmp(name, type->name) == 0 ||
            (type->old_name && strcasecmp(name, type->old_name) == 0))
            return type;
    }
    return NULL;
}

void sm_counter_name(const char *name, char own[SM_COUNTER_NAME_SIZE])
{
    const sm_counter_type *type = sm_find_counter_type(name);
    const size_t prefix = strlen(SM_PAPI_PREFIX);
    if (strncasecmp(name, SM_PAPI_PREFIX, prefix) == 0)
        snprintf(own, SM_COUNTER_NAME_SIZE, SM_PAPI_PREFIX "%s", name + prefix);
    else if (!type && (strncmp(name, "PAPI_", prefix) == 0 || strstr(name, "::")))
        snprintf(own, SM_COUNTER_NAME_SIZE, SM_PAPI_PREFIX "%s", name);
    else
        snprintf(own, SM_COUNTER_NAME_SIZE, "%s", type ? type->name : name);
}

#include "agent/counters/counter.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "agent/counters/papi.h"
#include "agent/hotspot/vm.h"
#include "agent/proc.h"
#include "schema/counters.h"

static int64_t advance(int64_t *last, int64_t total)
{
    if (total < 0)
        return SM_NO_VALUE;
    /* /proc's ticks and getrusage's microseconds may disagree by a little. */
    const int64_t amount = total > *last ? total - *last : 0;
    *last += amount;
    return amount;
}

static bool find_jvm_parts(sm_counter *counter)
{
    const char *pattern = counter->type.jvm_name, *mark = strchr(pattern, '#');
    size_t found = 0;
    for (int i = 0; i < (mark ? SM_COUNTER_JVM_PARTS : 1); i++) {
        char name[96];
        if (mark)
            snprintf(name, sizeof name, "%.*s%d%s", (int)(mark - pattern), pattern, i, mark + 1);
        counter->jvm_parts[found] = sm_vm_perf_counter(mark ? name : pattern);
        found += counter->jvm_parts[found] != NULL;
    }
    return found > 0;
}

/* JDK 8 makes its compiler's counters only after it has started us. */
static const char *open_jvm(sm_counter *counter)
{
    if (!sm_vm.jvmti)
        return "it needs a JVM";
    if (find_jvm_parts(counter) || (sm_vm.starting && sm_vm_perf_counter("sun.rt.safepoints")))
        return NULL;
    return "this JVM does not publish it, as with -XX:-UsePerfData";
}

/* On Linux, HotSpot's ticks are nanoseconds. */
static int64_t jvm_total(sm_counter *counter)
{
    if (!counter->jvm_parts[0] && !find_jvm_parts(counter))
        return SM_NO_VALUE;
    int64_t total = 0;
    for (size_t i = 0; i < SM_COUNTER_JVM_PARTS && counter->jvm_parts[i]; i++)
        total += *counter->jvm_parts[i];
    return total;
}

static int add_meter(sm_counter *counter, int tid)
{
    sm_meter *meters = realloc(counter->meters, (counter->meter_count + 1) * sizeof *meters);
    if (!meters)
        return ENOMEM;
    counter->meters = meters;
    const int cause = sm_meter_open(&meters[counter->meter_count], &counter->event, tid, tid != 0);
    counter->meter_count += cause == 0;
    return cause;
}

/* Threads are listed first: one that came from a metered thread must not get a meter as well. */
static int meter_all_threads(sm_counter *counter)
{
    enum { THREAD_LIMIT = 8192 };
    int tids[THREAD_LIMIT], count = 0;
    DIR *tasks = opendir(SM_PROC_THREADS);
    if (!tasks)
        return errno;
    while (count < THREAD_LIMIT && (tids[count] = sm_proc_next_thread(tasks)))
        count++;
    closedir(tasks);
    for (int i = 0; i < count; i++) {
        const int cause = add_meter(counter, tids[i]);
        if (cause != 0 && sm_clock_ns(sm_thread_clock(tids[i])) >= 0) {
            sm_counter_close(counter);
            return cause;
        }
    }
    return 0;
}

static const char *open_perf(sm_counter *counter)
{
    int cause = meter_all_threads(counter);
    if (sm_event_leave_out_kernel(&counter->event, cause))
        cause = meter_all_threads(counter);
    return cause ? sm_meter_explain(cause) : NULL;
}

static const char *open_papi(sm_counter *counter)
{
    const char *problem = sm_papi_load(), *name = counter->name + strlen(SM_PAPI_PREFIX);
    int code;
    if (problem)
        return problem;
    int cause = sm_papi_find(name, &code);
    if (cause != 0)
        return sm_papi_explain(cause);
    const bool is_time = strcasestr(name, "TASK-CLOCK") || strcasestr(name, "CPU-CLOCK") ||
                         strcasestr(name, "TASK_CLOCK") || strcasestr(name, "CPU_CLOCK");
    counter->type.unit = is_time ? SM_COUNTERS_NANOSECONDS : SM_COUNTERS_COUNT;
    counter->event = (sm_event){.is_papi = true, .config = (uint32_t)code};
    counter->per_thread = counter->has_event = sm_papi_counts_threads(code);
    cause = counter->per_thread ? meter_all_threads(counter) : add_meter(counter, 0);
    /* PAPI tries a hardware event before it attaches to a thread, so on a machine without those it
     * could count only our own. There we open the event that it would have opened. */
    if (cause != 0 && counter->per_thread && sm_papi_as_software(name, &counter->event.config)) {
        counter->event.is_papi = false;
        counter->event.type = PERF_TYPE_SOFTWARE;
        return open_perf(counter);
    }
    return cause ? sm_meter_explain(cause) : NULL;
}

static const char *open_source(sm_counter *counter)
{
    if (strncmp(counter->name, SM_PAPI_PREFIX, strlen(SM_PAPI_PREFIX)) == 0)
        return open_papi(counter);
    const sm_counter_type *type = sm_find_counter_type(counter->name);
    if (!type)
        return "there is no such counter; 'stackmill counters' lists them";
    counter->type = *type;
    if (type->jvm_name)
        return open_jvm(counter);
    counter->per_thread = type->usage < SM_USAGE_CLOCK;
    counter->event = (sm_event){.type = type->event_type, .config = type->event_config};
    /* Where /proc will do, perf_event_open is not worth the risk of a filter that kills. */
    counter->has_event = type->has_event && !(type->usage && sm_calls_are_filtered());
    return type->usage ? NULL : open_perf(counter);
}

/* A multiplexed event may not have had its turn yet, so a count is not asked of it. */
static bool can_be_read(sm_counter *counter)
{
    const sm_usage usage = sm_usage_of_process();
    return sm_counter_take(counter, &usage) >= 0 || counter->type.jvm_name ||
           (counter->meter_count > 0 && counter->meters[0].last.enabled_ns > 0);
}

const char *sm_counter_open(sm_counter *counter, const char *name, int64_t since_ns)
{
    *counter = (sm_counter){0};
    sm_counter_name(name, counter->name);
    const char *problem = open_source(counter);
    if (!problem && !can_be_read(counter))
        problem = "it opens, but cannot be read";
    if (problem)
        sm_counter_close(counter);
    if (since_ns)
        counter->last = counter->type.usage == SM_USAGE_CLOCK ? since_ns : 0;
    return problem;
}

void sm_counter_close(sm_counter *counter)
{
    while (counter->meter_count > 0)
        sm_meter_close(&counter->meters[--counter->meter_count]);
    free(counter->meters);
    counter->meters = NULL;
}

/* A thread that ran too briefly to get a multiplexed event's turn does not spoil the others. */
static int64_t take_meters(sm_counter *counter)
{
    int64_t total = 0;
    bool has_gap = false;
    for (size_t i = 0; i < counter->meter_count; i++) {
        const int64_t amount = sm_meter_take(&counter->meters[i]);
        has_gap = has_gap || amount < 0;
        if (amount > 0 && __builtin_add_overflow(total, amount, &total))
            return SM_NO_VALUE;
    }
    return has_gap && (total == 0 || counter->event.is_papi) ? SM_NO_VALUE : total;
}

int64_t sm_counter_take(sm_counter *counter, const sm_usage *process)
{
    if (counter->type.jvm_name)
        return advance(&counter->last, jvm_total(counter));
    if (!counter->type.usage)
        return take_meters(counter);
    const int64_t value = process->of[counter->type.usage];
    return counter->type.is_gauge ? value : advance(&counter->last, value);
}

int64_t sm_counter_take_thread(const sm_counter *counter, sm_thread_count *count,
                               const sm_usage *thread)
{
    if (count->meter.is_open || !counter->type.usage)
        return sm_meter_take(&count->meter);
    return advance(&count->last, thread->of[counter->type.usage]);
}

void sm_counter_follow(sm_counter *counter, sm_thread_count *count, int tid)
{
    if (!counter->has_event || count->meter.is_open)
        return;
    const int cause = sm_meter_open(&count->meter, &counter->event, tid, false);
    if (cause != 0 && cause != ESRCH && cause != EMFILE && counter->type.usage)
        counter->has_event = false;
}

#include "agent/counters/caller.h"

#include <pthread.h>
#include <stdlib.h>

#include "agent/counters/counter.h"

typedef struct opened {
    struct opened *next;
    const sm_counter_type *type;
    bool works;
    sm_counter of_jvm;
    sm_meter meter;
    int64_t total;
} opened;

typedef struct thread_state {
    opened *counters;
    int64_t cpu_ns, cpu_read_at_ns;
} thread_state;

static pthread_key_t state_key;
static bool has_key;

static void free_state(void *state)
{
    for (opened *counter = ((thread_state *)state)->counters, *next; counter; counter = next) {
        next = counter->next;
        sm_meter_close(&counter->meter);
        free(counter);
    }
    free(state);
}

void sm_caller_counters_prepare(void)
{
    has_key = pthread_key_create(&state_key, free_state) == 0;
}

static thread_state *state_of_caller(void)
{
    if (!has_key)
        return NULL;
    thread_state *state = pthread_getspecific(state_key);
    if (state || !(state = calloc(1, sizeof *state)) || pthread_setspecific(state_key, state) == 0)
        return state;
    free(state);
    return NULL;
}

int64_t sm_caller_cpu_ns(int64_t now_ns)
{
    thread_state *state = state_of_caller();
    if (state && now_ns - state->cpu_read_at_ns < SM_CPU_CLOCK_SLACK)
        return state->cpu_ns + now_ns - state->cpu_read_at_ns;
    const int64_t cpu_ns = sm_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    if (state) {
        state->cpu_ns = cpu_ns;
        state->cpu_read_at_ns = now_ns;
    }
    return cpu_ns;
}

int sm_caller_counter_named(const char *name)
{
    const sm_counter_type *type = sm_find_counter_type(name);
    return type && !type->is_gauge ? (int)(type - sm_counter_types) : -1;
}

static bool open_counter(opened *counter)
{
    const sm_counter_type *type = counter->type;
    if (type->jvm_name)
        return sm_counter_open(&counter->of_jvm, type->name, 0) == NULL;
    sm_event event = {.type = type->event_type, .config = type->event_config};
    int cause = sm_meter_open(&counter->meter, &event, sm_current_tid(), false);
    if (sm_event_leave_out_kernel(&event, cause))
        cause = sm_meter_open(&counter->meter, &event, sm_current_tid(), false);
    return cause == 0;
}

static opened *find_opened(const sm_counter_type *type)
{
    thread_state *state = state_of_caller();
    if (!state)
        return NULL;
    opened *counter = state->counters;
    while (counter && counter->type != type)
        counter = counter->next;
    if (counter || !(counter = malloc(sizeof *counter)))
        return counter;
    *counter = (opened){.next = state->counters, .type = type};
    counter->works = open_counter(counter);
    state->counters = counter;
    return counter;
}

int64_t sm_caller_counter_read(int row)
{
    const sm_counter_type *type = &sm_counter_types[row];
    if (type->usage == SM_USAGE_CLOCK)
        return sm_now_ns();
    if (type->usage)
        return sm_usage_of_caller().of[type->usage];
    opened *counter = find_opened(type);
    if (!counter || !counter->works)
        return SM_NO_VALUE;
    const int64_t amount =
        type->jvm_name ? sm_counter_take(&counter->of_jvm, NULL) : sm_meter_take(&counter->meter);
    return amount < 0 ? SM_NO_VALUE : (counter->total += amount);
}

#include "analysis/incident/busy_threads.h"

static int by_load(const void *left, const void *right, void *context)
{
    (void)context;
    const sm_busy_thread *a = left, *b = right;
    const int order = SM_ORDER(b->load.percent, a->load.percent);
    return order ? order : SM_ORDER(a->load.native_id, b->load.native_id);
}

static void join_dumps(const sm_profile *profile, sm_busy_threads *list, const sm_map *places)
{
    sm_map counts = {0};
    for (size_t i = 0; i < profile->incident.native_threads.count; i++) {
        const sm_native_thread *seen = &profile->incident.native_threads.items[i];
        const uint32_t place = sm_map_get(places, (uint64_t)seen->native_id);
        if (place >= list->count)
            continue;
        sm_busy_thread *busy = &list->items[place];
        uint32_t *count = sm_map_at(&counts, sm_pair(place, seen->stack));
        *count = *count == SM_NONE ? 1 : *count + 1;
        busy->dumps++;
        if (*count > busy->dumps_in_stack) {
            busy->dumps_in_stack = *count;
            busy->thread = seen->thread;
            busy->stack = seen->stack;
        }
    }
    sm_map_free(&counts);
}

sm_busy_threads sm_busy_threads_of(const sm_profile *profile)
{
    sm_busy_threads list = {0};
    sm_map places = {0};
    for (size_t i = 0; i < profile->incident.loads.count; i++) {
        const sm_thread_load *load = &profile->incident.loads.items[i];
        if (load->percent <= 0)
            continue;
        uint32_t *place = sm_map_at(&places, (uint64_t)load->native_id);
        if (*place >= list.count) {
            *place = (uint32_t)list.count;
            SM_PUSH(&list, (sm_busy_thread){.load = *load});
        }
        if (load->percent > list.items[*place].load.percent)
            list.items[*place].load = *load;
    }
    join_dumps(profile, &list, &places);
    sm_map_free(&places);
    sm_sort(list.items, list.count, sizeof(sm_busy_thread), by_load, NULL);
    return list;
}

void sm_add_busy_thread_name(sm_buffer *out, const sm_profile *profile, const sm_busy_thread *busy)
{
    if (busy->thread != 0)
        sm_add_thread_name(out, &profile->stacks, &profile->labels.threads.items[busy->thread]);
    else
        sm_add_thread_name(out, &profile->stacks,
                           &(sm_thread){busy->load.native_id, busy->load.name});
}

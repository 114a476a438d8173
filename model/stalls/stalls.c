#include "model/stalls/stalls.h"

#include "model/profile.h"

int64_t sm_stall_threshold(const sm_profile *profile)
{
    return profile->options.stall_after > 0 ? profile->options.stall_after : SM_STALL_AFTER;
}

void sm_stalls_free(sm_stalls *stalls)
{
    for (size_t i = 0; i < stalls->deadlocks.count; i++)
        SM_RELEASE(&stalls->deadlocks.items[i].waits);
    SM_RELEASE(&stalls->deadlocks);
    SM_RELEASE(&stalls->list);
}

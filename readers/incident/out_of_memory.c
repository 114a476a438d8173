#include "readers/incident/out_of_memory.h"

uint32_t sm_out_of_memory_reason(sm_stacks *stacks, sm_bytes message)
{
    static const struct {
        const char *start;
        const char *reason; /* NULL if it is the start itself */
    } reasons[] = {
        {"Java heap space", NULL},
        {"GC overhead limit exceeded", NULL},
        {"Metaspace", NULL},
        {"Compressed class space", NULL},
        {"PermGen space", NULL},
        {"Direct buffer memory", NULL},
        {"Cannot reserve", "Direct buffer memory"},
        {"unable to create native thread", NULL},
        {"unable to create new native thread", "unable to create native thread"},
        {"Failed to create a thread", "unable to create native thread"},
        {"Requested array size exceeds VM limit", NULL},
        {"Required array", "Requested array size exceeds VM limit"},
        {"Map failed", NULL},
        {"Native memory allocation", "native memory"},
        {"native memory exhausted", "native memory"},
        {"C heap space", "native memory"},
    };
    for (size_t i = 0; i < SM_COUNT_OF(reasons); i++) {
        if (sm_bytes_starts(message, reasons[i].start))
            return sm_stacks_string(
                stacks, sm_bytes_of(reasons[i].reason ? reasons[i].reason : reasons[i].start));
    }
    return 0;
}

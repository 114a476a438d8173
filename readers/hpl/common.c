#include "readers/hpl/common.h"

#include <inttypes.h>

void sm_hpl_set_jvm_start(sm_sink *out, int64_t start)
{
    sm_clock *clock = out->clock != SM_NONE ? &out->profile->clocks.items[out->clock] : NULL;
    if (!clock || (clock->jvm_start != SM_UNKNOWN && clock->jvm_start != start))
        clock = sm_sink_start_clock(out, SM_CLOCK_WALL);
    clock->jvm_start = start;
}

void sm_hpl_note_attach(sm_sink *out)
{
    sm_sink_fact(out, "attached",
                 SM_BYTES("to a running JVM: code compiled before that is attributed only to its "
                          "nearest safepoint"));
}

sm_bytes sm_hpl_class_name(sm_bytes signature)
{
    if (sm_bytes_starts(signature, "L") && sm_bytes_ends(signature, ";"))
        return (sm_bytes){signature.data + 1, signature.size - 2};
    return signature;
}

sm_status sm_hpl_read_unwritten_space(sm_input *in, sm_error *err)
{
    const sm_position end = sm_input_position(in);
    if (sm_input_skip_zeros(in))
        return sm_fail(err, SM_DAMAGED, end,
                       "the log ends here, yet more data follows at byte %" PRId64, in->offset);
    return SM_OK;
}

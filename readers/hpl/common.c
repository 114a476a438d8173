#include "readers/hpl/common.h"

#include <inttypes.h>

/* Joined logs of several JVMs have a clock each, so that no other file ties to the wrong one. */
static void set_jvm_start(sm_sink *out, int64_t start)
{
    sm_clock *clock = out->clock != SM_NONE ? &out->profile->clocks.items[out->clock] : NULL;
    const bool is_another = clock && clock->jvm_start != SM_UNKNOWN && clock->jvm_start != start;
    if (is_another)
        sm_sink_next_jvm(out);
    if (!clock || is_another)
        clock = sm_sink_start_clock(out, SM_CLOCK_WALL);
    clock->jvm_start = start;
    sm_sink_jvm(out)->start = start;
}

static void add_number(sm_sink *out, sm_bytes key, int64_t number)
{
    if (sm_bytes_is(key, SM_HPL_KEY_JVM_START))
        set_jvm_start(out, number);
    else if (sm_bytes_is(key, SM_HPL_KEY_PID))
        sm_sink_jvm(out)->pid = number;
    else if (sm_bytes_is(key, SM_HPL_KEY_MAX_HEAP))
        sm_sink_jvm(out)->heap_limit = number;
    else if (sm_bytes_is(key, SM_HPL_KEY_PROCESSORS))
        sm_sink_jvm(out)->processors = number;
    else if (sm_bytes_is(key, SM_HPL_KEY_MEMORY_LIMIT))
        sm_sink_jvm(out)->memory_limit = number;
    else if (sm_bytes_is(key, SM_HPL_KEY_CPU_LIMIT))
        sm_sink_jvm(out)->cpu_quota = number;
    else if (sm_bytes_is(key, SM_HPL_KEY_ATTACHED) && number == 1)
        sm_sink_fact(out, "attached",
                     SM_BYTES("to a running JVM: code compiled before that is attributed only to "
                              "its nearest safepoint"));
}

void sm_hpl_add_jvm_fact(sm_sink *out, sm_bytes key, sm_bytes value)
{
    int64_t number;
    if (sm_bytes_is(key, SM_HPL_KEY_JVM_VERSION)) {
        sm_sink_fact(out, "jvm_version", value);
        sm_jvm_set_version(out->profile, sm_sink_jvm(out), value);
    } else if (sm_bytes_is(key, SM_HPL_KEY_MAIN)) {
        sm_jvm_set_main(out->profile, sm_sink_jvm(out), value);
    } else if (sm_bytes_is(key, SM_HPL_KEY_FLAGS)) {
        /* Each of a JVM's recordings repeats them. */
        if (sm_sink_jvm(out)->flags.count == 0)
            sm_jvm_add_flags(out->profile, sm_sink_jvm(out), value);
    } else if (sm_parse_int(value, &number) && number >= 0) {
        add_number(out, key, number);
    }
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
